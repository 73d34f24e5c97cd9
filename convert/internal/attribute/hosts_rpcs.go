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

// hostsOfRPCs gives a process to each RPC that has no resource.
func (h hosting) hostsOfRPCs(p *Phase, configs map[string]*config, providers outline.Providers) map[*RPC]Host {
	hosts := map[*RPC]Host{}
	byType := configsByType(p, configs)
	once := map[string][]*RPC{} // those of which each process gets one, by method
	for _, c := range p.RPCs {
		if c.Resource != nil {
			continue
		}
		writers := providers.Writers(c.Start.Line, c.Plugin, c.Type)
		switch config := byType[c.Type]; {
		case len(writers) > 1 && (c.Method == facts.ConfigureProvider || c.Method == facts.ValidateProvider || c.IsIntrospection()):
			once[c.Method] = append(once[c.Method], c)
		case len(writers) > 1 && config != nil && slices.Contains(writers, config.host.Process):
			hosts[c] = config.host
		default:
			hosts[c] = h.likeliest(writers, c.region())
		}
	}
	served := map[*outline.Process]*config{}
	for _, name := range slices.Sorted(maps.Keys(configs)) {
		served[configs[name].host.Process] = configs[name]
	}
	for method, rpcs := range once {
		taken := map[*outline.Process]bool{}
		for c, host := range hosts {
			taken[host.Process] = taken[host.Process] || c.Method == method
		}
		for i, host := range h.seatOncePerProcess(rpcs, providers, served, taken) {
			hosts[rpcs[i]] = host
		}
	}
	return hosts
}

// configsByType returns the provider block of each resource type that has just one.
func configsByType(p *Phase, configs map[string]*config) map[string]*config {
	byType := map[string]*config{}
	for _, r := range p.Resources {
		c := configs[p.Served[r.Node.Config]]
		if known, seen := byType[r.Node.Type]; seen && known != c {
			c = nil
		}
		byType[r.Node.Type] = c
	}
	return byType
}

// seatOncePerProcess places RPCs of one method. taken has the processes that
// already have such an RPC.
func (h hosting) seatOncePerProcess(rpcs []*RPC, providers outline.Providers, served map[*outline.Process]*config, taken map[*outline.Process]bool) []Host {
	rows := make([]assign.Row, len(rpcs))
	for i, c := range rpcs {
		for _, p := range providers.Writers(c.Start.Line, c.Plugin, "") {
			if c.End.Time <= p.End.Latest() {
				o := h.onceOption(c, p, served[p], taken[p])
				o.Column = int32(slices.Index(providers, p))
				rows[i].Options = append(rows[i].Options, o)
			}
		}
	}
	hosts := make([]Host, len(rpcs))
	for i, seat := range assign.Solve(rows, len(providers)) {
		if c := rpcs[i]; seat.Column >= 0 {
			hosts[i] = Host{providers[seat.Column], certainIf(len(seat.Viable) == 1)}
		} else {
			hosts[i] = Host{h.likeliest(providers.Writers(c.Start.Line, c.Plugin, ""), c.region()).Process, spans.Guess}
		}
	}
	return hosts
}

func (h hosting) onceOption(c *RPC, p *outline.Process, served *config, taken bool) assign.Option {
	o := assign.Option{Cost: startWeight * lagCost(c.Start.Time-cmp.Or(p.Serving, p.Start).Time, true), Doubtful: taken}
	if served != nil && !c.IsIntrospection() {
		// It is over before the first resource starts.
		if by := cmp.Or(served.Configured, event.Pos{Time: served.first}); by.Known() {
			o.Cost = lagCost(by.Time-c.End.Time, true)
			if c.End.Time > by.Latest() {
				o.Cost, o.Doubtful = o.Cost+costOtherFate, o.Doubtful || served.host.Match == spans.Certain
			}
		}
	}
	if taken {
		o.Cost += costNoID
	}
	if region := c.region(); region != "" && h.regions[p] != "" && region != h.regions[p] {
		o.Cost += costNoAnswerID
	}
	return o
}
