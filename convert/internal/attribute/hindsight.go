package attribute

import (
	"slices"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// A hindsight is what a first attribution of a run adds to a second.
type hindsight struct {
	// ownerEnds has the end of each resource, by its last request. A response that
	// shows nothing of its request may be shown by which resource ended after it.
	ownerEnds map[*event.Request]event.Pos
	// votes has, by object, whose its calls were in each walk. A resource keeps
	// its object, so what one walk shows clearly settles what another leaves open.
	votes map[uint64][]vote
}

type vote struct {
	phase   *outline.Phase
	address string
	weight  float64
}

// weightCertainVote is also the most that a guess can weigh.
const weightCertainVote = 1e7

// learnFrom returns what a run shows, and whether that is likely to change
// enough of it to be worth a second attribution.
func learnFrom(run *Run) (h hindsight, worthwhile bool) {
	h = hindsight{map[*event.Request]event.Pos{}, map[uint64][]vote{}}
	var unowned []*Call
	for _, p := range run.Phases {
		for _, r := range p.Resources {
			if len(r.Calls) > 0 {
				h.addEnd(r.Calls, resourceCandidate(p.Phase, r.Resource).lastDue)
				h.addVote(p, r, r.chief, 0)
			}
		}
		for _, c := range p.RPCs {
			if c.Resource != nil {
				h.addEnd(c.Calls, c.returned)
				h.addVote(p, c.Resource, c.chief, c.margin)
			} else if c.chief != nil {
				unowned = append(unowned, c.chief)
			}
		}
		for _, c := range p.Calls {
			unowned = append(unowned, c.Call)
		}
	}
	open := len(h.ownerEnds)
	for _, c := range unowned {
		open += min(1, len(h.votes[c.subject.key]))
	}
	for _, votes := range h.votes {
		if slices.ContainsFunc(votes, func(v vote) bool { return v.address != votes[0].address }) {
			open++
		}
	}
	return h, 100*open > len(run.Facts.Requests)
}

// addEnd takes the calls of an RPC or a resource, and when core saw it end.
func (h hindsight) addEnd(calls []*Call, end event.Pos) {
	// A fit would rest on the very response that is in doubt.
	if n := len(calls); n > 0 && end.Known() && calls[n-1].ResponseGuessed && calls[n-1].Evidence == spans.EvidenceIdentity {
		h.ownerEnds[calls[n-1].Request] = end
	}
}

// addVote takes the first call on a resource's own object, and the margin of the
// RPC that holds it, if one does.
func (h hindsight) addVote(p *Phase, r *Resource, chief *Call, rpcMargin float64) {
	if chief == nil || len(chief.subject.Path) == 0 || r.Node.Data || len(h.votes[chief.subject.key]) == maxRivals {
		return
	}
	weight := min(chief.margin, weightCertainVote)
	if chief != r.chief {
		weight = min(weight, rpcMargin)
	}
	h.votes[chief.subject.key] = append(h.votes[chief.subject.key], vote{p.Phase, r.Node.Address, weight})
}
