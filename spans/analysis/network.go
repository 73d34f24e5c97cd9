package analysis

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A network is a whole run as jobs that wait for one another, so that it can be
// followed back from its end and replayed. Its times count from the run's start.
type network struct {
	run    *spans.Span
	detail logDetail
	walks  []*schedule
	stages []*stage // end to end
	labels labels
	// stretches holds, by code, all the time that a cause could be made of.
	stretches map[string][]*stretch
}

// A stage is a phase, the approval or, if the run has neither, the run. No job
// outlasts its stage.
type stage struct {
	interval
	span  *spans.Span
	jobs  []*job // in order of start
	tail  interval
	slots int
	// replayed is the length of its replay with nothing changed, once asked for.
	replayed time.Duration
}

// A job is an outermost piece of work: a resource, a step, a provider's start,
// or a request, call or wait that has no resource.
type job struct {
	interval
	span, provider *spans.Span // provider may be nil
	stage          *stage
	index          int

	walk *schedule // these two are nil unless it holds a slot
	task *task

	after []*job   // all earlier in the stage
	lag   interval // from the end of the last of those until it was ready
	// blocker is the job whose end let it start, or nil, and waitedFor is why.
	blocker   *job
	waitedFor Blocker

	lent   bool     // it is taken to be a part of another job
	onPath interval // its part of the run's path
}

func newNetwork(run *spans.Span, detail logDetail) *network {
	n := &network{run: run, detail: detail, walks: walksOf(run, detail), labels: labelsOf(run), stretches: map[string][]*stretch{}}
	n.findStages()
	n.findJobs(run, nil)
	for _, st := range n.stages {
		slices.SortStableFunc(st.jobs, func(a, b *job) int { return cmp.Or(cmp.Compare(a.start, b.start), a.span.Line-b.span.Line) })
	}
	n.findTasks()
	for _, st := range n.stages {
		n.limitStarts(st)
		n.divideHolders(st)
		st.connect()
		n.divideRest(st)
		st.markPath()
	}
	return n
}

func (n *network) intervalOf(s *spans.Span) interval {
	return interval{s.Start.Sub(n.run.Start), s.End.Sub(n.run.Start)}
}

func isStage(s *spans.Span) bool {
	return s.Kind == spans.Phase || s.Attrs.Str(spans.KeyWaitReason) == spans.WaitApproval
}

func (n *network) findStages() {
	var covered time.Duration
	add := func(s *spans.Span, end time.Duration) {
		if end > covered {
			n.stages = append(n.stages, &stage{interval: interval{covered, end}, span: s})
			covered = end
		}
	}
	for _, s := range n.run.Children {
		if isStage(s) {
			add(n.run, n.intervalOf(s).start)
			add(s, n.intervalOf(s).end)
		}
	}
	add(n.run, n.run.Duration())
}

func (n *network) findJobs(parent, provider *spans.Span) {
	started := parent.Start
	if parent.Kind == spans.Provider {
		st := n.stageAt(n.intervalOf(parent).start)
		started = startedBy(parent, st.span)
		n.addJob(parent, parent, interval{n.intervalOf(parent).start, started.Sub(n.run.Start)})
	}
	for _, s := range parent.Children {
		switch {
		case s.Kind == spans.Provider:
			n.findJobs(s, s)
		case isStage(s) || isIdleProvisioner(s, parent):
			n.findJobs(s, provider)
		case s.End.After(started):
			n.addJob(s, provider, n.intervalOf(s))
		}
	}
}

func (n *network) stageAt(at time.Duration) *stage {
	return n.stages[sort.Search(len(n.stages)-1, func(i int) bool { return n.stages[i].end > at })]
}

func (n *network) addJob(s, provider *spans.Span, during interval) {
	st := n.stageAt(during.start + during.length()/2)
	if during = during.within(st.interval); during.length() > 0 && st.span.Kind != spans.Wait {
		st.jobs = append(st.jobs, &job{interval: during, span: s, provider: provider, stage: st})
	}
}

// findTasks ties the jobs of resources to their places in the walks.
func (n *network) findTasks() {
	jobs := map[*spans.Span]*job{}
	for _, st := range n.stages {
		for _, j := range st.jobs {
			if j.span.Kind == spans.Resource {
				jobs[j.span] = j
			}
		}
	}
	for _, w := range n.walks {
		for _, t := range w.tasks {
			if j := jobs[t.span]; j != nil {
				j.walk, j.task, t.job = w, t, j
				j.stage.slots = w.slots
			}
		}
	}
}

// limitStarts ends a provider's silent start when resources begin to run: from
// then on it may as well be waiting for them.
func (n *network) limitStarts(st *stage) {
	first := slices.IndexFunc(st.jobs, func(j *job) bool { return j.task != nil })
	for _, j := range st.jobs {
		if j.span.Kind != spans.Provider || first < 0 {
			continue
		}
		seen := max(j.start, st.jobs[first].start)
		for _, s := range j.span.Children {
			if CategoryOf(s) != Plugins {
				break
			}
			seen = max(seen, n.intervalOf(s).end)
		}
		j.end = min(j.end, seen)
	}
}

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
		kept, byEnd []*job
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
			st.slots = max(st.slots, 1+holders(byEnd[endedBy(byEnd, j.start+handover):], j))
		}
	}
	st.jobs, st.tail = kept, interval{busyUntil, st.end}
}

// endedBy returns how many jobs had ended at a time.
func endedBy(byEnd []*job, at time.Duration) int {
	return sort.Search(len(byEnd), func(i int) bool { return byEnd[i].end > at })
}

func holders(running []*job, except *job) (count int) {
	for _, j := range running {
		if j.task != nil && j != except {
			count++
		}
	}
	return count
}

func (j *job) findAfter(ready time.Duration, setUp *job, byEnd []*job) {
	unblocked := j.stage.start
	waitFor := func(other *job, why Blocker) {
		j.after = append(j.after, other)
		if other.end >= unblocked {
			unblocked, j.blocker, j.waitedFor = other.end, other, why
		}
	}
	isEarlier := func(t *task) bool {
		return t.job != nil && t.job.stage == j.stage && t.job.walk == j.walk && t.index < j.task.index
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
	if i := endedBy(byEnd, ready+handover); i > 0 && byEnd[i-1].end > unblocked && (j.blocker == nil || ready-unblocked > maxLag) {
		waitFor(byEnd[i-1], Nothing)
	}
	j.lag = interval{min(unblocked, ready), ready}
	if j.task != nil {
		if holder, why := j.walk.blockerOf(j.task); why == Slot && isEarlier(holder) {
			j.blocker, j.waitedFor = holder.job, Slot
		}
	}
}
