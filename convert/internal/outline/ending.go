package outline

import (
	"slices"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/spans"
)

// An Ending says how a run ended.
type Ending struct {
	Unfinished bool // the log ends before the run does
	// LeftOpen is set when the run stopped without closing what it had begun.
	LeftOpen bool
	Failures []*event.Failure // the errors that count
}

// judgeEnding decides whether the run ended and which errors failed it. No line
// marks the end of a run, so it ended if nothing is left open and it got as far
// as its command goes. openWork is Terraform's own that had not ended, or nil.
func judgeEnding(r *Run, failures []*event.Failure, openWork *event.Work) Ending {
	run := r.Facts
	open := run.Plugins.AnyRunning() || run.Current().HasOpenVertex() && !run.End.First.Coarse
	arrived := run.Completed.Line != 0 || !open && reachedLastPhase(r, openWork)
	var e Ending
	for _, f := range failures {
		if !f.Printed && !f.Crash || acceptPrintedError(r.Phases, f, arrived) {
			e.Failures = append(e.Failures, f)
		}
	}
	crashed := slices.ContainsFunc(e.Failures, func(f *event.Failure) bool { return f.Crash })
	stopped := crashed || !open && (len(e.Failures) > 0 || run.Interrupted || r.Invocation != nil)
	e.Unfinished = run.End.Truncated || !arrived && !stopped
	e.LeftOpen = e.Unfinished || crashed
	return e
}

func reachedLastPhase(r *Run, openWork *event.Work) bool {
	run, last := r.Facts, r.Last()
	command := ""
	if run.Command != nil {
		command = run.Command.Name
	}
	switch {
	case run.Banner == nil && run.Operations == 0:
		return last.Name != facts.Approval
	case run.Command == nil && (!run.End.First.Coarse || run.End.MidLine):
		return false
	case command != "plan" && command != "apply" && command != "destroy" && run.Operations == 0:
		return openWork == nil || openWork.Brief || !run.End.Last
	case run.Operations == 0 && !last.Walks:
		// It stopped at its arguments or its backend, or the backend ran it remotely.
		return !run.End.Last || len(run.Requests) > 0 && openWork == nil
	case last.Name != spans.PhaseApply && last.Name != spans.PhaseRefresh && command != "refresh":
		// Some releases do not say that a plan is complete.
		return last.Name == spans.PhasePlan && last.Walk.Known() && ranProviders(r, last) && (run.End.First.Coarse || command != "plan" && last.Unchanged)
	}
	return (last.Walk.Known() || run.End.Level < event.Debug) && ranProviders(r, last)
}

// ranProviders reports whether a walk got as far as starting what it needs.
func ranProviders(r *Run, p *Phase) bool {
	end := r.Facts.End
	idle := len(p.Configs) == 0 || p.Name == spans.PhaseApply && len(p.Resources) == 0
	// A walk with nothing to do looks like one that is cut off as it starts.
	idle = idle && (p.Traced || end.Level < event.Trace && !end.MidLine)
	return idle || slices.ContainsFunc(p.Visits, (*facts.Visit).Applied) || len(r.ProvidersIn(p)) > 0
}

// acceptPrintedError decides on an error that was printed and not logged. The
// text around a log can hold anything, so it counts only if it came from the
// output file, names one of the run's resources, or explains why the run stopped
// short.
func acceptPrintedError(phases []*Phase, f *event.Failure, arrived bool) bool {
	return lastVisitTo(phases, f.Node) != nil || f.Line == 0 || f.Known() || !arrived
}
