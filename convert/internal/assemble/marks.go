package assemble

import (
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// addMark gives a line about an address to the visit that it is about, or begins one.
func (r *Run) addMark(e *event.Mark) {
	p := r.current()
	if !r.inWalk() || p.check != nil {
		return
	}
	r.marksSeen[e.Kind] = true
	in := p.visitFor(e.Node.Address)
	if in == nil && e.Coarse && p.traced {
		// Before 0.12 the line leaves out the module.
		if in = p.openBySuffix(e.Node.Address); in == nil {
			return
		}
	}
	if in == nil || !in.ready.Known() && in.isOverBefore(e.Kind) {
		previous := in
		if in = p.newInstance(e.Node); previous != nil {
			previous.limit = e.Pos
		}
		r.size++
	}
	in.addMark(e)
}

func (p *phase) openBySuffix(address string) *instance {
	for _, in := range slices.Backward(p.instances[max(0, len(p.instances)-256):]) {
		if !in.discarded && !in.done.Known() && !in.applied() && strings.HasSuffix(in.node.Address, "."+address) {
			return in
		}
	}
	return nil
}

// isOverBefore reports whether a mark must begin another visit, as it does for
// the second half of a replacement.
func (in *instance) isOverBefore(kind event.MarkKind) bool {
	switch kind {
	case event.Applying:
		return in.first(event.Applying) >= 0
	case event.ApplyStarted, event.PlanReturned, event.NoRefresh:
		return in.applied()
	}
	return false
}

// maxMarks is far more than a visit has.
const maxMarks = 64

func (in *instance) addMark(e *event.Mark) {
	if len(in.marks) >= maxMarks {
		return
	}
	// Of a run of like marks only the first says anything.
	if n := len(in.marks); n == 0 || e.Kind != event.Working && e.Kind != event.Returned || in.marks[n-1].kind != e.Kind {
		in.marks = append(in.marks, mark{e.Pos, e.Kind})
	}
	if n := len(in.provisioners); n > 0 && !in.provisioners[n-1].end.Known() {
		in.provisioners[n-1].end = e.Pos
	}
	switch {
	case e.Kind == event.Provisioning:
		in.provision(e.Detail, e.Pos)
	case e.Detail == "", in.action == "import" && e.Detail == "no-op":
	default:
		in.action, in.destroys = e.Detail, in.destroys || e.Kind == event.Applying && e.Detail == "delete"
	}
}

func (in *instance) provision(name string, at event.Pos) {
	in.provisioners = append(in.provisioners, &work{
		step: spans.StepProvisioner, name: strings.TrimSpace("provisioner " + name), start: at, timing: spans.Inferred,
	})
}
