package attribute

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/convert/internal/assign"
	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/convert/internal/token"
	"github.com/tfspan/tfspan/spans"
)

// matchRPCs ties a phase's RPCs to its resource instances.
//
// RPCs of one method and resource type compete for the windows of that type's
// instances, one to a window. An RPC can have the windows that hold it; where
// ids are shown to be reliable, only those whose id it names. It is certain if
// every way of seating all the RPCs gives it the same instance. Otherwise it
// gets the best fit, as a guess, or nothing if there is nothing to go by.
func matchRPCs(run *outline.Run, p *outline.Phase, names func() *directory, rpcs []*RPC) []rpcOwner {
	byType := map[string][]*outline.Resource{}
	for _, r := range p.Resources {
		byType[r.Node.Type] = append(byType[r.Node.Type], r)
	}
	type groupKey struct{ resourceType, method string }
	groups := map[groupKey][]int{}
	for i, c := range rpcs {
		if byType[c.Type] != nil {
			key := groupKey{c.Type, c.Method}
			groups[key] = append(groups[key], i)
		}
	}
	owners := make([]rpcOwner, len(rpcs))
	for key, group := range groups {
		slices.SortStableFunc(group, func(a, b int) int { return cmp.Compare(rpcs[a].Start.Time, rpcs[b].Start.Time) })
		m := rpcMatcher{names: names, listed: listsInstances(run, p, key.method)}
		for _, i := range group {
			m.rpcs = append(m.rpcs, rpcs[i])
		}
		for _, r := range byType[key.resourceType] {
			m.windows = appendWindows(m.windows, run.Facts, p, r, key.method)
		}
		for k, owner := range m.match() {
			owners[group[k]] = owner
		}
	}
	return owners
}

// listsInstances reports whether the log names every instance that can have
// made an RPC in a phase. If it does not, elimination proves nothing.
func listsInstances(run *outline.Run, p *outline.Phase, method string) bool {
	if p.Index == 0 {
		return false // the log began inside it
	}
	return p.Listed || method == facts.ApplyChange && run.Facts.StepsSeen[event.ApplyStarted]
}

// An rpcMatcher matches the RPCs of one method and resource type.
type rpcMatcher struct {
	rpcs    []*RPC
	windows []window
	listed  bool
	names   func() *directory

	named [][]int // by RPC: the windows that hold it and whose id its requests name
	// byID is set for the RPCs that can only have a named window, or one with no usable id.
	byID    []bool
	namings [][]naming // by RPC: the other signs in its calls
}

func (m *rpcMatcher) match() []rpcOwner {
	m.findIDs()
	m.findNamings()
	rows := m.rows()
	seats := assign.Solve(rows, len(m.windows))
	owners := make([]rpcOwner, len(m.rpcs))
	for i, seat := range seats {
		if seat.Column >= 0 {
			owners[i] = m.owner(i, seat)
		}
	}
	if m.rpcs[0].MayCall() {
		m.weighSeats(owners, rows, seats)
	}
	return owners
}

func (m *rpcMatcher) owner(i int, seat assign.Seat) rpcOwner {
	w := &m.windows[seat.Column]
	named := slices.Contains(m.named[i], seat.Column)
	weight, basis := weigh(m.namings[i], w.resource)
	isRival := func(column int) bool { return m.windows[column].resource.Node.Address != w.resource.Node.Address }
	alone := seat.Viable != nil && !slices.ContainsFunc(seat.Viable, isRival)
	owner := rpcOwner{resource: w.resource, match: certainIf(alone && (m.listed || named && m.byID[i] && hasUsableID(w.resource)))}
	switch {
	case named && m.byID[i]:
		owner.evidence = spans.EvidenceIdentity
	case alone:
		owner.evidence = spans.EvidenceElimination
	case named || m.answersWith(m.rpcs[i], w):
		owner.evidence = spans.EvidenceIdentity
	case weight > 0:
		owner.evidence = basis.evidence()
	case w.tightStart || w.tightEnd || w.resource.Printed.Elapsed > time.Second:
		owner.evidence = spans.EvidenceFit
	default:
		return rpcOwner{}
	}
	return owner
}

// weighSeats adds what the matching of calls needs to know of RPCs that make
// them. A close fit is no reason to add a guess to calls that are guesses already.
func (m *rpcMatcher) weighSeats(owners []rpcOwner, rows []assign.Row, seats []assign.Seat) {
	var misfits []float64
	for i, seat := range seats {
		if seat.Column >= 0 {
			misfits = append(misfits, m.windows[seat.Column].misfit(m.rpcs[i]))
		}
	}
	least := leastMargin(misfits)
	for i, margin := range assign.Margins(rows, seats) {
		if seats[i].Column < 0 {
			continue
		}
		owner, w := &owners[i], &m.windows[seats[i].Column]
		if c := m.rpcs[i].chief; c != nil && c.Evidence != spans.EvidenceRequestID && owner.evidence == spans.EvidenceFit && margin < least {
			*owner = rpcOwner{}
		}
		owner.margin, owner.possible = margin, m.possible(rows[i], seats[i])
		if w.tightEnd {
			owner.returned = w.to
		}
	}
}

// possible returns the resources that an RPC can be of.
func (m *rpcMatcher) possible(row assign.Row, seat assign.Seat) (resources []*outline.Resource) {
	for _, o := range row.Options {
		if seat.Viable == nil || slices.Contains(seat.Viable, int(o.Column)) {
			resources = append(resources, m.windows[o.Column].resource)
		}
	}
	return slices.Compact(resources)
}

func hasUsableID(r *outline.Resource) bool { return len(r.Printed.ID.Words) > 0 && !r.Printed.ID.Weak }

// findNamings looks at the object that each RPC is chiefly about.
func (m *rpcMatcher) findNamings() {
	m.namings = make([][]naming, len(m.rpcs))
	for i, c := range m.rpcs {
		if c.chief != nil && len(m.windows) > 1 && len(m.named[i]) == 0 {
			m.namings[i] = m.names().namedBy(c.chief)
		}
	}
}

// findIDs looks for the instances' ids in the RPCs' requests.
//
// A request may name another resource's id and not its own: some APIs never
// take the id that Terraform prints. So ids rule windows out only if this
// group's requests are seen to name them, with no more exceptions than there
// are instances without one.
func (m *rpcMatcher) findIDs() {
	m.named, m.byID = make([][]int, len(m.rpcs)), make([]bool, len(m.rpcs))
	ids, excused := make([]token.ID, len(m.windows)), 0
	for i := range m.windows {
		ids[i] = m.windows[i].resource.Printed.ID
		if !hasUsableID(m.windows[i].resource) {
			excused++
		}
	}
	index := newIDIndex(ids)
	if len(index.byWord) == 0 {
		return
	}
	for i, c := range m.rpcs {
		tokens := c.requestTokens()
		found, all := index.named(tokens)
		m.named[i] = slices.DeleteFunc(found, func(column int) bool { return !m.windows[column].holds(c.Start, c.End) })
		if len(tokens.Hashes) == 0 || tokens.Partial || !all || c.Failed || c.IsOpen() {
			continue // it may not have got as far as naming its id
		}
		m.byID[i] = true
		if !slices.ContainsFunc(m.named[i], func(column int) bool { return hasUsableID(m.windows[column].resource) }) {
			excused--
		}
	}
	if excused < 0 {
		clear(m.byID)
	}
}
