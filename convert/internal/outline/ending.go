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
	// Unseen is set when a backend ran it remotely, and nothing says how it ended.
	Unseen   bool
	Failures []*event.Failure // the errors that count
}

// judgeEnding decides whether the run ended and which errors failed it. No line
// marks the end of a run, so it ended if nothing is left open and it got as far
// as its command goes. openWork is Terraform's own that had not ended, or nil.
func judgeEnding(r *Run, printed printedRun, openWork *event.Work) Ending {
	run, open := r.Facts, isWalking(r)
	var e Ending
	arrived := run.Completed.Line != 0
	switch {
	case arrived || open:
	case slices.ContainsFunc(run.Phases, func(p *facts.Phase) bool { return p.Remote }):
		// The log stops where the remote run begins, so only the output can tell.
		e.Unseen = printed.isEmpty() && r.Invocation == nil
		arrived = e.Unseen || printed.concludes(r.Command())
	default:
		arrived = !endsInCall(run) && reachedLastPhase(r, openWork)
	}
	for _, f := range printed.failures {
		if !f.Printed && !f.Crash || acceptPrintedError(r.Phases, f, arrived) {
			e.Failures = append(e.Failures, f)
		}
	}
	crashed := slices.ContainsFunc(e.Failures, func(f *event.Failure) bool { return f.Crash })
	stopped := crashed || !open && (len(e.Failures) > 0 || run.Interrupted || r.Invocation != nil)
	e.Unfinished = run.End.Truncated || !arrived && !stopped
	// Core prints a provider's panic as it would its own, but after an orderly end.
	e.LeftOpen = e.Unfinished || crashed && (open || !slices.ContainsFunc(e.Failures, isSymptom))
	return e
}

// isWalking reports whether the log ends with a provider or a vertex at work.
func isWalking(r *Run) bool {
	run, last := r.Facts, r.Last()
	return run.Plugins.AnyRunning() || last.HasOpenVertex() && !run.End.First.Coarse ||
		slices.ContainsFunc(last.Awaits, last.isStillAwaited) || run.Banner == nil && outlivesLog(run)
}

// outlivesLog reports whether a provider was at work after the last exit, as one
// whose start the log lacks may be.
func outlivesLog(run *facts.Run) bool {
	var exit int32
	for _, p := range run.Plugins.All {
		exit = max(exit, p.Exit.Line)
	}
	return run.End.Level >= event.Debug && (slices.ContainsFunc(run.RPCs, func(c *facts.RPC) bool { return c.First.Line > exit }) ||
		slices.ContainsFunc(run.Requests, func(e *event.Request) bool { return !e.Core && e.Line > exit }))
}

// concludes reports whether the output got to a command's last word.
func (printed printedRun) concludes(command string) bool {
	return slices.ContainsFunc(printed.shown, func(kind event.MilestoneKind) bool {
		return kind == event.Completed || kind == event.NoChangeShown || kind == event.PlanShown && command == "plan"
	})
}

// endsInCall reports whether the last thing that Terraform did was a call of its
// own that awaits an answer or another attempt.
func endsInCall(run *facts.Run) bool {
	last := run.Unsettled.Line
	pending := last == run.End.Line
	for _, e := range run.Requests {
		if e.Core && e.Line > last {
			last, pending = e.Line, !e.Unanswered
		}
	}
	for _, e := range run.Responses {
		if e.Core && e.Line >= last {
			last, pending = e.Line, e.Transient()
		}
	}
	// The attempt after an announced wait may have no line, but any later line shows that it was made.
	for _, e := range run.Pauses {
		if e.Core && e.Line >= last {
			last, pending = e.Line, run.End.Time < e.End().Time
		}
	}
	return pending && !slices.ContainsFunc(run.WorkLines, func(w facts.WorkLine) bool { return w.Line > last && (w.Work != nil || w.BeginsPhase) })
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
		return openWork == nil || openWork.Brief || !run.End.MayBeCut()
	case run.Operations == 0 && !last.Walks:
		// It stopped at its arguments or its backend.
		return !run.End.MayBeCut() || len(run.Requests) > 0 && openWork == nil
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
