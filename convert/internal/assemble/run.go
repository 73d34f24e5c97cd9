// Package assemble turns the events of one run into a trace. It sees no log
// text: only times, names that may go into a span, and hashes.
//
// A [Run] first collects events into phases, processes, resource instances,
// RPCs and calls. Nothing in a log ties these to each other, so [Run.Build]
// works that out when the run is over, and then makes the spans.
package assemble

import (
	"errors"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// MaxSpans is the limit on the size of one run.
const MaxSpans = 2_000_000

// ErrTooManySpans is the error for a run past [MaxSpans].
var ErrTooManySpans = errors.New("the run has more than 2,000,000 spans, which is past the limit")

// A Run collects the events of one run.
type Run struct {
	banner  *event.RunStart
	command *event.Command
	end     *event.RunEnd

	phases    []*phase // never empty
	processes processTable
	rpcs      []*rpc
	rpcByID   map[string]*rpc
	requests  []*event.Request
	responses []*event.Response
	work      workLog
	hooks     []*event.Hook

	operations  int       // how many plan, apply or refresh operations began
	called      []string  // the phases that the backend asked for
	completed   event.Pos // the last sign of an orderly end, if nothing has begun since
	interrupted bool
	failures    []*event.Failure
	loose       *event.Failure // one that the next event may give to a resource
	marksSeen   [event.Provisioning + 1]bool
	mixedAt     int32 // the line that showed another run writing to the log at the same time
	size        int   // about how many spans it will have
	substantial bool

	cut   bool // the run never ended
	notes []Note
}

// NewRun returns an empty run. The previous one in the same log may be nil.
func NewRun(previous *Run) *Run {
	r := &Run{rpcByID: map[string]*rpc{}, phases: []*phase{newPhase(spans.PhaseStartUp, event.Pos{})}}
	if previous != nil {
		r.processes.inherited = previous.processes.orphans()
	}
	return r
}

// Substantial reports whether the events are a run, and not a few lines that
// were quoted above a log or written by another program.
func (r *Run) Substantial() bool { return r.substantial }

// Add takes the next event of the run, up to but not including its RunEnd.
func (r *Run) Add(e event.Event) error {
	loose := r.loose
	r.loose = nil
	switch e := e.(type) {
	case *event.Hook:
		r.hooks = append(r.hooks, e)
		r.size++
	case *event.Failure:
		r.addFailure(e)
	default:
		r.addLogged(e, loose)
	}
	if r.size > MaxSpans {
		return ErrTooManySpans
	}
	return nil
}

func (r *Run) addLogged(e event.Event, loose *event.Failure) {
	r.substantial = r.substantial || e.At().Known()
	switch e := e.(type) {
	case *event.RunStart:
		r.banner = e
	case *event.Command:
		r.addCommand(e)
	case *event.Milestone:
		r.addMilestone(e)
	case *event.Work:
		r.work.add(e)
	case *event.Vertex:
		r.addVertex(e, loose)
	case *event.Mark:
		r.addMark(e)
	case *event.Needs:
		r.current().addNeeds(e)
	case *event.References:
		r.current().addReferences(e)
	case *event.ProviderReady:
		r.processes.configure(e)
	case *event.Plugin:
		r.addPlugin(e)
	case *event.RPC:
		r.addRPC(e)
	case *event.Request:
		r.requests = append(r.requests, e)
		r.size++
	case *event.Response:
		r.addResponse(e)
	}
}

func (r *Run) addCommand(e *event.Command) {
	if r.command != nil {
		r.noticeMixing(e.Pos)
	}
	if r.command = e; e.Name == "init" && len(r.phases) == 1 {
		r.beginPhase(spans.PhaseInit, e.Pos)
	}
}

func (r *Run) noticeMixing(at event.Pos) {
	if r.mixedAt == 0 {
		r.mixedAt = at.Line
	}
}

// A Process is what the parent of a Terraform process knows of it.
type Process struct {
	Start, End int64 // nanoseconds since 1970
	ExitCode   int
	Failed     bool
}

// Build returns the trace, and notes on what it lacks. The output is the events
// of Terraform's own output, if that was a separate file; process may be nil.
func (r *Run) Build(end *event.RunEnd, output []event.Event, process *Process) (*spans.Trace, []Note) {
	r.end = end
	r.closePhases(process)
	for _, p := range r.phases {
		p.declareInstances()
	}
	r.takeOutput(output)
	r.settleOutcome(process)
	r.placeCalls(r.pairCalls())
	for _, p := range r.phases {
		p.limitByDependents()
		r.matchRPCs(p)
		r.adoptCalls(p)
		r.tieConfigurations(p)
		r.matchProviderRPCs(p)
		r.settleEnds(p)
	}
	trace := &spans.Trace{Root: r.tree(process)}
	for _, p := range r.phases {
		p.link()
	}
	trace.Sort()
	trace.Identify()
	r.explain()
	return trace, r.notes
}
