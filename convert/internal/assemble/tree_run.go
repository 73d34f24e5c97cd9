package assemble

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

func (r *Run) runSpan(process *Process) *spans.Span {
	timing := spans.Inferred
	switch {
	case process != nil:
		timing = spans.Logged
	case r.cut:
		timing = spans.Unfinished
	case r.banner != nil && r.completed.Known():
		timing = spans.Logged
	}
	program, command := "terraform", r.commandName()
	if r.banner != nil && r.banner.OpenTofu {
		program = "tofu"
	}
	s := newSpan(nil, spans.Run, strings.TrimSpace(program+" "+command), r.phases[0].start, r.current().end, timing)
	s.Service = r.coreService()
	s.Attrs.SetStr(spans.KeyCommand, command)
	if r.command == nil && command != "" {
		s.Attrs.SetBool(spans.KeyCommandInferred, true)
	}
	if r.command != nil && slices.Contains([]string{"plan", "apply", "destroy", "refresh", "import"}, command) {
		s.Attrs.SetInt(spans.KeyParallelism, int64(r.parallelism()))
	}
	s.Attrs.SetStr(spans.KeyLogLevel, r.end.Level.String())
	s.Attrs.SetInt(spans.KeyFormatVersion, spans.FormatVersion)
	if r.interrupted {
		s.Attrs.SetBool(spans.KeyInterrupted, true)
	}
	if process != nil {
		s.Attrs.SetInt(spans.KeyExitCode, int64(process.ExitCode))
	}
	return s
}

// commandName goes by what the run did if the log lacks its arguments.
func (r *Run) commandName() string {
	if r.command != nil {
		return r.command.Name
	}
	for _, p := range slices.Backward(r.phases) {
		if name := cmp.Or(p.name, p.nameByContent()); name == spans.PhaseApply || name == approval {
			return "apply"
		} else if name == spans.PhasePlan && !r.cut {
			return "plan"
		}
	}
	return ""
}

func (r *Run) phaseSpan(p *phase, root *spans.Span) *spans.Span {
	// A phase ends where the next is announced, so the last has the run's timing.
	timing := spans.Logged
	switch {
	case p == r.current() && r.isLeftOpen():
		timing = spans.Unfinished
	case p == r.current():
		timing = root.Timing
	case p == r.phases[0] && r.banner == nil, p.name == spans.PhaseLoadSchemas || p.name == spans.PhaseStartUp && len(r.phases) > 1 && r.phases[1].name == spans.PhaseLoadSchemas:
		timing = spans.Inferred
	}
	if p.name == approval {
		s := newSpan(root, spans.Wait, approval, p.start, p.end, timing)
		s.Attrs.SetStr(spans.KeyWaitReason, spans.WaitApproval)
		return s
	}
	s := newSpan(root, spans.Phase, cmp.Or(p.name, "unknown phase"), p.start, p.end, timing)
	s.Attrs.SetStr(spans.KeyPhase, p.name)
	return s
}

// failRun gives the run its first error, and each phase the first in it.
func (r *Run) failRun(root *spans.Span, process *Process) {
	if process != nil && !process.Failed {
		return
	}
	failures := slices.Clone(r.failures)
	for _, c := range r.rpcs {
		if r.failsRun(c) {
			failures = append(failures, &event.Failure{Pos: c.end, Summary: c.summary})
		}
	}
	line := func(f *event.Failure) int32 { return cmp.Or(f.Line, r.end.Line) }
	slices.SortStableFunc(failures, func(a, b *event.Failure) int { return cmp.Compare(line(a), line(b)) })
	for _, f := range failures {
		for _, s := range []*spans.Span{root, r.phaseAt(line(f)).span} {
			if !s.Failed && (s == root || !f.Printed || len(failures) == 1) {
				s.Failed, s.Error = true, f.Summary
			}
		}
	}
	switch {
	case root.Failed:
	case r.interrupted:
		root.Failed, root.Error = true, "interrupted"
	case process != nil && r.current().name == approval:
		root.Failed, root.Error = true, "the plan was not approved"
	case process != nil:
		root.Failed = true
	}
}
