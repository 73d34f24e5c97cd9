package assemble

import (
	"slices"
	"sort"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// approval is the name of the wait that stands between two phases.
const approval = "approval"

// A phase is a stretch of the run, and the graph walk in it if it has one.
type phase struct {
	name       string // empty while the log has not said
	start, end event.Pos
	walks      bool      // it is one that builds and walks a graph
	built      event.Pos // when it began to build the graph
	walk       event.Pos // when it began the walk
	check      *work     // the building of the apply graph that follows a plan's walk
	unchanged  bool      // its plan had nothing to apply
	listed     bool      // the log names its instances as its graph is built
	traced     bool      // the log has its vertices

	graph       graph
	instances   []*instance
	byAddress   map[string][]*instance
	visiting    map[*event.Node][]*instance // a stack, as a resource and its only instance can share a name
	declared    []event.References          // the instances that were named as the graph was built
	configs     map[string]*configuration
	values      map[*event.Node]event.Pos // the variables, locals and outputs being evaluated
	busy        int                       // how many vertices hold or want a slot
	changesDone []event.Pos

	rpcs  []*rpc
	calls []*call // those of providers that no RPC's id accounts for
	// These have no process or step to hang under.
	strayRPCs             []*rpc
	strayCalls, coreCalls []*call
	span                  *spans.Span
}

func newPhase(name string, start event.Pos) *phase {
	return &phase{
		name: name, start: start, graph: newGraph(),
		byAddress: map[string][]*instance{}, visiting: map[*event.Node][]*instance{},
		configs: map[string]*configuration{}, values: map[*event.Node]event.Pos{},
	}
}

func (r *Run) current() *phase { return r.phases[len(r.phases)-1] }

// phaseAt returns the phase that holds a line.
func (r *Run) phaseAt(line int32) *phase {
	after := sort.Search(len(r.phases), func(i int) bool { return r.phases[i].start.Line > line })
	return r.phases[max(0, after-1)]
}

func (r *Run) beginPhase(name string, at event.Pos) *phase {
	r.work.close(at, spans.Inferred)
	r.completed = event.Pos{}
	r.size += 8 // a phase costs as much memory as several spans
	r.phases = append(r.phases, newPhase(name, at))
	return r.current()
}

// loadSchemas notes a sign that Terraform is past reading its configuration.
func (r *Run) loadSchemas(at event.Pos) {
	if len(r.phases) == 1 && (r.banner != nil || r.operations > 0) {
		r.beginPhase(spans.PhaseLoadSchemas, at)
	}
}

func (r *Run) addMilestone(e *event.Milestone) {
	p := r.current()
	switch e.Kind {
	case event.OperationStarted:
		if r.operations++; r.operations > 1 && r.banner != nil {
			r.noticeMixing(e.Pos)
		}
		r.completed = event.Pos{}
	case event.LoadingSchemas:
		r.loadSchemas(e.Pos)
	case event.PhaseCalled, event.BuildingGraph, event.WalkStarted:
		r.enterWalk(e)
	case event.CheckingPlan:
		p.check = r.work.record(spans.StepBuildGraph, "build graph", e.Pos, e.Pos, spans.Inferred)
	case event.NothingToApply:
		p.unchanged = true
	case event.Prompted:
		if p.name != approval && (r.command == nil || r.command.Name == "apply" || r.command.Name == "destroy") {
			r.beginPhase(approval, e.Pos)
		}
	case event.Completed:
		r.completed = e.Pos
	case event.Interrupted:
		r.interrupted = true
	case event.ChangeDone:
		p.changesDone = append(p.changesDone, e.Pos)
	case event.Tick:
		r.work.tick(e.Pos)
	}
}

// enterWalk handles the up to three lines that announce one phase: the call,
// the building of its graph, and its walk.
func (r *Run) enterWalk(e *event.Milestone) {
	if e.Phase == spans.PhaseInit {
		return // from 1.15 the configuration is loaded by a walk, which is part of starting up
	}
	if e.Kind == event.PhaseCalled {
		// The backend asks for each phase once.
		if slices.Contains(r.called, e.Phase) && r.banner != nil {
			r.noticeMixing(e.Pos)
		} else if r.banner != nil {
			r.called = append(r.called, e.Phase)
		}
	}
	p := r.current()
	announced := p.walks && !p.walk.Known() &&
		(e.Kind == event.WalkStarted && p.built.Known() || e.Phase == p.name || e.Phase == "" && !p.built.Known())
	if !announced {
		p = r.beginPhase("", e.Pos)
		p.walks = true
	}
	if e.Phase != "" {
		p.name = e.Phase
	}
	switch e.Kind {
	case event.BuildingGraph:
		p.built = e.Pos
	case event.WalkStarted:
		if p.walk = e.Pos; p.built.Known() {
			r.work.record(spans.StepBuildGraph, "build graph", p.built, p.walk, spans.Logged)
		}
	}
}

// phased reports whether the log shows any of the run's structure.
func (r *Run) phased() bool { return r.banner != nil || r.operations > 0 || len(r.phases) > 1 }

// closePhases gives every phase its two ends.
func (r *Run) closePhases(process *Process) {
	first := r.phases[0]
	first.start = r.end.First
	last := r.end.Pos
	if process != nil {
		first.start.Time, last.Time = min(first.start.Time, process.Start), max(last.Time, process.End)
	}
	for i, p := range r.phases {
		if p.end = last; i+1 < len(r.phases) {
			next := r.phases[i+1]
			next.start.Time = max(next.start.Time, p.start.Time)
			p.end = next.start
		}
	}
	// The log began inside this phase, which only its content can name.
	if r.banner == nil && r.operations == 0 {
		first.name, first.walks = "", true
	}
	for _, p := range r.phases {
		if p.name == "" && r.phased() {
			p.name = p.nameByContent()
		}
	}
}

func (p *phase) nameByContent() string {
	has := func(method string, kind event.MarkKind) bool {
		return slices.ContainsFunc(p.rpcs, func(c *rpc) bool { return c.method == method }) ||
			slices.ContainsFunc(p.instances, func(in *instance) bool { return in.first(kind) >= 0 })
	}
	switch {
	case has(applyChange, event.Applying):
		return spans.PhaseApply
	case has(planChange, event.PlanReturned), has(readResource, event.Refreshing):
		return spans.PhasePlan
	}
	return ""
}
