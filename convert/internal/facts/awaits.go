package facts

import (
	"cmp"

	"github.com/tfspan/tfspan/convert/internal/event"
)

// An Await is what a walk's waiting lines say of one vertex. They are kept only
// for a walk of which the log lacks a part, where they may be all there is.
type Await struct {
	Node        *event.Node
	First, Last event.Pos // the lines on which others waited for it
	Waiting     event.Pos // the last on which it waited itself
	Ready, Done event.Pos // its vertex's, if they came after any of those
}

func (r *Run) addWaiting(e *event.Waiting) {
	if !r.inWalk() {
		r.beginPhase("", e.Pos).HasGraph = true
	}
	p := r.Current()
	if p.Walk.Known() && p.Traced {
		return
	}
	r.await(e.Node).Waiting = e.Pos
	on := r.await(e.On)
	on.First, on.Last = cmp.Or(on.First, e.Pos), e.Pos
}

// await returns a vertex's entry, which is good until the next call.
func (r *Run) await(node *event.Node) *Await {
	p := r.Current()
	i, known := p.awaited[node]
	if !known {
		i = len(p.Awaits)
		p.awaited[node], p.Awaits = i, append(p.Awaits, Await{Node: node})
		r.size++
	}
	return &p.Awaits[i]
}

func (p *Phase) visitAwaited(e *event.Vertex) {
	switch i, known := p.awaited[e.Node]; {
	case !known:
	case e.Stage == event.Ready:
		p.Awaits[i].Ready = e.Pos
	case e.Stage != event.Expanding:
		p.Awaits[i].Done = e.Pos
	}
}
