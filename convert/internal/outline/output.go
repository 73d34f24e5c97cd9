package outline

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/token"
	"github.com/tfspan/tfspan/spans"
)

// OutputUse says what became of Terraform's own output.
type OutputUse struct {
	Present bool // some was given, or was mixed into the log
	Foreign bool // what was given is of another run
}

// printedRun is Terraform's output, whether it was mixed into the log or came as
// a separate file.
type printedRun struct {
	lines    []*event.UILine
	mixed    int              // how many of them were in the log
	failures []*event.Failure // with those of the log
	shown    []event.MilestoneKind
}

func readOutput(run *facts.Run, output []event.Event) printedRun {
	printed := printedRun{slices.Clip(run.UILines), len(run.UILines), slices.Clip(run.Failures), slices.Clip(run.Shown)}
	for _, e := range output {
		switch e := e.(type) {
		case *event.UILine:
			printed.lines = append(printed.lines, e)
		case *event.Failure:
			if mayBeOf(run, e.Pos) {
				printed.failures = append(printed.failures, e)
			}
		case *event.Milestone:
			printed.shown = append(printed.shown, e.Kind)
		}
	}
	return printed
}

// outputLag is how long after its last log line a run may still print.
const outputLag = 2 * time.Second

// mayBeOf reports whether a line of output has no time, or one within the run.
func mayBeOf(run *facts.Run, at event.Pos) bool {
	return !at.Known() || run.End.First.Time <= at.Time+int64(outputLag) && at.Time <= run.End.Time+int64(outputLag)
}

// applyTo fills in each resource's Printed. Where the log does not list a
// phase's instances, those in the output stand in.
func (printed printedRun) applyTo(phases []*Phase, run *facts.Run) OutputUse {
	byAddress, order := map[string]*printedAddress{}, []*printedAddress(nil)
	used := false
	for i, line := range printed.lines {
		if !mayBeOf(run, line.Pos) {
			continue
		}
		a := byAddress[line.Node.Address]
		if a == nil {
			a = &printedAddress{node: line.Node, elapsed: map[string]time.Duration{}}
			byAddress[line.Node.Address], order = a, append(order, a)
		}
		a.add(line)
		// The output can go on where the log was cut off.
		if line.Known() && (line.Time <= run.End.Latest() || run.Completed.Line != 0 || !run.Plugins.AnyRunning()) {
			after := sort.Search(len(phases), func(i int) bool { return phases[i].Start.Time > line.Time })
			phases[max(0, after-1)].applyTimedLine(line)
		}
		used = used || i >= printed.mixed && (line.Known() || mayKnow(phases, line.Node.Address))
	}
	for _, p := range phases {
		if p.Walks && !p.Listed && p.Name != spans.PhaseValidate {
			p.addStandIns(order)
		}
		p.applyOutputIDs(byAddress)
	}
	return OutputUse{Present: len(printed.lines) > 0, Foreign: len(printed.lines) > printed.mixed && !used}
}

// mayKnow reports whether the log has an address, or could not have had it.
func mayKnow(phases []*Phase, address string) bool {
	return slices.ContainsFunc(phases, func(p *Phase) bool { return p.knows(address) }) ||
		!slices.ContainsFunc(phases, func(p *Phase) bool { return p.Listed })
}

func (p *Phase) knows(address string) bool { return p.Mentions(address) || p.byAddress[address] != nil }

// A printedAddress is what the output says of an address, apart from times.
type printedAddress struct {
	node *event.Node
	// prior is the id of the object that was there, and fresh that of the one
	// the run made or read.
	prior, fresh token.ID
	refreshed    bool
	elapsed      map[string]time.Duration // by action, for each action that began
}

func (a *printedAddress) add(line *event.UILine) {
	makes := line.Action == "create" || line.Action == "read"
	switch {
	case len(line.ID.Words) == 0:
	case makes && line.End:
		a.fresh = line.ID
	case !makes && !line.End:
		a.prior = line.ID
	}
	switch {
	case line.Action == event.UIRefresh:
		a.refreshed = true
	case line.End:
		a.elapsed[line.Action] = line.Elapsed
	default:
		a.elapsed[line.Action] = -1
	}
}

// applyTimedLine gives a resource the exact bounds that -json output has. Its
// lines are printed inside the slot, just before and after the RPC.
func (p *Phase) applyTimedLine(line *event.UILine) {
	r := p.resourceAwaiting(line)
	if !p.Walks || r == nil && (line.End || line.Action == event.UIProvision || p.Traced) {
		return
	}
	if r == nil {
		r = p.add(&facts.Visit{Node: line.Node})
		r.Deletes = line.Action == "delete"
	}
	at, printed := line.Pos, &r.Printed
	if at.Line == 0 && len(r.Steps) > 0 {
		at.Line = r.Steps[0].Line
	}
	at.Line = cmp.Or(at.Line, max(p.Start.Line, r.Declared.Line))
	switch n := len(printed.Provisioners); {
	case line.Action == event.UIProvision && !line.End:
		printed.Provisioners = append(printed.Provisioners, provisionerWork(line.Provisioner, at, event.Pos{}))
	case line.Action == event.UIProvision && n > 0:
		printed.Provisioners[n-1].End, printed.Provisioners[n-1].Timing = at, spans.Logged
	case line.Action == event.UIProvision:
	case line.End:
		printed.End = at
	case line.Action == event.UIRefresh:
		printed.Start = at
	default:
		printed.Start, r.Action = at, cmp.Or(r.Action, line.Action)
	}
}

func (p *Phase) resourceAwaiting(line *event.UILine) *Resource {
	for _, r := range p.VisitsTo(line.Node.Address) {
		running := r.Printed.Start.Known() && !r.Printed.End.Known()
		switch {
		case line.Action == event.UIProvision:
			if running {
				return r
			}
		case line.Action != event.UIRefresh && r.Has(event.Applying) && r.Deletes != (line.Action == "delete"):
		case line.End && running, !line.End && !r.Printed.Start.Known():
			return r
		}
	}
	return nil
}

func (p *Phase) addStandIns(addresses []*printedAddress) {
	for _, a := range addresses {
		if p.knows(a.node.Address) {
			continue
		}
		if _, read := a.elapsed["read"]; read || a.refreshed && p.Name != spans.PhaseApply {
			p.add(&facts.Visit{Node: a.node})
		}
		for _, action := range []string{"delete", "create", "update"} {
			if _, ok := a.elapsed[action]; ok && p.Name != spans.PhasePlan {
				r := p.add(&facts.Visit{Node: a.node})
				r.Action, r.Deletes = action, action == "delete"
			}
		}
	}
}

// applyOutputIDs gives each resource its id and its printed duration.
func (p *Phase) applyOutputIDs(byAddress map[string]*printedAddress) {
	for _, r := range p.Resources {
		a := byAddress[r.Node.Address]
		if a == nil {
			continue
		}
		if r.Action == "" && r.Applied() && len(a.elapsed) == 1 {
			for action := range a.elapsed { // the log did not say
				r.Action = action
			}
		}
		r.Printed.ID = a.prior
		if r.Node.Data || r.Action == "create" && (r.Applied() || p.Name != spans.PhasePlan) {
			r.Printed.ID = a.fresh
		}
		if elapsed, ok := a.elapsed[r.Action]; ok && (r.Applied() || !p.Listed) {
			r.Printed.Elapsed = elapsed
		} else if elapsed, ok := a.elapsed["read"]; ok && p.Name == spans.PhasePlan {
			r.Printed.Elapsed = elapsed
		}
	}
}
