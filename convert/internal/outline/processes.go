package outline

import (
	"cmp"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
)

// A Process is a plugin process with its two ends.
type Process struct {
	*facts.PluginProcess
	Start, End event.Pos // End is the run's, if it never exited
	Crashed    bool      // it panicked
	Cause      string    // of its death, if the log gives one
}

// Exited reports whether End is its own line.
func (p *Process) Exited() bool { return p.Exit.Known() }

func boundProcesses(run *facts.Run) []*Process {
	processes := make([]*Process, len(run.Plugins.All))
	for i, observed := range run.Plugins.All {
		p := &Process{observed, cmp.Or(observed.Launch, run.End.First), cmp.Or(observed.Exit, run.End.Pos), observed.Panicked, observed.Problem}
		if problem := run.Plugins.Panics[p.Name]; problem != "" && !p.Exited() {
			p.Crashed, p.Cause = true, problem
		}
		processes[i] = p
	}
	return processes
}

// Providers is a list of provider processes.
type Providers []*Process

// ProvidersIn returns those that ran during a phase.
func (r *Run) ProvidersIn(p *Phase) Providers {
	var found Providers
	for _, process := range r.Processes {
		if !process.Provisioner && process.Start.Line <= p.End.Line && process.End.Line >= p.Start.Line && len(found) < facts.MaxLive {
			found = append(found, process)
		}
	}
	return found
}

// Where returns those that keep accepts.
func (ps Providers) Where(keep func(*Process) bool) Providers {
	var found Providers
	for _, p := range ps {
		if keep(p) {
			found = append(found, p)
		}
	}
	return found
}

// Named returns the processes of a binary.
func (ps Providers) Named(name string) Providers {
	return ps.Where(func(p *Process) bool { return p.Name == name })
}

// At returns the processes that were running at a line.
func (ps Providers) At(line int32) Providers {
	return ps.Where(func(p *Process) bool { return p.Start.Line <= line && line <= p.End.Line })
}

// Writers returns the processes that may have written a line. A JSON log may
// not name the binary, or name it by an address that is not its file's.
func (ps Providers) Writers(line int32, plugin, resourceType string) Providers {
	running := ps.At(line)
	if found := running.Named(plugin); found != nil {
		return found
	}
	if found := running.Named(event.PluginOfType(resourceType)); found != nil {
		return found
	}
	if plugin != "" && ps.Named(plugin) != nil {
		return nil
	}
	return running
}
