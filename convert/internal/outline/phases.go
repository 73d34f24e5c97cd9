package outline

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/spans"
)

// A Phase is an observed phase with its name, its two ends and its resources.
type Phase struct {
	*facts.Phase
	Index      int
	Name       string // empty if nothing shows it
	Start, End event.Pos
	Walks      bool // it has a graph, or may have
	Listed     bool // the log names its instances as its graph is built
	Resources  []*Resource
	Holdups    []Holdup // by what is no resource, in an excerpt that shows none

	byAddress map[string][]*Resource
}

func boundPhases(run *facts.Run, invocation *Invocation) []*Phase {
	start, end := run.End.First, run.End.Pos
	if invocation != nil {
		start.Time, end.Time = min(start.Time, invocation.Start), max(end.Time, invocation.End)
	}
	phases := make([]*Phase, len(run.Phases))
	for i, observed := range run.Phases {
		p := &Phase{Phase: observed, Index: i, Name: observed.Announced, Start: start, End: end, Walks: observed.HasGraph}
		if i+1 < len(phases) {
			p.End = run.Phases[i+1].Began
			p.End.Time = max(p.End.Time, start.Time)
		}
		// The log began inside this phase, which only its content can name.
		if i == 0 && run.Banner == nil && run.Operations == 0 {
			p.Name, p.Walks = "", true
		}
		if p.Name == "" && run.Phased() {
			p.Name = p.nameByContent(run)
		}
		phases[i], start = p, p.End
	}
	return phases
}

func (p *Phase) nameByContent(run *facts.Run) string {
	from := sort.Search(len(run.RPCs), func(i int) bool { return int(run.RPCs[i].Phase) >= p.Index })
	to := sort.Search(len(run.RPCs), func(i int) bool { return int(run.RPCs[i].Phase) > p.Index })
	has := func(method string, kind event.StepKind) bool {
		return slices.ContainsFunc(run.RPCs[from:to], func(c *facts.RPC) bool { return c.Method == method }) ||
			slices.ContainsFunc(p.Visits, func(v *facts.Visit) bool { return v.Has(kind) })
	}
	switch {
	case has(facts.ApplyChange, event.Applying):
		return spans.PhaseApply
	case has(facts.PlanChange, event.PlanReturned), has(facts.ReadResource, event.Refreshing):
		return spans.PhasePlan
	}
	return ""
}

// ConfigOf returns the provider block that serves a resource. Its Node is nil if
// the log does not say.
func (p *Phase) ConfigOf(r *Resource) facts.Config { return p.Configs[p.Served[r.Node.Config]] }

// PluginOf returns the likely name of the binary that serves a resource.
func (p *Phase) PluginOf(r *Resource) string { return cmp.Or(p.ConfigOf(r).Node, r.Node).Plugin() }

// Release lets go of the phase's resources and graph, for a caller that is done with them.
func (p *Phase) Release() {
	p.ReleaseGraph()
	p.Resources, p.byAddress = nil, nil
}
