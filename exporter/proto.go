package exporter

import (
	"fmt"
	"strings"

	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	resourcepb "go.opentelemetry.io/proto/otlp/resource/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"github.com/tfspan/tfspan/spans"
)

// protoBatch returns one request's worth of protos, and the number of spans.
func protoBatch(t *spans.Trace, batch []group) (protos []*tracepb.ResourceSpans, count int) {
	var attrs spans.Attrs
	for _, g := range batch {
		scope := &tracepb.ScopeSpans{Scope: &commonpb.InstrumentationScope{Name: scopeName}}
		for _, s := range g.spans {
			attrs = s.appendAttrs(attrs[:0])
			scope.Spans = append(scope.Spans, protoSpan(t, s, attrs))
		}
		protos = append(protos, &tracepb.ResourceSpans{
			Resource:   &resourcepb.Resource{Attributes: protoAttrs(resourceAttrs(t, g.service))},
			ScopeSpans: []*tracepb.ScopeSpans{scope},
		})
		count += len(g.spans)
	}
	return protos, count
}

func protoSpan(t *spans.Trace, s spanWithParent, attrs spans.Attrs) *tracepb.Span {
	span := &tracepb.Span{
		TraceId:           t.ID[:],
		SpanId:            s.ID[:],
		Name:              validUTF8(s.Name),
		Kind:              s.otlpKind(),
		StartTimeUnixNano: uint64(s.Start.UnixNano()),
		EndTimeUnixNano:   uint64(s.End.UnixNano()),
		Attributes:        protoAttrs(attrs),
	}
	if s.parent != (spans.SpanID{}) {
		span.ParentSpanId = s.parent[:]
	}
	for _, link := range s.Links {
		span.Links = append(span.Links, &tracepb.Span_Link{TraceId: t.ID[:], SpanId: link.ID[:]})
	}
	if s.Failed || s.Error != "" {
		span.Status = &tracepb.Status{Code: s.otlpStatus(), Message: validUTF8(s.Error)}
	}
	return span
}

func protoAttrs(attrs spans.Attrs) []*commonpb.KeyValue {
	protos := make([]*commonpb.KeyValue, len(attrs))
	for i, attr := range attrs {
		value := new(commonpb.AnyValue)
		switch v := attr.Value.(type) {
		case string:
			value.Value = &commonpb.AnyValue_StringValue{StringValue: validUTF8(v)}
		case int64:
			value.Value = &commonpb.AnyValue_IntValue{IntValue: v}
		case bool:
			value.Value = &commonpb.AnyValue_BoolValue{BoolValue: v}
		default:
			value.Value = &commonpb.AnyValue_StringValue{StringValue: validUTF8(fmt.Sprint(v))}
		}
		protos[i] = &commonpb.KeyValue{Key: validUTF8(attr.Key), Value: value}
	}
	return protos
}

// validUTF8 is needed because one invalid string fails a whole request.
func validUTF8(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }
