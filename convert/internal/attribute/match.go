package attribute

import (
	"cmp"
	"slices"
	"sort"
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
func matchRPCs(run *outline.Run, p *outline.Phase, rpcs []*RPC) []rpcOwner {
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
		m := matcher{listed: listsInstances(run, p, key.method)}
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

// A matcher matches the RPCs of one method and resource type.
type matcher struct {
	rpcs    []*RPC
	windows []window
	listed  bool

	named [][]int // by RPC: the windows that hold it and whose id its requests name
	// byID is set for the RPCs that can only have a named window, or one with no usable id.
	byID []bool
}

func (m *matcher) match() []rpcOwner {
	m.findIDs()
	owners := make([]rpcOwner, len(m.rpcs))
	for i, seat := range assign.Solve(m.rows(), len(m.windows)) {
		if seat.Column < 0 {
			continue
		}
		w := &m.windows[seat.Column]
		named := slices.Contains(m.named[i], seat.Column)
		isRival := func(column int) bool { return m.windows[column].resource.Node.Address != w.resource.Node.Address }
		alone := seat.Viable != nil && !slices.ContainsFunc(seat.Viable, isRival)
		switch {
		case alone && (m.listed || named && m.byID[i] && hasUsableID(w)):
			owners[i] = rpcOwner{w.resource, spans.Certain}
		case alone || named || w.tightStart || w.tightEnd || m.answersWith(m.rpcs[i], w) || w.resource.Printed.Elapsed > time.Second:
			owners[i] = rpcOwner{w.resource, spans.Guess}
		}
	}
	return owners
}

func hasUsableID(w *window) bool {
	return len(w.resource.Printed.ID.Words) > 0 && !w.resource.Printed.ID.Weak
}

// findIDs looks for the instances' ids in the RPCs' requests.
//
// A request may name another resource's id and not its own: some APIs never
// take the id that Terraform prints. So ids rule windows out only if this
// group's requests are seen to name them, with no more exceptions than there
// are instances without one.
func (m *matcher) findIDs() {
	m.named, m.byID = make([][]int, len(m.rpcs)), make([]bool, len(m.rpcs))
	ids, excused := make([]token.ID, len(m.windows)), 0
	for i := range m.windows {
		ids[i] = m.windows[i].resource.Printed.ID
		if !hasUsableID(&m.windows[i]) {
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
		if !slices.ContainsFunc(m.named[i], func(column int) bool { return hasUsableID(&m.windows[column]) }) {
			excused--
		}
	}
	if excused < 0 {
		clear(m.byID)
	}
}

// nearEnds is how many windows are tried for ending soon after an RPC.
const nearEnds = 24

func (m *matcher) rows() []assign.Row {
	withID := sweepOf(m.windows, hasUsableID)
	withoutID := sweepOf(m.windows, func(w *window) bool { return !hasUsableID(w) })
	var byEnd []int // of the windows with nothing but an end to go by
	for i := range m.windows {
		if m.windows[i].tightEnd && !m.windows[i].tightStart {
			byEnd = append(byEnd, i)
		}
	}
	sort.SliceStable(byEnd, func(i, j int) bool { return m.windows[byEnd[i]].to.Time < m.windows[byEnd[j]].to.Time })

	rows := make([]assign.Row, len(m.rpcs))
	var columns []int
	for i, c := range m.rpcs {
		columns = append(columns[:0], m.named[i]...)
		add := func(column int) { columns = append(columns, column) }
		all := withoutID.at(c.Start.Time, add)
		// Doubtful options are not worth their cost in a large group.
		if !m.byID[i] || len(m.named[i]) == 0 || len(m.windows) <= maxRivals {
			allWithID := withID.at(c.Start.Time, add)
			all = all && (allWithID || m.byID[i])
		}
		rows[i].Open = !all
		if !all {
			columns = slices.DeleteFunc(columns, func(column int) bool {
				return !m.windows[column].tightStart && !slices.Contains(m.named[i], column)
			})
			next := sort.Search(len(byEnd), func(k int) bool { return m.windows[byEnd[k]].to.Latest() >= c.End.Time })
			columns = append(columns, byEnd[next:min(len(byEnd), next+nearEnds)]...)
		}
		slices.Sort(columns)
		rows[i].Options = m.options(i, slices.Compact(columns))
	}
	return rows
}

// The costs of a fit, in squared milliseconds, from the weakest evidence to the
// strongest. Squares keep RPCs in the order of their windows.
const (
	costLooseEnd   = 50 * 50 // for an end that is only a bound
	maxLag         = time.Minute
	costNoAnswerID = 1e10
	costOtherFate  = 2e10 // for a failed RPC under a resource that did not fail so
	costNoID       = 1e11
	costPerIDWord  = 1e8 // off, so that "app/db" wins over "app"
	// A request can wait for the provider, but core logs its return at once.
	startWeight = 0.1
)

func (m *matcher) options(i int, columns []int) []assign.Option {
	c := m.rpcs[i]
	options := make([]assign.Option, 0, len(columns))
	for _, column := range columns {
		w := &m.windows[column]
		if !w.holds(c.Start, c.End) {
			continue
		}
		named := slices.Contains(m.named[i], column)
		cost := startWeight*lagCost(c.Start.Time-w.from.Time, w.tightStart) + lagCost(w.to.Time-c.End.Time, w.tightEnd)
		if r := w.resource; !w.tightEnd && r.Printed.Elapsed >= 0 && c.Method == facts.ApplyChange {
			cost += lagCost(max(0, int64((time.Duration(c.End.Time-c.Start.Time)-r.Printed.Elapsed).Abs()-time.Second)), true)
		}
		switch {
		case named:
			cost += costPerIDWord * float64(16-min(16, len(w.resource.Printed.ID.Words)))
		case m.answersWith(c, w):
			cost += costNoID
		default:
			cost += costNoID + costNoAnswerID
		}
		if f := w.resource.Failure; c.Failed && (f == nil || f.Summary != c.Summary) {
			cost += costOtherFate
		}
		options = append(options, assign.Option{Cost: cost, Column: int32(column), Doubtful: m.byID[i] && !named && hasUsableID(w)})
	}
	return options
}

// answersWith reports whether the response to an RPC's first call holds a
// window's id, as the answer to a create does.
func (m *matcher) answersWith(c *RPC, w *window) bool {
	return len(c.Calls) > 0 && c.Calls[0].Response != nil && hasUsableID(w) && w.resource.Printed.ID.In(c.Calls[0].Response.Tokens)
}

func lagCost(lag int64, tight bool) float64 {
	if !tight {
		return costLooseEnd
	}
	ms := float64(min(time.Duration(lag).Abs(), maxLag)) / float64(time.Millisecond)
	return ms * ms
}
