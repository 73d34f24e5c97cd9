// Package edit changes a trace before it is saved or sent. An edit that changes
// a trace renews its ids, and one that does not leaves them.
package edit

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/exporter"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

// Options are the edits that the user asked for.
type Options struct {
	// Attrs holds resource attributes, each as K=V.
	Attrs []string
	// Traceparent names the span to hang each run under, in the W3C's form.
	Traceparent string
	// MinDuration prunes the spans that are shorter.
	MinDuration time.Duration
	// ShiftToNow moves each run so that it ends at the present.
	ShiftToNow bool
	// DescribePipeline adds the attributes of the CI job that tfspan is in.
	DescribePipeline bool
}

// An Editor applies options and the environment to traces.
//
// What the environment says only fills gaps, so that a saved trace sent by a
// later job stays what it was. What an option says always wins.
type Editor struct {
	options               Options
	attrs, ambientAttrs   map[string]string
	parent, ambientParent trace.SpanContext
}

// New reads the options and the environment. A bad option is an error. A bad
// variable may be meant for another program, so it is only noted.
func New(options Options, con *console.Console) (*Editor, error) {
	if options.MinDuration < 0 {
		return nil, errors.New("--min-duration cannot be negative")
	}
	e := &Editor{options: options, attrs: map[string]string{}, ambientAttrs: map[string]string{}}
	for _, pair := range options.Attrs {
		key, value, ok := cutPair(pair)
		if !ok {
			return nil, errors.New("--attr takes K=V, such as deployment.environment.name=staging")
		}
		e.attrs[key] = value
	}
	if options.DescribePipeline {
		e.ambientAttrs = pipelineAttrs()
	}
	maps.Copy(e.ambientAttrs, environmentAttrs(con))
	for _, key := range []string{serviceName, serviceVersion} {
		if e.attrs[key]+e.ambientAttrs[key] != "" {
			con.Notef("ignoring the attribute %s: %s", key, ownServices)
		}
		delete(e.attrs, key)
		delete(e.ambientAttrs, key)
	}

	if options.Traceparent == "" {
		e.ambientParent = environmentParent(con)
		return e, nil
	}
	e.parent = parseTraceparent(options.Traceparent)
	if !e.parent.IsValid() {
		return nil, errors.New("--traceparent takes the form " + traceparentForm)
	}
	return e, nil
}

// Apply edits a trace, and remarks on what it pruned.
func (e *Editor) Apply(t *spans.Trace, remarkf console.Remarkf) {
	// Each edit of package spans renews the ids, unless the root has none. Hashing
	// a large trace is slow, so it is done once, at the end.
	rootID := t.Root.ID
	t.Root.ID = spans.SpanID{}
	changes := []bool{e.setAttrs(t), e.setParent(t), e.prune(t, remarkf), e.shift(t)}
	t.Root.ID = rootID
	if slices.Contains(changes, true) {
		t.Identify()
	}
	if n := t.Len(); n > exporter.MaxSavedSpans {
		remarkf("it has %d spans, and a saved trace of more than %d cannot be opened again; --min-duration makes it smaller", n, exporter.MaxSavedSpans)
	}
}

func (e *Editor) setAttrs(t *spans.Trace) (changed bool) {
	attrs := maps.Clone(e.ambientAttrs)
	maps.DeleteFunc(attrs, func(key, _ string) bool { return t.Resource.Get(key) != nil })
	maps.Copy(attrs, e.attrs)
	before := slices.Clone(t.Resource)
	for _, key := range slices.Sorted(maps.Keys(attrs)) {
		t.Resource.SetStr(strings.ToValidUTF8(key, "\uFFFD"), strings.ToValidUTF8(attrs[key], "\uFFFD"))
	}
	return !slices.Equal(before, t.Resource)
}

func (e *Editor) setParent(t *spans.Trace) (changed bool) {
	parent := e.parent
	if !parent.IsValid() && t.Parent == (spans.SpanID{}) {
		parent = e.ambientParent
	}
	id, span := spans.TraceID(parent.TraceID()), spans.SpanID(parent.SpanID())
	if !parent.IsValid() || t.ID == id && t.Parent == span {
		return false
	}
	t.ID, t.Parent = id, span
	return true
}

func (e *Editor) prune(t *spans.Trace, remarkf console.Remarkf) (changed bool) {
	limit := e.options.MinDuration
	if limit == 0 {
		return false
	}
	pruned := t.Prune(limit)
	remarkf("pruned %s shorter than %s", words.PlainCount(pruned, "span"), limit)
	return pruned > 0
}

func (e *Editor) shift(t *spans.Trace) (changed bool) {
	if e.options.ShiftToNow {
		t.Shift(time.Since(t.Root.End).Truncate(time.Millisecond))
	}
	return e.options.ShiftToNow
}

// MarkInterrupted records that a signal stopped the run, which its log may not say.
func MarkInterrupted(t *spans.Trace) {
	t.Root.Attrs.SetBool(spans.KeyInterrupted, true)
	t.Identify()
}
