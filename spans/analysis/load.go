package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A Load is what a run was busy with for a stretch of time. Each of its times,
// divided by Duration, is a mean number of things in progress.
type Load struct {
	Duration time.Duration
	// Slots is the time for which resources held -parallelism slots, by what
	// they were doing. As in [Report.Breakdown], work with no known resource
	// stands for a resource that is silent.
	Slots []Part
	// Queued is the time that resources were logged as waiting for a slot.
	Queued time.Duration
	// Outside is the breakdown of the time in which no resource held a slot.
	Outside []Part
}

// Loads divides a run or a group into at most limit stretches, first to last, with no gaps.
// Nothing changes within a stretch unless that would take more than limit: then
// those shorter than 2/limit of the run are joined, up to that length.
// The limit must be 2 or more.
func Loads(trace *spans.Trace, limit int) []Load {
	root := trace.Root
	shifts := shiftsOf(trace)
	var grain time.Duration
	if instants := len(slices.CompactFunc(slices.Clone(shifts), func(a, b shift) bool { return a.at == b.at })); instants > limit {
		grain = root.Duration()/time.Duration(limit/2) + 1
	}
	var (
		loads  []Load
		levels laneLevels
		open   loadTally
		now    time.Duration
	)
	for _, s := range shifts {
		if d := min(s.at, root.Duration()) - now; d > 0 {
			if open.duration > 0 && open.duration+d > grain {
				loads, open = append(loads, open.load()), loadTally{}
			}
			open.add(d, &levels)
			now += d
		}
		levels[s.lane][s.category] += int(s.change)
	}
	return append(loads, open.load())
}

// A lane is a sort of thing that is counted over time.
type lane int8

const (
	inSlot    lane = iota // resources
	inQueue               // resources that are ready, with no category
	ownerless             // calls, waits and requests with no known resource
	wholeRun              // the run, as one thing
	lanes
)

// unit is the level of one thing in a lane. It divides evenly among up to ten.
const unit = 2520

type laneLevels [lanes]weights

// A shift is a change in the level of a lane's category.
type shift struct {
	at       time.Duration
	lane     lane
	category int8
	change   int16
}

// shiftsOf returns a trace's shifts in order of time.
func shiftsOf(trace *spans.Trace) []shift {
	root := trace.Root
	var shifts []shift
	add := func(start, end time.Duration, in lane, category, level int) {
		if level > 0 {
			shifts = append(shifts, shift{start, in, int8(category), int16(level)}, shift{end, in, int8(category), int16(-level)})
		}
	}
	var detail logDetail
	// follow counts s as one thing, divided among what it does at each moment.
	follow := func(s *spans.Span, in lane) {
		var open openClaims
		offset, now := s.Start.Sub(root.Start), time.Duration(0)
		for _, e := range append(newTimeline(s, detail).edges, edge{at: s.Duration()}) {
			if e.at > now {
				var shares tally
				shares.divide(unit, open.weights())
				for category, share := range shares {
					add(offset+now, offset+e.at, in, category, int(share))
				}
				now = e.at
			}
			open[e.claim][e.category] += int(e.change)
		}
	}
	for s, parent := range root.All() {
		switch {
		case s.Kind == spans.Group:
			for _, gap := range gapsOf(s) {
				add(gap.start, gap.end, wholeRun, Between.index(), unit)
			}
		case s.Kind == spans.Run:
			detail = detailOf(s)
			follow(s, wholeRun)
		case isStray(s, parent):
			follow(s, ownerless)
		case s.Kind == spans.Resource:
			follow(s, inSlot)
			if start, queued := s.Start.Sub(root.Start), time.Duration(s.Attrs.Int(spans.KeyQueuedMS))*time.Millisecond; queued >= minQueued {
				add(max(0, start-queued), start, inQueue, 0, unit)
			}
		}
	}
	slices.SortFunc(shifts, func(a, b shift) int { return cmp.Compare(a.at, b.at) })
	return shifts
}

// A loadTally is a Load that is still being added to.
type loadTally struct {
	duration, queued time.Duration
	slots, outside   tally
}

func (t *loadTally) add(d time.Duration, levels *laneLevels) {
	timeAt := func(level int) time.Duration { return time.Duration(float64(d) * (float64(level) / unit)) }
	t.duration += d
	t.queued += timeAt(levels[inQueue][0])
	if levels[inSlot].sum() == 0 {
		t.outside.divide(d, levels[wholeRun])
	}
	for category, level := range explained(levels[inSlot], levels[ownerless]) {
		t.slots[category] += timeAt(level)
	}
}

// explained returns what resources are doing once work with no known resource
// has taken the place of their silence: first in a provider, then in core,
// which is how a resource looks when its request was not tied to it.
func explained(held, strays weights) weights {
	result := held
	for _, silent := range []int{Provider.index(), Core.index()} {
		room, left := held[silent], strays.sum()
		for category, level := range strays {
			if level > 0 {
				share := min(level, room*level/left)
				room, left = room-share, left-level
				strays[category] -= share
				result[silent] -= share
				result[category] += share
			}
		}
	}
	return result
}

func (t *loadTally) load() Load {
	return Load{Duration: t.duration, Slots: t.slots.parts(), Queued: t.queued, Outside: t.outside.parts()}
}
