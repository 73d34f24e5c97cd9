package assemble

import (
	"cmp"
	"slices"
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

func (r *Run) rpcSpan(parent *spans.Span, p *phase, c *rpc, process *process) *spans.Span {
	timing := spans.Inferred
	switch {
	case c.received && c.served:
		timing = spans.Logged
	case c.served || c.failed:
	case c.received, c.isOpen() && parent.Timing == spans.Unfinished,
		c.method == applyChange && c.instance != nil && parent.Timing == spans.Unfinished:
		timing = spans.Unfinished
	}
	name := cmp.Or(c.method, "RPC")
	if c.resourceType != "" {
		name += " " + c.resourceType
	}
	s := newSpan(parent, spans.RPC, name, c.start, c.end, timing)
	s.Service, s.Match = pluginService(process, c.plugin), r.trust(c.match)
	s.Attrs = make(spans.Attrs, 0, 4)
	s.Attrs.SetStr(spans.KeyRPCMethod, c.method)
	s.Attrs.SetStr(spans.KeyRequestID, c.id)
	s.Attrs.SetStr(spans.KeyType, c.resourceType)
	s.Attrs.SetStr(spans.KeyPhase, p.name)
	if s.Failed, s.Error = c.failed, c.summary; timing == spans.Unfinished && process != nil && process.span.Failed {
		s.Failed, s.Error = true, process.problem
	}
	r.callSpans(s, c.calls, s.Service, false)
	return s
}

func (r *Run) callSpans(parent *spans.Span, calls []*call, service spans.Service, shared bool) {
	waits, resends := findWaits(calls, shared)
	for _, w := range waits {
		s := newSpan(parent, spans.Wait, w.reason, w.start, w.end, w.timing)
		s.Service = service
		s.Attrs.SetStr(spans.KeyWaitReason, w.reason)
	}
	for i, c := range calls {
		s := newSpan(parent, spans.HTTP, c.request.Name, c.start, c.end, c.timing)
		if s.Service, s.Match = service, r.trust(spans.Certain); c.guessed {
			s.Match = spans.Guess
		}
		describeCall(s, c, resends[c], parent.Failed && !shared && i == len(calls)-1)
	}
}

// describeCall sets a call's attributes. Providers look for things that they
// expect not to find, so that is an error only if it was their last word.
func describeCall(s *spans.Span, c *call, resends int, fatal bool) {
	s.Attrs = make(spans.Attrs, 0, 6)
	s.Attrs.SetStr(spans.KeyHTTPMethod, c.request.Method)
	s.Attrs.SetStr(spans.KeyServerAddress, c.request.Host)
	s.Attrs.SetStr(spans.KeyURL, c.request.URL)
	s.Attrs.SetStr(spans.KeyRegion, c.request.Region)
	if resends > 0 {
		s.Attrs.SetInt(spans.KeyResendCount, int64(resends))
	}
	e := c.response
	if e == nil {
		if s.Failed = c.timing == spans.Inferred && !c.request.Unanswered; s.Failed {
			s.Attrs.SetStr(spans.KeyErrorType, event.NoResponse)
		}
		return
	}
	if e.Status != 0 {
		s.Attrs.SetInt(spans.KeyHTTPStatus, int64(e.Status))
	}
	s.Attrs.SetStr(spans.KeyAWSRequestID, e.AWSID)
	if s.Failed = e.ErrorType != "" && (!e.NotFound || fatal); s.Failed {
		s.Attrs.SetStr(spans.KeyErrorType, e.ErrorType)
	}
	if e.Throttled {
		s.Attrs.SetBool(spans.KeyThrottled, true)
	}
}

// failRun gives the run its first error, and each phase the first in it.
func (r *Run) failRun(root *spans.Span, process *Process) {
	failures := slices.Clone(r.failures)
	for _, c := range r.rpcs {
		if r.failsRun(c) {
			failures = append(failures, &event.Failure{Pos: c.end, Summary: c.summary})
		}
	}
	if process != nil && !process.Failed {
		return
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
	if !root.Failed && r.interrupted {
		root.Failed, root.Error = true, "interrupted"
	}
	root.Failed = root.Failed || process != nil
}
