package facts

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// Approval is the Announced name of the wait that stands between two phases.
const Approval = "approval"

// A Phase is a stretch of the run, and the graph walk in it if it has one.
type Phase struct {
	Announced string     // its name; empty if the log has not said
	Began     event.Pos  // unknown for the first
	HasGraph  bool       // it is one that builds and walks a graph
	Built     event.Pos  // when it began to build the graph
	Walk      event.Pos  // when it began the walk
	Checks    []Interval // the building of the apply graph that follows a plan's walk
	Unchanged bool       // its plan had nothing to apply
	Traced    bool       // the log has its vertices
	Remote    bool       // a backend carried it out on its own machines

	Visits      []*Visit
	Awaits      []Await
	Declared    []Declaration
	Triggers    []*event.Node // the vertices that tie an action to a resource
	References  []*event.References
	Configs     map[string]Config // by name
	Served      map[string]string // the name of each node's Config, by the node's
	SlowValues  []SlowValue
	ChangesDone []event.Pos

	walkState
}

// An Interval has two logged ends.
type Interval struct{ Start, End event.Pos }

// A Declaration names a resource instance while the graph is built.
type Declaration struct {
	event.Pos
	Node *event.Node
}

// A Config is a provider block in one walk, which has a process to itself.
type Config struct {
	Node       *event.Node
	Configured event.Pos // when its vertex was done
}

func newPhase(name string, began event.Pos) *Phase {
	return &Phase{Announced: name, Began: began, Configs: map[string]Config{}, Served: map[string]string{}, walkState: newWalkState()}
}

func (p *Phase) clone() *Phase {
	c := *p
	c.Checks, c.Visits, c.Configs, c.Served = slices.Clone(p.Checks), cloneEach(p.Visits), maps.Clone(p.Configs), maps.Clone(p.Served)
	c.Awaits, c.Declared, c.References = slices.Clone(p.Awaits), slices.Clip(p.Declared), slices.Clip(p.References)
	c.Triggers, c.SlowValues, c.ChangesDone = slices.Clip(p.Triggers), slices.Clip(p.SlowValues), slices.Clip(p.ChangesDone)
	for _, v := range c.Visits {
		v.Steps, v.Provisioning = slices.Clip(v.Steps), slices.Clone(v.Provisioning)
	}
	c.walkState = p.walkState.clone()
	return &c
}

// Current returns the last phase.
func (r *Run) Current() *Phase { return r.Phases[len(r.Phases)-1] }

// Phased reports whether the log shows any of the run's structure.
func (r *Run) Phased() bool { return r.Banner != nil || r.Operations > 0 || len(r.Phases) > 1 }

func (r *Run) beginPhase(name string, at event.Pos) *Phase {
	r.WorkLines = append(r.WorkLines, WorkLine{Pos: at, BeginsPhase: true})
	r.Completed = event.Pos{}
	r.size += 8 // a phase costs as much memory as several spans
	r.Phases = append(r.Phases, newPhase(name, at))
	return r.Current()
}

// loadSchemas notes a sign that Terraform is past reading its configuration.
func (r *Run) loadSchemas(at event.Pos) {
	if len(r.Phases) == 1 && (r.Banner != nil || r.Operations > 0) {
		r.beginPhase(spans.PhaseLoadSchemas, at)
	}
}

func (r *Run) addMilestone(e *event.Milestone) {
	p := r.Current()
	switch e.Kind {
	case event.OperationStarted:
		r.Operations++
		if r.Operations > 1 && r.Banner != nil {
			r.noticeMixing(e.Pos)
		}
		r.Completed = event.Pos{}
	case event.LoadingSchemas:
		r.loadSchemas(e.Pos)
	case event.PhaseCalled, event.BuildingGraph, event.WalkStarted:
		r.enterWalk(e)
	case event.CheckingPlan:
		p.Checks = append(p.Checks, Interval{e.Pos, e.Pos})
	case event.NothingToApply:
		p.Unchanged = true
	case event.Prompted:
		if p.Announced != Approval && (r.Command == nil || r.Command.Name == "apply" || r.Command.Name == "destroy") {
			r.beginPhase(Approval, e.Pos)
		}
	case event.Completed:
		r.Completed = e.Pos
	case event.Unsettled:
		r.Unsettled = e.Pos
	case event.SentAway:
		r.beginPhase(e.Phase, e.Pos).Remote = true
	case event.Streaming, event.PlanShown, event.NoChangeShown:
		r.Shown = append(r.Shown, e.Kind)
	case event.Interrupted:
		r.Interrupted = true
	case event.ChangeDone:
		p.ChangesDone = append(p.ChangesDone, e.Pos)
	case event.Tick:
		r.WorkLines = append(r.WorkLines, WorkLine{Pos: e.Pos})
	}
}

// enterWalk handles the up to three lines that announce one phase: the call,
// the building of its graph, and its walk.
func (r *Run) enterWalk(e *event.Milestone) {
	if e.Phase == spans.PhaseInit {
		return // from 1.15 the configuration is loaded by a walk, which is part of starting up
	}
	if e.Kind == event.PhaseCalled && r.Banner != nil {
		// The backend asks for each phase once.
		if slices.Contains(r.calledPhases, e.Phase) {
			r.noticeMixing(e.Pos)
		} else {
			r.calledPhases = append(r.calledPhases, e.Phase)
		}
	}
	p := r.Current()
	announced := p.HasGraph && !p.Walk.Known() &&
		(e.Kind == event.WalkStarted && p.Built.Known() || e.Phase == p.Announced || e.Phase == "" && !p.Built.Known())
	if !announced {
		p = r.beginPhase("", e.Pos)
		p.HasGraph = true
	}
	p.Announced = cmp.Or(e.Phase, p.Announced)
	switch e.Kind {
	case event.BuildingGraph:
		p.Built = e.Pos
	case event.WalkStarted:
		p.Walk = e.Pos
	}
}

func (p *Phase) addNeeds(e *event.Needs) {
	if p.Checks != nil || !p.HasGraph {
		return
	}
	p.Configs[e.Provider.Config] = p.config(e.Provider)
	p.Served[e.Node.Config] = e.Provider.Config
	if e.Node.Trigger != "" {
		p.Triggers = append(p.Triggers, e.Node)
	}
	if e.Node.IsInstance() && (p.Announced == spans.PhaseApply || p.Announced == spans.PhaseValidate) && !e.Coarse {
		p.Declared = append(p.Declared, Declaration{e.Pos, e.Node})
	}
}

func (p *Phase) config(provider *event.Node) Config {
	return cmp.Or(p.Configs[provider.Config], Config{Node: provider})
}

func (p *Phase) addReferences(e *event.References) {
	if p.Checks != nil {
		p.Checks[len(p.Checks)-1].End = e.Pos
		return
	}
	if e.Node.Close || !p.HasGraph {
		return
	}
	// A resource's own graph is built during the walk, and lists its instances.
	if e.Node.IsInstance() && p.Walk.Known() && !p.Traced && !e.Stored {
		p.Declared = append(p.Declared, Declaration{e.Pos, e.Node})
	}
	p.References = append(p.References, e)
}
