package facts

import (
	"maps"
	"slices"

	"github.com/tfspan/tfspan/convert/internal/event"
)

// A PluginProcess is one run of a plugin.
type PluginProcess struct {
	event.Binary
	PID int
	// Launch is when it was started or, if that is not logged, the earliest that
	// it can have been.
	Launch        event.Pos
	Launched      bool // Launch is its own line
	Serving, Exit event.Pos
	Problem       string // how it died
	Panicked      bool
	Config        *event.Node // the provider block that the log says it serves
}

// Plugins lists a run's plugin processes.
type Plugins struct {
	All    []*PluginProcess
	Panics map[string]string // by binary, until a process of it exits

	live      []int        // indexes in All
	preparing []event.Pos  // starts that were logged at INFO only
	inherited map[int]bool // the pids that earlier runs left running
}

// MaxLive bounds the search for a process in a log that shows no exits.
const MaxLive = 1024

func (t Plugins) clone() Plugins {
	return Plugins{cloneEach(t.All), maps.Clone(t.Panics), slices.Clone(t.live), slices.Clip(t.preparing), t.inherited}
}

// AnyRunning reports whether a process has started and not exited.
func (t *Plugins) AnyRunning() bool { return len(t.live) > 0 }

func (r *Run) addPlugin(e *event.Plugin) {
	t, name := &r.Plugins, e.Binary.Name
	switch e.Stage {
	case event.Preparing:
		r.loadSchemas(e.Pos)
		t.preparing = append(t.preparing, e.Pos)
	case event.Starting:
		r.loadSchemas(e.Pos)
		r.launch(e)
	case event.Started:
		p := t.find(func(p *PluginProcess) bool { return p.PID == 0 && p.Name == name })
		if p == nil {
			p = r.launch(e)
		}
		p.PID = e.PID
	case event.Serving:
		p := t.find(func(p *PluginProcess) bool { return !p.Serving.Known() && (name == "" || name == p.Name) })
		if p != nil && (name == "" || p.PID == 0) {
			p.Serving = e.Pos
		}
	case event.Panicked:
		if t.Panics == nil {
			t.Panics = map[string]string{}
		}
		if t.Panics[name] == "" {
			t.Panics[name] = e.Problem
			r.addFailure(&event.Failure{Pos: e.Pos, Summary: e.Problem})
		}
	case event.Exited:
		r.addExit(e)
	}
}

func (r *Run) launch(e *event.Plugin) *PluginProcess {
	t, p := &r.Plugins, &PluginProcess{Binary: e.Binary, Launch: e.Pos, Launched: true}
	t.live, t.All, t.preparing = append(t.live, len(t.All)), append(t.All, p), nil
	t.live = t.live[max(0, len(t.live)-MaxLive):]
	r.size += 2
	return p
}

// find returns the oldest live process that fits.
func (t *Plugins) find(fits func(*PluginProcess) bool) *PluginProcess {
	for _, i := range t.live {
		if fits(t.All[i]) {
			return t.All[i]
		}
	}
	return nil
}

func (r *Run) addExit(e *event.Plugin) {
	t := &r.Plugins
	p := t.find(func(p *PluginProcess) bool {
		if e.PID != 0 && p.PID != 0 {
			return p.PID == e.PID
		}
		// Before 0.10 every built-in plugin exits under Terraform's own name.
		return e.Binary.Name == "" || p.Name == e.Binary.Name
	})
	// With every start logged, an unknown pid has been edited, as in a shared log.
	if p == nil && r.Banner != nil && !t.inherited[e.PID] {
		p = t.find(func(p *PluginProcess) bool { return p.Name == e.Binary.Name })
	}
	switch {
	case p != nil:
		t.live = slices.DeleteFunc(t.live, func(i int) bool { return t.All[i] == p })
	case t.inherited[e.PID]:
		r.noticeMixing(e.Pos)
		return
	case e.Binary.Name == "":
		return
	default:
		p = r.addUnlaunched(e)
	}
	p.Exit, p.Problem = e.Pos, e.Problem
	for _, name := range []string{p.Name, ""} {
		if problem := t.Panics[name]; problem != "" && (e.Problem != "" || e.PID == 0) {
			p.Problem, p.Panicked = problem, true
			delete(t.Panics, name)
		}
	}
}

// addUnlaunched adds a process of which the first sign is its exit.
func (r *Run) addUnlaunched(e *event.Plugin) *PluginProcess {
	t, p := &r.Plugins, &PluginProcess{Binary: e.Binary, PID: e.PID, Launch: r.Current().Began}
	// A start from an earlier phase belongs to a process that never logged its exit.
	for len(t.preparing) > 0 && t.preparing[0].Line < p.Launch.Line {
		t.preparing = t.preparing[1:]
	}
	if len(t.preparing) > 0 {
		p.Launch, t.preparing = t.preparing[0], t.preparing[1:]
	}
	t.All = append(t.All, p)
	r.size++
	return p
}

// configure ties a provider block to the process that was just started for it.
// Starts hold a lock, so no other can come between.
func (t *Plugins) configure(e *event.ProviderReady) {
	if len(t.live) == 0 {
		return
	}
	if p := t.All[t.live[len(t.live)-1]]; p.Config == nil && p.Name == e.Provider.Plugin() {
		p.Config = e.Provider
	}
}

// orphans returns the pids of the processes that are still running.
func (t *Plugins) orphans() map[int]bool {
	pids := map[int]bool{}
	if len(t.inherited) < MaxLive {
		maps.Copy(pids, t.inherited)
	}
	for _, i := range t.live {
		if pid := t.All[i].PID; pid != 0 {
			pids[pid] = true
		}
	}
	return pids
}
