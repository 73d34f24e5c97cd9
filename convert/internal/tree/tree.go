// Package tree makes a trace of a run whose calls have their owners. It decides
// what only spans need: where each resource begins and ends, the waits between
// calls, and the links.
package tree

import (
	"cmp"
	"time"

	"github.com/tfspan/tfspan/convert/internal/attribute"
	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// Build returns the run's trace.
func Build(run *attribute.Run) *spans.Trace { return newBuilder(run).buildAll() }

// Consume is [Build] for a caller that alone has the run and its facts. It empties
// them as it goes, since a large run takes as much memory as its trace.
func Consume(run *attribute.Run) *spans.Trace {
	b := newBuilder(run)
	b.consumes = true
	return b.buildAll()
}

// Sketch is [Build] with no ids, and with the resources, RPCs and calls of only
// the last phase.
func Sketch(run *attribute.Run) *spans.Trace {
	return newBuilder(run).build(run.Phases[len(run.Phases)-1:])
}

func newBuilder(run *attribute.Run) *builder {
	return &builder{
		run: run, root: runSpan(run.Run), processes: map[*outline.Process]*spans.Span{},
		values: values{}, rpcNames: map[[2]string]string{},
	}
}

func (b *builder) buildAll() *spans.Trace {
	trace := b.build(b.run.Phases)
	trace.Identify()
	return trace
}

func (b *builder) build(detailed []*attribute.Phase) *spans.Trace {
	run := b.run
	warn(b.root, run)
	for _, p := range run.Phases {
		s := phaseSpan(b.root, run.Run, p.Phase)
		addUnseenWork(s, p.Phase)
		b.phases = append(b.phases, s)
	}
	for _, step := range run.Steps {
		s := workSpan(b.phaseAt(step.Start.Line), step.Work)
		b.callSpans(s, step.Calls, s.Service, true)
	}
	for _, p := range run.Processes {
		b.processes[p] = processSpan(b.parentOfProcess(p), run, p)
	}
	b.addUnowned(detailed)
	failures := failuresOf(run)
	if b.consumes {
		run.ReleaseCalls()
	}
	unlinked := make([]spanByResource, len(detailed))
	for i, p := range detailed {
		resources := b.addResources(p)
		if p.Phase == run.Last() || p.Name == spans.PhaseApply {
			unlinked[i] = resources // the end of the run bears on their times
		} else {
			b.finishEarly(p, resources)
		}
	}
	b.failRun(failures)
	fitRun(b.root)
	for i, resources := range unlinked {
		if p := detailed[i]; resources != nil {
			b.addDeletionProvisioners(p, resources, link(p.Phase, resources))
		}
	}
	trace := &spans.Trace{Root: b.root}
	trace.Sort()
	markTimes(b.root, run.Facts)
	useFileLines(b.root, run.Facts.End.Lines)
	return trace
}

// finishEarly links a phase's resources, after which only their spans are needed.
func (b *builder) finishEarly(p *attribute.Phase, resources spanByResource) {
	for _, s := range resources {
		fit(s, s, time.Time{})
	}
	link(p.Phase, resources)
	if b.consumes {
		p.Release()
	}
}

// A builder knows the spans that others hang under.
type builder struct {
	run       *attribute.Run
	root      *spans.Span
	phases    []*spans.Span // the root, if the log shows no phases
	processes map[*outline.Process]*spans.Span

	// These only save memory.
	consumes bool
	values   values
	rpcNames map[[2]string]string // by method and type
	attempts []attempt
	scratch  spans.Attrs // so that a span keeps no more room than it needs
}

// values holds each text that many attributes have, so that they share one box.
type values map[string]any

// add gives a span an attribute that it does not have, unless text is empty.
func (v values) add(s *spans.Span, key, text string) {
	if text == "" {
		return
	}
	value, known := v[text]
	if !known {
		value = text
		v[text] = value
	}
	s.Attrs = append(s.Attrs, spans.Attr{Key: key, Value: value})
}

func (b *builder) phaseAt(line int32) *spans.Span { return b.phases[b.run.PhaseAt(line).Index] }

func (b *builder) parentOfProcess(p *outline.Process) *spans.Span {
	if phase := b.run.PhaseAt(p.Start.Line); phase == b.run.PhaseAt(p.End.Line) && phase.Name != facts.Approval {
		return b.phases[phase.Index]
	}
	return b.root
}

// parentIn returns the span of a process, or that of the phase if it is nil.
func (b *builder) parentIn(p *attribute.Phase, process *outline.Process) *spans.Span {
	return cmp.Or(b.processes[process], b.phases[p.Index])
}

// addUnowned adds the RPCs and calls that have no resource.
func (b *builder) addUnowned(phases []*attribute.Phase) {
	hosted := map[*outline.Process][]*attribute.Call{}
	for _, p := range phases {
		for _, c := range p.RPCs {
			if c.Resource == nil {
				b.rpcSpan(b.parentIn(p, c.Process), p, c, c.Process)
			}
		}
		b.callSpans(b.phases[p.Index], p.CoreCalls, b.root.Service, true)
		for _, c := range p.Calls {
			if c.Process != nil {
				hosted[c.Process] = append(hosted[c.Process], c.Call)
			} else {
				b.callSpans(b.phases[p.Index], []*attribute.Call{c.Call}, pluginService(nil, c.Origin.Plugin), true)
			}
		}
	}
	for process, calls := range hosted {
		b.callSpans(b.processes[process], calls, pluginService(process, ""), true)
	}
	for _, p := range phases {
		for _, w := range p.Waits {
			parent := b.parentIn(p, w.Process)
			addAnnounced(parent, w.Wait, parent.Service)
		}
	}
}

// trust takes away certainty in a log that two runs wrote to at once.
func (b *builder) trust(match spans.Match) spans.Match {
	if b.run.Facts.MixedAt != 0 {
		return spans.Guess
	}
	return match
}

func newSpan(parent *spans.Span, kind spans.Kind, name string, start, end event.Pos, timing spans.Timing) *spans.Span {
	s := &spans.Span{
		Name: name, Kind: kind, Timing: timing, Line: int(start.Line),
		Start: time.Unix(0, start.Time).UTC(), End: time.Unix(0, max(start.Time, end.Time)).UTC(),
	}
	if parent != nil {
		s.Service, parent.Children = parent.Service, append(parent.Children, s)
	}
	return s
}

func waitSpan(parent *spans.Span, name, reason string, start, end event.Pos, timing spans.Timing) *spans.Span {
	s := newSpan(parent, spans.Wait, name, start, end, timing)
	s.Attrs.SetStr(spans.KeyWaitReason, reason)
	return s
}

func workSpan(parent *spans.Span, w outline.Work) *spans.Span {
	if w.Step == spans.WaitLock {
		return waitSpan(parent, w.Name, spans.WaitLock, w.Start, w.End, w.Timing)
	}
	s := newSpan(parent, spans.Step, w.Name, w.Start, w.End, w.Timing)
	s.Attrs.SetStr(spans.KeyStep, w.Step)
	return s
}
