package outline

import (
	"slices"
	"sync"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/token"
	"github.com/tfspan/tfspan/spans"
)

// printedAddresses is what the output says of each address, apart from exact times.
type printedAddresses struct {
	order []*printedAddress
	named map[string]*printedAddress
}

type printedAddress struct {
	node *event.Node
	// prior is the id of the object that was there, and fresh that of the one
	// the run made or read.
	prior, fresh token.ID
	refreshed    bool
	changes      []printedChange // one for each action that began, the latest last
}

type printedChange struct {
	action      string
	elapsed     time.Duration // negative if unknown
	start, end  event.Pos     // rough; unknown unless the output is mixed into the log
	provisioner *UntimedProvisioner
}

func (printed printedRun) byAddress(run *facts.Run) printedAddresses {
	all := printedAddresses{named: map[string]*printedAddress{}}
	plugins := sync.OnceValue(func() map[string]bool { return pluginsAtWork(run) })
	for _, line := range printed.lines {
		a := all.named[line.Node.Address]
		// Only in a tail can a change lack its first line.
		if !mayBeOf(run, line.Pos) || line.Still && (a != nil || run.Banner != nil || !line.Follows || !plugins()[line.Node.Plugin()]) {
			continue
		}
		if a == nil {
			a = &printedAddress{node: line.Node}
			all.named[line.Node.Address], all.order = a, append(all.order, a)
		}
		a.add(line)
		if line.Still {
			a.changes[0].start = run.End.First
		}
	}
	return all
}

// pluginsAtWork returns those that were at work when the log began.
func pluginsAtWork(run *facts.Run) map[string]bool {
	plugins := map[string]bool{}
	for _, c := range run.RPCs {
		plugins[c.Plugin] = true
	}
	for _, e := range run.Requests {
		plugins[e.Plugin] = true
	}
	for _, p := range run.Plugins.All {
		plugins[p.Name] = plugins[p.Name] && !p.Launched
	}
	return plugins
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
	switch n := len(a.changes); {
	case line.Action == event.UIRefresh:
		a.refreshed = true
	case line.Action != event.UIProvision:
		a.addChange(line)
	case n == 0 || isTimed(line):
	case a.changes[n-1].provisioner == nil:
		a.changes[n-1].provisioner = &UntimedProvisioner{Name: line.Provisioner, Elapsed: -1}
	case a.changes[n-1].provisioner.Name != line.Provisioner:
		a.changes[n-1].provisioner.Name = ""
	}
}

func (a *printedAddress) addChange(line *event.UILine) {
	c := a.change(line.Action)
	if c == nil {
		a.changes = append(a.changes, printedChange{action: line.Action})
		c = &a.changes[len(a.changes)-1]
	}
	var at event.Pos
	if line.Follows {
		at = line.Pos
	}
	if line.End {
		c.end, c.elapsed = at, line.Elapsed
	} else {
		c.start, c.end, c.elapsed = at, event.Pos{}, -1
	}
}

// change returns nil if the action never began.
func (a *printedAddress) change(action string) *printedChange {
	if i := slices.IndexFunc(a.changes, func(c printedChange) bool { return c.action == action }); i >= 0 {
		return &a.changes[i]
	}
	return nil
}

func (p *Phase) knows(address string) bool { return p.Mentions(address) || p.byAddress[address] != nil }

func (p *Phase) addStandIns(addresses printedAddresses) {
	if !p.Walks || p.Listed || p.Name == spans.PhaseValidate {
		return
	}
	for _, a := range addresses.order {
		if p.knows(a.node.Address) {
			continue
		}
		if a.change("read") != nil || a.refreshed && p.Name != spans.PhaseApply {
			p.add(&facts.Visit{Node: a.node})
		}
		for _, action := range []string{"delete", "create", "update"} {
			if a.change(action) != nil && p.Name != spans.PhasePlan {
				r := p.add(&facts.Visit{Node: a.node})
				r.Action, r.Deletes = action, action == "delete"
			}
		}
	}
}

// applyAddresses gives each resource its id, and what was printed of its change.
func (p *Phase) applyAddresses(addresses printedAddresses) {
	for _, r := range p.Resources {
		a := addresses.named[r.Node.Address]
		if a == nil {
			continue
		}
		switch {
		case r.Action != "":
		case r.Deletes && p.Name == spans.PhaseApply && !r.Node.Data:
			r.Action = "delete"
		case len(a.changes) == 1 && (r.Applied() || r.Node.Data && !p.Listed):
			r.Action = a.changes[0].action // the log did not say
		}
		r.Printed.ID = a.prior
		if r.Node.Data || r.Action == "create" && (r.Applied() || p.Name != spans.PhasePlan) {
			r.Printed.ID = a.fresh
		}
		if c := a.change(r.Action); c != nil && (r.Applied() || !p.Listed || p.Name == spans.PhaseApply && c.provisioner != nil) {
			p.applyChange(r, c)
		} else if read := a.change("read"); read != nil && p.Name == spans.PhasePlan {
			r.Printed.Elapsed = read.elapsed
		}
	}
}

func (p *Phase) applyChange(r *Resource, c *printedChange) {
	printed := &r.Printed
	printed.Elapsed = c.elapsed
	if !p.Listed && !r.showsSlot() && c.start.Known() && p.Start.Line <= c.start.Line && c.start.Line <= p.End.Line {
		printed.Start, printed.End, printed.Rough = c.start, c.end, true
		return
	}
	if c.provisioner == nil || len(r.Provisioning) > 0 || p.Traced {
		return
	}
	printed.Untimed = new(*c.provisioner)
	if r.Deletes {
		printed.Untimed.Elapsed, printed.Elapsed = c.elapsed, -1
	}
}
