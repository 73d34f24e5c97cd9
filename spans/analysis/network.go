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
	// isBrief leaves out what only a report needs: each job's breakdown, and the words of causes.
	isBrief bool
}

// A stage is a phase, the approval or, if the run has neither, the run. No job
// outlasts its stage.
type stage struct {
	interval
	span  *spans.Span
	jobs  []*job // in order of start
	tail  interval
	slots int
	order *order
	room  []turn // see [stage.turns]
	// provisioners is when a provisioner's process was alive that the log ties to no resource.
	provisioners []interval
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

	after []int    // the indexes of jobs, all earlier in the stage
	lag   interval // from the end of the last of those until it was ready
	// blocker is the job whose end let it start, or nil, and waitedFor is why.
	blocker   *job
	waitedFor Blocker

	spent  *tally   // along the chain of spans inside it; nil in a brief network
	lent   bool     // it is taken to be a part of another job
	onPath interval // its part of the run's path
}

func newNetwork(run *spans.Span, detail logDetail, isBrief bool) *network {
	n := &network{run: run, detail: detail, isBrief: isBrief, walks: walksOf(run, detail), labels: labelsOf(run, detail), stretches: map[string][]*stretch{}}
	n.findStages()
	n.findJobs(run, nil)
	for _, st := range n.stages {
		slices.SortStableFunc(st.jobs, func(a, b *job) int { return cmp.Or(cmp.Compare(a.start, b.start), a.span.Line-b.span.Line) })
	}
	n.findTasks()
	v := divider{n.classifier(), n.labels, n.stretches}
	for _, st := range n.stages {
		st.provisioners = v.idleProvisioners(st)
		st.limitStarts(run.Start)
		st.limitOpenEnds(run.Start)
		v.divideHolders(st)
		st.connect()
		v.divideRest(st)
		st.markPath()
	}
	n.weighStretches()
	return n
}

func (n *network) intervalOf(s *spans.Span) interval {
	return intervalSince(n.run.Start, s)
}

func (n *network) classifier() classifier { return classifier{n.run, n.detail, n.stages} }

// least returns the smallest time that is worth reporting: a tenth of the time
// that the run was not at the prompt, and long enough to notice.
func (n *network) least() time.Duration {
	length, least := n.run.Duration(), time.Second
	if n.detail.wholeSeconds && length < 3*time.Second {
		least = 3 * time.Second // a tick of the clock is no evidence
	}
	for _, st := range n.stages {
		if st.span.Kind == spans.Wait {
			length -= st.length()
		}
	}
	return max(length/10, least)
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
		started = StartedBy(parent, st.span)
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
	during = during.within(st.interval)
	if during.length() > 0 && st.span.Kind != spans.Wait {
		j := &job{interval: during, span: s, provider: provider, stage: st}
		if !n.isBrief {
			j.spent = new(tally)
		}
		st.jobs = append(st.jobs, j)
	}
}

// findTasks ties the jobs of resources to their places in the walks.
func (n *network) findTasks() {
	count := 0
	for _, st := range n.stages {
		count += len(st.jobs)
	}
	jobs := make(map[*spans.Span]*job, count)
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
