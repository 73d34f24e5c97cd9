package formats

import (
	"cmp"
	"iter"
	"regexp"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A row is a span with what the spans above it say of it, since neither a table
// nor a lane shows them.
type row struct {
	*spans.Span
	trace  *spans.Trace
	parent *spans.Span // nil for the root
	run    *spans.Span // for a group, the group itself
	phase  string
	owner
	// undrawn is how much of its end a timeline leaves out.
	undrawn time.Duration
}

// An owner is the resource that a span is or lies under. It is zero if there is none.
type owner struct {
	address, module, resourceType, action string
	// addressMatch is a guess if any step from the span up to the resource is.
	addressMatch spans.Match
}

// rowsOf yields a row for each span, parents first.
func rowsOf(t *spans.Trace) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		top := row{trace: t, run: t.Root}
		top.child(t.Root).walk(yield)
	}
}

func (r *row) walk(yield func(*row) bool) bool {
	if !yield(r) {
		return false
	}
	for _, s := range r.Children {
		if !r.child(s).walk(yield) {
			return false
		}
	}
	return true
}

func (r row) child(s *spans.Span) *row {
	r.Span, r.parent = s, r.Span
	r.phase = cmp.Or(s.Attrs.Str(spans.KeyPhase), r.phase)
	switch {
	case s.Kind == spans.Run:
		r.run = s
	case s.Kind == spans.Resource:
		r.owner = owner{s.Name, moduleOf(s), s.Attrs.Str(spans.KeyType), s.Attrs.Str(spans.KeyAction), spans.Certain}
	case r.address != "" && isParentGuessed(s):
		r.addressMatch = spans.Guess
	}
	return &r
}

func isParentGuessed(s *spans.Span) bool {
	return s.Attrs.Bool(spans.KeyParentGuessed) || s.Match == spans.Guess && !s.Attrs.Bool(spans.KeyResponseGuessed)
}

// module.app["a.b"].module.db[0].aws_db_instance.this
var modulePath = regexp.MustCompile(`^((?:\.?module\.[^.\[]+(?:\["(?:[^"\\]|\\.)*"\]|\[[^"\]]*\])?)+)\.`)

// moduleOf reads the address where a trace was saved before resources had a module.
func moduleOf(resource *spans.Span) string {
	if module := resource.Attrs.Str(spans.KeyModule); module != "" {
		return module
	}
	if match := modulePath.FindStringSubmatch(resource.Name); match != nil {
		return match[1]
	}
	return ""
}

func (r *row) unit() string { return r.run.Attrs.Str(spans.KeyUnit) }

func (r *row) status() string {
	switch {
	case r.Failed:
		return "error"
	case r.Timing == spans.Unfinished:
		return "unfinished"
	}
	return "ok"
}

// startTime has a fixed width, so that it sorts as text.
func (r *row) startTime() string { return r.Start.UTC().Format("2006-01-02T15:04:05.000000Z") }

func (r *row) parentID() string {
	switch {
	case r.parent != nil:
		return r.parent.ID.String()
	case r.trace.Parent != spans.SpanID{}:
		return r.trace.Parent.String()
	}
	return ""
}
