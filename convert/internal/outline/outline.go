// Package outline infers the shape of a run from its facts: where its phases
// and processes begin and end, which resources each phase had, what work
// Terraform did itself, and how the run ended. Which call was whose comes later.
package outline

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/spans"
)

// A Run is the outline of a run that has ended, or of one so far.
type Run struct {
	Facts      *facts.Run
	Invocation *Invocation // nil unless the caller ran the command

	Phases    []*Phase // never empty
	Processes []*Process
	Work      []Work           // Terraform's own, in the order of the log
	Ticks     []event.Pos      // the lines that ended work or calls with no end of their own
	LockTries []*event.Request // for the state lock, in order
	Ending
	Queued int // how many resources were waiting for a slot when it stopped
	Output OutputUse
}

// An Invocation is what the parent of a Terraform process knows of it.
type Invocation struct {
	Start, End int64 // nanoseconds since 1970
	ExitCode   int
	Failed     bool
}

// New outlines a run whose End is known. The output is the events of
// Terraform's own output, if that was a separate file; invocation may be nil.
func New(observed *facts.Run, output []event.Event, invocation *Invocation) *Run {
	r := &Run{Facts: observed, Invocation: invocation, Phases: boundPhases(observed, invocation), Processes: boundProcesses(observed)}
	for _, p := range r.Phases {
		p.listResources()
	}
	work, printed := replayWork(observed), mixedOutput(observed)
	if len(output) == 0 {
		output = observed.Appended
	}
	if len(output) > 0 {
		var own printedRun
		own, r.Output = r.ownOutput(output, judgeEnding(r, printed, work.open))
		printed = printed.with(own)
	}
	r.Output.Present = slices.ContainsFunc(printed.lines, func(line *event.UILine) bool { return !line.Still })
	printed.applyTo(r.Phases, observed)
	for _, p := range r.Phases {
		p.addTriggered()
	}
	blamePrintedErrors(r.Phases, printed.failures)
	for _, p := range r.Phases {
		p.limitByDependents()
	}
	r.LockTries = findLockTries(r)
	if refusal := lockRefusal(r); refusal != nil && len(printed.failures) == 0 {
		printed.failures = append(printed.failures, refusal)
	}
	r.Ending = judgeEnding(r, printed, work.open)
	r.explainCrashes()
	if r.LeftOpen {
		r.Queued = r.Last().setAsideQueued(observed)
	}
	r.Work, r.Ticks = work.finish(observed, r.Unfinished), work.ticks
	return r
}

// Last returns the last phase.
func (r *Run) Last() *Phase { return r.Phases[len(r.Phases)-1] }

// PhaseAt returns the phase that holds a line.
func (r *Run) PhaseAt(line int32) *Phase {
	after := sort.Search(len(r.Phases), func(i int) bool { return r.Phases[i].Start.Line > line })
	return r.Phases[max(0, after-1)]
}

// Command returns the command's name. If the log lacks its arguments, it goes by
// what the run did, or returns "".
func (r *Run) Command() string {
	if r.Facts.Command != nil {
		return r.Facts.Command.Name
	}
	for _, p := range slices.Backward(r.Phases) {
		switch name := cmp.Or(p.Name, p.nameByContent(r.Facts)); {
		case name == spans.PhaseApply || name == facts.Approval:
			return "apply"
		case name == spans.PhasePlan && !r.Unfinished:
			return "plan"
		}
	}
	return ""
}
