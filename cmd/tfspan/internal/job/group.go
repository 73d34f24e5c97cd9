package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/activity"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/capture"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/shim"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/terragrunt"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

// A group collects the runs of a command that may start many at once. Each that
// starts through a shim is a member, with a log of its own. Any other writes to the
// log that they all share.
type group struct {
	job    Job
	began  time.Time
	shims  *shim.Set // nil if there can be none
	shared *feed
	// sharedIsCopy is set once a member's lines go to the shared log too, because
	// that is the user's. It is then good only for counting runs.
	sharedIsCopy atomic.Bool
	captured     *capture.Capture

	mu       sync.Mutex
	estate   *terragrunt.Estate
	members  []*member
	unlogged int // how many members wrote no log
	err      error
}

func newGroup(j Job, shared *feed) (*group, error) {
	estate, err := terragrunt.NewEstate(j.Args)
	return &group{job: j, began: time.Now(), shared: shared, estate: estate}, err
}

// Write takes the shared log.
func (g *group) Write(chunk []byte) (int, error) {
	if g.sharedIsCopy.Load() {
		return g.shared.starts.Write(chunk)
	}
	return g.shared.Write(chunk)
}

// install returns the command line, and what to add to its environment.
func (g *group) install(captured *capture.Capture) (args, env []string) {
	g.captured = captured
	shims, err := shim.Install(captured.Dir(), func(next func() (shim.Report, error)) {
		g.noteEnd(guard(func() { g.noteEnd(g.receive(next)) }))
	})
	if err != nil {
		g.job.Console.Notef("cannot give each run a log of its own: %v", err)
		return g.job.Args, nil
	}
	g.shims = shims
	args, env = g.estate.Redirect(g.job.Args, shims.StandIn)
	return args, append(env, shims.Env()...)
}

func (g *group) receive(next func() (shim.Report, error)) error {
	first, _ := next()
	if first.Start == nil { // the run goes on without its shim
		return nil
	}
	m, err := g.admit(*first.Start)
	if err != nil {
		return err
	}
	return m.follow(next)
}

func (g *group) admit(start shim.Start) (*member, error) {
	g.sharedIsCopy.Store(!g.captured.OwnsLog())
	g.mu.Lock()
	defer g.mu.Unlock()
	m := &member{Start: start, unit: g.estate.UnitAt(start.Dir)}
	if err := m.open(g.captured, len(g.members)+1, g.job.Redaction.Apply); err != nil {
		return nil, err
	}
	g.members = append(g.members, m)
	return m, nil
}

func (g *group) noteEnd(err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if errors.Is(err, convert.ErrNotALog) {
		g.unlogged++
	} else if err != nil && g.err == nil {
		g.err = fmt.Errorf("a run is missing from the trace: %w", err)
	}
}

// feeds returns the logs that runs are taken from.
func (g *group) feeds() []*feed {
	g.mu.Lock()
	defer g.mu.Unlock()
	var feeds []*feed
	for _, m := range g.members {
		feeds = append(feeds, m.log)
	}
	if g.sharedIsCopy.Load() {
		return feeds
	}
	return append(feeds, g.shared)
}

func (g *group) status() (all activity.Status) {
	for _, f := range g.feeds() {
		status := f.status()
		all.Running, all.Other = append(all.Running, status.Running...), append(all.Other, status.Other...)
	}
	return all
}

func (g *group) soFar() []*convert.Run {
	return g.join(g.began, time.Now(), func(root *spans.Span) { root.Timing = spans.Unfinished })
}

// finish returns the group, if it has a run, which is as long as the command and
// ends as that did.
func (g *group) finish(process *convert.Process) ([]*convert.Run, error) {
	if g.shims != nil {
		g.shims.Close()
	}
	// With no member, the command may be Terraform itself.
	own := process
	if len(g.members) > 0 || terragrunt.Title(g.job.Args) != "" {
		own = nil
	}
	strays, err := g.shared.finish(own)
	if g.sharedIsCopy.Load() || errors.Is(err, convert.ErrNotALog) {
		strays, err = nil, nil
	}
	if len(strays) == 1 && own != nil {
		label(strays[0].Trace.Root, g.estate.UnitAt(g.estate.Root()))
		strays = nil
	}
	warnings := g.losses(process.Failed)
	isIncomplete := len(warnings) > 0
	if len(strays) > 0 {
		warnings = append(warnings, g.strayWarning(len(strays)))
	}
	joined := g.join(process.Start, process.End, func(root *spans.Span) {
		root.Failed = process.Failed
		root.Attrs.SetInt(spans.KeyExitCode, int64(process.ExitCode))
		for _, message := range warnings {
			root.Warn(spans.Warning{Line: root.Line, Message: message})
		}
	})
	err = errors.Join(err, g.err)
	switch {
	case err == nil && joined == nil:
		return nil, convert.ErrNotALog
	case err == nil && isIncomplete:
		return joined, errIncomplete
	}
	return joined, err
}

// join returns one run that holds all the others, or none if there are none.
func (g *group) join(start, end time.Time, describe func(root *spans.Span)) []*convert.Run {
	var traces []*spans.Trace
	for _, f := range g.feeds() {
		for _, run := range f.runs() {
			traces = append(traces, run.Trace)
		}
	}
	if len(traces) == 0 {
		return nil
	}
	t := spans.Join(g.job.Join, traces...)
	if terragrunt.Title(g.job.Args) == "" { // the time between runs may be the script's own
		t.Root.Service.Name = "tfspan"
	}
	t.Cover(start, end)
	describe(t.Root)
	if g.shared.interrupted.Load() {
		t.Root.Attrs.SetBool(spans.KeyInterrupted, true)
	}
	g.hang(t)
	t.Identify()
	g.job.Redaction.Apply(t)
	return []*convert.Run{{Number: 1, Trace: t, Warnings: warningsOf(t)}}
}

// hang joins the trace of a command that gave its runs a TRACEPARENT and had none
// itself, as Terragrunt does when its own tracing is on. A group has one parent, so
// that is the first run's.
func (g *group) hang(t *spans.Trace) {
	g.mu.Lock()
	defer g.mu.Unlock()
	i := slices.IndexFunc(g.members, func(m *member) bool { return parentOf(m.Traceparent).IsValid() })
	if i >= 0 && !parentOf(os.Getenv("TRACEPARENT")).IsValid() {
		parent := parentOf(g.members[i].Traceparent)
		t.ID, t.Parent = spans.TraceID(parent.TraceID()), spans.SpanID(parent.SpanID())
	}
}

func parentOf(traceparent string) trace.SpanContext {
	carrier := propagation.MapCarrier{"traceparent": traceparent}
	return trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), carrier))
}
