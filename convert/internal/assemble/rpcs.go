package assemble

import (
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// The RPCs that need a rule of their own.
const (
	applyChange       = "ApplyResourceChange"
	configureProvider = "ConfigureProvider"
	importState       = "ImportResourceState"
	planChange        = "PlanResourceChange"
	readDataSource    = "ReadDataSource"
	readResource      = "ReadResource"
	upgradeState      = "UpgradeResourceState"
	validateData      = "ValidateDataResourceConfig"
	validateProvider  = "ValidateProviderConfig"
	validateResource  = "ValidateResourceConfig"
)

// An rpc is all the lines with one tf_req_id.
type rpc struct {
	id, method, resourceType, plugin string
	start, end                       event.Pos
	received, served                 bool // whether start and end are its own lines
	failed                           bool
	summary                          string
	calls                            []*call

	phase    *phase
	instance *instance
	match    spans.Match
}

func (r *Run) addRPC(e *event.RPC) {
	c := r.rpcByID[e.RequestID]
	if c == nil {
		c = &rpc{id: e.RequestID, start: e.Pos, end: e.Pos, match: spans.Certain}
		r.rpcByID[c.id], r.rpcs = c, append(r.rpcs, c)
		p := r.current()
		c.phase, p.rpcs = p, append(p.rpcs, c)
		r.size++
	}
	if c.plugin == "" {
		c.plugin = e.Plugin
	}
	// A provider that makes requests of itself logs them under the outer id.
	if c.method == "" || e.Stage != event.RPCActive && !c.received || !c.received && isIntrospection(c.method) && e.Method != "" {
		c.method = e.Method
	}
	if c.resourceType == "" && e.Method == c.method && !isIntrospection(c.method) {
		c.resourceType = e.Type
	}
	// A client made while configuring may go on logging with that request's id.
	if c.served || r.current() != c.phase {
		return
	}
	c.start.Time = min(c.start.Time, e.Time)
	c.end = event.Pos{Time: max(c.end.Time, e.Time), Line: e.Line}
	switch e.Stage {
	case event.RPCReceived:
		c.received = true
	case event.RPCServed:
		c.served = true
	case event.RPCFailed:
		if !c.failed {
			c.failed, c.summary = true, e.Summary
		}
	}
}

func isIntrospection(method string) bool { return strings.HasPrefix(method, "Get") }

// mayCall reports whether a provider makes API calls in such an RPC.
func (c *rpc) mayCall() bool {
	return !isIntrospection(c.method) && !strings.HasPrefix(c.method, "Validate") && !strings.HasPrefix(c.method, "Upgrade")
}

func (c *rpc) region() string {
	for _, call := range c.calls {
		if call.request.Region != "" {
			return call.request.Region
		}
	}
	return ""
}

// placeCalls hangs each call under the RPC whose id it has, or under core's
// work, and leaves the rest with their phases.
func (r *Run) placeCalls(calls []*call) {
	for _, p := range r.phases {
		p.endConfiguring()
	}
	var core []*call
	for _, c := range calls {
		owner := r.rpcByID[c.origin.RequestID]
		switch {
		case c.origin.Core:
			core = append(core, c)
		case owner != nil && (c.start.Line <= owner.end.Line || owner.received && !owner.served):
			owner.calls = append(owner.calls, c)
		default:
			p := r.phaseAt(c.start.Line)
			p.calls = append(p.calls, c)
		}
	}
	for _, c := range r.work.place(core) {
		p := r.phaseAt(c.start.Line)
		p.coreCalls = append(p.coreCalls, c)
	}
}

// endConfiguring cuts short a ConfigureProvider whose id outlives it. No
// resource of a provider starts before it is configured, which settles the
// matter if the phase has one configuration of that provider.
func (p *phase) endConfiguring() {
	only := map[string]*rpc{}
	for _, c := range p.rpcs {
		if c.method == configureProvider {
			if _, several := only[c.plugin]; several || c.served {
				only[c.plugin] = nil
			} else {
				only[c.plugin] = c
			}
		}
	}
	endBy := func(plugin string, at event.Pos) {
		if c := only[plugin]; c != nil && at.Known() && at.Line > c.start.Line && at.Line < c.end.Line && at.Time >= c.start.Time {
			c.end = at
		}
	}
	for _, c := range p.rpcs {
		if c.resourceType != "" && c.mayCall() {
			endBy(c.plugin, c.start)
		}
	}
	for _, in := range p.instances {
		if endBy(in.node.Plugin(), in.declared); len(in.marks) > 0 {
			endBy(in.node.Plugin(), in.marks[0].Pos)
		}
	}
}

// requestTokens returns the words of all the RPC's requests.
func (c *rpc) requestTokens() event.Tokens {
	var all event.Tokens
	var last uint64
	for _, call := range c.calls {
		if call.request.Fingerprint != last {
			last = call.request.Fingerprint
			all.Hashes = append(all.Hashes, call.request.Tokens.Hashes...)
			all.Partial = all.Partial || call.request.Tokens.Partial
		}
	}
	slices.Sort(all.Hashes)
	all.Hashes = slices.Compact(all.Hashes)
	return all
}
