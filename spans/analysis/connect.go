package analysis

import (
	"slices"
	"sort"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// isSetUp reports whether a provider must finish j before it serves a resource.
func (j *job) isSetUp() bool {
	return j.provider != nil && (j.span.Kind == spans.Provider || j.span.Kind == spans.RPC && j.span.Attrs.Str(spans.KeyType) == "")
}

// readyAt returns when a job began to wait for nothing but a slot.
func (j *job) readyAt() time.Duration {
	if j.task == nil {
		return j.start
	}
	return max(j.stage.start, j.start-(j.task.start-j.walk.readyAt(j.task)))
}

// maxLag is the longest that Terraform is taken to need between one job and the
// next. A job that starts later still was waiting for something else.
const maxLag = 250 * time.Millisecond

// connect finds what each job waited for: its links and its provider or, where
// those do not explain its start, whatever ended last before it. It drops the
// jobs that are a part of another, or that merely happen in the midst of one,
// such as a periodic saving of state.
func (st *stage) connect() {
	var (
		kept, byEnd = make([]*job, 0, len(st.jobs)), make([]*job, 0, len(st.jobs))
		holders     queue // of slots, by their ends
		setUp       = map[*spans.Span]*job{}
		busyUntil   = st.start
	)
	for _, j := range st.jobs {
		if j.lent {
			continue
		}
		ready := j.readyAt()
		j.findAfter(ready, setUp[j.provider], byEnd)
		if j.task == nil && !j.isSetUp() && j.end <= busyUntil && j.lag.length() > maxLag {
			continue
		}
		if j.isSetUp() {
			setUp[j.provider] = j
		}
		j.index, kept, busyUntil = len(kept), append(kept, j), max(busyUntil, j.end)
		byEnd = slices.Insert(byEnd, endedBy(byEnd, j.end), j)
		// Inferred times can overlap more than the slots allow.
		if j.task != nil {
			for holders.isDue(j.start + handover) {
				holders.take()
			}
			holders.put(j.end, j.index)
			st.slots = max(st.slots, holders.Len())
		}
	}
	after := make([][]int, len(kept))
	for i, j := range kept {
		after[i] = j.after
	}
	st.jobs, st.tail, st.order = kept, interval{busyUntil, st.end}, newOrder(after)
}

// endedBy returns how many jobs had ended at a time.
func endedBy(byEnd []*job, at time.Duration) int {
	return sort.Search(len(byEnd), func(i int) bool { return byEnd[i].end > at })
}

func (j *job) findAfter(ready time.Duration, setUp *job, byEnd []*job) {
	unblocked := j.stage.start
	waitFor := func(other *job, why Blocker) {
		j.after = append(j.after, other.index)
		if other.end >= unblocked {
			unblocked, j.blocker, j.waitedFor = other.end, other, why
		}
	}
	isEarlier := func(t *task) bool {
		return t.job != nil && t.job.stage == j.stage && t.job.walk == j.walk && t.index < j.task.index
	}
	if j.task != nil {
		j.after = make([]int, 0, len(j.task.deps)+2)
	}
	if setUp != nil && setUp.end <= j.start+handover {
		waitFor(setUp, ProviderStart)
	}
	if j.task != nil {
		for _, dep := range j.task.deps {
			if isEarlier(dep) {
				waitFor(dep.job, Dependency)
			}
		}
	}
	if i := endedBy(byEnd, ready+handover); i > 0 && byEnd[i-1].end > unblocked && j.mayWaitFor(byEnd[i-1], ready-unblocked) {
		waitFor(byEnd[i-1], Nothing)
	}
	j.lag = interval{min(unblocked, ready), ready}
	if j.task != nil {
		if holder, why := j.walk.blockerOf(j.task); why == Slot && isEarlier(holder) {
			j.blocker, j.waitedFor = holder.job, Slot
		}
	}
}

// mayWaitFor reports whether a job that was late to start may have been waiting
// for another. TRACE lists a resource's dependencies, so there the other must
// have taken most of that time.
func (j *job) mayWaitFor(other *job, late time.Duration) bool {
	switch {
	case j.blocker == nil:
		return true
	case j.waitedFor == Dependency && j.walk.detail.showsAllWork() && other.length() < late/2:
		return false
	}
	return late > maxLag
}
