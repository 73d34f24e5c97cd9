// Package exporter turns traces into OTLP. An [Exporter] sends them to a
// backend, [Write] saves them as OTLP/JSON Lines and [Read] loads them again.
//
// The tracing SDK's sampler, queue and limits are not involved, so a span is
// either delivered or reported in an error.
package exporter

import (
	"iter"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"

	"github.com/tfspan/tfspan/spans"
)

const (
	scopeName         = "tfspan"
	keyServiceName    = "service.name"
	keyServiceVersion = "service.version"
	// keySpanCount is on the run span in OTLP only. It tells a reader when it
	// has the whole run, and so when a file was cut between two lines.
	keySpanCount = "tfspan.span_count"
)

// A spanWithParent knows what OTLP says of it and the model does not store.
type spanWithParent struct {
	*spans.Span
	parent spans.SpanID
	count  int // the spans of the run, on the run span only
}

// A group is the spans of one service within a batch.
type group struct {
	service spans.Service
	spans   []spanWithParent
}

// batches cuts a trace into parts that take about limit bytes as JSON and less
// as protobuf. A parent never comes in a later batch than its child.
func batches(t *spans.Trace, limit int) iter.Seq[[]group] {
	return func(yield func([]group) bool) {
		var batch []group
		index, size := map[spans.Service]int{}, 0
		for s, parent := range t.Root.All() {
			i, ok := index[s.Service]
			if !ok {
				i = len(batch)
				index[s.Service] = i
				batch = append(batch, group{service: s.Service})
				size += attrsSize(resourceAttrs(t, s.Service))
			}
			if parent == nil {
				batch[i].spans = append(batch[i].spans, spanWithParent{s, t.Parent, t.Len()})
			} else {
				batch[i].spans = append(batch[i].spans, spanWithParent{s, parent.ID, 0})
			}
			size += spanSize(s)
			if size >= limit {
				if !yield(batch) {
					return
				}
				batch, size = nil, 0
				clear(index)
			}
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
}

// What JSON spends on a span, a link and an attribute besides their text.
const spanOverhead, linkOverhead, attrOverhead = 480, 80, 40

func spanSize(s *spans.Span) int {
	return spanOverhead + len(s.Name) + len(s.Error) + linkOverhead*len(s.Links) + attrsSize(s.Attrs)
}

func attrsSize(attrs spans.Attrs) int {
	size := 0
	for _, attr := range attrs {
		text, _ := attr.Value.(string)
		size += attrOverhead + len(attr.Key) + len(text)
	}
	return size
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

// appendAttrs appends the attributes that the span has in OTLP: its own fields,
// then its Attrs.
func (s spanWithParent) appendAttrs(attrs spans.Attrs) spans.Attrs {
	attrs = append(attrs,
		spans.Attr{Key: spans.KeyKind, Value: string(s.Kind)},
		spans.Attr{Key: spans.KeyTiming, Value: string(s.Timing)})
	if s.Match != "" {
		attrs = append(attrs, spans.Attr{Key: spans.KeyMatch, Value: string(s.Match)})
	}
	attrs = append(attrs, spans.Attr{Key: spans.KeyLine, Value: int64(s.Line)})
	if s.count > 0 {
		attrs = append(attrs, spans.Attr{Key: keySpanCount, Value: int64(s.count)})
	}
	return append(attrs, s.Attrs...)
}

func (s spanWithParent) otlpKind() tracepb.Span_SpanKind {
	switch s.Kind {
	case spans.RPC: // timed by the provider, which serves it
		return tracepb.Span_SPAN_KIND_SERVER
	case spans.HTTP:
		return tracepb.Span_SPAN_KIND_CLIENT
	default:
		return tracepb.Span_SPAN_KIND_INTERNAL
	}
}

func (s spanWithParent) otlpStatus() tracepb.Status_StatusCode {
	if s.Failed {
		return tracepb.Status_STATUS_CODE_ERROR
	}
	return tracepb.Status_STATUS_CODE_UNSET
}
