package assemble

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// A configuration is a provider block in one walk, which has a process to itself.
type configuration struct {
	node       *event.Node
	configured event.Pos // when its vertex was done
	// first and last are the first and last times at which its resources are known to have run.
	first, last int64
	process     *process
	match       spans.Match
}

func (p *phase) configuration(node *event.Node) *configuration {
	if p.configs[node.Config] == nil {
		p.configs[node.Config] = &configuration{node: node}
	}
	return p.configs[node.Config]
}

func (p *phase) visitProvider(e *event.Vertex) {
	switch config := p.configuration(e.Node); {
	case e.Stage == event.Ready:
		p.busy++
	case e.Stage != event.Expanding && !config.configured.Known():
		config.configured = e.Pos
		p.busy--
	}
}

func (p *phase) configOf(in *instance) *configuration { return p.graph.served[in.node.Config] }

// pluginOf returns the likely name of the binary that serves an instance.
func (p *phase) pluginOf(in *instance) string {
	if config := p.configOf(in); config != nil {
		return config.node.Plugin()
	}
	return in.node.Plugin()
}

// tieConfigurations gives each instance its provider process.
func (r *Run) tieConfigurations(p *phase) {
	processes := r.processes.during(p)
	for _, in := range p.instances {
		if config := p.configOf(in); config != nil {
			config.observe(in)
		}
	}
	untied := map[string][]*configuration{}
	for _, name := range slices.Sorted(maps.Keys(p.configs)) {
		config := p.configs[name]
		own := slices.DeleteFunc(processes.named(config.node.Plugin()), func(process *process) bool {
			return process.config == nil || process.config.Config != name
		})
		if config.process, config.match = own.likeliest(""); config.process == nil && config.last != 0 {
			untied[config.node.Plugin()] = append(untied[config.node.Plugin()], config)
		}
	}
	for plugin, configs := range untied {
		free := slices.DeleteFunc(processes.named(plugin), func(process *process) bool { return process.config != nil })
		tieByLifetime(configs, free, r.mixedAt == 0)
	}
	for _, in := range p.instances {
		p.tieInstance(in, processes)
	}
}

func (c *configuration) observe(in *instance) {
	see := func(at event.Pos) {
		if at.Known() {
			c.first, c.last = min(cmp.Or(c.first, at.Time), at.Time), max(c.last, at.Time)
		}
	}
	for _, at := range []event.Pos{in.ready, in.done, in.declared, in.hookStart, in.hookEnd} {
		see(at)
	}
	for _, m := range in.marks {
		see(m.Pos)
	}
	for _, rpc := range in.rpcs {
		if rpc.match == spans.Certain {
			see(rpc.end)
		}
	}
}

// tieByLifetime ties configurations to processes where the log does not: a
// process outlives its resources, and is closed as soon as the last is done.
func tieByLifetime(configs []*configuration, processes providers, trusted bool) {
	claims := make([]claim, len(configs))
	for i, config := range configs {
		for slot, process := range processes {
			if process.start.Time <= config.first+int64(relayLag) && config.last <= process.end.Latest() {
				claims[i].options = append(claims[i].options, option{cost: lagCost(process.end.Time-config.last, true), slot: int32(slot)})
			}
		}
	}
	assign(claims, len(processes))
	for i, config := range configs {
		if claims[i].slot < 0 {
			continue
		}
		config.process, config.match = processes[claims[i].slot], spans.Guess
		if len(claims[i].viable) == 1 && trusted && config.process.launched {
			config.match, config.process.config = spans.Certain, config.node
		}
	}
}

func (p *phase) tieInstance(in *instance, processes providers) {
	config := p.configOf(in)
	switch {
	case config != nil && config.process != nil:
		in.process, in.match = config.process, config.match
	case len(in.rpcs) > 0:
		c := in.rpcs[0]
		in.process, in.match = processes.writers(c.start.Line, c.plugin, c.resourceType).likeliest(c.region())
	default:
		line := cmp.Or(in.ready, in.declared, in.hookStart).Line
		if len(in.marks) > 0 {
			line = in.marks[0].Line
		} else if len(in.calls) > 0 {
			line = in.calls[0].start.Line
		}
		in.process, in.match = processes.named(p.pluginOf(in)).at(line).likeliest("")
	}
	if in.process != nil && in.process.region == "" && len(in.rpcs) > 0 {
		in.process.region = in.rpcs[len(in.rpcs)-1].region()
	}
}

// matchProviderRPCs gives a process to each RPC and call that has no resource.
func (r *Run) matchProviderRPCs(p *phase) {
	processes := r.processes.during(p)
	byType := p.configsByType()
	once := map[string][]*rpc{}
	for _, c := range p.rpcs {
		if c.instance != nil {
			continue
		}
		writers := processes.writers(c.start.Line, c.plugin, c.resourceType)
		switch config := byType[c.resourceType]; {
		case len(writers) > 1 && (c.method == configureProvider || c.method == validateProvider || isIntrospection(c.method)):
			once[c.method] = append(once[c.method], c)
		case len(writers) > 1 && config != nil && slices.Contains(writers, config.process):
			p.hang(c, config.process, config.match)
		default:
			process, match := writers.likeliest(c.region())
			p.hang(c, process, match)
		}
	}
	for _, method := range slices.Sorted(maps.Keys(once)) {
		p.seatOncePerProcess(once[method], processes)
	}
	for _, c := range p.calls {
		process, match := processes.writers(c.start.Line, c.origin.Plugin, "").likeliest(c.request.Region)
		if c.guessed = c.guessed || match == spans.Guess; process != nil {
			process.calls = append(process.calls, c)
		} else {
			p.strayCalls = append(p.strayCalls, c)
		}
	}
}

// configsByType returns the configuration of each resource type that has just one.
func (p *phase) configsByType() map[string]*configuration {
	byType := map[string]*configuration{}
	for _, in := range p.instances {
		config := p.configOf(in)
		if known, seen := byType[in.node.Type]; seen && known != config {
			config = nil
		}
		byType[in.node.Type] = config
	}
	return byType
}

func (p *phase) hang(c *rpc, process *process, match spans.Match) {
	if match == spans.Guess {
		c.match = match
	}
	if process == nil {
		p.strayRPCs = append(p.strayRPCs, c)
	} else {
		process.rpcs = append(process.rpcs, c)
	}
}

// seatOncePerProcess places RPCs of which each process gets one.
func (p *phase) seatOncePerProcess(rpcs []*rpc, processes providers) {
	configs := map[*process]*configuration{}
	for _, name := range slices.Sorted(maps.Keys(p.configs)) {
		configs[p.configs[name].process] = p.configs[name]
	}
	claims := make([]claim, len(rpcs))
	for i, c := range rpcs {
		for _, process := range processes.writers(c.start.Line, c.plugin, "") {
			if o, ok := onceOption(c, process, configs[process]); ok {
				o.slot = int32(slices.Index(processes, process))
				claims[i].options = append(claims[i].options, o)
			}
		}
	}
	assign(claims, len(processes))
	for i, c := range rpcs {
		process, _ := processes.writers(c.start.Line, c.plugin, "").likeliest(c.region())
		match := spans.Guess
		if slot := claims[i].slot; slot >= 0 {
			if process = processes[slot]; len(claims[i].viable) == 1 {
				match = spans.Certain
			}
		}
		p.hang(c, process, match)
	}
}

func onceOption(c *rpc, process *process, config *configuration) (option, bool) {
	taken := slices.ContainsFunc(process.rpcs, func(other *rpc) bool { return other.method == c.method && other.phase == c.phase })
	o := option{cost: startWeight * lagCost(c.start.Time-cmp.Or(process.serving, process.start).Time, true), doubtful: taken}
	if config != nil && !isIntrospection(c.method) {
		// It is over before the first resource starts.
		if by := cmp.Or(config.configured, event.Pos{Time: config.first}); by.Known() {
			o.cost = lagCost(by.Time-c.end.Time, true)
			if c.end.Time > by.Latest() {
				o.cost, o.doubtful = o.cost+costOtherFate, o.doubtful || config.match == spans.Certain
			}
		}
	}
	if taken {
		o.cost += costNoID
	}
	if region := c.region(); region != "" && process.region != "" && region != process.region {
		o.cost += costNoAnswerID
	}
	return o, c.end.Time <= process.end.Latest()
}
