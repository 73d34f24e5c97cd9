package outline

import (
	"cmp"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/token"
	"github.com/tfspan/tfspan/spans"
)

// A Resource is a visit with what the graph and Terraform's output add to it.
// For an instance that logged nothing, the Visit has only a Node.
type Resource struct {
	*facts.Visit
	Action   string
	Deletes  bool
	Failure  *event.Failure
	Declared event.Pos // when its resource was expanded, which is before it starts
	Limit    event.Pos // it ended before this
	Holdup   *Holdup   // nil unless the log lacks its start, and others waited for it
	Printed  Printed
}

// Printed is what Terraform's output says of a resource.
type Printed struct {
	ID           token.ID
	Start, End   event.Pos           // from -json output, unless Rough
	Rough        bool                // they are where human output lies among the log's lines
	Elapsed      time.Duration       // from human output; negative if unknown
	Provisioners []Work              // from -json output
	Untimed      *UntimedProvisioner // from human output; may be nil
}

// An UntimedProvisioner stands for all of a resource's provisioners, where only
// their names are known.
type UntimedProvisioner struct {
	Name string // empty if they differ
	// Elapsed is a deletion's whole printed time, or negative. Its provisioners
	// come before its first line, so Printed.Elapsed is left unknown.
	Elapsed time.Duration
}

// Provisioners returns the runs of its provisioners. The last may lack an End.
func (r *Resource) Provisioners() []Work {
	if len(r.Provisioning) == 0 {
		return r.Printed.Provisioners
	}
	var all []Work
	for _, p := range r.Provisioning {
		all = append(all, ProvisionerWork(p.Provisioner, p.Start, p.End))
	}
	return all
}

// ProvisionerWork returns the run of a provisioner, whose name may be empty.
func ProvisionerWork(name string, start, end event.Pos) Work {
	return Work{spans.StepProvisioner, strings.TrimSpace("provisioner " + name), start, end, spans.Inferred}
}

// maxVisitsKept is how many visits to one address are ever looked through.
const maxVisitsKept = 16

// VisitsTo returns the last few resources of the phase that have an address.
func (p *Phase) VisitsTo(address string) []*Resource {
	all := p.byAddress[address]
	return all[max(0, len(all)-maxVisitsKept):]
}

func (p *Phase) add(v *facts.Visit) *Resource {
	r := &Resource{
		Visit: v, Action: v.LoggedAction, Deletes: v.LoggedDelete || v.Node.Destroy, Failure: v.LoggedFailure,
		Limit: v.NextVisit, Printed: Printed{Elapsed: -1},
	}
	if v.Node.Action {
		r.Action = event.Invoke
	}
	p.Resources, p.byAddress[v.Node.Address] = append(p.Resources, r), append(p.byAddress[v.Node.Address], r)
	return r
}

// resourceFor returns the visit to an address that was open last, or nil.
func (p *Phase) resourceFor(address string) (likeliest *Resource) {
	for _, r := range p.VisitsTo(address) {
		if likeliest == nil || r.IsOpen() || !likeliest.IsOpen() {
			likeliest = r
		}
	}
	return likeliest
}

// listResources takes the visits that were to instances, and adds the instances
// that the graph had but that logged nothing, as most do at DEBUG.
func (p *Phase) listResources() {
	p.byAddress, p.Listed = make(map[string][]*Resource, len(p.Visits)), p.Traced || len(p.Declared) > 0
	keyed := map[string]bool{}
	for _, v := range p.Visits {
		if v.Node.Address != v.Node.Config && p.Name != spans.PhaseApply {
			keyed[v.Node.Config] = true
		}
	}
	for _, v := range p.Visits {
		// In a destroy plan Terraform names the vertices of keyed instances by their
		// resource. Which is whose is not known, so the instances have only their steps.
		//
		//	vertex "aws_sqs_queue.jobs (destroy)": starting visit (*terraform.NodePlanDestroyableResourceInstance)
		//	readResourceInstanceState: reading state for aws_sqs_queue.jobs[1]
		keyless := v.Node.Destroy && keyed[v.Node.Address] && len(v.Steps) == 0 && v.LoggedFailure == nil
		if !v.Holder && !keyless {
			p.add(v)
		}
	}
	for _, d := range p.Declared {
		r := p.resourceFor(d.Node.Address)
		if r == nil {
			r = p.add(&facts.Visit{Node: d.Node})
		}
		if d.Line > p.Walk.Line {
			r.Declared = cmp.Or(r.Declared, d.Pos)
		}
	}
	p.addHoldups()
}

// lastVisitTo returns the resource of the run that a printed error is about, or nil.
func lastVisitTo(phases []*Phase, node *event.Node) *Resource {
	for i := len(phases) - 1; i >= 0 && node != nil; i-- {
		if r := phases[i].resourceFor(node.Address); r != nil {
			return r
		}
	}
	return nil
}

func blamePrintedErrors(phases []*Phase, failures []*event.Failure) {
	for _, f := range failures {
		if r := lastVisitTo(phases, f.Node); r != nil && f.Printed {
			r.Failure = cmp.Or(r.Failure, f)
		}
	}
}
