package assemble

import (
	"sort"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// hookFacts is what Terraform's output says of an address, apart from times.
type hookFacts struct {
	node *event.Node
	// prior is the id of the object that was there, and fresh that of the one
	// the run made or read.
	prior, fresh event.ID
	refreshed    bool
	elapsed      map[string]time.Duration // by action, for each action that began
}

// takeOutput adds what Terraform's output says, whether it was mixed into the
// log or came as a separate file.
func (r *Run) takeOutput(output []event.Event) {
	mixed := len(r.hooks)
	r.addOutput(output)
	facts, order := map[string]*hookFacts{}, []*hookFacts(nil)
	used := false
	for i, hook := range r.hooks {
		if hook.Known() && !r.holds(hook.Pos) {
			continue // it is of another run
		}
		f := facts[hook.Node.Address]
		if f == nil {
			f = &hookFacts{node: hook.Node, elapsed: map[string]time.Duration{}}
			facts[hook.Node.Address], order = f, append(order, f)
		}
		f.add(hook)
		if hook.Known() {
			r.addTimedHook(hook)
		}
		used = used || i >= mixed && (hook.Known() || r.knows(hook.Node.Address))
	}
	for _, p := range r.phases {
		p.learn(facts, order)
	}
	if len(r.hooks) > mixed && !used {
		r.note(r.end.First, "the output given with --ui is not of this run, and adds nothing to it; --run picks another")
	}
}

// addOutput takes the events of a separate file, whose lines are not the log's.
func (r *Run) addOutput(output []event.Event) {
	for _, e := range output {
		if e.At().Known() && !r.holds(*e.At()) {
			if hook, ok := e.(*event.Hook); ok {
				r.hooks = append(r.hooks, hook)
			}
			continue
		}
		switch e := e.(type) {
		case *event.Hook:
			r.hooks = append(r.hooks, e)
		case *event.Failure:
			r.failures = append(r.failures, e)
		}
	}
}

// outputLag is how long after its last log line a run may still print.
const outputLag = 2 * time.Second

func (r *Run) holds(at event.Pos) bool {
	return r.end.First.Time <= at.Time+int64(outputLag) && at.Time <= r.end.Time+int64(outputLag)
}

// knows reports whether the log has an address, or could not have had it.
func (r *Run) knows(address string) bool {
	listed := false
	for _, p := range r.phases {
		if p.byAddress[address] != nil {
			return true
		}
		listed = listed || p.listed
	}
	return !listed
}

func (f *hookFacts) add(hook *event.Hook) {
	makes := hook.Action == "create" || hook.Action == "read"
	switch {
	case len(hook.ID.Words) == 0:
	case makes && hook.End:
		f.fresh = hook.ID
	case !makes && !hook.End:
		f.prior = hook.ID
	}
	switch {
	case hook.Action == event.HookRefresh:
		f.refreshed = true
	case hook.End:
		f.elapsed[hook.Action] = hook.Elapsed
	default:
		f.elapsed[hook.Action] = -1
	}
}

// addTimedHook gives a visit the exact bounds that -json output has. Hooks run
// inside the slot, just before and after the RPC.
func (r *Run) addTimedHook(hook *event.Hook) {
	after := sort.Search(len(r.phases), func(i int) bool { return r.phases[i].start.Time > hook.Time })
	p := r.phases[max(0, after-1)]
	if !p.walks || hook.Time > r.end.Latest() && r.completed.Line == 0 && len(r.processes.live) > 0 {
		return // the output goes on where the log was cut off
	}
	in := p.visitForHook(hook)
	if in == nil {
		if hook.End || hook.Action == event.HookProvision || p.traced {
			return
		}
		in = p.newInstance(hook.Node)
		in.destroys = hook.Action == "delete"
	}
	if hook.Line == 0 {
		if hook.Line = max(p.start.Line, in.declared.Line); len(in.marks) > 0 {
			hook.Line = in.marks[0].Line
		}
	}
	switch {
	case hook.Action == event.HookProvision:
		in.addProvisionHook(hook)
	case hook.End:
		in.hookEnd = hook.Pos
	default:
		if in.hookStart = hook.Pos; in.action == "" && hook.Action != event.HookRefresh {
			in.action = hook.Action
		}
	}
}

func (p *phase) visitForHook(hook *event.Hook) *instance {
	for _, in := range p.byAddress[hook.Node.Address] {
		switch {
		case in.discarded:
		case hook.Action == event.HookProvision:
			if in.hookStart.Known() && !in.hookEnd.Known() {
				return in
			}
		case hook.Action != event.HookRefresh && in.first(event.Applying) >= 0 && in.destroys != (hook.Action == "delete"):
		case hook.End && in.hookStart.Known() && !in.hookEnd.Known(), !hook.End && !in.hookStart.Known():
			return in
		}
	}
	return nil
}

func (in *instance) addProvisionHook(hook *event.Hook) {
	if in.first(event.Provisioning) >= 0 {
		return // the log has them
	}
	if n := len(in.provisioners); hook.End && n > 0 {
		in.provisioners[n-1].end, in.provisioners[n-1].timing = hook.Pos, spans.Logged
	} else if !hook.End {
		in.provision(hook.Provisioner, hook.Pos)
	}
}

// learn gives each visit its id and its printed duration. If the log does not
// list the phase's instances, those in the output stand in.
func (p *phase) learn(facts map[string]*hookFacts, order []*hookFacts) {
	if p.walks && !p.listed && p.name != spans.PhaseValidate {
		for _, f := range order {
			p.standIn(f)
		}
	}
	for _, in := range p.instances {
		f := facts[in.node.Address]
		if f == nil {
			continue
		}
		if in.id = f.prior; in.node.Data || in.action == "create" && (in.applied() || p.name != spans.PhasePlan) {
			in.id = f.fresh
		}
		if in.action == "" && in.applied() && len(f.elapsed) == 1 {
			for action := range f.elapsed { // the log did not say
				in.action = action
			}
			if in.action == "create" {
				in.id = f.fresh
			}
		}
		if elapsed, ok := f.elapsed[in.action]; ok && (in.applied() || !p.listed) {
			in.elapsed = elapsed
		}
	}
}

func (p *phase) standIn(f *hookFacts) {
	if p.byAddress[f.node.Address] != nil {
		return
	}
	if _, read := f.elapsed["read"]; read || f.refreshed && p.name != spans.PhaseApply {
		p.newInstance(f.node)
	}
	for _, action := range []string{"delete", "create", "update"} {
		if _, ok := f.elapsed[action]; ok && p.name != spans.PhasePlan {
			in := p.newInstance(f.node)
			in.action, in.destroys = action, action == "delete"
		}
	}
}
