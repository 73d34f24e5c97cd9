package tree

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/convert/internal/attribute"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

type spanByResource map[*outline.Resource]*spans.Span

// addResources returns the span of each of a phase's resources that has one.
func (b *builder) addResources(p *attribute.Phase) spanByResource {
	added := make(spanByResource, len(p.Resources))
	for _, x := range findExtents(b.run.Run, p) {
		if x.start.Known() {
			added[x.Resource.Resource] = b.resourceSpan(p, &x)
		}
		if b.consumes {
			x.ReleaseCalls()
		}
	}
	return added
}

func (b *builder) resourceSpan(p *attribute.Phase, x *extent) *spans.Span {
	r, process := x.Resource, x.Host.Process
	s := newSpan(b.parentIn(p, process), spans.Resource, r.Node.Address, x.start, x.end, x.timing)
	s.Service, s.Match = b.root.Service, b.trust(r.Host.Match)
	s.Attrs = b.scratch[:0]
	s.Attrs.SetStr(spans.KeyAddress, r.Node.Address)
	b.values.add(s, spans.KeyModule, r.Node.ModuleInstance())
	b.values.add(s, spans.KeyType, r.Node.Type)
	b.values.add(s, spans.KeyAction, actionOf(r.Resource, p.Name))
	b.values.add(s, spans.KeyPhase, p.Name)
	if r.Ready.Known() && len(r.Steps) > 0 && !r.Ready.Coarse {
		s.Attrs.SetInt(spans.KeyQueuedMS, time.Duration(max(0, x.start.Time-r.Ready.Time)).Milliseconds())
	}
	s.Attrs, b.scratch = slices.Clone(s.Attrs), s.Attrs
	if r.Failure != nil {
		s.Failed, s.Error = true, r.Failure.Summary
	}
	for _, c := range r.RPCs {
		child := b.rpcSpan(s, p, c, process)
		if failsRun(b.run.Facts, c) && c.Match == spans.Certain && !s.Failed {
			s.Failed, s.Error = true, child.Error
		}
	}
	service := pluginService(process, p.PluginOf(r.Resource))
	b.callSpans(s, r.Calls, service, false)
	announcedSpans(s, r.Waits, service)
	for _, w := range r.Provisioners() {
		if !w.End.Known() && x.timing == spans.Unfinished {
			w.Timing = spans.Unfinished
		}
		w.End = cmp.Or(w.End, x.end)
		workSpan(s, w)
	}
	addCreationProvisioner(s, x)
	return s
}

func actionOf(r *outline.Resource, phase string) string {
	switch {
	case r.Deletes && phase == spans.PhaseApply:
		return "delete"
	case r.Node.Data && r.Action == "" && phase != spans.PhaseValidate:
		return "read"
	}
	return r.Action
}
