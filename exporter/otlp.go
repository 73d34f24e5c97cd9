package exporter

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/tfspan/tfspan/spans"
)

const (
	scopeName         = "tfspan"
	keyServiceName    = "service.name"
	keyServiceVersion = "service.version"
	// keySpanCount is on the root span in OTLP only. It tells a reader when it
	// has the whole trace, and so when a file was cut between two lines.
	keySpanCount = "tfspan.span_count"
)

// putBatch is the one mapping from the model to OTLP: files, requests and the
// SDK's spans are all made from data. It keeps the batch's order. It overwrites
// any batch that data held, reusing its memory.
func putBatch(data ptrace.Traces, t *spans.Trace, b batch) {
	resize(data.ResourceSpans(), len(b))
	for i, g := range b {
		service := data.ResourceSpans().At(i)
		service.Resource().Attributes().Clear()
		putAttrs(service.Resource().Attributes(), resourceAttrs(t, g.service))
		resize(service.ScopeSpans(), 1)
		scope := service.ScopeSpans().At(0)
		scope.Scope().SetName(scopeName)
		resize(scope.Spans(), len(g.spans))
		for j, s := range g.spans {
			putSpan(scope.Spans().At(j), pcommon.TraceID(t.ID), s)
		}
	}
}

// A pdataSlice is any of pdata's slices of messages.
type pdataSlice[E any] interface {
	Len() int
	AppendEmpty() E
	RemoveIf(func(E) bool)
}

// resize leaves the first n elements as they are, and adds empty ones.
func resize[E any](slice pdataSlice[E], n int) {
	if slice.Len() > n {
		seen := 0
		slice.RemoveIf(func(E) bool { seen++; return seen > n })
	}
	for slice.Len() < n {
		slice.AppendEmpty()
	}
}

// resourceAttrs returns the OTLP resource of a service. The service's own name
// and version win over the user's attributes.
func resourceAttrs(t *spans.Trace, service spans.Service) spans.Attrs {
	var attrs spans.Attrs
	attrs.SetStr(keyServiceName, service.Name)
	attrs.SetStr(keyServiceVersion, service.Version)
	for _, attr := range t.Resource {
		if attr.Key != keyServiceName && attr.Key != keyServiceVersion {
			attrs = append(attrs, attr)
		}
	}
	return attrs
}

func putSpan(to ptrace.Span, traceID pcommon.TraceID, s spanWithParent) {
	to.SetTraceID(traceID)
	to.SetSpanID(pcommon.SpanID(s.ID))
	to.SetParentSpanID(pcommon.SpanID(s.parent))
	to.SetName(validUTF8(s.Name))
	to.SetKind(otlpKind(s.Kind))
	to.SetStartTimestamp(pcommon.NewTimestampFromTime(s.Start))
	to.SetEndTimestamp(pcommon.NewTimestampFromTime(s.End))
	to.Status().SetCode(ptrace.StatusCodeUnset)
	if s.Failed {
		to.Status().SetCode(ptrace.StatusCodeError)
	}
	to.Status().SetMessage(validUTF8(s.Error))
	resize(to.Links(), len(s.Links))
	for i, target := range s.Links {
		link := to.Links().At(i)
		link.SetTraceID(traceID)
		link.SetSpanID(pcommon.SpanID(target.ID))
	}

	attrs := to.Attributes()
	attrs.RemoveIf(func(string, pcommon.Value) bool { return true }) // Clear would drop the capacity
	attrs.EnsureCapacity(4 + len(s.Attrs))
	attrs.PutStr(spans.KeyKind, string(s.Kind))
	attrs.PutStr(spans.KeyTiming, string(s.Timing))
	if s.Match != "" {
		attrs.PutStr(spans.KeyMatch, string(s.Match))
	}
	attrs.PutInt(spans.KeyLine, int64(s.Line))
	if s.isRoot() {
		attrs.PutInt(keySpanCount, int64(s.count))
	}
	putAttrs(attrs, s.Attrs)
}

func putAttrs(to pcommon.Map, attrs spans.Attrs) {
	for _, attr := range attrs {
		key := validUTF8(attr.Key)
		switch value := attr.Value.(type) {
		case string:
			to.PutStr(key, validUTF8(value))
		case int64:
			to.PutInt(key, value)
		case bool:
			to.PutBool(key, value)
		default:
			to.PutStr(key, validUTF8(fmt.Sprint(value)))
		}
	}
}

func otlpKind(kind spans.Kind) ptrace.SpanKind {
	switch kind {
	case spans.RPC: // timed by the provider, which serves it
		return ptrace.SpanKindServer
	case spans.HTTP:
		return ptrace.SpanKindClient
	default:
		return ptrace.SpanKindInternal
	}
}

// validUTF8 is needed because pdata encodes any bytes, and one invalid string
// fails a whole request.
func validUTF8(s string) string {
	if utf8.ValidString(s) { // several times faster than ToValidUTF8
		return s
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}
