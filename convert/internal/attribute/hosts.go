package attribute

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfspan/tfspan/convert/internal/assign"
	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// hosting ties resources, RPCs and calls to provider processes. Old releases
// keep a process for several phases, so what is learned of one is carried on.
type hosting struct {
	run     *outline.Run
	configs map[*outline.Process]*event.Node
	regions map[*outline.Process]string // that of its resources' first call
}

func newHosting(run *outline.Run, configs map[*outline.Process]*event.Node) hosting {
	for _, p := range run.Processes {
		if p.Config != nil {
			configs[p] = p.Config
		}
	}
	return hosting{run, configs, map[*outline.Process]string{}}
}

// place gives a process to each resource, and to each RPC and call that has none.
func (h hosting) place(p *Phase) {
	providers := h.run.ProvidersIn(p.Phase)
	configs := h.tieConfigs(p, providers)
	for _, r := range p.Resources {
		r.Host = h.hostOfResource(p, r, configs[p.Served[r.Node.Config]], providers)
		if process := r.Host.Process; process != nil && h.regions[process] == "" && len(r.RPCs) > 0 {
			h.regions[process] = r.RPCs[len(r.RPCs)-1].region()
		}
	}
	for c, host := range h.hostsOfRPCs(p, configs, providers) {
		c.Process = host.Process
		if host.Match == spans.Guess {
			c.Match = spans.Guess
		}
	}
	for i, c := range p.Calls {
		host := h.likeliest(providers.Writers(c.Start.Line, c.Origin.Plugin, ""), c.Request.Region)
		p.Calls[i].Process, c.ParentGuessed = host.Process, host.Match == spans.Guess
	}
}

// likeliest picks among processes of one binary, and says whether it had to.
func (h hosting) likeliest(ps outline.Providers, region string) Host {
	switch len(ps) {
	case 0:
		return Host{nil, spans.Certain}
	case 1:
		return Host{ps[0], spans.Certain}
	}
	if i := slices.IndexFunc(ps, func(p *outline.Process) bool { return region != "" && h.regions[p] == region }); i >= 0 {
		return Host{ps[i], spans.Guess}
	}
	// The one that ends last holds the most.
	return Host{slices.MaxFunc(ps, func(a, b *outline.Process) int { return cmp.Compare(a.End.Line, b.End.Line) }), spans.Guess}
}

// A config is a provider block with its process.
type config struct {
	facts.Config
	host Host
	// first and last are the first and last times at which its resources are known to have run.
	first, last int64
}

// tieConfigs returns the phase's provider blocks, by name.
func (h hosting) tieConfigs(p *Phase, providers outline.Providers) map[string]*config {
	configs := map[string]*config{}
	for name, observed := range p.Configs {
		configs[name] = &config{Config: observed}
	}
	for _, r := range p.Resources {
		if c := configs[p.Served[r.Node.Config]]; c != nil {
			c.observe(r)
		}
	}
	untied := map[string][]*config{}
	for _, name := range slices.Sorted(maps.Keys(configs)) {
		c, plugin := configs[name], configs[name].Node.Plugin()
		c.host = h.likeliest(providers.Named(plugin).Where(func(p *outline.Process) bool { return h.configs[p] != nil && h.configs[p].Config == name }), "")
		if c.host.Process == nil && c.last != 0 {
			untied[plugin] = append(untied[plugin], c)
		}
	}
	for plugin, rivals := range untied {
		free := providers.Named(plugin).Where(func(p *outline.Process) bool { return h.configs[p] == nil })
		for i, host := range hostsByLifetime(rivals, free, h.run.Facts.MixedAt == 0) {
			rivals[i].host = host
			if host.Match == spans.Certain {
				h.configs[host.Process] = rivals[i].Node
			}
		}
	}
	return configs
}

func (c *config) observe(r *Resource) {
	see := func(at event.Pos) {
		if at.Known() {
			c.first, c.last = min(cmp.Or(c.first, at.Time), at.Time), max(c.last, at.Time)
		}
	}
	for _, at := range []event.Pos{r.Ready, r.Done, r.Declared, r.Printed.Start, r.Printed.End} {
		see(at)
	}
	for _, step := range r.Steps {
		see(step.Pos)
	}
	for _, rpc := range r.RPCs {
		if rpc.Match == spans.Certain {
			see(rpc.End)
		}
	}
}

// hostsByLifetime ties provider blocks to processes where the log does not: a
// process outlives its resources, and is closed as soon as the last is done.
func hostsByLifetime(configs []*config, processes outline.Providers, trusted bool) []Host {
	rows := make([]assign.Row, len(configs))
	for i, c := range configs {
		for column, p := range processes {
			if p.Start.Time <= c.first+int64(RelayLag) && c.last <= p.End.Latest() {
				rows[i].Options = append(rows[i].Options, assign.Option{Cost: lagCost(p.End.Time-c.last, true), Column: int32(column)})
			}
		}
	}
	hosts := make([]Host, len(configs))
	for i, seat := range assign.Solve(rows, len(processes)) {
		if seat.Column >= 0 {
			p := processes[seat.Column]
			hosts[i] = Host{p, certainIf(len(seat.Viable) == 1 && trusted && p.Launched)}
		}
	}
	return hosts
}

func certainIf(sure bool) spans.Match {
	if sure {
		return spans.Certain
	}
	return spans.Guess
}

func (h hosting) hostOfResource(p *Phase, r *Resource, c *config, providers outline.Providers) Host {
	if c != nil && c.host.Process != nil {
		return c.host
	}
	if len(r.RPCs) > 0 {
		first := r.RPCs[0]
		return h.likeliest(providers.Writers(first.Start.Line, first.Plugin, first.Type), first.region())
	}
	line := cmp.Or(r.Ready, r.Declared, r.Printed.Start).Line
	if len(r.Steps) > 0 {
		line = r.Steps[0].Line
	} else if len(r.Calls) > 0 {
		line = r.Calls[0].Start.Line
	}
	return h.likeliest(providers.Named(p.PluginOf(r.Resource)).At(line), "")
}
