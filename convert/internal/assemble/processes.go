package assemble

import (
	"maps"
	"slices"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// A process is one run of a plugin.
type process struct {
	event.Binary
	pid                 int
	start, serving, end event.Pos // end is the run's, if it never exited
	launched, exited    bool      // whether start and end were logged
	problem             string    // how it died
	panicked            bool
	config              *event.Node // the provider block it serves, if that is certain
	region              string      // that of its resources' first call

	rpcs  []*rpc  // those with no known resource
	calls []*call // those with no known RPC or resource
	span  *spans.Span
}

type processTable struct {
	all       []*process
	live      []*process
	preparing []event.Pos       // starts that were logged at INFO only
	panics    map[string]string // by binary, until a process of it exits
	inherited map[int]bool      // the pids that earlier runs left running
}

// maxLive bounds the search for a process in a log that shows no exits.
const maxLive = 1024

func (r *Run) addPlugin(e *event.Plugin) {
	t := &r.processes
	switch e.Stage {
	case event.Preparing:
		r.loadSchemas(e.Pos)
		t.preparing = append(t.preparing, e.Pos)
	case event.Starting:
		r.loadSchemas(e.Pos)
		r.size += 2
		t.launch(e)
	case event.Started:
		p := t.find(func(p *process) bool { return p.pid == 0 && p.Name == e.Binary.Name })
		if p == nil {
			r.size += 2
			p = t.launch(e)
		}
		p.pid = e.PID
	case event.Serving:
		named := e.Binary.Name
		if p := t.find(func(p *process) bool { return !p.serving.Known() && (named == "" || named == p.Name) }); p != nil && (named == "" || p.pid == 0) {
			p.serving = e.Pos
		}
	case event.Panicked:
		if t.panics == nil {
			t.panics = map[string]string{}
		}
		if t.panics[e.Binary.Name] == "" {
			t.panics[e.Binary.Name] = e.Problem
			r.addFailure(&event.Failure{Pos: e.Pos, Summary: e.Problem})
		}
	case event.Exited:
		r.addExit(e)
	}
}

func (t *processTable) launch(e *event.Plugin) *process {
	p := &process{Binary: e.Binary, start: e.Pos, launched: true}
	t.all, t.live, t.preparing = append(t.all, p), append(t.live, p), nil
	t.live = t.live[max(0, len(t.live)-maxLive):]
	return p
}

// find returns the oldest live process that fits.
func (t *processTable) find(fits func(*process) bool) *process {
	if i := slices.IndexFunc(t.live, fits); i >= 0 {
		return t.live[i]
	}
	return nil
}

func (r *Run) addExit(e *event.Plugin) {
	t := &r.processes
	p := t.find(func(p *process) bool {
		if e.PID != 0 && p.pid != 0 {
			return p.pid == e.PID
		}
		// Before 0.10 every built-in plugin exits under Terraform's own name.
		return e.Binary.Name == "" || p.Name == e.Binary.Name
	})
	// With every start logged, an unknown pid has been edited, as in a shared log.
	if p == nil && r.banner != nil && !t.inherited[e.PID] {
		p = t.find(func(p *process) bool { return p.Name == e.Binary.Name })
	}
	switch {
	case p != nil:
		t.live = slices.DeleteFunc(t.live, func(live *process) bool { return live == p })
	case t.inherited[e.PID]:
		r.noticeMixing(e.Pos)
		return
	case e.Binary.Name == "":
		return
	default:
		p = &process{Binary: e.Binary, pid: e.PID, start: r.current().start}
		// A start from an earlier phase belongs to a process that never logged its exit.
		for len(t.preparing) > 0 && t.preparing[0].Line < p.start.Line {
			t.preparing = t.preparing[1:]
		}
		if len(t.preparing) > 0 {
			p.start, t.preparing = t.preparing[0], t.preparing[1:]
		}
		t.all = append(t.all, p)
		r.size++
	}
	p.end, p.exited, p.problem = e.Pos, true, e.Problem
	for _, name := range []string{p.Name, ""} {
		if panic := t.panics[name]; panic != "" && (e.Problem != "" || e.PID == 0) {
			p.problem, p.panicked = panic, true
			delete(t.panics, name)
		}
	}
}

// configure ties a provider block to the process that was just started for it.
// Starts hold a lock, so no other can come between.
func (t *processTable) configure(e *event.ProviderReady) {
	if len(t.live) == 0 {
		return
	}
	if p := t.live[len(t.live)-1]; p.config == nil && p.Name == e.Provider.Plugin() {
		p.config = e.Provider
	}
}

// orphans returns the pids of the processes that are still running.
func (t *processTable) orphans() map[int]bool {
	pids := map[int]bool{}
	if len(t.inherited) < maxLive {
		maps.Copy(pids, t.inherited)
	}
	for _, p := range t.live {
		if p.pid != 0 {
			pids[p.pid] = true
		}
	}
	return pids
}

// finish gives every process its two ends.
func (t *processTable) finish(end *event.RunEnd) {
	for _, p := range t.all {
		if !p.start.Known() {
			p.start = end.First
		}
		if !p.exited {
			p.end = end.Pos
			if p.panicked = t.panics[p.Name] != ""; p.panicked {
				p.problem = t.panics[p.Name]
			}
		}
	}
}

// providers lists the provider processes that ran during a phase.
type providers []*process

func (t *processTable) during(p *phase) providers {
	var found providers
	for _, process := range t.all {
		if !process.Provisioner && process.start.Line <= p.end.Line && process.end.Line >= p.start.Line && len(found) < maxLive {
			found = append(found, process)
		}
	}
	return found
}

// named returns the processes of the first of names that any process has.
func (ps providers) named(names ...string) providers {
	for _, name := range names {
		var found providers
		for _, p := range ps {
			if p.Name == name {
				found = append(found, p)
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

// at returns the processes that were running at a line.
func (ps providers) at(line int32) providers {
	var found providers
	for _, p := range ps {
		if p.start.Line <= line && line <= p.end.Line {
			found = append(found, p)
		}
	}
	return found
}

// writers returns the processes that may have written a line. A JSON log may
// not name the binary, or name it by an address that is not its file's.
func (ps providers) writers(line int32, plugin, resourceType string) providers {
	running := ps.at(line)
	if found := running.named(plugin, event.PluginOfType(resourceType)); found != nil {
		return found
	}
	if plugin != "" && ps.named(plugin) != nil {
		return nil
	}
	return running
}

// likeliest picks among processes of one binary, and says whether it had to.
func (ps providers) likeliest(region string) (*process, spans.Match) {
	switch len(ps) {
	case 0:
		return nil, spans.Certain
	case 1:
		return ps[0], spans.Certain
	}
	if i := slices.IndexFunc(ps, func(p *process) bool { return region != "" && p.region == region }); i >= 0 {
		return ps[i], spans.Guess
	}
	// The one that ends last holds the most.
	return slices.MaxFunc(ps, func(a, b *process) int { return int(a.end.Line - b.end.Line) }), spans.Guess
}
