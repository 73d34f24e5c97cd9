package outline

import (
	"slices"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/spans"
)

// byConfig returns the phase's resources under their blocks, less the deletions.
func (p *Phase) byConfig() map[string][]*Resource {
	found := map[string][]*Resource{}
	for _, r := range p.Resources {
		if !r.Deletes {
			found[r.Node.Config] = append(found[r.Node.Config], r)
		}
	}
	return found
}

// addTriggered adds the invocations of actions to an apply that does not log
// them. Each trigger stands for one, bounded by the resource that sets it off.
func (p *Phase) addTriggered() {
	if p.Traced || p.Name != spans.PhaseApply || len(p.Triggers) == 0 {
		return
	}
	byConfig := p.byConfig()
	for _, trigger := range p.Triggers {
		if slices.ContainsFunc(byConfig[trigger.Config], func(r *Resource) bool { return r.Printed.Start.Known() }) {
			continue
		}
		var first, last event.Pos
		for _, r := range byConfig[trigger.Trigger] {
			if i := r.FirstStep(event.Applying); i >= 0 {
				if !first.Known() {
					first = r.Steps[i].Pos
				}
				last = r.Steps[i].Pos
			}
		}
		node := *trigger
		node.Group = false
		switch {
		case trigger.Before:
			p.add(&facts.Visit{Node: &node}).Limit = first
		case last.Known():
			p.add(&facts.Visit{Node: &node}).Declared = last
		}
	}
}

// addTriggers adds the edges of actions, which the log does not list. A
// resource's actions run one after another, before it or after all its instances.
// Which trigger an invocation came from is not logged, so it gets the edges of
// them all, and only their times tell.
func (g *Graph) addTriggers(p *Phase) {
	if len(p.Triggers) == 0 {
		return
	}
	byConfig := p.byConfig()
	for _, trigger := range p.Triggers {
		action, role := g.vertexOf(trigger), asActionsAfter
		if trigger.Before {
			role = asActionsBefore
		}
		peers := g.vertex(trigger.Trigger, role, "")
		if !slices.Contains(action.Deps, peers) {
			peers.Resources, action.Deps = append(peers.Resources, byConfig[trigger.Config]...), append(action.Deps, peers)
		}
		if trigger.Before {
			block := g.vertex(trigger.Trigger, asBlock, trigger.Module)
			block.Deps = append(block.Deps, peers)
			continue
		}
		instances := g.vertex(trigger.Trigger, asInstances, "")
		instances.Resources, action.Deps = byConfig[trigger.Trigger], append(action.Deps, instances)
	}
}
