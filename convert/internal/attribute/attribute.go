// Package attribute works out what belongs to what. Nothing in a log ties a
// response to its request, a call to its resource or a resource to its provider
// process, so each tie is inferred, and says how sure it is.
//
// Each step is a function from the outline, and the results of the steps before
// it, to a result of its own. [Owners] gives their order.
package attribute

import (
	"cmp"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// A Run is an outline with every RPC and call in its place.
type Run struct {
	*outline.Run
	Phases []*Phase
	Steps  []*Step
	// Configs has the provider block that a process serves, where that is certain.
	Configs map[*outline.Process]*event.Node
}

// A Phase holds its resources, and whatever could not be tied to one.
type Phase struct {
	*outline.Phase
	Resources []*Resource
	RPCs      []*RPC       // all of them, with a resource or not
	Calls     []HostedCall // providers' calls with no RPC and no resource
	CoreCalls []*Call      // Terraform's own calls that belong to no step
}

// A Step is work of Terraform's own, with the calls that it made.
type Step struct {
	outline.Work
	Calls []*Call
}

// A Host is the process in which something ran. Process is nil if there is none.
type Host struct {
	Process *outline.Process
	Match   spans.Match
}

// A Resource is one of the outline's, with what it did.
type Resource struct {
	*outline.Resource
	Host  Host
	RPCs  []*RPC
	Calls []*Call // those with no known RPC
}

// An RPC is an observed one, with its calls and its owner.
type RPC struct {
	*facts.RPC
	Start, End event.Pos
	Calls      []*Call
	// Resource is its parent. If that is nil, Process is, which may be nil too.
	Resource *Resource
	Process  *outline.Process
	Match    spans.Match
}

// A Call is one attempt at an API call.
type Call struct {
	Request    *event.Request
	Response   *event.Response // nil if it got none
	Origin     event.Origin
	Start, End event.Pos
	Timing     spans.Timing
	// ResponseGuessed is set when its response may be another call's, and
	// ParentGuessed when its parent may be.
	ResponseGuessed, ParentGuessed bool
}

// Guessed reports whether anything about the call is a guess.
func (c *Call) Guessed() bool { return c.ResponseGuessed || c.ParentGuessed }

// A HostedCall is a call of which no more is known than its process, if that.
type HostedCall struct {
	*Call
	Process *outline.Process
}

// Owners ties a run's responses to requests, its calls to RPCs, its RPCs to
// resources and all of them to processes.
func Owners(run *outline.Run) *Run {
	grouped := groupByRequestID(run, pairCalls(run))
	steps, stepless := placeCoreCalls(run.Work, grouped.core)
	result := &Run{Run: run, Steps: steps, Configs: map[*outline.Process]*event.Node{}}
	hosts := newHosting(run, result.Configs)
	for i, p := range run.Phases {
		rpcs, calls := grouped.rpcs[i], grouped.unowned[i]
		rpcOwners := matchRPCs(run, p, rpcs)
		callOwners := matchCalls(run, p, rpcs, rpcOwners, calls)
		phase := newPhase(p, rpcs, rpcOwners, calls, callOwners)
		hosts.place(phase)
		result.Phases = append(result.Phases, phase)
	}
	for _, c := range stepless {
		phase := result.Phases[run.PhaseAt(c.Start.Line).Index]
		phase.CoreCalls = append(phase.CoreCalls, c)
	}
	return result
}

// An rpcOwner is the resource that made an RPC, or nil.
type rpcOwner struct {
	resource *outline.Resource
	match    spans.Match
}

// A callOwner is the RPC or else the resource that made a call, or neither.
type callOwner struct {
	rpc      *RPC
	resource *outline.Resource
	call     *Call // as it is under that owner
}

// newPhase hangs each RPC and call under its owner.
func newPhase(p *outline.Phase, rpcs []*RPC, rpcOwners []rpcOwner, calls []*Call, callOwners []callOwner) *Phase {
	phase := &Phase{Phase: p, RPCs: rpcs, Resources: make([]*Resource, len(p.Resources))}
	resources := make(map[*outline.Resource]*Resource, len(p.Resources))
	for i, r := range p.Resources {
		phase.Resources[i] = &Resource{Resource: r}
		resources[r] = phase.Resources[i]
	}
	for i, c := range rpcs {
		c.Resource, c.Match = resources[rpcOwners[i].resource], cmp.Or(rpcOwners[i].match, spans.Certain)
		if c.Resource != nil {
			c.Resource.RPCs = append(c.Resource.RPCs, c)
		}
	}
	for i, owner := range callOwners {
		switch {
		case owner.rpc != nil:
			owner.rpc.Calls = append(owner.rpc.Calls, owner.call)
			// "This resource made these calls" is only as sure as its least sure part.
			if owner.call.Guessed() {
				owner.rpc.Match = spans.Guess
			}
		case owner.resource != nil:
			resources[owner.resource].Calls = append(resources[owner.resource].Calls, owner.call)
		default:
			phase.Calls = append(phase.Calls, HostedCall{Call: calls[i]})
		}
	}
	return phase
}
