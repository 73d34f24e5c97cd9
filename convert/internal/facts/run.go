// Package facts collects what a log shows of one run. It sees no log text: only
// times, names that may go into a span, and hashes.
//
// [Run.Add] only appends, or fills in the end of something that was open. What
// the log leaves unsaid is left unknown here, for later stages to infer, and
// nothing that reads a Run changes it.
package facts

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// MaxSpans is the limit on the size of one run.
const MaxSpans = 2_000_000

// ErrTooManySpans is the error for a run past [MaxSpans].
var ErrTooManySpans = errors.New("the run has more than 2,000,000 spans, which is past the limit")

// A Run is what has been observed of one run.
type Run struct {
	Banner  *event.RunStart // nil if the log lacks the run's start
	Command *event.Command
	End     *event.RunEnd // nil while the run's events go on

	Phases    []*Phase // never empty
	Plugins   Plugins
	RPCs      []*RPC
	Requests  []*event.Request
	Responses []*event.Response
	Locks     []*event.Lock
	Pauses    []*event.Pause
	WorkLines []WorkLine
	UILines   []*event.UILine       // those that were mixed into the log
	Resumed   []event.Pos           // the first event with a time after each stretch of them
	Shown     []event.MilestoneKind // how far the output that was mixed into the log got
	Failures  []*event.Failure
	Flaws     []event.Flaw
	// Appended is the output that a scrubbed log ends with, which was a file of its own.
	Appended []event.Event

	Operations  int       // how many plan, apply or refresh operations began
	Completed   event.Pos // the last sign of an orderly end, if nothing has begun since
	Unsettled   event.Pos // the last line that more must follow
	Interrupted bool
	StepsSeen   [event.Provisioning + 1]bool // by kind
	LogsEnds    bool                         // the log says when vertices end, as it does at TRACE from 0.11
	MixedAt     int32                        // the line that showed another run writing to the log at the same time
	// Substantial is set once the events are a run, and not a few lines that were
	// quoted above a log or written by another program.
	Substantial bool

	rpcByID        map[string]int
	calledPhases   []string       // those that the backend asked for
	pendingFailure *event.Failure // one that the next event may give to a resource
	appending      bool           // the log has ended, and its output follows
	size           int            // about how many spans it will have
}

// A WorkLine is a sign that Terraform began some work of its own, or moved on.
type WorkLine struct {
	event.Pos
	Work        *event.Work // nil if it only moved on
	BeginsPhase bool
}

// NewRun returns an empty run. The previous one in the same log may be nil.
func NewRun(previous *Run) *Run {
	r := &Run{rpcByID: map[string]int{}, Phases: []*Phase{newPhase(spans.PhaseStartUp, event.Pos{})}}
	if previous != nil {
		r.Plugins.inherited = previous.Plugins.orphans()
	}
	return r
}

// Clone returns a run to which events can be added without changing r.
func (r *Run) Clone() *Run {
	c := *r
	c.Phases = slices.Clone(r.Phases)
	c.Phases[len(c.Phases)-1] = r.Current().clone() // no event reaches an earlier one
	c.Plugins, c.RPCs, c.rpcByID = r.Plugins.clone(), cloneEach(r.RPCs), maps.Clone(r.rpcByID)
	c.Requests, c.Responses = slices.Clip(r.Requests), slices.Clone(r.Responses)
	c.WorkLines, c.UILines, c.Failures = slices.Clip(r.WorkLines), slices.Clip(r.UILines), slices.Clip(r.Failures)
	c.Shown, c.Resumed = slices.Clip(r.Shown), slices.Clip(r.Resumed)
	c.Locks, c.Pauses, c.calledPhases = slices.Clip(r.Locks), slices.Clip(r.Pauses), slices.Clip(r.calledPhases)
	c.Flaws, c.Appended = slices.Clone(r.Flaws), slices.Clip(r.Appended)
	return &c
}

func cloneEach[T any](all []*T) []*T {
	clones := make([]*T, len(all))
	for i, one := range all {
		clones[i] = new(*one)
	}
	return clones
}

// Add takes the run's next event.
func (r *Run) Add(e event.Event) error {
	if r.takeAppended(e) {
		return nil
	}
	pending := r.pendingFailure
	r.pendingFailure = nil
	switch e := e.(type) {
	case *event.RunEnd:
		r.End = e
	case *event.UILine:
		r.UILines = append(r.UILines, e)
		r.size++
	case *event.Flaw:
		r.addFlaw(e)
	case *event.Failure:
		r.addFailure(e)
	default:
		r.Substantial = r.Substantial || e.At().Known()
		r.resume(*e.At())
		r.addLogged(e, pending)
	}
	if r.size > MaxSpans {
		return ErrTooManySpans
	}
	return nil
}

// takeAppended reports whether an event is of the output after a scrubbed log.
func (r *Run) takeAppended(e event.Event) bool {
	if m, ok := e.(*event.Milestone); ok && m.Kind == event.OutputFollows {
		r.appending = true
		return true
	}
	if _, ends := e.(*event.RunEnd); ends || !r.appending {
		return false
	}
	e.At().Line = 0
	r.Appended = append(r.Appended, e)
	return true
}

func (r *Run) addLogged(e event.Event, pending *event.Failure) {
	switch e := e.(type) {
	case *event.RunStart:
		r.Banner = e
	case *event.Command:
		r.addCommand(e)
	case *event.Milestone:
		r.addMilestone(e)
	case *event.Work:
		r.WorkLines = append(r.WorkLines, WorkLine{Pos: e.Pos, Work: e})
	case *event.Vertex:
		r.addVertex(e, pending)
	case *event.Waiting:
		r.addWaiting(e)
	case *event.ResourceStep:
		r.addStep(e)
	case *event.Needs:
		r.Current().addNeeds(e)
	case *event.References:
		r.Current().addReferences(e)
	case *event.ProviderReady:
		r.Plugins.configure(e)
	case *event.Plugin:
		r.addPlugin(e)
	case *event.RPC:
		r.addRPC(e)
	case *event.Request:
		r.Requests = append(r.Requests, e)
		r.size++
	case *event.Response:
		r.Responses = append(r.Responses, e)
		if e.Request.Fingerprint != 0 {
			r.size++ // it may be the whole call
		}
	case *event.ResponseBody:
		r.addBody(e)
	case *event.Pause:
		r.Pauses = append(r.Pauses, e)
		r.size++
	case *event.Lock:
		r.Locks = append(r.Locks, e)
		if !e.Got {
			r.size++
		}
	}
}

func (r *Run) resume(at event.Pos) {
	if len(r.UILines) == 0 || !at.Known() {
		return
	}
	printed := r.UILines[len(r.UILines)-1].Line
	if n := len(r.Resumed); at.Line > printed && (n == 0 || r.Resumed[n-1].Line <= printed) {
		r.Resumed = append(r.Resumed, at)
	}
}

func (r *Run) addCommand(e *event.Command) {
	if r.Command != nil {
		r.noticeMixing(e.Pos)
	}
	r.Command = e
	if e.Name == "init" && len(r.Phases) == 1 {
		r.beginPhase(spans.PhaseInit, e.Pos)
	}
}

func (r *Run) addBody(e *event.ResponseBody) {
	for i, response := range slices.Backward(r.Responses) {
		if response.Line == e.ResponseLine {
			r.Responses[i] = new(*response) // a clone shares the first
			r.Responses[i].Received = e.Received
			return
		}
	}
}

func (r *Run) noticeMixing(at event.Pos) { r.MixedAt = cmp.Or(r.MixedAt, at.Line) }

// defaultParallelism is Terraform's.
const defaultParallelism = 10

// Parallelism returns the number of slots.
func (r *Run) Parallelism() int {
	if r.Command != nil && r.Command.Parallelism > 0 {
		return r.Command.Parallelism
	}
	return defaultParallelism
}
