package attribute

import (
	"slices"
	"sort"
	"time"

	"github.com/tfspan/tfspan/convert/internal/assign"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/outline"
)

// nearEnds is how many windows are tried for ending soon after an RPC.
const nearEnds = 24

func (m *rpcMatcher) rows() []assign.Row {
	withID := sweepOf(m.windows, func(w *window) bool { return hasUsableID(w.resource) })
	withoutID := sweepOf(m.windows, func(w *window) bool { return !hasUsableID(w.resource) })
	var byEnd []int // of the windows with nothing but an end to go by
	byResource := make(map[*outline.Resource][]int, len(m.windows))
	for i := range m.windows {
		byResource[m.windows[i].resource] = append(byResource[m.windows[i].resource], i)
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
		for _, n := range m.namings[i] {
			columns = append(columns, byResource[n.resource]...)
		}
		slices.Sort(columns)
		rows[i].Options = m.options(i, slices.Compact(columns))
	}
	return rows
}

// The costs of a fit, from the weakest evidence to the strongest.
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

func (m *rpcMatcher) options(i int, columns []int) []assign.Option {
	c := m.rpcs[i]
	options := make([]assign.Option, 0, len(columns))
	for _, column := range columns {
		w := &m.windows[column]
		if !w.holds(c.Start, c.End) {
			continue
		}
		named := slices.Contains(m.named[i], column)
		cost := w.misfit(c)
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
		weight, _ := weigh(m.namings[i], w.resource)
		options = append(options, assign.Option{Cost: cost - weight, Column: int32(column), Doubtful: m.byID[i] && !named && hasUsableID(w.resource)})
	}
	return options
}

func (w *window) misfit(c *RPC) float64 {
	return startWeight*lagCost(c.Start.Time-w.from.Time, w.tightStart) + lagCost(w.to.Time-c.End.Time, w.tightEnd)
}

// answersWith reports whether the response to an RPC's first call holds a
// window's id, as the answer to a create does.
func (m *rpcMatcher) answersWith(c *RPC, w *window) bool {
	return len(c.Calls) > 0 && c.Calls[0].Response != nil && hasUsableID(w.resource) && w.resource.Printed.ID.In(c.Calls[0].Response.Tokens)
}

func lagCost(lag int64, tight bool) float64 {
	if !tight {
		return costLooseEnd
	}
	ms := float64(min(time.Duration(lag).Abs(), maxLag)) / float64(time.Millisecond)
	return ms * ms
}
