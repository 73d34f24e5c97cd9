package exporter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/tfspan/tfspan/spans"
)

// A spanIndex holds the spans read from a file until they make up a run.
type spanIndex struct {
	limits   limits
	spans    map[spanKey]*spans.Span
	children map[spanKey][]*spans.Span // by parent
	links    map[*spans.Span][]spans.SpanID
	runs     []savedRun // in the file's order
	stated   int        // the sum of their counts
	taken    int
	foreign  bool // a span had no tfspan.kind
	// texts holds one copy of each text that spans may share, as an attribute's value.
	texts map[string]any
	attrs spans.Attrs // reused for each span
}

// Runs under one traceparent share the trace id, but never a span id.
type spanKey struct {
	trace spans.TraceID
	span  spans.SpanID
}

type savedRun struct {
	trace *spans.Trace
	count int // 0 when the file does not say
	// tryAt is how many spans the index must hold for the run to be worth a walk.
	tryAt int
}

func newSpanIndex(l limits) *spanIndex {
	return &spanIndex{
		limits: l, spans: map[spanKey]*spans.Span{}, children: map[spanKey][]*spans.Span{},
		links: map[*spans.Span][]spans.SpanID{}, texts: map[string]any{},
	}
}

func (x *spanIndex) add(data ptrace.Traces) error {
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
				resource = append(resource, x.attr(key, value))
			}
		}
		for _, scope := range group.ScopeSpans().All() {
			for _, span := range scope.Spans().All() {
				if err := x.addSpan(span, service, resource); err != nil {
					return err
				}
			}
		}
	}
	if x.foreign { // only now, since a newer format is the better explanation
		return errors.New("this OTLP file holds spans that tfspan did not write: they have no " + spans.KeyKind)
	}
	return nil
}

func (x *spanIndex) addSpan(from ptrace.Span, service spans.Service, resource spans.Attrs) error {
	s, count := x.span(from)
	s.Service = service
	newest := int64(spans.FormatVersion)
	if s.Kind == spans.Group {
		newest = spans.GroupFormatVersion
	}
	if version := s.Attrs.Int(spans.KeyFormatVersion); version > newest {
		return fmt.Errorf("the trace was saved in format %d and this tfspan reads up to format %d: upgrade tfspan", version, newest)
	}
	traceID, parent := spans.TraceID(from.TraceID()), spans.SpanID(from.ParentSpanID())
	switch {
	case s.Kind == "":
		x.foreign = true
		return nil
	case s.Name == "" || s.Timing == "" || !s.End.After(s.Start): // refused now, before millions are held
		return damaged(fmt.Errorf("span %s has no name, timing or length", s.ID))
	case len(s.Attrs)+len(resource) > maxAttrs:
		return pastLimit("span %s and its resource have more than %d attributes", s.ID, maxAttrs)
	case slices.ContainsFunc(s.Attrs, func(a spans.Attr) bool { return a.Key == "" }):
		return damaged(fmt.Errorf("span %s has an attribute with no key", s.ID))
	case x.spans[spanKey{traceID, s.ID}] != nil:
		return damaged(fmt.Errorf("span %s is there twice", s.ID))
	case s.Kind == spans.Group, s.Kind == spans.Run && (count > 0 || s.Attrs.Get(spans.KeyUnit) == nil):
		t := &spans.Trace{ID: traceID, Parent: parent, Resource: resource, Root: s}
		x.runs = append(x.runs, savedRun{trace: t, count: count, tryAt: count})
		x.stated += count
	default:
		key := spanKey{traceID, parent}
		x.children[key] = append(x.children[key], s)
	}
	x.spans[spanKey{traceID, s.ID}] = s
	return x.limits.checkSpans(count)
}

// span returns a span with no links yet, and its keySpanCount.
func (x *spanIndex) span(from ptrace.Span) (s *spans.Span, count int) {
	s = &spans.Span{
		ID:     spans.SpanID(from.SpanID()),
		Name:   x.intern(from.Name()),
		Start:  time.Unix(0, int64(from.StartTimestamp())).UTC(),
		End:    time.Unix(0, int64(from.EndTimestamp())).UTC(),
		Failed: from.Status().Code() == ptrace.StatusCodeError,
		Error:  from.Status().Message(),
	}
	x.attrs = x.attrs[:0]
	for key, value := range from.Attributes().All() {
		switch key {
		case spans.KeyKind:
			s.Kind = spans.Kind(x.intern(value.Str()))
		case spans.KeyTiming:
			s.Timing = spans.Timing(x.intern(value.Str()))
		case spans.KeyMatch:
			s.Match = spans.Match(x.intern(value.Str()))
		case spans.KeyLine:
			s.Line = int(value.Int())
		case keySpanCount:
			count = max(0, int(value.Int()))
		default:
			x.attrs = append(x.attrs, x.attr(key, value))
		}
	}
	s.Attrs = append(s.Attrs, x.attrs...) // with no room to spare
	for _, link := range from.Links().All() {
		x.links[s] = append(x.links[s], spans.SpanID(link.SpanID()))
	}
	return s, count
}

func (x *spanIndex) attr(key string, value pcommon.Value) spans.Attr {
	key = x.intern(key)
	switch value.Type() {
	case pcommon.ValueTypeInt:
		return spans.Attr{Key: key, Value: value.Int()}
	case pcommon.ValueTypeBool:
		return spans.Attr{Key: key, Value: value.Bool()}
	default:
		return spans.Attr{Key: key, Value: x.shared(value.AsString())}
	}
}

// maxTexts bounds what is spent on texts that never come again, such as request ids.
const maxTexts = 1 << 14

func (x *spanIndex) shared(text string) any {
	if known, ok := x.texts[text]; ok {
		return known
	}
	if len(x.texts) == maxTexts {
		clear(x.texts)
	}
	var value any = text
	x.texts[text] = value
	return value
}

func (x *spanIndex) intern(text string) string {
	known, _ := x.shared(text).(string)
	return known
}

// take removes and returns the first run, or nil if there is none or the rest
// of the file may hold more of it.
func (x *spanIndex) take(atEnd bool) (*spans.Trace, error) {
	if len(x.runs) == 0 {
		return nil, nil
	}
	t, count := x.runs[0].trace, x.runs[0].count
	if !atEnd && (count == 0 || len(x.spans) < x.runs[0].tryAt) {
		return nil, nil
	}
	found, err := x.attach(t.ID, t.Root, 1)
	if err != nil {
		return nil, err
	}
	switch {
	case found < count && !atEnd:
		x.runs[0].tryAt = len(x.spans) + found/8 // a walk for each record would take quadratic time
		return nil, nil
	case found < count:
		return nil, fmt.Errorf("the saved trace is cut off or has lost lines: run %d has %d of its %d spans", x.taken+1, found, count)
	case found > count && count > 0:
		return nil, damaged(fmt.Errorf("run %d has %d spans instead of %d", x.taken+1, found, count))
	}
	x.release(t)
	x.runs[0] = savedRun{}
	x.runs = x.runs[1:]
	clear(x.texts)
	x.stated -= count
	x.taken++
	t.Sort()
	if err := t.Validate(); err != nil {
		return nil, damaged(err)
	}
	return t, nil
}

// attach gives s and those under it their children, and counts them all.
func (x *spanIndex) attach(trace spans.TraceID, s *spans.Span, depth int) (int, error) {
	if depth > maxDepth {
		return 0, pastLimit("spans are nested more than %d deep", maxDepth)
	}
	s.Children = x.children[spanKey{trace, s.ID}]
	found := 1
	for _, child := range s.Children {
		n, err := x.attach(trace, child, depth+1)
		if err != nil {
			return 0, err
		}
		found += n
	}
	return found, nil
}

// release gives a whole trace its links and a resource of its own, and forgets it.
func (x *spanIndex) release(t *spans.Trace) {
	t.Resource = slices.Clone(t.Resource)
	missing := new(spans.Span) // for Validate to object to
	for s := range t.Root.All() {
		for _, id := range x.links[s] {
			s.Links = append(s.Links, cmp.Or(x.spans[spanKey{t.ID, id}], missing))
		}
	}
	for s := range t.Root.All() {
		delete(x.spans, spanKey{t.ID, s.ID})
		delete(x.children, spanKey{t.ID, s.ID})
		delete(x.links, s)
	}
}

func (x *spanIndex) checkSize() error {
	if int64(len(x.spans)-x.stated) > x.limits.unstatedSpans {
		return pastLimit("more than %d spans come before a root that counts them; keep the lines in the order in which they were saved", x.limits.unstatedSpans)
	}
	return x.limits.checkSpans(len(x.spans))
}

func (x *spanIndex) checkEmpty() error {
	switch {
	case len(x.spans) > 0:
		return fmt.Errorf("the saved trace has lost lines: %d spans belong to no run", len(x.spans))
	case x.taken == 0:
		return errors.New("the saved trace holds no spans")
	}
	return nil
}
