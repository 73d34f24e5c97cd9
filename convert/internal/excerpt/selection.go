// Package excerpt finds the lines of a log that a span was built from.
package excerpt

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/attribute"
	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// A place names a record. One line of a file that Terragrunt wrote can hold several.
type place struct {
	line  int
	order uint16 // counted from the last banner, or else from the start of the run
}

// Calls knows the records of each call, of which a span gives only the first line.
type Calls map[int][]call

type call struct {
	start             int64
	request, response place
}

// Add notes the calls of a run. inFile gives the file's line for one of the run's
// log, and is nil if the file is that log.
func (all Calls) Add(run *attribute.Run, inFile func(int) int) {
	first := run.Facts.End.First
	if run.Facts.Banner != nil {
		first = run.Facts.Banner.Pos
	}
	placeOf := func(at event.Pos) place {
		line := run.Facts.End.Lines.InFile(int(at.Line))
		if inFile != nil {
			line = inFile(line)
		}
		return place{line, at.Order - first.Order}
	}
	add := func(calls ...*attribute.Call) {
		for _, c := range calls {
			found := call{start: c.Start.Time, request: placeOf(c.Start)}
			if c.Response != nil {
				found.response = placeOf(c.Response.Pos)
			}
			all[found.request.line] = append(all[found.request.line], found)
		}
	}
	for _, step := range run.Steps {
		add(step.Calls...)
	}
	for _, p := range run.Phases {
		add(p.CoreCalls...)
		for _, c := range p.Calls {
			add(c.Call)
		}
		for _, r := range p.Resources {
			add(r.Calls...)
		}
		for _, rpc := range p.RPCs {
			add(rpc.Calls...)
		}
	}
}

// A window is a stretch of time, in nanoseconds since 1970.
type window struct{ from, to int64 }

func windowOf(s *spans.Span) window {
	queued := time.Duration(s.Attrs.Int(spans.KeyQueuedMS)) * time.Millisecond
	return window{s.Start.Add(-queued).UnixNano(), s.End.UnixNano()}
}

// A Selection says which records of one run belong to some of its spans.
type Selection struct {
	// Waits are those among the spans, in order. Most have no line of their own.
	Waits []*spans.Span

	run       *spans.Span
	all       []window            // in which every record belongs
	own       []window            // in which Terraform's own do
	resources map[string][]window // in which those that name a resource do
	silent    map[string]bool     // of a resource, that those who wait for it may be the only sign
	processes []*spans.Span
	requests  map[string]*spans.Span // the RPCs, by tf_req_id
	calls     map[place]*spans.Span
	starts    map[int]*spans.Span // the waits and steps, by line
}

// Select returns the selection of subjects, which are spans of a run, and of all below them.
func Select(run *spans.Span, subjects []*spans.Span, calls Calls) *Selection {
	sel := &Selection{
		run: run, resources: map[string][]window{}, silent: map[string]bool{},
		requests: map[string]*spans.Span{}, calls: map[place]*spans.Span{}, starts: map[int]*spans.Span{},
	}
	parents := map[*spans.Span]*spans.Span{}
	for s, parent := range run.All() {
		parents[s] = parent
	}
	for _, subject := range subjects {
		for _, shown := range withContext(subject, parents[subject]) {
			sel.addWindow(shown, parents[shown])
			for s := range shown.All() {
				sel.add(s, calls)
			}
		}
	}
	slices.SortStableFunc(sel.Waits, func(a, b *spans.Span) int { return a.Start.Compare(b.Start) })
	return sel
}

// withContext returns what to show for a span. A wait or a step makes sense only
// beside what came before and after it.
func withContext(s, parent *spans.Span) []*spans.Span {
	switch {
	case s.Kind != spans.Wait && s.Kind != spans.Step:
	case slices.Contains([]spans.Kind{spans.Resource, spans.RPC, spans.Step, spans.Wait}, parent.Kind):
		return []*spans.Span{parent}
	case s.Kind == spans.Wait:
		return chainOf(s, parent)
	}
	return []*spans.Span{s}
}

// addWindow adds the time of a span whose lines do not name it.
func (sel *Selection) addWindow(s, parent *spans.Span) {
	switch {
	case s.Kind == spans.Run || s.Kind == spans.Phase:
		sel.all = append(sel.all, windowOf(s))
	case s.Kind == spans.PluginStart:
		sel.processes, sel.own = append(sel.processes, parent), append(sel.own, windowOf(s))
	case (s.Kind == spans.Wait || s.Kind == spans.Step) && (parent.Kind == spans.Run || parent.Kind == spans.Phase):
		sel.own = append(sel.own, windowOf(s))
	}
}

// chainOf returns a wait with the calls and waits that lead to it and follow from
// it, each of which begins as the one before ends.
func chainOf(wait, parent *spans.Span) []*spans.Span {
	const near = 5 * time.Millisecond
	links := slices.DeleteFunc(slices.Clone(parent.Children), func(s *spans.Span) bool { return s.Kind != spans.HTTP && s.Kind != spans.Wait })
	follows := func(a, b *spans.Span) bool { return a.Kind != b.Kind && b.Start.Sub(a.End).Abs() < near }
	chain, at := []*spans.Span{wait}, slices.Index(links, wait)
	for _, s := range slices.Backward(links[:at]) {
		if follows(s, chain[len(chain)-1]) {
			chain = append(chain, s)
		}
	}
	slices.Reverse(chain)
	for _, s := range links[at+1:] {
		if follows(chain[len(chain)-1], s) {
			chain = append(chain, s)
		}
	}
	return chain
}

func (sel *Selection) add(s *spans.Span, calls Calls) {
	switch s.Kind {
	case spans.Resource:
		sel.resources[s.Name] = append(sel.resources[s.Name], windowOf(s))
		sel.silent[s.Name] = len(s.Children) == 0 && s.Timing != spans.Logged
	case spans.Provider:
		sel.processes = append(sel.processes, s)
	case spans.RPC:
		sel.requests[s.Attrs.Str(spans.KeyRequestID)] = s
	case spans.HTTP:
		sel.addCall(s, calls[s.Line])
	case spans.Wait:
		sel.Waits, sel.starts[s.Line] = append(sel.Waits, s), s
	case spans.Step:
		sel.starts[s.Line] = s
	}
}

// addCall takes the calls that start on a span's line, of which the nearest in time is its own.
func (sel *Selection) addCall(s *spans.Span, calls []call) {
	if len(calls) == 0 {
		sel.starts[s.Line] = s
		return
	}
	miss := func(c call) time.Duration { return time.Duration(c.start - s.Start.UnixNano()).Abs() }
	c := slices.MinFunc(calls, func(a, b call) int { return cmp.Compare(miss(a), miss(b)) })
	sel.calls[c.request], sel.calls[c.response] = s, s
}

var unquoter = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// namedIn returns the first of the selection's resources that a line of core's
// is about, or "". One that says that another waits is about the waiter.
func (sel *Selection) namedIn(text string) string {
	if len(sel.resources) == 0 {
		return ""
	}
	text, _, _ = strings.Cut(text, "\n")
	text = unquoter.Replace(text)
	waiter, _, _ := strings.Cut(text, " waiting for")
	for i := 0; i < len(text); {
		n := event.AddressLength(text[i:])
		address := strings.TrimPrefix(text[i:i+n], "root.") // before 0.12
		if sel.resources[address] != nil && (i < len(waiter) || sel.silent[address]) {
			return address
		}
		i += max(1, n)
	}
	return ""
}
