package exporter

import (
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/tfspan/tfspan/spans"
)

// A pile holds the spans read from a file until they make up a run.
type pile struct {
	spans    map[spanKey]*spans.Span
	children map[spanKey][]*spans.Span // by parent
	runs     []savedRun                // in the file's order
	taken    int
	foreign  bool              // a span had no tfspan.kind
	texts    map[string]string // one copy of each key and kind
}

// Runs under one traceparent share the trace id, but never a span id.
type spanKey struct {
	trace spans.TraceID
	span  spans.SpanID
}

type savedRun struct {
	trace *spans.Trace
	count int // 0 when the file does not say
}

func newPile() *pile {
	return &pile{spans: map[spanKey]*spans.Span{}, children: map[spanKey][]*spans.Span{}, texts: map[string]string{}}
}

func (p *pile) add(data ptrace.Traces) error {
	for _, group := range data.ResourceSpans().All() {
		var service spans.Service
		var resource spans.Attrs
		for key, value := range group.Resource().Attributes().All() {
			switch key {
			case keyServiceName:
				service.Name = value.Str()
			case keyServiceVersion:
				service.Version = value.Str()
			default:
				resource = append(resource, p.attr(key, value))
			}
		}
		for _, scope := range group.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				if err := p.addSpan(span, service, resource); err != nil {
					return err
				}
			}
		}
	}
	if p.foreign { // only now, since a newer format is the better explanation
		return errors.New("this OTLP file holds spans that tfspan did not write: they have no " + spans.KeyKind)
	}
	return nil
}

func (p *pile) addSpan(from ptrace.Span, service spans.Service, resource spans.Attrs) error {
	s, count := p.span(from)
	s.Service = service
	if version := s.Attrs.Int(spans.KeyFormatVersion); version > spans.FormatVersion {
		return fmt.Errorf("the trace was saved in format %d and this tfspan reads up to format %d: upgrade tfspan", version, spans.FormatVersion)
	}
	traceID, parent := spans.TraceID(from.TraceID()), spans.SpanID(from.ParentSpanID())
	switch {
	case s.Kind == "":
		p.foreign = true
		return nil
	case p.spans[spanKey{traceID, s.ID}] != nil:
		return damaged(fmt.Errorf("span %s is there twice", s.ID))
	case s.Kind == spans.Run:
		t := &spans.Trace{ID: traceID, Parent: parent, Resource: append(spans.Attrs(nil), resource...), Root: s}
		p.runs = append(p.runs, savedRun{t, count})
	default:
		key := spanKey{traceID, parent}
		p.children[key] = append(p.children[key], s)
	}
	p.spans[spanKey{traceID, s.ID}] = s
	return nil
}

// span returns a span whose links hold only ids, and its keySpanCount.
func (p *pile) span(from ptrace.Span) (s *spans.Span, count int) {
	s = &spans.Span{
		ID:     spans.SpanID(from.SpanID()),
		Name:   from.Name(),
		Start:  time.Unix(0, int64(from.StartTimestamp())).UTC(),
		End:    time.Unix(0, int64(from.EndTimestamp())).UTC(),
		Failed: from.Status().Code() == ptrace.StatusCodeError,
		Error:  from.Status().Message(),
	}
	for key, value := range from.Attributes().All() {
		switch key {
		case spans.KeyKind:
			s.Kind = spans.Kind(p.intern(value.Str()))
		case spans.KeyTiming:
			s.Timing = spans.Timing(p.intern(value.Str()))
		case spans.KeyMatch:
			s.Match = spans.Match(p.intern(value.Str()))
		case spans.KeyLine:
			s.Line = int(value.Int())
		case keySpanCount:
			count = int(value.Int())
		default:
			s.Attrs = append(s.Attrs, p.attr(key, value))
		}
	}
	for _, link := range from.Links().All() {
		s.Links = append(s.Links, &spans.Span{ID: spans.SpanID(link.SpanID())})
	}
	return s, count
}

func (p *pile) attr(key string, value pcommon.Value) spans.Attr {
	switch key = p.intern(key); value.Type() {
	case pcommon.ValueTypeInt:
		return spans.Attr{Key: key, Value: value.Int()}
	case pcommon.ValueTypeBool:
		return spans.Attr{Key: key, Value: value.Bool()}
	default:
		return spans.Attr{Key: key, Value: value.AsString()}
	}
}

func (p *pile) intern(text string) string {
	if known, ok := p.texts[text]; ok {
		return known
	}
	p.texts[text] = text
	return text
}

// take removes and returns the first run, or nil if there is none or the rest
// of the file may hold more of it.
func (p *pile) take(atEnd bool) (*spans.Trace, error) {
	if len(p.runs) == 0 {
		return nil, nil
	}
	t, count := p.runs[0].trace, p.runs[0].count
	if !atEnd && (count == 0 || len(p.spans) < count) {
		return nil, nil
	}
	// A span has one parent and a run is nobody's child, so this walk ends.
	found := 0
	for s := range t.Root.All() {
		s.Children = p.children[spanKey{t.ID, s.ID}]
		found++
	}
	switch {
	case found < count && !atEnd:
		return nil, nil
	case found < count:
		return nil, fmt.Errorf("the saved trace is cut off or has lost lines: run %d has %d of its %d spans", p.taken+1, found, count)
	case found > count && count > 0:
		return nil, damaged(fmt.Errorf("run %d has %d spans instead of %d", p.taken+1, found, count))
	}
	for s := range t.Root.All() {
		for i, link := range s.Links {
			if target := p.spans[spanKey{t.ID, link.ID}]; target != nil { // if not, Validate objects
				s.Links[i] = target
			}
		}
	}
	for s := range t.Root.All() {
		delete(p.spans, spanKey{t.ID, s.ID})
		delete(p.children, spanKey{t.ID, s.ID})
	}
	p.runs[0] = savedRun{}
	p.runs = p.runs[1:]
	p.taken++
	t.Sort()
	if err := t.Validate(); err != nil {
		return nil, damaged(err)
	}
	return t, nil
}

func (p *pile) checkEmpty() error {
	switch {
	case len(p.spans) > 0:
		return fmt.Errorf("the saved trace has lost lines: %d spans belong to no run", len(p.spans))
	case p.taken == 0:
		return errors.New("the saved trace holds no spans")
	}
	return nil
}
