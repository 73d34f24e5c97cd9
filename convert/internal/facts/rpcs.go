package facts

import (
	"cmp"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/event"
)

// The RPCs that need a rule of their own.
const (
	ApplyChange       = "ApplyResourceChange"
	ConfigureProvider = "ConfigureProvider"
	ImportState       = "ImportResourceState"
	InvokeAction      = "InvokeAction"
	ListResource      = "ListResource"
	PlanChange        = "PlanResourceChange"
	ReadDataSource    = "ReadDataSource"
	ReadResource      = "ReadResource"
	UpgradeState      = "UpgradeResourceState"
	ValidateData      = "ValidateDataResourceConfig"
	ValidateProvider  = "ValidateProviderConfig"
	ValidateResource  = "ValidateResourceConfig"
)

// An RPC is all the lines with one tf_req_id.
type RPC struct {
	ID, Method, Type, Plugin string
	Summary                  string    // of its failure
	First, Last              event.Pos // of its lines
	Phase                    int32     // its index
	Received, Served         bool      // whether First and Last are its own two ends
	Failed                   bool
}

// IsIntrospection reports whether it only asks what the provider can do.
func (c *RPC) IsIntrospection() bool { return strings.HasPrefix(c.Method, "Get") }

// MayCall reports whether a provider makes API calls in such an RPC.
func (c *RPC) MayCall() bool {
	return !c.IsIntrospection() && !strings.HasPrefix(c.Method, "Validate") && !strings.HasPrefix(c.Method, "Upgrade")
}

// IsFor reports whether an RPC's method suits a node of its type. An action or a
// list may have the name of a resource type.
func IsFor(method string, node *event.Node) bool {
	return strings.Contains(method, "Action") == node.Action && strings.Contains(method, ListResource) == node.List
}

// RPCIndex returns the index in RPCs of the one with a tf_req_id.
func (r *Run) RPCIndex(id string) (index int, ok bool) {
	index, ok = r.rpcByID[id]
	return index, ok
}

// ForgetEarlierTypes drops the resource type of each RPC that validated or
// planned in an earlier phase, so that no resource is sought for it. It is for a clone.
func (r *Run) ForgetEarlierTypes() {
	for _, c := range r.RPCs {
		if int(c.Phase) < len(r.Phases)-1 && (!c.MayCall() || c.Method == PlanChange) {
			c.Type = ""
		}
	}
}

func (r *Run) addRPC(e *event.RPC) {
	phase := int32(len(r.Phases) - 1)
	i, known := r.rpcByID[e.RequestID]
	if !known {
		i = len(r.RPCs)
		r.rpcByID[e.RequestID], r.RPCs = i, append(r.RPCs, &RPC{ID: e.RequestID, First: e.Pos, Last: e.Pos, Phase: phase})
		r.size++
	}
	c := r.RPCs[i]
	c.Plugin = cmp.Or(c.Plugin, e.Plugin)
	// A provider that makes requests of itself logs them under the outer id.
	if c.Method == "" || !c.Received && (e.Stage != event.RPCActive || c.IsIntrospection() && e.Method != "") {
		c.Method = e.Method
	}
	if c.Type == "" && e.Method == c.Method && !c.IsIntrospection() {
		c.Type = e.Type
	}
	// A client made while configuring may go on logging with that request's id.
	if c.Served || c.Phase != phase {
		return
	}
	c.First.Time = min(c.First.Time, e.Time)
	c.Last = event.Pos{Time: max(c.Last.Time, e.Time), Line: e.Line, Order: e.Order}
	switch e.Stage {
	case event.RPCReceived:
		c.Received = true
	case event.RPCServed:
		c.Served = true
	case event.RPCFailed:
		if !c.Failed {
			c.Failed, c.Summary = true, e.Summary
		}
	}
}
