package exporter

import (
	"context"
	"fmt"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/sdk/instrumentation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/tfspan/tfspan/spans"
)

// Replay hands a trace to a span exporter of the OpenTelemetry SDK, with the
// ids, times, attributes, links, status and resources that [Write] saves. Every
// span is marked as sampled.
//
// Spans go in batches of under 1 MB as protobuf, a parent never later than its
// child. Replay stops at the first error, which it wraps, or when ctx is done.
// It does not shut the exporter down.
func Replay(ctx context.Context, to sdktrace.SpanExporter, t *spans.Trace) error {
	data, done := ptrace.NewTraces(), 0
	for b := range batches(t, requestSize) {
		err := context.Cause(ctx) // not every exporter looks
		if err == nil {
			putBatch(data, t, b)
			err = to.ExportSpans(ctx, sdkSpans(data, b))
		}
		if err != nil {
			return fmt.Errorf("replayed only %d of %d spans: %w", done, t.Len(), err)
		}
		done += data.SpanCount()
	}
	return nil
}

// sdkSpans returns the spans that putBatch made of b. They share no memory with
// data. A stub is the SDK's only way to make a span without a tracer, whose
// sampler and limits could drop parts of the trace.
func sdkSpans(data ptrace.Traces, b batch) []sdktrace.ReadOnlySpan {
	all := make([]sdktrace.ReadOnlySpan, 0, data.SpanCount())
	for i, service := range data.ResourceSpans().All() {
		source := resource.NewSchemaless(sdkAttrs(service.Resource().Attributes())...)
		scope := service.ScopeSpans().At(0)
		for j, span := range scope.Spans().All() {
			stub := sdkStub(span)
			stub.Resource, stub.InstrumentationScope = source, instrumentation.Scope{Name: scope.Scope().Name()}
			s := b[i].spans[j]
			stub.ChildSpanCount = len(s.Children)
			if s.isRoot() && stub.Parent.IsValid() {
				stub.Parent = stub.Parent.WithRemote(true)
			}
			all = append(all, stub.Snapshot())
		}
	}
	return all
}

func sdkStub(span ptrace.Span) tracetest.SpanStub {
	stub := tracetest.SpanStub{
		Name:        span.Name(),
		SpanContext: sdkContext(span.TraceID(), span.SpanID()),
		SpanKind:    trace.SpanKind(span.Kind()), // numbered alike, as status codes are not
		StartTime:   span.StartTimestamp().AsTime(),
		EndTime:     span.EndTimestamp().AsTime(),
		Attributes:  sdkAttrs(span.Attributes()),
		Status:      sdktrace.Status{Description: span.Status().Message()},
	}
	if !span.ParentSpanID().IsEmpty() {
		stub.Parent = sdkContext(span.TraceID(), span.ParentSpanID())
	}
	if span.Status().Code() == ptrace.StatusCodeError {
		stub.Status.Code = codes.Error
	}
	for _, link := range span.Links().All() {
		stub.Links = append(stub.Links, sdktrace.Link{SpanContext: sdkContext(link.TraceID(), link.SpanID())})
	}
	return stub
}

func sdkContext(traceID pcommon.TraceID, spanID pcommon.SpanID) trace.SpanContext {
	return trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID(traceID), SpanID: trace.SpanID(spanID), TraceFlags: trace.FlagsSampled})
}

func sdkAttrs(from pcommon.Map) []attribute.KeyValue {
	attrs := make([]attribute.KeyValue, 0, from.Len())
	for key, value := range from.All() {
		switch value.Type() {
		case pcommon.ValueTypeInt:
			attrs = append(attrs, attribute.Int64(key, value.Int()))
		case pcommon.ValueTypeBool:
			attrs = append(attrs, attribute.Bool(key, value.Bool()))
		default:
			attrs = append(attrs, attribute.String(key, value.Str()))
		}
	}
	return attrs
}
