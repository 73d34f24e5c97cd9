// Package event turns records into typed events. The differences between
// releases end here, and so do the secrets: an event holds only text that may
// go into a span, and hashes of the rest.
//
// A [Parser] reads each record by itself. A [Decoder] takes the results in
// order, and adds what depends on earlier records: where a run ends, the time
// zone, the run's own secrets, and messages that take several records.
package event

import (
	"time"

	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/token"
)

// An Event is a pointer to one of the structs in this file.
type Event interface{ At() *Pos }

// Pos is when and where something was logged. The zero Pos means "not logged".
type Pos struct {
	Time int64 // nanoseconds since 1970
	Line int32
	// Order is that of [record.Record]. Unlike Line, it does not depend on what
	// else was saved with the log.
	Order uint16
	// Coarse is set when only the second was logged. Time is then the earliest
	// that the lines before it allow.
	Coarse bool
}

// At returns p, so that every struct that embeds a Pos is an Event.
func (p *Pos) At() *Pos { return p }

// Known reports whether p has a time.
func (p Pos) Known() bool { return p.Time != 0 }

// Floor returns Time cut to the millisecond, as a text log would have written it.
func (p Pos) Floor() int64 { return p.Time - p.Time%int64(time.Millisecond) }

// Latest returns the last instant that p may stand for, given that logs cut
// their times and do not round them.
func (p Pos) Latest() int64 {
	unit := int64(time.Millisecond)
	if p.Coarse {
		unit = int64(time.Second)
	}
	return p.Time - p.Time%unit + unit - 1
}

// RunStart is the version banner.
type RunStart struct {
	Pos
	OpenTofu bool
	Version  string
}

// RunEnd follows the events of every run. Its Pos is the run's last record.
type RunEnd struct {
	Pos
	First       Pos          // the run's first record
	Level       record.Level // the most verbose level seen
	HasCore     bool         // some of its records are core's own
	ZoneAssumed bool         // its times had no zone, and nothing gave one
	Last        bool         // the log ends here
	MidLine     bool         // the run's last line has no newline
	Truncated   bool         // it ends because the gzip data does
	Lines       LineMap
}

// MayBeCut reports whether the run may have gone on past its last record.
func (e *RunEnd) MayBeCut() bool { return e.Last || e.MidLine }

// A Flaw is something that was wrong with the run's log. It may have no time.
type Flaw struct {
	Pos
	record.Flaw
}

// The least verbose levels that show API calls, and every vertex.
const (
	Debug = record.Debug
	Trace = record.Trace
)

// Command is the command line, less everything that the user chose freely.
type Command struct {
	Pos
	Name        string // empty if it is no command that Terraform has
	Parallelism int    // 0 if not given
	LockTimeout time.Duration
}

// A Milestone is a turn in the run as a whole.
type Milestone struct {
	Pos
	Kind  MilestoneKind
	Phase string // a phase name from package spans, where Kind has one and it is known
}

// MilestoneKind says which turn.
type MilestoneKind uint8

// The milestones.
const (
	OperationStarted MilestoneKind = iota // a plan, apply or refresh has begun
	LoadingSchemas
	PhaseCalled   // the backend asked for Phase
	BuildingGraph // for Phase
	WalkStarted   // of Phase
	CheckingPlan  // the plan walk is over, and its apply graph is being built as a check
	NothingToApply
	Prompted  // for approval
	Completed // only clean-up can follow
	Interrupted
	ChangeDone // some resource's change was written to the state
	Tick       // the next line after work whose end is not logged

	Unsettled // a line on which no run ends in good order
	SentAway  // a backend is to carry out Phase on its own machines
	// The rest are from Terraform's output.
	Streaming     // a remote operation's output follows
	PlanShown     // a plan has changes
	NoChangeShown // a plan has none
	// OutputFollows is in a scrubbed log, before the output that came as a file of its own.
	OutputFollows
)

// Work is the start or the end of something that Terraform does itself.
type Work struct {
	Pos
	Step string // a value of spans.KeyStep, or spans.WaitLock; empty when the open work ends
	Name string
	// Brief work has no end line, and ends at the next Tick.
	Brief bool
	// Routine work happens after every resource and matters only when slow.
	Routine bool
}

// A Vertex event is a step in the walk of a graph node.
type Vertex struct {
	Pos
	Node  *Node
	Stage VertexStage
	// Holder is set on a Ready vertex that is known to hold only others.
	Holder bool
}

// VertexStage says which step.
type VertexStage uint8

// The stages.
const (
	Ready     VertexStage = iota // its dependencies are done; it has no slot yet
	Expanding                    // it only holds other vertices
	Evaluated                    // its own work is over (before 0.14)
	Done
)

// Waiting says that a vertex has waited another [WaitingPeriod] for one that it
// depends on.
type Waiting struct {
	Pos
	Node, On *Node
}

// WaitingPeriod is how often a vertex says that it is waiting.
const WaitingPeriod = 5 * time.Second

// A ResourceStep is a line of core's that names a resource instance, which must
// hold a slot at that moment.
type ResourceStep struct {
	Pos
	Node *Node
	Kind StepKind
	// Detail is the action, as spans.KeyAction has it, or the provisioner.
	Detail string
}

// StepKind says what the instance was doing.
type StepKind uint8

// The steps, in the order that they come in.
const (
	Working      StepKind = iota // no more than that
	Imported                     // ImportResourceState has returned
	Upgrading                    // UpgradeResourceState is next
	Refreshing                   // ReadResource is next
	NoRefresh                    // there is no ReadResource after all
	Planning                     // validation and PlanResourceChange are next
	PlanReturned                 // a PlanResourceChange has returned, but a replacement has two
	Planned                      // planning is over
	Reading                      // ReadDataSource is next
	ApplyStarted                 // logged at INFO, just before Applying
	Applying                     // ApplyResourceChange is next
	Returned                     // the last RPC has returned
	Provisioning
)

// A Failure is an error that fails the run.
type Failure struct {
	Pos
	Node    *Node // nil if the line does not say whose it is
	Summary string
	// Printed marks an error from Terraform's output, not from its log.
	Printed bool
	// Crash marks a panic, which ends the process at once.
	Crash bool
	// Precedes is set when the next event is the end of the vertex that failed,
	// unless another goroutine's line came between.
	Precedes bool
}

// Needs says which provider configuration serves a node.
type Needs struct {
	Pos
	Node, Provider *Node
}

// References lists nodes that a node waits for.
type References struct {
	Pos
	Node *Node
	On   []*Node
	// Stored marks an order of destruction, taken from the state. It is reversed
	// later, and silently, for create_before_destroy.
	Stored bool
}

// ProviderReady says that the process that started last serves this configuration.
type ProviderReady struct {
	Pos
	Provider *Node
}

// A Plugin event is a step in the life of a plugin process.
type Plugin struct {
	Pos
	Stage   PluginStage
	Binary  Binary
	PID     int    // 0 if not logged
	Problem string // how it died, for Exited and Panicked
}

// PluginStage says which step.
type PluginStage uint8

// The stages.
const (
	Preparing PluginStage = iota // the only sign of a start at INFO; it has no Binary
	Starting
	Started
	Serving // the handshake is done; it has no Binary after 0.11
	Panicked
	Exited
)

// A Binary is a plugin's executable.
type Binary struct {
	Name        string // "terraform-provider-aws"; empty if the line does not say
	Version     string
	Address     string // "registry.terraform.io/hashicorp/aws", if the path shows it
	Provisioner bool
}

// An Origin says who wrote a line.
type Origin struct {
	Core      bool   // Terraform itself or its backend
	Plugin    string // a Binary's Name, if the line shows it
	RequestID string // tf_req_id, if the line has one
}

// An RPC event is a provider's line about a request from core.
type RPC struct {
	Pos
	Origin
	Stage  RPCStage
	Method string // as in protocol 6
	Type   string // of resource or data source
	// Summary is the error, for RPCFailed.
	Summary string
}

// RPCStage says what the line shows.
type RPCStage uint8

// The stages.
const (
	RPCActive RPCStage = iota // only that the request was running
	RPCReceived
	RPCFailed
	RPCServed
)

// A Request is an attempt at an API call.
type Request struct {
	Pos
	Origin
	httplog.Sent
	Name   string // "IAM.CreateRole" or "GET /users/{id}"
	Kind   string // words for the sort of object that it is about: "IAM.CreateRole" or "users"
	Host   string
	URL    string
	Region string
	// Unanswered marks a dialect that seldom logs responses.
	Unanswered bool
}

// A Response ends an attempt.
type Response struct {
	Pos
	Origin
	httplog.Received
	// NotBefore bounds the start of a call whose request is not logged: it is
	// the time of the plugin's previous line.
	NotBefore int64
	// Request is what the response itself says of its request, for use when
	// that was not logged. It is never nil.
	Request *Request
}

// A ResponseBody is a body that was logged apart from its response.
type ResponseBody struct {
	Pos
	ResponseLine int32
	// Received is what the response and the body say together.
	Received httplog.Received
}

// A Lock is a line about a lock inside a provider, which lets one resource at a
// time work on some object.
type Lock struct {
	Pos
	Plugin string
	Key    uint64 // a hash of the lock's name
	Got    bool   // and not only asked for
}

// A UILine is a line of Terraform's own output about a resource instance. Only
// -json output gives it a time of its own.
type UILine struct {
	Pos
	// Follows is set when Pos is that of the record after which it was printed.
	Follows bool
	Still   bool // it only says that the action goes on
	Node    *Node
	// Action is as spans.KeyAction has it, or UIRefresh or UIProvision.
	Action  string
	End     bool
	ID      token.ID
	Elapsed time.Duration // rounded to seconds, on an End; negative if not given
	// Provisioner is set for UIProvision.
	Provisioner string
}

// The actions of a UILine that are no resource's action.
const (
	UIRefresh   = "refresh"
	UIProvision = "provision"
)
