package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/spans"
)

// A tangle is a stretch of a log to which several runs wrote at once. No line
// says whose it is, so what lies between two banners is no one run. The tangle
// keeps what holds whoever wrote it: when it began and ended, the commands, the
// first error, and the calls that have both their ends in the log.
type tangle struct {
	first    *spans.Span // the root of its first piece, without children
	end      time.Time
	pieces   int
	mixedAt  int
	commands []string // sorted
	calls    []*spans.Span
	failure  *spans.Span
	operates bool // one of its runs is a plan or an apply
	cut      bool
	level    record.Level
}

// A run that is still going can be silent while others come and go. These are the
// longest silences that are taken for that, with and without a plan or an apply.
const (
	operationSilence = time.Minute
	otherSilence     = 100 * time.Millisecond
)

// reaches reports whether one of the tangle's runs may still be going when another begins.
func (t *tangle) reaches(next *facts.Run) bool {
	silence := otherSilence
	if t.operates {
		silence = operationSilence
	}
	return time.Unix(0, next.End.First.Time).Sub(t.end) <= silence
}

// with returns the tangle with one more piece. It leaves t as it is, for a snapshot.
func (t tangle) with(piece *facts.Run, trace *spans.Trace) *tangle {
	root := trace.Root
	t.calls = wholeCalls(slices.Clip(t.calls), root)
	root.Children = nil
	t.first, t.end, t.pieces = cmp.Or(t.first, root), root.End, t.pieces+1
	if c := piece.Command; c != nil && c.Name != "" && !slices.Contains(t.commands, c.Name) {
		t.commands = slices.Sorted(slices.Values(append(slices.Clip(t.commands), c.Name)))
	}
	if piece.MixedAt != 0 {
		t.mixedAt = cmp.Or(t.mixedAt, piece.End.Lines.InFile(int(piece.MixedAt)))
	}
	if root.Failed {
		t.failure = cmp.Or(t.failure, root)
	}
	t.operates, t.cut = t.operates || piece.Operations > 0, piece.End.Truncated
	t.level = max(t.level, piece.End.Level)
	return &t
}

// wholeCalls appends the RPCs under a span whose request id shows both their ends,
// and the API calls outside those that have a request and a response.
func wholeCalls(calls []*spans.Span, s *spans.Span) []*spans.Span {
	if s.Timing == spans.Logged && (s.Kind == spans.HTTP || s.Kind == spans.RPC && s.Attrs.Str(spans.KeyRequestID) != "") {
		for inner := range s.All() {
			if inner.Match != "" {
				inner.Match = spans.Guess
			}
			inner.Attrs = slices.DeleteFunc(inner.Attrs, func(a spans.Attr) bool { return a.Key == spans.KeyAddress || a.Key == spans.KeyEvidence })
		}
		return append(calls, s)
	}
	for _, child := range s.Children {
		calls = wholeCalls(calls, child)
	}
	return calls
}

func isTangle(trace *spans.Trace) bool { return trace.Root.Attrs.Int(spans.KeyInterleavedRuns) > 0 }

func (t *tangle) trace() *spans.Trace {
	program, _, _ := strings.Cut(t.first.Name, " ")
	root := &spans.Span{
		Name: fmt.Sprintf("%s (%d interleaved runs)", program, t.pieces), Kind: spans.Run, Service: t.first.Service,
		Start: t.first.Start, End: t.first.End, Timing: spans.Inferred, Line: t.first.Line,
	}
	for _, s := range t.calls {
		root.Children = append(root.Children, cloneSpan(s))
		root.Start, root.End = earlier(root.Start, s.Start), later(root.End, s.End)
	}
	root.End = later(root.End, t.end)
	if t.cut {
		root.Timing = spans.Unfinished
	}
	if t.failure != nil {
		root.Failed, root.Error = true, t.failure.Error
	}
	if len(t.commands) == 1 {
		root.Attrs.SetStr(spans.KeyCommand, t.commands[0])
	}
	root.Attrs.SetInt(spans.KeyInterleavedRuns, int64(t.pieces))
	root.Attrs.SetStr(spans.KeyLogLevel, t.level.String())
	root.Attrs.SetInt(spans.KeyFormatVersion, spans.FormatVersion)
	root.Warn(spans.Warning{Line: t.mixedAt, Message: fmt.Sprintf("runs are interleaved: %d wrote to this log at about the same time (%s), "+
		"so only their overall length, their first error and the calls with both ends logged can be trusted, and they are one span; %s",
		t.pieces, cmp.Or(strings.Join(t.commands, ", "), "commands unknown"), event.OneLogPerUnit)})
	trace := &spans.Trace{Root: root}
	trace.Sort()
	trace.Identify()
	return trace
}

// cloneSpan copies a span that has no links, so that a snapshot shares nothing.
func cloneSpan(s *spans.Span) *spans.Span {
	clone := *s
	clone.Attrs, clone.Children = slices.Clone(s.Attrs), nil
	for _, child := range s.Children {
		clone.Children = append(clone.Children, cloneSpan(child))
	}
	return &clone
}

func earlier(a, b time.Time) time.Time {
	return slices.MinFunc([]time.Time{a, b}, time.Time.Compare)
}

func later(a, b time.Time) time.Time {
	return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare)
}
