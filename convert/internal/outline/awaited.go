package outline

import (
	"slices"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
)

// maxWaitingGap is the longest that a vertex goes on waiting without saying so,
// allowing for a busy machine and for times in whole seconds.
const maxWaitingGap = int64(event.WaitingPeriod + 1500*time.Millisecond)

// A Holdup is a stretch in which a vertex kept others waiting while it waited
// for none itself. In an excerpt that can be the only sign that it ran.
type Holdup struct {
	Node       *event.Node
	Start, End event.Pos
	Ongoing    bool // it lasts to the end of the log
}

// holdups returns those of the vertices whose start the log lacks.
func (p *Phase) holdups() (all []Holdup) {
	// Until every waiting vertex has had its turn to say so, any may be one.
	if p.Traced && p.End.Time-p.Start.Time < int64(event.WaitingPeriod) {
		return nil
	}
	for _, a := range p.Awaits {
		// One that waited has begun only if its vertex says so, or might have unseen.
		waits := a.Waiting.Known() && (p.Traced || a.Last.Time-a.Waiting.Time <= maxWaitingGap)
		if !a.Last.Known() || a.Ready.Known() || a.Node.Close || waits {
			continue
		}
		h := Holdup{a.Node, a.First, a.Last, p.isStillAwaited(a)}
		h.Start.Time = max(p.Start.Time, a.First.Time-int64(event.WaitingPeriod), a.Waiting.Time)
		if a.Done.Known() {
			h.End = a.Done
		}
		all = append(all, h)
	}
	return all
}

func (p *Phase) isStillAwaited(a facts.Await) bool {
	return a.Last.Known() && !a.Done.Known() && p.End.Time-a.Last.Time <= maxWaitingGap
}

// addHoldups gives the phase what kept its walk waiting: instances or, failing
// any, the blocks that hold them, and failing those its providers and values.
func (p *Phase) addHoldups() {
	all := p.holdups()
	instances := slices.ContainsFunc(all, func(h Holdup) bool { return h.Node.IsInstance() })
	for _, h := range all {
		switch kind := h.Node.Kind; {
		case h.Node.IsInstance(), kind == event.ResourceNode && !instances && len(p.Visits) == 0:
			p.addHeldResource(h)
		case (kind == event.ProviderNode || kind == event.ValueNode) && !p.Traced:
			p.Holdups = append(p.Holdups, h)
		}
	}
	if len(p.Resources) > 0 {
		p.Holdups = nil
	}
}

func (p *Phase) addHeldResource(h Holdup) {
	visits := p.VisitsTo(h.Node.Address)
	if slices.ContainsFunc(visits, func(r *Resource) bool { return r.Node == h.Node && r.Ready.Known() }) {
		return
	}
	if i := slices.IndexFunc(visits, func(r *Resource) bool { return !r.Ready.Known() && r.Holdup == nil }); i >= 0 {
		visits[i].Holdup = &h
		return
	}
	node := *h.Node
	node.Group = false
	p.add(&facts.Visit{Node: &node}).Holdup = &h
}
