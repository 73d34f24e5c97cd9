package attribute

import (
	"slices"
	"sort"

	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// A claim is the part of a thread that a candidate could have made.
type claim struct {
	from, to int // indexes in the thread
	cost     float64
	misfit   float64 // the part of the cost that comes from its two ends
	weight   float64
	basis    basis
	resource *outline.Resource // the one that is named, if any
}

// The costs of a claim. Evidence is a negative cost, and a claim with too little
// of it is not made.
const (
	weightKin   = 1e9
	weightClose = 100 * 100 // with no other evidence, both ends must be about this close
	costSplit   = 1e6       // for leaving calls before or after
	costOverrun = 1e5
	// costOtherID is for a candidate whose printed id is not in the calls.
	costOtherID  = 1e7
	threadStarts = 0.25 // a first call can wait for a lock or a sign-in, but little follows the last
)

// claimsOn returns each free candidate's claim on a thread.
func (m *threadMatcher) claimsOn(t thread) map[int]claim {
	first := t[0]
	namings, kin := m.names.namedBy(first), m.kin.closest(first.Request.Kind)
	columns := slices.Concat(m.present[first].running, m.present[t[len(t)-1]].running)
	if i := slices.IndexFunc(t, func(c *Call) bool { return !c.Request.Reads }); i > 0 {
		columns = append(columns, m.present[t[i]].running...)
	}
	for _, n := range namings {
		columns = append(columns, m.byResource[n.resource]...)
	}
	slices.Sort(columns)
	claims := map[int]claim{}
	for _, column := range slices.Compact(columns) {
		i := int(column)
		if m.own[i] != nil {
			continue
		}
		c, ok := m.claim(i, t, namings)
		own := &m.candidates[i]
		switch {
		case slices.Contains(kin, own.resourceType):
			c.cost -= weightKin
		case own.firstDue.Known() && own.lastDue.Known() && (own.rpc == nil || own.resourceType != ""):
			c.cost -= weightClose
		}
		if ok && c.cost < 0 {
			claims[i] = c
		}
	}
	return claims
}

func (m *threadMatcher) claim(i int, t thread, namings []naming) (c claim, ok bool) {
	own, in := &m.candidates[i], m.interval(i)
	c.from = sort.Search(len(t), func(k int) bool { return m.point(t[k]) >= in.from })
	c.to = sort.Search(len(t), func(k int) bool { return m.point(t[k]) > in.to })
	for c.from < c.to && !m.began(i, t[c.from]) {
		c.from++
	}
	for c.to > c.from && (!m.began(i, t[c.to-1]) || c.to-1 > c.from && m.overruns(i, t[c.to-1]) && !t[c.to-1].ResponseGuessed) {
		c.to--
	}
	if c.from >= c.to {
		return c, false
	}
	first, last := t[c.from], t[c.to-1]
	c.misfit = threadStarts*misfit(own.firstDue, first.Start) + misfit(last.End, own.lastDue)
	c.cost = c.misfit
	if c.from > 0 {
		c.cost += costSplit
	}
	if c.to < len(t) {
		c.cost += costSplit
	}
	if m.overruns(i, last) || last.Timing == spans.Unfinished && own.lastDue.Known() {
		c.cost += costOverrun
	}
	for _, r := range own.possible {
		if weight, basis := weigh(namings, r); weight > c.weight {
			c.weight, c.basis, c.resource = weight, basis, r
		}
	}
	if c.basis < byRelatedID && len(own.possible) == 1 && hasUsableID(own.possible[0]) {
		c.cost += costOtherID
	}
	c.cost -= c.weight
	return c, true
}
