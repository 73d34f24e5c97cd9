package exporter

import (
	"iter"

	"github.com/tfspan/tfspan/spans"
)

// A spanWithParent knows what OTLP says of it and the model does not store.
type spanWithParent struct {
	*spans.Span
	parent spans.SpanID
	count  int // the spans of the run, on the run span only
}

func (s spanWithParent) isRoot() bool { return s.count > 0 }

// A group is the spans of one service within a batch.
type group struct {
	service spans.Service
	spans   []spanWithParent
}

// A batch is what goes into one request or one line of a file.
type batch []group

// batches cuts a trace into parts that take about limit bytes as JSON and less
// as protobuf. A parent never comes in a later batch than its child.
func batches(t *spans.Trace, limit int) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		var b batch
		index, size := map[spans.Service]int{}, 0
		for s, parent := range t.Root.All() {
			i, ok := index[s.Service]
			if !ok {
				i = len(b)
				index[s.Service] = i
				b = append(b, group{service: s.Service})
				size += attrsSize(resourceAttrs(t, s.Service))
			}
			if parent == nil {
				b[i].spans = append(b[i].spans, spanWithParent{s, t.Parent, t.Len()})
			} else {
				b[i].spans = append(b[i].spans, spanWithParent{s, parent.ID, 0})
			}
			size += spanSize(s)
			if size >= limit {
				if !yield(b) {
					return
				}
				b, size = nil, 0
				clear(index)
			}
		}
		if len(b) > 0 {
			yield(b)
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
