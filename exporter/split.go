package exporter

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/tfspan/tfspan/spans"
)

// kindLink stands for a run that is in another trace. It is not [spans.Run], so
// that a query counts each run once. It is only sent, never saved.
const kindLink spans.Kind = "link"

// These repeat a link's trace id where a search can use it.
const keyUnitTraceID, keyGroupTraceID = "tfspan.unit.trace_id", "tfspan.group.trace_id"

// ExportUnits sends a group as many small traces, for a backend that limits the
// size of one. Each unit's runs go whole, with their span ids, under a new root
// that has [spans.KeyUnit]. Last goes an overview: the group's span, and for each
// run a span that links to it. Only the overview keeps the group's parent.
//
// It calls sent after each trace, and stops at the first error of
// [Exporter.Export] or of sent.
func (e *Exporter) ExportUnits(ctx context.Context, t *spans.Trace, sent func(*spans.Trace, Receipt) error) error {
	if t.Root.Kind != spans.Group {
		return errors.New("only a group has units")
	}
	traces, links := split(t)
	for i, part := range traces {
		receipt, err := e.export(ctx, part, links)
		if err != nil && i > 0 {
			return fmt.Errorf("sent only %d of the group's %d traces: %w", i, len(traces), err)
		}
		if err != nil {
			return err
		}
		if err := sent(part, receipt); err != nil {
			return err
		}
	}
	return nil
}

// outerLinks holds the links to other traces, for which the model has no place.
type outerLinks map[*spans.Span]spanKey

// put adds the links to what putBatch made of b.
func (l outerLinks) put(data ptrace.Traces, b batch) {
	for i, g := range b {
		for j, s := range g.spans {
			if target, ok := l[s.Span]; ok {
				link := data.ResourceSpans().At(i).ScopeSpans().At(0).Spans().At(j).Links().AppendEmpty()
				link.SetTraceID(pcommon.TraceID(target.trace))
				link.SetSpanID(pcommon.SpanID(target.span))
			}
		}
	}
}

// split returns a trace for each unit and then the overview. It leaves the group
// as it is.
func split(group *spans.Trace) ([]*spans.Trace, outerLinks) {
	root := *group.Root
	root.Children = nil
	overview := &spans.Trace{ID: group.ID, Parent: group.Parent, Resource: group.Resource, Root: &root}

	var units []*spans.Trace
	byName, links := map[string]*spans.Trace{}, outerLinks{}
	for _, run := range group.Root.Children {
		name := run.Attrs.Str(spans.KeyUnit)
		if byName[name] == nil {
			byName[name] = newUnitTrace(group, name)
			units = append(units, byName[name])
		}
		unit := byName[name]
		addRun(unit.Root, run)
		link := linkSpan(run, root.Service, unit.ID)
		root.Children = append(root.Children, link)
		links[link] = spanKey{unit.ID, run.ID}
	}
	overview.Identify()
	for _, unit := range units {
		unit.Root.Attrs.SetStr(keyGroupTraceID, overview.ID.String())
		links[unit.Root] = spanKey{overview.ID, root.ID}
	}
	return append(units, overview), links
}

// newUnitTrace takes its ids from the group's, which stand for all its content.
func newUnitTrace(group *spans.Trace, name string) *spans.Trace {
	sum := sha256.Sum256(slices.Concat(group.ID[:], group.Root.ID[:], []byte(name)))
	root := &spans.Span{
		ID: spans.SpanID(sum[len(group.ID):]), Name: group.Root.Name + ": " + name,
		Kind: spans.Group, Service: group.Root.Service, Timing: spans.Inferred, Line: 1,
	}
	root.Attrs.SetInt(spans.KeyFormatVersion, spans.GroupFormatVersion)
	root.Attrs.SetStr(spans.KeyUnit, name)
	return &spans.Trace{ID: spans.TraceID(sum[:]), Resource: group.Resource, Root: root}
}

// addRun takes runs in order of start.
func addRun(root, run *spans.Span) {
	if len(root.Children) == 0 {
		root.Start = run.Start
	}
	if run.End.After(root.End) {
		root.End = run.End
	}
	if run.Timing == spans.Unfinished {
		root.Timing = spans.Unfinished
	}
	root.Failed = root.Failed || run.Failed
	root.Children = append(root.Children, run)
}

func linkSpan(run *spans.Span, service spans.Service, unitTrace spans.TraceID) *spans.Span {
	link := &spans.Span{
		Name: run.Attrs.Str(spans.KeyUnit) + ": " + run.Name, Kind: kindLink, Service: service,
		Start: run.Start, End: run.End, Timing: run.Timing, Line: run.Line, Failed: run.Failed, Error: run.Error,
	}
	for _, key := range []string{spans.KeyUnit, spans.KeyDependsOn} {
		link.Attrs.SetStr(key, run.Attrs.Str(key))
	}
	link.Attrs.SetStr(keyUnitTraceID, unitTrace.String())
	return link
}
