package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/event"
)

// A Step is a line that shows what a visit was doing.
type Step struct {
	event.Pos
	Kind event.StepKind
}

// A Provisioning is one run of a provisioner. It ends with the visit's next step.
type Provisioning struct {
	Interval
	Provisioner string
}

// FirstStep returns the index of the first step of one of the kinds, or -1.
func (v *Visit) FirstStep(kinds ...event.StepKind) int {
	return slices.IndexFunc(v.Steps, func(s Step) bool { return slices.Contains(kinds, s.Kind) })
}

// Has reports whether the visit has a step of one of the kinds.
func (v *Visit) Has(kinds ...event.StepKind) bool { return v.FirstStep(kinds...) >= 0 }

// Applied reports whether the visit began a change.
func (v *Visit) Applied() bool { return v.Has(event.Applying, event.ApplyStarted) }

// addStep gives a line about an address to the visit that it is about, or begins one.
func (r *Run) addStep(e *event.ResourceStep) {
	p := r.Current()
	if !r.inWalk() || p.Checks != nil {
		return
	}
	r.StepsSeen[e.Kind] = true
	p.noticeOverlap(e.Node.Address)
	v := p.visitFor(e.Node.Address)
	switch {
	case v == nil && e.Coarse && p.Traced:
		v = p.openBySuffix(e.Node.Address) // before 0.12 the line leaves out the module
	case v == nil:
		v = r.newVisit(e.Node)
	case !v.Ready.Known() && v.isOverBefore(e.Kind):
		v.NextVisit = e.Pos
		v = r.newVisit(e.Node)
	}
	if v != nil {
		v.addStep(e)
	}
}

func (p *Phase) noticeOverlap(address string) {
	var earlier *Visit
	for v := range p.visitsTo(address) {
		if !v.IsOpen() {
			continue
		}
		if earlier != nil && !v.Ready.Coarse {
			earlier.OverlapsSameAddress, v.OverlapsSameAddress = true, true
		}
		earlier = v
	}
}

func (p *Phase) openBySuffix(address string) *Visit {
	for _, v := range slices.Backward(p.Visits[max(0, len(p.Visits)-256):]) {
		if !v.Holder && !v.Done.Known() && !v.Applied() && strings.HasSuffix(v.Node.Address, "."+address) {
			return v
		}
	}
	return nil
}

// isOverBefore reports whether a step must begin another visit, as it does for
// the second half of a replacement.
func (v *Visit) isOverBefore(kind event.StepKind) bool {
	switch kind {
	case event.Applying:
		return v.Has(event.Applying)
	case event.ApplyStarted, event.PlanReturned, event.NoRefresh:
		return v.Applied()
	}
	return false
}

// maxSteps is far more than a visit has.
const maxSteps = 64

func (v *Visit) addStep(e *event.ResourceStep) {
	if len(v.Steps) >= maxSteps {
		return
	}
	// Of a run of like steps only the first says anything.
	if n := len(v.Steps); n == 0 || e.Kind != event.Working && e.Kind != event.Returned || v.Steps[n-1].Kind != e.Kind {
		v.Steps = append(v.Steps, Step{e.Pos, e.Kind})
	}
	if n := len(v.Provisioning); n > 0 {
		v.Provisioning[n-1].End = cmp.Or(v.Provisioning[n-1].End, e.Pos)
	}
	switch {
	case e.Kind == event.Provisioning:
		v.Provisioning = append(v.Provisioning, Provisioning{Interval{Start: e.Pos}, e.Detail})
	case e.Detail == "", v.LoggedAction == "import" && e.Detail == "no-op":
	default:
		v.LoggedAction, v.LoggedDelete = e.Detail, v.LoggedDelete || e.Kind == event.Applying && e.Detail == "delete"
	}
}
