package assemble

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// matchRPCs ties a phase's RPCs to its resource instances.
//
// RPCs of one method and resource type compete for the windows of that type's
// instances, one to a window. An RPC can have the windows that hold it; where
// ids are shown to be reliable, only those whose id it names. It is certain if
// every way of seating all the RPCs gives it the same instance. Otherwise it
// gets the best fit, as a guess, or nothing if there is nothing to go by.
func (r *Run) matchRPCs(p *phase) {
	byType := map[string][]*instance{}
	for _, in := range p.instances {
		byType[in.node.Type] = append(byType[in.node.Type], in)
	}
	type groupKey struct{ resourceType, method string }
	groups := map[groupKey][]*rpc{}
	for _, c := range p.rpcs {
		if byType[c.resourceType] != nil {
			key := groupKey{c.resourceType, c.method}
			groups[key] = append(groups[key], c)
		}
	}
	for key, rpcs := range groups {
		m := matcher{rpcs: rpcs, listed: r.listsInstances(p, key.method)}
		for _, in := range byType[key.resourceType] {
			m.windows = r.windows(m.windows, p, in, key.method)
		}
		m.match()
	}
	for _, c := range p.rpcs {
		if c.instance != nil {
			c.instance.rpcs = append(c.instance.rpcs, c)
		}
	}
}

// listsInstances reports whether the log names every instance that can have
// made an RPC in a phase. If it does not, elimination proves nothing.
func (r *Run) listsInstances(p *phase, method string) bool {
	if p == r.phases[0] {
		return false // the log began inside it
	}
	return p.listed || method == applyChange && r.marksSeen[event.ApplyStarted]
}

// A matcher matches the RPCs of one method and resource type.
type matcher struct {
	rpcs    []*rpc
	windows []window
	listed  bool

	named [][]int // by RPC: the windows that hold it and whose id its requests name
	// byID is set for the RPCs that can only have a named window, or one with no usable id.
	byID []bool
}

func (m *matcher) match() {
	slices.SortStableFunc(m.rpcs, func(a, b *rpc) int { return cmp.Compare(a.start.Time, b.start.Time) })
	m.findIDs()
	claims := m.claims()
	assign(claims, len(m.windows))
	for i, c := range m.rpcs {
		claim := &claims[i]
		if claim.slot < 0 {
			continue
		}
		w := &m.windows[claim.slot]
		named := slices.Contains(m.named[i], claim.slot)
		isRival := func(slot int) bool { return m.windows[slot].instance.node.Address != w.instance.node.Address }
		alone := claim.viable != nil && !slices.ContainsFunc(claim.viable, isRival)
		switch {
		case alone && (m.listed || named && m.byID[i] && hasUsableID(w)):
			c.instance, c.match = w.instance, spans.Certain
		case alone || named || w.closeFrom || w.closeTo || m.answersWith(c, w) || w.instance.elapsed > minPause:
			c.instance, c.match = w.instance, spans.Guess
		}
	}
}

func hasUsableID(w *window) bool { return len(w.instance.id.Words) > 0 && !w.instance.id.Weak }

// findIDs looks for the instances' ids in the RPCs' requests.
//
// A request may name another resource's id and not its own: some APIs never
// take the id that Terraform prints. So ids rule windows out only if this
// group's requests are seen to name them, with no more exceptions than there
// are instances without one.
func (m *matcher) findIDs() {
	m.named, m.byID = make([][]int, len(m.rpcs)), make([]bool, len(m.rpcs))
	ids, excused := make([]event.ID, len(m.windows)), 0
	for i := range m.windows {
		if ids[i] = m.windows[i].instance.id; !hasUsableID(&m.windows[i]) {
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
		m.named[i] = slices.DeleteFunc(found, func(slot int) bool { return !m.windows[slot].holds(c.start, c.end) })
		if len(tokens.Hashes) == 0 || tokens.Partial || !all || c.failed || c.isOpen() {
			continue // it may not have got as far as naming its id
		}
		if m.byID[i] = true; !slices.ContainsFunc(m.named[i], func(slot int) bool { return hasUsableID(&m.windows[slot]) }) {
			excused--
		}
	}
	if excused < 0 {
		clear(m.byID)
	}
}

// isOpen reports whether the log shows the RPC running to its end.
func (c *rpc) isOpen() bool {
	return !c.served && (c.received || len(c.calls) > 0 && c.calls[len(c.calls)-1].timing == spans.Unfinished)
}

// nearEnds is how many windows are tried for ending soon after an RPC.
const nearEnds = 24

func (m *matcher) claims() []claim {
	withID := sweepOf(m.windows, hasUsableID)
	withoutID := sweepOf(m.windows, func(w *window) bool { return !hasUsableID(w) })
	var byEnd []int // of the windows with nothing but an end to go by
	for i := range m.windows {
		if m.windows[i].closeTo && !m.windows[i].closeFrom {
			byEnd = append(byEnd, i)
		}
	}
	sort.SliceStable(byEnd, func(i, j int) bool { return m.windows[byEnd[i]].to.Time < m.windows[byEnd[j]].to.Time })

	claims := make([]claim, len(m.rpcs))
	var slots []int
	for i, c := range m.rpcs {
		slots = append(slots[:0], m.named[i]...)
		add := func(slot int) { slots = append(slots, slot) }
		all := withoutID.at(c.start.Time, add)
		if m.byID[i] && len(m.named[i]) > 0 && len(m.windows) > maxRivals {
			// Doubtful options are not worth their cost in a large group.
		} else if !withID.at(c.start.Time, add) && !m.byID[i] {
			all = false
		}
		if claims[i].open = !all; !all {
			slots = slices.DeleteFunc(slots, func(slot int) bool {
				return !m.windows[slot].closeFrom && !slices.Contains(m.named[i], slot)
			})
			next := sort.Search(len(byEnd), func(k int) bool { return m.windows[byEnd[k]].to.Latest() >= c.end.Time })
			slots = append(slots, byEnd[next:min(len(byEnd), next+nearEnds)]...)
		}
		slices.Sort(slots)
		claims[i].options = m.options(i, slices.Compact(slots))
	}
	return claims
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

func (m *matcher) options(i int, slots []int) []option {
	c := m.rpcs[i]
	options := make([]option, 0, len(slots))
	for _, slot := range slots {
		w := &m.windows[slot]
		if !w.holds(c.start, c.end) {
			continue
		}
		named := slices.Contains(m.named[i], slot)
		cost := startWeight*lagCost(c.start.Time-w.from.Time, w.closeFrom) + lagCost(w.to.Time-c.end.Time, w.closeTo)
		if in := w.instance; !w.closeTo && in.elapsed >= 0 && c.method == applyChange {
			cost += lagCost(max(0, int64((time.Duration(c.end.Time-c.start.Time)-in.elapsed).Abs()-time.Second)), true)
		}
		switch {
		case named:
			cost += costPerIDWord * float64(16-min(16, len(w.instance.id.Words)))
		case m.answersWith(c, w):
			cost += costNoID
		default:
			cost += costNoID + costNoAnswerID
		}
		if f := w.instance.failure; c.failed && (f == nil || f.Summary != c.summary) {
			cost += costOtherFate
		}
		options = append(options, option{cost, int32(slot), m.byID[i] && !named && hasUsableID(w)})
	}
	return options
}

// answersWith reports whether the response to an RPC's first call holds a
// window's id, as the answer to a create does.
func (m *matcher) answersWith(c *rpc, w *window) bool {
	return len(c.calls) > 0 && c.calls[0].response != nil && hasUsableID(w) && w.instance.id.In(c.calls[0].response.Tokens)
}

func lagCost(lag int64, close bool) float64 {
	if !close {
		return costLooseEnd
	}
	ms := float64(min(time.Duration(lag).Abs(), maxLag)) / float64(time.Millisecond)
	return ms * ms
}
