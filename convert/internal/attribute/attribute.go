// Package attribute works out what belongs to what. Nothing in a log ties a
// response to its request, a call to its resource or a resource to its provider
// process, so each tie is inferred, and says how sure it is.
//
// Each step is a function from the outline, and the results of the steps before
// it, to a result of its own. [Owners] gives their order.
package attribute

import (
	"cmp"
	"sync"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// Owners ties a run's responses to requests, its calls to RPCs, its RPCs to
// resources and all of them to processes.
func Owners(run *outline.Run) *Run {
	first := ownersGiven(run, hindsight{})
	if learned, worthwhile := learnFrom(first); worthwhile {
		return ownersGiven(run, learned)
	}
	return first
}

func ownersGiven(run *outline.Run, learned hindsight) *Run {
	calls, pauses := splitAttempts(run, pairCalls(run, learned.ownerEnds))
	for i, s := range findSubjects(calls) {
		calls[i].subject = s
	}
	grouped := groupByRequestID(run, calls)
	steps, stepless := placeCoreCalls(run, grouped.core)
	result := &Run{Run: run, Steps: steps, Configs: map[*outline.Process]*event.Node{}}
	hosts := newHosting(run, result.Configs)
	for i, p := range run.Phases {
		names := sync.OnceValue(func() *directory { return newDirectory(p, learned.votes) })
		callOwners := matchCalls(run, p, names, grouped.rpcs[i], grouped.unowned[i])
		rpcs := withCalls(grouped.rpcs[i], grouped.unowned[i], callOwners)
		phase := newPhase(p, rpcs, matchRPCs(run, p, names, rpcs), grouped.unowned[i], callOwners)
		hosts.place(phase)
		placeLockWaits(run, phase)
		placePauses(run, phase, pauses)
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
	evidence string
	margin   float64             // by how much it beat the next best
	returned event.Pos           // when core saw it return, if that is logged
	possible []*outline.Resource // all that the log allows
}

// A callOwner is the RPC or else the resource that made a call.
type callOwner struct {
	rpc      *RPC
	resource *outline.Resource
	call     *Call // as it is under that owner
	chief    bool  // it is on the owner's own object
}

// withCalls adds to the RPCs the calls that were matched with them.
func withCalls(rpcs []*RPC, calls []*Call, owners map[*Call]callOwner) []*RPC {
	for _, c := range calls {
		if owner := owners[c]; owner.rpc != nil {
			owner.rpc.Calls = append(owner.rpc.Calls, owner.call)
			if owner.chief {
				owner.rpc.chief = cmp.Or(owner.rpc.chief, owner.call)
			}
		}
	}
	return rpcs
}

// newPhase hangs each RPC and call under its resource.
func newPhase(p *outline.Phase, rpcs []*RPC, rpcOwners []rpcOwner, calls []*Call, callOwners map[*Call]callOwner) *Phase {
	phase := &Phase{Phase: p, RPCs: rpcs, Resources: make([]*Resource, len(p.Resources))}
	resources := make(map[*outline.Resource]*Resource, len(p.Resources))
	for i, r := range p.Resources {
		phase.Resources[i] = &Resource{Resource: r}
		resources[r] = phase.Resources[i]
	}
	for i, c := range rpcs {
		c.Resource, c.Match, c.Evidence = resources[rpcOwners[i].resource], cmp.Or(rpcOwners[i].match, spans.Certain), rpcOwners[i].evidence
		c.returned, c.margin = rpcOwners[i].returned, rpcOwners[i].margin
		if c.Resource != nil {
			c.Resource.RPCs = append(c.Resource.RPCs, c)
		}
	}
	for _, c := range calls {
		if owner, ok := callOwners[c]; !ok {
			phase.Calls = append(phase.Calls, HostedCall{Call: c})
		} else if owner.rpc == nil {
			r := resources[owner.resource]
			r.Calls = append(r.Calls, owner.call)
			if owner.chief {
				r.chief = owner.call
			}
		}
	}
	return phase
}
