package analysis

import (
	"cmp"
	"slices"
	"time"
)

// turns returns a stage's jobs as they ran.
func (st *stage) turns() []turn {
	turns := make([]turn, len(st.jobs))
	for i, j := range st.jobs {
		turns[i] = turn{after: make([]int, len(j.after)), lag: j.lag.length(), length: j.length(), needsSlot: j.task != nil}
		for k, other := range j.after {
			turns[i].after[k] = other.index
		}
	}
	return turns
}

// saving returns how much sooner a stage ends with changed turns, and the job
// that then ends it. Comparing two replays cancels what a replay gets wrong.
func (st *stage) saving(changed []turn) (time.Duration, *job) {
	if len(st.jobs) == 0 {
		return 0, nil
	}
	if st.replayed == 0 {
		st.replayed, _ = replay(st.turns(), st.slots)
	}
	end, last := replay(changed, st.slots)
	return min(max(0, st.replayed-end), st.tail.start-st.start), st.jobs[last]
}

// An outlook is what a replay without some stretches shows.
type outlook struct {
	saving time.Duration
	// next is the job that would then end the stage that gains most, or nil.
	next *job
}

// without replays the run without some stretches. freesLocks says that those
// who waited for a provider's lock meanwhile would have got it that much sooner.
func (n *network) without(stretches []*stretch, freesLocks bool) (o outlook) {
	var most time.Duration
	for _, st := range n.stages {
		var own []*stretch
		for _, s := range stretches {
			switch {
			case s.stage != st:
			case s.job == nil:
				o.saving += s.cost
			case st.has(s.job):
				own = append(own, s)
			}
		}
		if len(own) == 0 {
			continue
		}
		turns := st.turns()
		for _, s := range own {
			if t := &turns[s.job.index]; s.isLag {
				t.lag -= s.cost
			} else {
				t.length -= s.cost
			}
		}
		if freesLocks {
			n.shortenLockWaits(st, own, turns)
		}
		saving, last := st.saving(turns)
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
	byType := map[string][]*stretch{}
	for _, s := range slices.SortedFunc(slices.Values(gone), func(a, b *stretch) int { return cmp.Compare(a.start, b.start) }) {
		byType[s.typeName()] = append(byType[s.typeName()], s)
	}
	for _, wait := range n.stretches[codeProviderLock] {
		if wait.stage == st && st.has(wait.job) {
			turns[wait.job.index].length -= overlap(byType[wait.typeName()], wait.interval)
		}
	}
}

// unordered replays the run with no dependencies among some addresses. Each
// still waits for what the others of them waited for.
func (n *network) unordered(addresses map[string]bool) (total time.Duration) {
	for _, st := range n.stages {
		isMember := func(i int) bool { return st.jobs[i].task != nil && addresses[st.jobs[i].span.Name] }
		turns, changed := st.turns(), false
		for i := range turns {
			if !isMember(i) {
				continue
			}
			var after []int
			for _, dep := range turns[i].after {
				if isMember(dep) && st.jobs[dep].span.Name != st.jobs[i].span.Name {
					after, changed = append(after, turns[dep].after...), true
				} else {
					after = append(after, dep)
				}
			}
			slices.Sort(after)
			turns[i].after = slices.Compact(after)
		}
		if changed {
			saving, _ := st.saving(turns)
			total += saving
		}
	}
	return total
}
