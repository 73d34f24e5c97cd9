package assemble

import (
	"cmp"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// tree makes the spans, and returns the run's.
func (r *Run) tree(process *Process) *spans.Span {
	root := r.runSpan(process)
	for _, p := range r.phases {
		if p.span = root; r.phased() {
			p.span = r.phaseSpan(p, root)
		}
	}
	for _, w := range r.work.all {
		r.workSpan(r.phaseAt(w.start.Line).span, w)
	}
	for _, p := range r.processes.all {
		r.processSpan(root, p)
	}
	for _, p := range r.phases {
		for _, in := range p.instances {
			r.resourceSpan(p, in)
		}
		for _, c := range p.strayRPCs {
			r.rpcSpan(p.span, p, c, nil)
		}
		r.callSpans(p.span, p.coreCalls, r.coreService(), true)
		for _, c := range p.strayCalls {
			r.callSpans(p.span, []*call{c}, pluginService(nil, c.origin.Plugin), true)
		}
	}
	r.failRun(root, process)
	fitRun(root)
	return root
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

func (r *Run) coreService() spans.Service {
	switch {
	case r.banner == nil:
		return spans.Service{Name: "terraform"}
	case r.banner.OpenTofu:
		return spans.Service{Name: "opentofu", Version: r.banner.Version}
	}
	return spans.Service{Name: "terraform", Version: r.banner.Version}
}

// pluginService returns a process's service, or failing that the named one.
func pluginService(p *process, name string) spans.Service {
	if p != nil {
		return spans.Service{Name: cmp.Or(p.Name, "terraform-provider"), Version: p.Version}
	}
	return spans.Service{Name: cmp.Or(name, "terraform-provider")}
}

func (r *Run) workSpan(parent *spans.Span, w *work) {
	s := newSpan(parent, spans.Step, w.name, w.start, w.end, w.timing)
	if w.step == spans.WaitLock {
		s.Kind = spans.Wait
		s.Attrs.SetStr(spans.KeyWaitReason, spans.WaitLock)
	} else {
		s.Attrs.SetStr(spans.KeyStep, w.step)
	}
	r.callSpans(s, w.calls, s.Service, true)
}

func (r *Run) processSpan(root *spans.Span, p *process) {
	parent := root
	if phase := r.phaseAt(p.start.Line); phase == r.phaseAt(p.end.Line) && phase.name != approval {
		parent = phase.span
	}
	timing := spans.Logged
	if !p.exited && r.isLeftOpen() {
		timing = spans.Unfinished
	} else if !p.exited || !p.launched {
		timing = spans.Inferred
	}
	service := pluginService(p, "")
	s := newSpan(parent, spans.Provider, service.Name, p.start, p.end, timing)
	if p.pid != 0 {
		s.Attrs.SetInt(spans.KeyPID, int64(p.pid))
	}
	// A plugin that is slow to stop is killed, which fails nothing.
	if p.span = s; p.panicked || p.problem != "" && len(r.failures) > 0 {
		s.Failed, s.Error = true, p.problem
	}
	if p.Provisioner {
		s.Kind = spans.Step
		s.Attrs.SetStr(spans.KeyStep, spans.StepProvisioner)
		return
	}
	s.Service = service
	s.Attrs.SetStr(spans.KeyProviderAddress, p.Address)
	if p.config != nil {
		if strings.Contains(p.config.Type, "/") {
			s.Attrs.SetStr(spans.KeyProviderAddress, p.config.Type)
		}
		s.Attrs.SetStr(spans.KeyProviderAlias, p.config.Alias)
	}
	if p.serving.Known() {
		newSpan(s, spans.PluginStart, "plugin start", p.start, p.serving, spans.Logged)
	} else if p.launched && !p.exited && r.isLeftOpen() {
		newSpan(s, spans.PluginStart, "plugin start", p.start, p.start, spans.Unfinished)
	}
	for _, c := range p.rpcs {
		r.rpcSpan(s, c.phase, c, p)
	}
	r.callSpans(s, p.calls, service, true)
}

func (r *Run) resourceSpan(p *phase, in *instance) {
	if !in.start.Known() {
		return
	}
	parent := p.span
	if in.process != nil {
		parent = in.process.span
	}
	s := newSpan(parent, spans.Resource, in.node.Address, in.start, in.end, in.timing)
	in.span, s.Service, s.Match = s, r.coreService(), r.trust(in.match)
	s.Attrs = make(spans.Attrs, 0, 5)
	s.Attrs.SetStr(spans.KeyAddress, in.node.Address)
	s.Attrs.SetStr(spans.KeyType, in.node.Type)
	s.Attrs.SetStr(spans.KeyAction, in.actionIn(p))
	s.Attrs.SetStr(spans.KeyPhase, p.name)
	if in.ready.Known() && len(in.marks) > 0 && !in.ready.Coarse {
		s.Attrs.SetInt(spans.KeyQueuedMS, time.Duration(max(0, in.start.Time-in.ready.Time)).Milliseconds())
	}
	if in.failure != nil {
		s.Failed, s.Error = true, in.failure.Summary
	}
	for _, c := range in.rpcs {
		if child := r.rpcSpan(s, p, c, in.process); r.failsRun(c) && c.match == spans.Certain && !s.Failed {
			s.Failed, s.Error = true, child.Error
		}
	}
	r.callSpans(s, in.calls, pluginService(in.process, p.pluginOf(in)), false)
	for _, w := range in.provisioners {
		if !w.end.Known() {
			if w.end = in.end; in.timing == spans.Unfinished {
				w.timing = spans.Unfinished
			}
		}
		r.workSpan(s, w)
	}
}

func (in *instance) actionIn(p *phase) string {
	switch {
	case in.destroys && p.name == spans.PhaseApply:
		return "delete"
	case in.node.Data && in.action == "" && p.name != spans.PhaseValidate:
		return "read"
	}
	return in.action
}

// trust takes away certainty in a log that two runs wrote to at once.
func (r *Run) trust(match spans.Match) spans.Match {
	if r.mixedAt != 0 {
		return spans.Guess
	}
	return match
}
