package outline

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/spans"
)

// A Work is something that Terraform did itself: a step, or the wait for a lock.
type Work struct {
	Step, Name string
	Start, End event.Pos
	Timing     spans.Timing
}

// A workLog follows a run's work lines. Terraform does one such thing at a time.
type workLog struct {
	ended []Work
	open  *event.Work
	ticks []event.Pos
	// routine is the last quick save of the state, which is kept only if no other follows.
	routine []Work
}

// minRoutineWork is the least that work done after every resource must take to get a span.
const minRoutineWork = 50 * time.Millisecond

func replayWork(run *facts.Run) workLog {
	var l workLog
	for _, line := range run.WorkLines {
		switch {
		case line.Work != nil:
			l.begin(*line.Work)
		case line.BeginsPhase:
			l.close(line.Pos, spans.Inferred)
		default:
			l.tick(line.Pos)
		}
	}
	return l
}

func (l *workLog) begin(e event.Work) {
	if l.open != nil && l.open.Name == e.Name && !e.Routine {
		return // the same work, told by another layer
	}
	if n := len(l.ended); l.open == nil && n > 0 && e.Step == spans.StepInstallProvider && l.ended[n-1].Name == e.Name {
		e.Pos, l.ended = l.ended[n-1].Start, l.ended[:n-1] // it only paused to look in the cache
	}
	timing := spans.Inferred
	if l.open != nil && !l.open.Brief && (l.open.Step == spans.WaitLock || l.open.Step == spans.StepReadState || l.open.Step == spans.StepInstallModule && e.Step == "") {
		timing = spans.Logged
	}
	l.close(e.Pos, timing)
	if e.Step != "" {
		l.open = &e
	}
}

func (l *workLog) tick(at event.Pos) {
	if l.open == nil || !l.open.Routine {
		l.ticks = append(l.ticks, at)
	}
	if l.open != nil && l.open.Brief {
		l.close(at, spans.Inferred)
	}
}

func (l *workLog) close(at event.Pos, timing spans.Timing) {
	e := l.open
	if e == nil {
		return
	}
	l.open = nil
	w := Work{e.Step, e.Name, e.Pos, at, timing}
	if e.Routine {
		l.routine = l.routine[:0]
	}
	if e.Routine && at.Time-e.Time < int64(minRoutineWork) {
		l.routine = append(l.routine, w)
	} else {
		l.ended = append(l.ended, w)
	}
}

// finish returns all the work, with what is open ended by the run's end.
func (l workLog) finish(run *facts.Run, unfinished bool) []Work {
	if unfinished {
		l.close(run.End.Pos, spans.Unfinished)
	}
	l.close(run.End.Pos, spans.Inferred)
	all := slices.Concat(l.ended, l.routine, graphWork(run, unfinished))
	slices.SortStableFunc(all, func(a, b Work) int { return cmp.Compare(a.Start.Line, b.Start.Line) })
	return all
}

// graphWork returns the building of graphs and the evaluation of slow values.
func graphWork(run *facts.Run, unfinished bool) (all []Work) {
	building := func(start, end event.Pos, timing spans.Timing) {
		all = append(all, Work{spans.StepBuildGraph, "build graph", start, end, timing})
	}
	for _, p := range run.Phases {
		switch {
		case !p.Built.Known():
		case p.Walk.Known():
			building(p.Built, p.Walk, spans.Logged)
		case p == run.Current() && unfinished && len(p.References) > 0:
			building(p.Built, run.End.Pos, spans.Unfinished)
		}
		for _, check := range p.Checks {
			building(check.Start, check.End, spans.Inferred)
		}
		for _, v := range p.SlowValues {
			all = append(all, Work{spans.StepEvaluate, "evaluate " + v.Node.Address, v.Start, v.End, spans.Logged})
		}
	}
	return all
}
