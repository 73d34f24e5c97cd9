package tree

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/attribute"
	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

func runSpan(run *outline.Run) *spans.Span {
	observed, timing := run.Facts, spans.Inferred
	switch {
	case run.Invocation != nil:
		timing = spans.Logged
	case run.Unfinished:
		timing = spans.Unfinished
	case observed.Banner != nil && observed.Completed.Known():
		timing = spans.Logged
	}
	program, service, command := "terraform", spans.Service{Name: "terraform"}, run.Command()
	if banner := observed.Banner; banner != nil {
		service.Version = banner.Version
		if banner.OpenTofu {
			program, service.Name = "tofu", "opentofu"
		}
	}
	s := newSpan(nil, spans.Run, strings.TrimSpace(program+" "+command), run.Phases[0].Start, run.Last().End, timing)
	s.Service = service
	s.Attrs.SetStr(spans.KeyCommand, command)
	if observed.Command == nil && command != "" {
		s.Attrs.SetBool(spans.KeyCommandInferred, true)
	}
	if observed.Command != nil && slices.Contains([]string{"plan", "apply", "destroy", "refresh", "import", "query"}, command) {
		s.Attrs.SetInt(spans.KeyParallelism, int64(observed.Parallelism()))
	}
	s.Attrs.SetStr(spans.KeyLogLevel, observed.End.Level.String())
	s.Attrs.SetInt(spans.KeyFormatVersion, spans.FormatVersion)
	if observed.Interrupted {
		s.Attrs.SetBool(spans.KeyInterrupted, true)
	}
	if run.Invocation != nil {
		s.Attrs.SetInt(spans.KeyExitCode, int64(run.Invocation.ExitCode))
	}
	return s
}

// phaseSpan returns the root itself for a log that shows no phases.
func phaseSpan(root *spans.Span, run *outline.Run, p *outline.Phase) *spans.Span {
	if !run.Facts.Phased() {
		return root
	}
	// A phase ends where the next is announced, so the last has the run's timing.
	timing := spans.Logged
	switch {
	case p == run.Last() && run.LeftOpen:
		timing = spans.Unfinished
	case p == run.Last():
		timing = root.Timing
	case p.Index == 0 && run.Facts.Banner == nil, p.Name == spans.PhaseLoadSchemas,
		p.Name == spans.PhaseStartUp && run.Phases[1].Name == spans.PhaseLoadSchemas:
		timing = spans.Inferred
	}
	if p.Name == facts.Approval {
		return waitSpan(root, facts.Approval, spans.WaitApproval, p.Start, p.End, timing)
	}
	s := newSpan(root, spans.Phase, cmp.Or(p.Name, "unknown phase"), p.Start, p.End, timing)
	s.Attrs.SetStr(spans.KeyPhase, p.Name)
	return s
}

// addUnseenWork adds the waits for work of which the log has no lines.
func addUnseenWork(parent *spans.Span, p *outline.Phase) {
	timing := func(open bool) spans.Timing {
		if open && parent.Timing == spans.Unfinished {
			return spans.Unfinished
		}
		return spans.Inferred
	}
	if p.Remote {
		waitSpan(parent, "remote "+p.Name, spans.WaitRemote, p.Start, p.End, timing(true))
	}
	for _, h := range p.Holdups {
		waitSpan(parent, "wait for "+h.Node.Config, spans.WaitDependency, h.Start, h.End, timing(h.Ongoing))
	}
}

// failsRun reports whether an RPC's error is the run's even if core logged
// none. Core catches the errors of functions, and of data sources in checks.
func failsRun(run *facts.Run, c *attribute.RPC) bool {
	return c.Failed && (!run.Phased() || c.Method != "CallFunction" && c.Method != facts.ReadDataSource)
}

// failuresOf returns the errors that fail a run, its RPCs' among them.
func failuresOf(run *attribute.Run) []*event.Failure {
	failures := slices.Clone(run.Failures)
	for _, p := range run.Phases {
		for _, c := range p.RPCs {
			if failsRun(run.Facts, c) {
				failures = append(failures, &event.Failure{Pos: c.End, Summary: c.Summary})
			}
		}
	}
	return failures
}

// failRun gives the run its first error, and each phase the first in it.
func (b *builder) failRun(failures []*event.Failure) {
	run, root := b.run, b.root
	if run.Invocation != nil && !run.Invocation.Failed {
		return
	}
	line := func(f *event.Failure) int32 { return cmp.Or(f.Line, run.Facts.End.Line) }
	slices.SortStableFunc(failures, func(a, b *event.Failure) int { return cmp.Compare(line(a), line(b)) })
	for _, f := range failures {
		for _, s := range []*spans.Span{root, b.phaseAt(line(f))} {
			if !s.Failed && (s == root || !f.Printed || len(failures) == 1) {
				s.Failed, s.Error = true, f.Summary
			}
		}
	}
	switch {
	case root.Failed:
	case run.Facts.Interrupted:
		root.Failed, root.Error = true, "interrupted"
	case run.Invocation != nil && run.Last().Name == facts.Approval:
		root.Failed, root.Error = true, "the plan was not approved"
	case run.Invocation != nil:
		root.Failed = true
	}
}
