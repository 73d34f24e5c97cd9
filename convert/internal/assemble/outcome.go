package assemble

import (
	"slices"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

func (r *Run) addFailure(e *event.Failure) {
	r.size++
	r.failures = append(r.failures, e)
	if e.Printed || e.Crash {
		return
	}
	if e.Node == nil || e.Node.Kind != event.ResourceNode {
		if e.Precedes {
			r.loose = e
		}
		return
	}
	p := r.current()
	in := p.visitFor(e.Node.Address)
	switch {
	case e.Node.Group, !r.inWalk():
		return
	case in == nil && p.traced:
		return // it is the resource of the instance that failed
	case in == nil:
		in = p.newInstance(e.Node)
	}
	if in.failure == nil {
		in.failure = e
	}
}

// settleOutcome decides whether the run ended and which errors failed it. No
// line marks the end of a run, so it ended if nothing is left open and it got
// as far as its command goes.
func (r *Run) settleOutcome(process *Process) {
	r.processes.finish(r.end)
	open := len(r.processes.live) > 0 || len(r.current().visiting) > 0 && !r.end.First.Coarse
	arrived := r.completed.Line != 0 || !open && r.wentAllTheWay()
	r.failures = slices.DeleteFunc(r.failures, func(f *event.Failure) bool {
		return (f.Printed || f.Crash) && !r.believe(f, arrived)
	})
	stopped := slices.ContainsFunc(r.failures, func(f *event.Failure) bool { return f.Crash || !open }) ||
		!open && (r.interrupted || process != nil)
	r.cut = r.end.Truncated || !arrived && !stopped

	last := r.current()
	if last.built.Known() && !last.walk.Known() && r.cut && len(last.graph.vertices) > 0 {
		r.work.record(spans.StepBuildGraph, "build graph", last.built, r.end.Pos, spans.Unfinished)
	}
	r.work.finish(r.end.Pos, r.cut)
}

func (r *Run) wentAllTheWay() bool {
	last := r.current()
	command := ""
	if r.command != nil {
		command = r.command.Name
	}
	switch {
	case r.banner == nil && r.operations == 0:
		return last.name != approval
	case r.command == nil && (!r.end.First.Coarse || r.end.MidLine):
		return false
	case command != "plan" && command != "apply" && command != "destroy" && r.operations == 0:
		return r.work.open == nil || r.work.open.Brief || !r.end.Last
	case r.operations == 0 && !last.walks:
		// It stopped at its arguments or its backend, or the backend ran it remotely.
		return !r.end.Last || len(r.requests) > 0 && r.work.open == nil
	case last.name != spans.PhaseApply && last.name != spans.PhaseRefresh && command != "refresh":
		// Some releases do not say that a plan is complete.
		return last.name == spans.PhasePlan && last.walk.Known() && r.ranProviders(last) && (r.end.First.Coarse || command != "plan" && last.unchanged)
	}
	return (last.walk.Known() || r.end.Level < event.Debug) && r.ranProviders(last)
}

// ranProviders reports whether a walk got as far as starting what it needs.
func (r *Run) ranProviders(p *phase) bool {
	idle := len(p.configs) == 0 || p.name == spans.PhaseApply && len(p.instances) == 0
	// A walk with nothing to do looks like one that is cut off as it starts.
	idle = idle && (p.traced || r.end.Level < event.Trace && !r.end.MidLine)
	return idle || slices.ContainsFunc(p.instances, (*instance).applied) || len(r.processes.during(p)) > 0
}

// believe decides on an error that was printed and not logged. The text around
// a log can hold anything, so it counts only if it came from the output file,
// names one of the run's resources, or explains why the run stopped short.
func (r *Run) believe(f *event.Failure, arrived bool) bool {
	if f.Node != nil {
		for _, p := range slices.Backward(r.phases) {
			if in := p.visitFor(f.Node.Address); in != nil {
				if in.failure == nil {
					in.failure = f
				}
				return true
			}
		}
	}
	return f.Line == 0 || f.Known() || !arrived
}

// failsRun reports whether an RPC's error is the run's even if core logged
// none. Core catches the errors of functions, and of data sources in checks.
func (r *Run) failsRun(c *rpc) bool {
	return c.failed && (!r.phased() || c.method != "CallFunction" && c.method != readDataSource)
}
