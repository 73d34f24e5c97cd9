package main

import (
	"context"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

// An edits holds the flags that change a trace before it is saved or sent.
//
// What the environment says only fills gaps, so that a saved trace sent by a
// later job stays what it was. What a flag says always wins.
type edits struct {
	attrFlags   []string
	parentFlag  string
	shiftToNow  bool
	minDuration time.Duration

	attrs, ambientAttrs   map[string]string
	parent, ambientParent trace.SpanContext
}

func (e *edits) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&e.attrFlags, "attr", nil, "add the resource attribute `K=V`; may be repeated (also OTEL_RESOURCE_ATTRIBUTES)")
	flags.StringVar(&e.parentFlag, "traceparent", "", "hang each run under the span that this W3C `VALUE` names (also TRACEPARENT)")
	flags.DurationVar(&e.minDuration, "min-duration", 0, "prune spans shorter than `DURATION`, such as 10ms")
}

func (e *edits) addShiftFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&e.shiftToNow, "shift-to-now", false, "move each run so that it ends now, where a backend's search finds it")
}

// resolve reads the flags and the environment. A bad flag is an error. A bad
// variable may be meant for another program, so it is a warning.
func (e *edits) resolve(a *app) error {
	if e.minDuration < 0 {
		return usagef("--min-duration cannot be negative")
	}
	e.attrs, e.ambientAttrs = map[string]string{}, map[string]string{}
	for _, pair := range e.attrFlags {
		key, value, ok := strings.Cut(pair, "=")
		key = strings.TrimSpace(key)
		if !ok || key == "" {
			return usagef("--attr takes K=V, such as deployment.environment.name=staging")
		}
		e.attrs[key] = value
	}
	for i, pair := range strings.Split(os.Getenv("OTEL_RESOURCE_ATTRIBUTES"), ",") {
		key, value, ok := strings.Cut(pair, "=")
		value, err := url.PathUnescape(strings.TrimSpace(value))
		key = strings.TrimSpace(key)
		if ok && key != "" && err == nil {
			e.ambientAttrs[key] = value
		} else if strings.TrimSpace(pair) != "" {
			a.notef("ignoring entry %d of OTEL_RESOURCE_ATTRIBUTES: it is not a percent-encoded K=V", i+1)
		}
	}
	for _, key := range []string{"service.name", "service.version"} {
		if e.attrs[key]+e.ambientAttrs[key] != "" {
			a.notef("ignoring the attribute %s: Terraform and each provider have their own; service.namespace can group them", key)
		}
		delete(e.attrs, key)
		delete(e.ambientAttrs, key)
	}

	const form = "00-<32 hex digits>-<16 hex digits>-01"
	if e.parentFlag != "" {
		e.parent = parseTraceparent(e.parentFlag)
		if !e.parent.IsValid() {
			return usagef("--traceparent takes the form %s", form)
		}
	} else if value := os.Getenv("TRACEPARENT"); value != "" {
		e.ambientParent = parseTraceparent(value)
		if !e.ambientParent.IsValid() {
			a.notef("ignoring TRACEPARENT: it is not of the form %s", form)
		}
	}
	return nil
}

func parseTraceparent(value string) trace.SpanContext {
	carrier := propagation.MapCarrier{"traceparent": strings.TrimSpace(value)}
	return trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), carrier))
}

// apply edits a run's trace, and renews its ids if that changed it.
func (e *edits) apply(a *app, run loadedRun) {
	t := run.Trace
	changed := e.applyAttrs(t)
	parent := e.parent
	if !parent.IsValid() && t.Parent == (spans.SpanID{}) {
		parent = e.ambientParent
	}
	if id, span := spans.TraceID(parent.TraceID()), spans.SpanID(parent.SpanID()); parent.IsValid() && (t.ID != id || t.Parent != span) {
		t.ID, t.Parent, changed = id, span, true
	}
	if e.minDuration > 0 {
		pruned := t.Prune(e.minDuration)
		changed = changed || pruned > 0
		a.remark(run, "pruned %s shorter than %s", words.PlainCount(pruned, "span"), e.minDuration)
	}
	if e.shiftToNow {
		t.Shift(time.Since(t.Root.End).Truncate(time.Millisecond))
		changed = true
	}
	if changed {
		t.Identify()
	}
}

func (e *edits) applyAttrs(t *spans.Trace) (changed bool) {
	attrs := maps.Clone(e.ambientAttrs)
	maps.DeleteFunc(attrs, func(key, _ string) bool { return t.Resource.Get(key) != nil })
	maps.Copy(attrs, e.attrs)
	before := slices.Clone(t.Resource)
	for _, key := range slices.Sorted(maps.Keys(attrs)) {
		t.Resource.SetStr(strings.ToValidUTF8(key, "\uFFFD"), strings.ToValidUTF8(attrs[key], "\uFFFD"))
	}
	return !slices.Equal(before, t.Resource)
}
