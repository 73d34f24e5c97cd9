package analysis

import (
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A PathStep is one span's part in the length of the run. The time between two
// pieces of work is their phase's, so a phase can have many steps.
type PathStep struct {
	Span spans.SpanID
	Kind spans.Kind
	Name string // a resource's is its address
	Unit string // of a run in a group
	// Phase names the phase that it lies in. It is empty if the log shows none.
	Phase string
	// Start counts from the run's start, and is where the step before ends.
	Start, Duration time.Duration
	// Breakdown sums to Duration, largest part first.
	Breakdown []Part
}

// lastJob returns the job that ended a stage, or nil. Of those that end together,
// as where a log stops, it is the one that has run longest.
func (st *stage) lastJob() (last *job) {
	for _, j := range st.jobs {
		if last == nil || j.end > last.end {
			last = j
		}
	}
	return last
}

// markPath goes back from the last job, each time to the one that let it start.
func (st *stage) markPath() {
	until := st.end
	for j := st.lastJob(); j != nil; j = j.blocker {
		j.onPath = j.within(interval{st.start, until})
		until = j.onPath.start
	}
}

// path returns the jobs that set a stage's length, first to last.
func (st *stage) path() (jobs []*job) {
	for j := st.lastJob(); j != nil; j = j.blocker {
		if j.onPath.length() > 0 {
			jobs = append(jobs, j)
		}
	}
	slices.Reverse(jobs)
	return jobs
}

// weighStretches finds how much of each stretch is on the path. Where the path
// waits for a provider's lock, so is what the others of its type did meanwhile.
func (n *network) weighStretches() {
	queues := map[string][]interval{}
	for _, s := range n.stretches[codeProviderLock] {
		queues[s.typeName] = append(queues[s.typeName], s.within(s.job.onPath))
	}
	for name, waits := range queues {
		queues[name] = union(waits)
	}
	for code, stretches := range n.stretches {
		for _, s := range stretches {
			switch {
			case s.job == nil, s.isLag && s.job.onPath.length() > 0 && s.job.waitedFor != Slot:
				s.onPath = s.cost
			case s.isLag:
			case s.job.onPath.length() > 0 || code == codeProviderLock:
				s.onPath = min(s.cost, s.within(s.job.onPath).length())
			default:
				s.onPath = min(s.cost, overlap(queues[s.typeName], s.interval))
			}
		}
	}
}

// A pathPart is a job on the run's path or, if that is nil, a stage's own time.
type pathPart struct {
	interval
	stage *stage
	job   *job
}

func (p pathPart) span() *spans.Span {
	if p.job == nil {
		return p.stage.span
	}
	return p.job.span
}

// path covers the run. Less than a millisecond between two jobs goes to the later.
func (n *network) path() (parts []pathPart) {
	for _, st := range n.stages {
		at := st.start
		for _, j := range st.path() {
			if j.onPath.start-at >= time.Millisecond {
				parts, at = append(parts, pathPart{interval{at, j.onPath.start}, st, nil}), j.onPath.start
			}
			parts, at = append(parts, pathPart{interval{at, j.onPath.end}, st, j}), j.onPath.end
		}
		if st.end > at {
			parts = append(parts, pathPart{interval{at, st.end}, st, nil})
		}
	}
	return parts
}

func (n *network) runPath() (steps []PathStep) {
	for _, part := range n.path() {
		s := part.span()
		step := PathStep{Span: s.ID, Kind: s.Kind, Name: s.Name, Start: part.start, Duration: part.length(), Breakdown: n.breakdownOf(part)}
		if part.stage.span.Kind == spans.Phase {
			step.Phase = part.stage.span.Name
		}
		steps = append(steps, step)
	}
	return steps
}

// breakdownOf scales a job's times to its part of the path.
func (n *network) breakdownOf(part pathPart) []Part {
	if part.job == nil {
		return []Part{{n.classifier().categoryBetween(part.stage), part.length()}}
	}
	parts, rest := part.job.spent.parts(), part.length()
	for i := len(parts) - 1; i > 0; i-- {
		parts[i].Time = time.Duration(float64(parts[i].Time) * float64(part.length()) / float64(part.job.length()))
		rest -= parts[i].Time
	}
	parts[0].Time = rest
	return parts
}

// PathOf returns [Report.RunPath], without the cost of [Analyze].
func PathOf(trace *spans.Trace) []PathStep {
	if isEstate(trace) {
		return newEstate(trace, func(run *spans.Trace) *Report { return &Report{RunPath: PathOf(run)} }).runPath()
	}
	return newNetwork(trace.Root, detailOf(trace.Root), false).runPath()
}
