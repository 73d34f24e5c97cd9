// Package spans is the model that every other part of tfspan shares: a run
// of Terraform, or a group of runs, as a tree of timed spans.
//
// Package convert builds a [Trace], package exporter sends and saves it, and
// the analysis and compare packages ask questions of it. Everything in a Trace
// survives saving, so an answer never depends on having the log.
package spans

import (
	"cmp"
	"iter"
	"slices"
	"time"
)

// A Trace is one run of Terraform or OpenTofu, or the runs that [Join] has
// put together.
type Trace struct {
	ID TraceID
	// Parent is the span of an outer trace, such as a pipeline's, that the run
	// hangs under. It is zero when the run is the root of its trace.
	Parent SpanID
	// Resource holds the user's own resource attributes, which are added to
	// every service of the trace.
	Resource Attrs
	// Root is the span of kind [Run] or [Group].
	Root *Span
}

// A Span is a stretch of time with a name. It ends after it starts and holds
// all of its children.
type Span struct {
	ID         SpanID
	Name       string
	Kind       Kind
	Service    Service
	Start, End time.Time // in UTC
	Timing     Timing
	Match      Match // set on resource, rpc and http spans only
	Line       int   // the log line on which the span starts, from 1
	Failed     bool
	Error      string // the failure's summary, when the log has one
	Attrs      Attrs
	Children   []*Span // in the order that [Trace.Sort] gives
	Links      []*Span // the resources that this resource depended on
}

// A Service is the program that did a span's work: "terraform", "opentofu" or
// a plugin such as "terraform-provider-aws". Version may be empty.
type Service struct {
	Name, Version string
}

// Kind is a span's level in the tree.
type Kind string

// The kinds, from the outside in.
const (
	Group       Kind = "group"        // many runs, which are its children
	Run         Kind = "run"          // one command
	Phase       Kind = "phase"        // a part of a run; see [PhasePlan] and its kin
	Step        Kind = "step"         // work of Terraform's own; see [KeyStep]
	Provider    Kind = "provider"     // one provider process
	PluginStart Kind = "plugin_start" // from launching a provider to its handshake
	Resource    Kind = "resource"     // one instance, while it holds a -parallelism slot
	RPC         Kind = "rpc"          // one request from core to a provider
	HTTP        Kind = "http"         // one attempt at an API call
	Wait        Kind = "wait"         // idle time; see [KeyWaitReason]
)

// Timing says where a span's start and end come from.
type Timing string

// The timings.
const (
	Logged     Timing = "logged"     // both ends are in the log
	Inferred   Timing = "inferred"   // at least one end is taken from nearby lines
	Unfinished Timing = "unfinished" // it never ended, so End is the last time it was known to run
)

// Match says how sure a span's place under its parent is and, for an HTTP
// call, its pairing with a response.
type Match string

// The matches.
const (
	Certain Match = "certain"
	Guess   Match = "guess"
)

// MinDuration is the length of a span whose two ends were logged at the same
// instant. Jaeger warns about spans of no length.
const MinDuration = time.Microsecond

// Duration returns the span's length.
func (s *Span) Duration() time.Duration { return s.End.Sub(s.Start) }

// All yields s and everything under it, parents first, each with its parent.
// The parent given for s itself is nil.
func (s *Span) All() iter.Seq2[*Span, *Span] {
	return func(yield func(span, parent *Span) bool) { s.walk(nil, yield) }
}

func (s *Span) walk(parent *Span, yield func(span, parent *Span) bool) bool {
	if !yield(s, parent) {
		return false
	}
	for _, child := range s.Children {
		if !child.walk(s, yield) {
			return false
		}
	}
	return true
}

// Len returns the number of spans in the trace.
func (t *Trace) Len() int {
	n := 0
	for range t.Root.All() {
		n++
	}
	return n
}

// Sort orders every span's children by start, then by log line, end and name.
func (t *Trace) Sort() {
	for s := range t.Root.All() {
		sortSpans(s.Children)
	}
}

func sortSpans(siblings []*Span) {
	slices.SortStableFunc(siblings, func(a, b *Span) int {
		if order := a.Start.Compare(b.Start); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.Line, b.Line), a.End.Compare(b.End), cmp.Compare(a.Name, b.Name))
	})
}
