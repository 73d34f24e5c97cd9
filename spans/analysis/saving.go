package analysis

import (
	"cmp"
	"slices"
	"time"
)

// turns returns a stage's jobs as they ran, to be changed and replayed before
// it is called again.
func (st *stage) turns() []turn {
	st.room = slices.Grow(st.room[:0], len(st.jobs))
	for _, j := range st.jobs {
		st.room = append(st.room, turn{lag: j.lag.length(), length: j.length(), needsSlot: j.task != nil})
	}
	if st.replayed == 0 {
		st.replayed = slices.Max(st.order.replay(st.room, st.slots))
	}
	return st.room
}

// saving returns how much sooner a stage ends with other turns or another order,
// and the job that then holds it up, or nil. Comparing two replays cancels what a
// replay gets wrong.
func (st *stage) saving(turns []turn, o *order) (time.Duration, *job) {
	ends := o.replay(turns, st.slots)
	end := slices.Max(ends)
	return min(max(0, st.replayed-end), st.tail.start-st.start), st.runnerUp(turns, ends, slices.Index(ends, end))
}

// runnerUp follows a replay back from its last turn, and returns the longest job
// there that was not on the run's path, or nil.
func (st *stage) runnerUp(turns []turn, ends []time.Duration, last int) (found *job) {
	for j := st.jobs[last]; ; {
		if j.onPath.length() == 0 && (found == nil || turns[j.index].length > turns[found.index].length) {
			found = j
		}
		if len(j.after) == 0 {
			return found
		}
		j = st.jobs[slices.MaxFunc(j.after, func(a, b int) int { return cmp.Compare(ends[a], ends[b]) })]
	}
}

// An outlook is what a replay without some stretches shows.
type outlook struct {
	saving time.Duration
	// next is the job that would then hold up the stage that gains most, or nil.
	next *job
}

// without replays the run without some stretches. freesLocks says that those
// who waited for a provider's lock meanwhile would have got it that much sooner.
func (n *network) without(stretches []*stretch, freesLocks bool) (o outlook) {
	var most time.Duration
	for _, s := range stretches {
		if s.job == nil {
			o.saving += s.cost
		}
	}
	for _, st := range n.stages {
		isOwn := func(s *stretch) bool { return s.stage == st && s.job != nil && st.has(s.job) }
		if !slices.ContainsFunc(stretches, isOwn) {
			continue
		}
		turns := st.turns()
		for _, s := range stretches {
			switch {
			case !isOwn(s):
			case s.isLag:
				turns[s.job.index].lag -= s.cost
			default:
				turns[s.job.index].length -= s.cost
			}
		}
		if freesLocks && len(n.stretches[codeProviderLock]) > 0 {
			n.shortenLockWaits(st, keep(stretches, isOwn), turns)
		}
		saving, last := st.saving(turns, st.order)
		o.saving += saving
		if saving >= most {
			most, o.next = saving, last
		}
	}
	return o
}

// has reports whether [stage.connect] kept a job.
func (st *stage) has(j *job) bool { return j.index < len(st.jobs) && st.jobs[j.index] == j }

func (n *network) shortenLockWaits(st *stage, gone []*stretch, turns []turn) {
	freed := map[string][]interval{} // by type
	for _, s := range gone {
		freed[s.typeName] = append(freed[s.typeName], s.interval)
	}
	for name, all := range freed {
		freed[name] = union(all)
	}
	for _, wait := range n.stretches[codeProviderLock] {
		if wait.stage == st && st.has(wait.job) {
			turns[wait.job.index].length -= overlap(freed[wait.typeName], wait.interval)
		}
	}
}

// unordered replays the run with no dependencies among some addresses. Each
// still waits for what the others of them waited for.
func (n *network) unordered(addresses map[string]bool) (total time.Duration) {
	for _, st := range n.stages {
		isMember := func(i int) bool { return st.jobs[i].task != nil && addresses[st.jobs[i].span.Name] }
		after, changed := slices.Clone(st.order.after), false
		for i, deps := range after {
			isInner := func(dep int) bool { return isMember(dep) && st.jobs[dep].span.Name != st.jobs[i].span.Name }
			if !isMember(i) || !slices.ContainsFunc(deps, isInner) {
				continue
			}
			var outer []int
			for _, dep := range deps {
				if isInner(dep) {
					outer = append(outer, after[dep]...)
				} else {
					outer = append(outer, dep)
				}
			}
			slices.Sort(outer)
			after[i], changed = slices.Compact(outer), true
		}
		if changed {
			saving, _ := st.saving(st.turns(), newOrder(after))
			total += saving
		}
	}
	return total
}
