package formats

import (
	"fmt"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A family is a set of lanes for one sort of span, in the order of display.
type family int

const (
	runLanes family = iota
	slotLanes
	providerLanes
	// overflowLanes take a span that starts before an earlier sibling ends.
	overflowLanes
	families
)

var familyNames = [families]string{"run", "slot", "provider", "concurrent"}

func familyOf(kind spans.Kind) family {
	switch kind {
	case spans.Group, spans.Run:
		return runLanes
	case spans.Resource:
		return slotLanes
	case spans.Provider:
		return providerLanes
	}
	return overflowLanes
}

// A lane holds spans of which any two are apart, or one is the other's ancestor.
type lane struct {
	name string
	rows []*row // in order of start, parents first
	last *row   // its last outermost span
}

// maxLate is how long after a slot was taken again its release may be logged.
const maxLate = 50 * time.Millisecond

// handOver returns the slot that a resource took although all of its run's seem
// busy, or -1. The resource before it there is drawn up to its start.
func handOver(slots []*lane, next *row) int {
	found, busy := -1, int64(0)
	for i, l := range slots {
		if l.last.run != next.run {
			continue
		}
		busy++
		isAtWork := slices.ContainsFunc(l.last.Children, func(s *spans.Span) bool { return s.End.After(next.Start) })
		if !isAtWork && l.last.Start.Before(next.Start) && (found < 0 || l.last.End.Before(slots[found].last.End)) {
			found = i
		}
	}
	limit := next.run.Attrs.Int(spans.KeyParallelism)
	if found < 0 || limit == 0 || busy < limit || slots[found].last.End.Sub(next.Start) > maxLate {
		return -1
	}
	slots[found].last.undrawn = slots[found].last.End.Sub(next.Start)
	return found
}

// layOut puts each row in a lane. Runs, resources and providers take the first
// free lane of their family, which needs no more lanes than ran at once. Any
// other span lies in its parent's lane if there is room. Parents must come first.
func layOut(rows []*row) []*lane {
	slices.SortStableFunc(rows, func(a, b *row) int { return a.Start.Compare(b.Start) })
	type room struct {
		lane *lane
		from time.Time // the end of the last child that was put under the span
	}
	var lanes [families][]*lane
	under := make(map[*spans.Span]room, len(rows))
	for _, r := range rows {
		f, parent := familyOf(r.Kind), under[r.parent]
		l := parent.lane
		if f == overflowLanes && !r.Start.Before(parent.from) {
			under[r.parent] = room{l, r.End}
		} else {
			i := slices.IndexFunc(lanes[f], func(l *lane) bool { return !r.Start.Before(l.last.End) })
			if i < 0 && f == slotLanes {
				i = handOver(lanes[f], r)
			}
			if i < 0 {
				i = len(lanes[f])
				lanes[f] = append(lanes[f], &lane{name: fmt.Sprint(familyNames[f], " ", i+1)})
			}
			l = lanes[f][i]
			l.last = r
		}
		l.rows, under[r.Span] = append(l.rows, r), room{l, r.Start}
	}
	return slices.Concat(lanes[:]...)
}
