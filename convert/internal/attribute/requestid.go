package attribute

import (
	"cmp"
	"math"
	"slices"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/convert/internal/token"
	"github.com/tfspan/tfspan/spans"
)

// groups is a run's calls, sorted by what their own lines say of their owner.
type groups struct {
	rpcs    [][]*RPC  // by phase, each with the calls that have its id
	unowned [][]*Call // by phase: providers' calls that no id accounts for
	core    []*Call
}

func groupByRequestID(run *outline.Run, calls []*Call) groups {
	g := groups{rpcs: make([][]*RPC, len(run.Phases)), unowned: make([][]*Call, len(run.Phases))}
	all := make([]*RPC, len(run.Facts.RPCs))
	for i, observed := range run.Facts.RPCs {
		all[i] = &RPC{RPC: observed, Start: observed.First, End: observed.Last}
		g.rpcs[observed.Phase] = append(g.rpcs[observed.Phase], all[i])
	}
	for i, p := range run.Phases {
		endConfiguring(p, g.rpcs[i])
	}
	for _, c := range calls {
		switch i, known := run.Facts.RPCIndex(c.Origin.RequestID); {
		case c.Origin.Core:
			g.core = append(g.core, c)
		case known && (c.Start.Line <= all[i].End.Line || all[i].Received && !all[i].Served):
			c.Evidence, c.margin = spans.EvidenceRequestID, math.Inf(1)
			all[i].Calls, all[i].chief = append(all[i].Calls, c), cmp.Or(all[i].chief, c)
		default:
			phase := run.PhaseAt(c.Start.Line).Index
			g.unowned[phase] = append(g.unowned[phase], c)
		}
	}
	return g
}

// endConfiguring cuts short a ConfigureProvider whose id outlives it. No
// resource of a provider starts before it is configured, which settles the
// matter if the phase has one configuration of that provider.
func endConfiguring(p *outline.Phase, rpcs []*RPC) {
	only := map[string]*RPC{}
	for _, c := range rpcs {
		if c.Method != facts.ConfigureProvider {
			continue
		}
		if _, several := only[c.Plugin]; several || c.Served {
			only[c.Plugin] = nil
		} else {
			only[c.Plugin] = c
		}
	}
	endBy := func(plugin string, at event.Pos) {
		if c := only[plugin]; c != nil && at.Known() && at.Line > c.Start.Line && at.Line < c.End.Line && at.Time >= c.Start.Time {
			c.End = at
		}
	}
	for _, c := range rpcs {
		if c.Type != "" && c.MayCall() {
			endBy(c.Plugin, c.Start)
		}
	}
	for _, r := range p.Resources {
		plugin := r.Node.Plugin()
		endBy(plugin, r.Declared)
		if len(r.Steps) > 0 {
			endBy(plugin, r.Steps[0].Pos)
		}
	}
}

// IsOpen reports whether the log shows the RPC running to its end.
func (c *RPC) IsOpen() bool {
	return !c.Served && (c.Received || len(c.Calls) > 0 && c.Calls[len(c.Calls)-1].Timing == spans.Unfinished)
}

func (c *RPC) region() string {
	for _, call := range c.Calls {
		if call.Request.Region != "" {
			return call.Request.Region
		}
	}
	return ""
}

// requestTokens returns the words of the requests that have the RPC's id.
func (c *RPC) requestTokens() token.Set {
	var all token.Set
	var last uint64
	for _, call := range c.Calls {
		if call.Evidence == spans.EvidenceRequestID && call.Request.Fingerprint != last {
			last = call.Request.Fingerprint
			all.Hashes = append(all.Hashes, call.Request.Tokens.Hashes...)
			all.Partial = all.Partial || call.Request.Tokens.Partial
		}
	}
	slices.Sort(all.Hashes)
	all.Hashes = slices.Compact(all.Hashes)
	return all
}
