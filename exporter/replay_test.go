package exporter

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/tfspan/tfspan/spans"
)

// exportFunc is a span exporter that must not be shut down.
type exportFunc func([]sdktrace.ReadOnlySpan) error

func (f exportFunc) ExportSpans(_ context.Context, batch []sdktrace.ReadOnlySpan) error {
	return f(batch)
}
func (exportFunc) Shutdown(context.Context) error { panic("the exporter is the caller's") }

func modelAttrs(from []attribute.KeyValue) (attrs spans.Attrs) {
	for _, attr := range from {
		attrs = append(attrs, spans.Attr{Key: string(attr.Key), Value: attr.Value.AsInterface()})
	}
	return attrs
}

func TestReplayKeepsEverything(t *testing.T) {
	t.Setenv("OTEL_TRACES_SAMPLER", "always_off")
	t.Setenv("OTEL_RESOURCE_ATTRIBUTES", "from=environment")
	run := underParent(sampleTrace(1000))
	provider := run.Root.Children[0]
	provider.Children[999].Links = provider.Children[:200] // past the SDK's limit of 128

	var kept []sdktrace.ReadOnlySpan // looked at only once later batches have been made
	batchOf, batchCount := map[spans.SpanID]int{}, 0
	must(0, Replay(t.Context(), exportFunc(func(batch []sdktrace.ReadOnlySpan) error {
		batchCount++
		for _, span := range batch {
			batchOf[spans.SpanID(span.SpanContext().SpanID())] = batchCount
		}
		kept = append(kept, batch...)
		return nil
	}), run))
	if len(kept) != run.Len() || batchCount < 2 {
		t.Fatalf("%d spans in %d batches, want %d in several", len(kept), batchCount, run.Len())
	}
	byID := map[spans.SpanID]tracetest.SpanStub{}
	for _, stub := range tracetest.SpanStubsFromReadOnlySpans(kept) {
		byID[spans.SpanID(stub.SpanContext.SpanID())] = stub
	}

	contextOf := func(id spans.SpanID) trace.SpanContext {
		return trace.SpanContext{}.WithTraceID(trace.TraceID(run.ID)).WithSpanID(trace.SpanID(id)).WithTraceFlags(trace.FlagsSampled)
	}
	kinds := map[spans.Kind]trace.SpanKind{
		spans.Run: trace.SpanKindInternal, spans.Provider: trace.SpanKindInternal, spans.Resource: trace.SpanKindInternal,
		spans.RPC: trace.SpanKindServer, spans.HTTP: trace.SpanKindClient,
	}
	resources := map[string]string{
		"terraform":              "service.name=terraform,service.version=1.15.0,shard=-3,team=platform",
		"terraform-provider-aws": "service.name=terraform-provider-aws,shard=-3,team=platform",
	}
	for s, parent := range run.Root.All() {
		got, wantParent := byID[s.ID], contextOf(run.Parent).WithRemote(true)
		if parent != nil {
			wantParent = contextOf(parent.ID)
		}
		attrs := modelAttrs(got.Attributes)
		for what, ok := range map[string]bool{
			"name":       got.Name == s.Name,
			"ids":        got.SpanContext.Equal(contextOf(s.ID)),
			"parent":     got.Parent.Equal(wantParent),
			"batch":      parent == nil || batchOf[parent.ID] <= batchOf[s.ID],
			"times":      got.StartTime.Equal(s.Start) && got.EndTime.Equal(s.End),
			"kind":       got.SpanKind == kinds[s.Kind] && attrs.Str(spans.KeyKind) == string(s.Kind),
			"status":     got.Status.Code != codes.Ok && (got.Status.Code == codes.Error) == s.Failed && got.Status.Description == s.Error,
			"attributes": len(attrs) > len(s.Attrs) && reflect.DeepEqual(attrs[len(attrs)-len(s.Attrs):], s.Attrs),
			"resource":   got.Resource.String() == resources[s.Service.Name],
			"scope":      got.InstrumentationScope.Name == "tfspan",
			"children":   got.ChildSpanCount == len(s.Children),
			"links": slices.EqualFunc(got.Links, s.Links, func(link sdktrace.Link, target *spans.Span) bool {
				return link.SpanContext.Equal(contextOf(target.ID))
			}),
		} {
			if !ok {
				t.Fatalf("%s has the wrong %s: %+v", s.Name, what, got)
			}
		}
	}
}

func TestReplayGivesARootNoParent(t *testing.T) {
	memory := tracetest.NewInMemoryExporter()
	must(0, Replay(t.Context(), memory, sampleTrace(0)))
	if root := memory.GetSpans()[0]; !root.Parent.Equal(trace.SpanContext{}) {
		t.Errorf("%s has the parent %+v", root.Name, root.Parent)
	}
}

func TestReplayStopsEarly(t *testing.T) {
	run, cause := sampleTrace(3000), errors.New("out of room")
	for _, cancelled := range []bool{false, true} {
		ctx, cancel := context.WithCancelCause(t.Context())
		defer cancel(nil)
		var sizes []int
		err := Replay(ctx, exportFunc(func(batch []sdktrace.ReadOnlySpan) error {
			sizes = append(sizes, len(batch))
			if cancelled {
				cancel(cause)
			} else if len(sizes) > 1 {
				return cause
			}
			return nil
		}), run)
		wantError(t, err, fmt.Sprintf("only %d of 9002 spans", sizes[0]))
		if !errors.Is(err, cause) || len(sizes) > 2 {
			t.Errorf("cancelled is %v: got %v after %d batches", cancelled, err, len(sizes))
		}
	}
}
