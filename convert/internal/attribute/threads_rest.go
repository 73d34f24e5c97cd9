package attribute

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/tfspan/tfspan/spans"
)

// fitTheRest ties the calls that are on no candidate's own object: a part of it,
// its parent, or something that it only looks up. The calls are in order.
func (m *threadMatcher) fitTheRest(calls []*Call) {
	last := make([]*Call, len(m.candidates)) // by candidate: its last call so far
	previous := map[uint64]int{}             // by object: whose its last call was
	for _, c := range calls {
		t, tied := m.ties[c]
		if !tied && !m.undecided[c] {
			t, tied = m.bestFit(c, last, previous)
		}
		if tied {
			m.ties[c], last[t.candidate], previous[c.subject.key] = t, c, t.candidate
		}
	}
}

// A fit is how well a call suits a candidate, by the strongest evidence first.
type fit struct {
	candidate int
	free      bool    // it was not waiting for another call
	related   int     // how many segments its own object or its id shares with the call's
	idle      float64 // for how many milliseconds before the call
	again     bool    // the last call on the same object was its own too
}

// maxFollow is how soon a call must follow a candidate's last for that to be a sign.
const maxFollow = 25 // milliseconds

func (m *threadMatcher) bestFit(c *Call, last []*Call, previous map[uint64]int) (t tie, ok bool) {
	namings := m.names.namedByID(c)
	columns := slices.Clone(m.present[c].running)
	for _, n := range namings {
		columns = append(columns, m.byResource[n.resource]...)
	}
	slices.Sort(columns)
	var fits []fit
	for _, column := range slices.Compact(columns) {
		if i := int(column); m.began(i, c) {
			f := m.fit(i, c, last[i], namings)
			before, seen := previous[c.subject.key]
			f.again = seen && before == i && c.Request.Fingerprint != 0
			fits = append(fits, f)
		}
	}
	// Each test keeps those that pass it, if any do.
	evidence := spans.EvidenceElimination
	narrow := func(by string, keep func(fit) bool) {
		if n := len(fits); slices.ContainsFunc(fits, keep) {
			fits = slices.DeleteFunc(fits, func(f fit) bool { return !keep(f) })
			if len(fits) < n {
				evidence = by
			}
		}
	}
	if len(fits) == 0 {
		return tie{}, false
	}
	narrow(spans.EvidenceFit, func(f fit) bool { return f.free })
	most := slices.MaxFunc(fits, func(a, b fit) int { return a.related - b.related }).related
	narrow(spans.EvidenceIdentity, func(f fit) bool { return f.related == most })
	soonest := slices.MinFunc(fits, func(a, b fit) int { return cmp.Compare(a.idle, b.idle) }).idle
	if soonest <= maxFollow {
		narrow(spans.EvidenceFit, func(f fit) bool { return f.idle <= 3*soonest+2 || f.again && f.idle <= maxFollow })
	}
	narrow(spans.EvidenceIdentity, func(f fit) bool { return f.again })
	return tie{candidate: fits[0].candidate, evidence: evidence}, len(fits) == 1 && (m.present[c].all || most > 0)
}

func (m *threadMatcher) fit(i int, c, last *Call, namings []naming) fit {
	own, calls := &m.candidates[i], m.own[i]
	f := fit{candidate: i, free: c.ResponseGuessed || !m.overruns(i, c), idle: math.Inf(1)}
	if last != nil {
		f.free, f.idle = f.free && (last.End.Line <= c.Start.Line || last.ResponseGuessed), lag(last.End, c.Start)
	} else if own.firstDue.Known() {
		f.idle = lag(own.firstDue, c.Start)
	}
	next := sort.Search(len(calls), func(k int) bool { return calls[k].Start.Line > c.Start.Line })
	if next < len(calls) && calls[next].Start.Line < c.End.Line && !c.ResponseGuessed {
		f.free = false
	}
	if len(calls) > 0 {
		if a, b := calls[0].subject.Path, c.subject.Path; a.SameEnd(b) || a.IsUnder(b) || b.IsUnder(a) {
			f.related = min(len(a), len(b))
		}
	}
	for _, r := range own.possible {
		if weight, _ := weigh(namings, r); weight > 0 && (len(own.possible) == 1 || len(calls) == 0) {
			f.related = max(f.related, 1, min(len(r.Printed.ID.Path), len(c.subject.Path)))
		}
	}
	return f
}
