package attribute

import (
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// A Run is an outline with every RPC and call in its place.
type Run struct {
	*outline.Run
	Phases []*Phase
	Steps  []*Step
	// Configs has the provider block that a process serves, where that is certain.
	Configs map[*outline.Process]*event.Node
}

// A Phase holds its resources, and whatever could not be tied to one.
type Phase struct {
	*outline.Phase
	Resources []*Resource
	RPCs      []*RPC       // all of them, with a resource or not
	Calls     []HostedCall // providers' calls with no RPC and no resource
	Waits     []HostedWait
	CoreCalls []*Call // Terraform's own calls that belong to no step
}

// A Step is work of Terraform's own, with the calls that it made.
type Step struct {
	outline.Work
	Calls []*Call
}

// A Host is the process in which something ran. Process is nil if there is none.
type Host struct {
	Process *outline.Process
	Match   spans.Match
}

// A Resource is one of the outline's, with what it did.
type Resource struct {
	*outline.Resource
	Host  Host
	RPCs  []*RPC
	Calls []*Call // those with no known RPC
	Waits []Wait

	chief *Call // the first of them on its own object
}

// An RPC is an observed one, with its calls and its owner.
type RPC struct {
	*facts.RPC
	Start, End event.Pos
	Calls      []*Call
	Waits      []Wait
	// Resource is its parent. If that is nil, Process is, which may be nil too.
	Resource *Resource
	Process  *outline.Process
	Match    spans.Match
	Evidence string // for Resource; a value of spans.KeyEvidence

	chief *Call // the first on its own object
	// These are as in [rpcOwner].
	returned event.Pos
	margin   float64
}

// A Call is one attempt at an API call.
type Call struct {
	Request    *event.Request
	Response   *event.Response // nil if it got none
	Origin     event.Origin
	Start, End event.Pos
	Timing     spans.Timing
	// ResponseGuessed is set when its response may be another call's, and
	// ParentGuessed when its parent may be.
	ResponseGuessed, ParentGuessed bool
	Evidence                       string // for its parent; a value of spans.KeyEvidence, or ""
	// Resends counts the attempts before it, where the client's lines tell of them.
	Resends int
	Then    *event.Pause // the sleep that its failure led to, if that names it
	// HeldUntil is known if it was logged and then kept back for a rate limit.
	HeldUntil event.Pos

	subject subject
	margin  float64 // by how much its parent beat the next best
}

// Operation returns the call's part in a long-running operation.
func (c *Call) Operation() Operation { return c.subject.operation }

// Guessed reports whether anything about the call is a guess.
func (c *Call) Guessed() bool { return c.ResponseGuessed || c.ParentGuessed }

// A HostedCall is a call of which no more is known than its process, if that.
type HostedCall struct {
	*Call
	Process *outline.Process
}

// A Wait is idle time that the log tells of.
type Wait struct {
	Reason     string    // a value of spans.KeyWaitReason
	Start, End event.Pos // End is unknown if it lasts as long as its owner
	Timing     spans.Timing
	Announced  time.Duration // how long it was meant to be, or 0
	Throttled  bool          // it is for a rate limit
	Guessed    bool          // it may be another's
}

// A HostedWait is one of which no more is known than its process, if that.
type HostedWait struct {
	Wait
	Process *outline.Process
}
