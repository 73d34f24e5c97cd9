package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

// A Failure is a resource that failed.
type Failure struct {
	Span    spans.SpanID
	Address string
	Error   string // empty when the log has no summary
	Line    int
	Unit    string // in a group
}

func (o Options) failures(run *spans.Span) []Failure {
	var failed []*spans.Span
	for s := range run.All() {
		if s.Failed && o.selects(s) {
			failed = append(failed, s)
		}
	}
	slices.SortStableFunc(failed, func(a, b *spans.Span) int { return a.End.Compare(b.End) })
	var list []Failure
	for _, s := range failed {
		list = append(list, Failure{s.ID, s.Name, s.Error, s.Line, run.Attrs.Str(spans.KeyUnit)})
	}
	return list
}

// An Activity is something that had not ended when the log did.
type Activity struct {
	Span    spans.SpanID
	Kind    spans.Kind
	Name    string
	Elapsed time.Duration
	Line    int
	// Doing is a phrase for the last thing that the log shows of it, such as
	// "polling SQS.GetQueueAttributes". It may be empty.
	Doing string
	Unit  string // in a group
}

// running returns the outermost unfinished pieces of work. Phases and providers
// only hold work, so the phase is listed when nothing in it is.
func running(run *spans.Span) []Activity {
	var list, phases []Activity
	var visit func(parent *spans.Span)
	visit = func(parent *spans.Span) {
		for _, s := range parent.Children {
			if s.Timing != spans.Unfinished || s.Kind == spans.Provider || isIdleProvisioner(s, parent) {
				visit(s)
				continue
			}
			activity := Activity{Span: s.ID, Kind: s.Kind, Name: s.Name, Elapsed: s.Duration(), Line: s.Line, Unit: run.Attrs.Str(spans.KeyUnit)}
			if s.Kind == spans.Phase {
				phases = append(phases, activity)
				visit(s)
				continue
			}
			activity.Doing = doing(s)
			if activity.Doing == "" && parent.Kind == spans.Provider && s.Kind != spans.Resource {
				activity.Doing = "in " + parent.Name
			}
			list = append(list, activity)
		}
	}
	visit(run)
	if len(list) == 0 {
		return phases
	}
	slices.SortStableFunc(list, func(a, b Activity) int { return cmp.Compare(b.Elapsed, a.Elapsed) })
	return list
}

func doing(s *spans.Span) string {
	if len(s.Children) == 0 {
		return ""
	}
	last := s.Children[len(s.Children)-1]
	call, waited := lastCall(s.Children)
	switch {
	case last.Kind == spans.RPC && last.Timing == spans.Unfinished:
		return cmp.Or(doing(last), "in "+last.Name)
	case last.Kind == spans.RPC:
		return cmp.Or(doing(last), "silent since "+last.Name)
	case last.Kind == spans.Step && last.Timing == spans.Unfinished:
		return "in " + last.Name
	case call == nil:
		return ""
	case waited == spans.WaitPoll:
		return "polling " + call.Name
	case call.Timing == spans.Unfinished && call.Duration() < time.Second:
		return "calling " + call.Name
	case call.Timing == spans.Unfinished:
		return "waiting " + words.Duration(call.Duration()) + " for " + call.Name
	case call.Attrs.Bool(spans.KeyThrottled):
		return "throttled on " + call.Name
	case waited == spans.WaitBackoff && call.Failed:
		return "retrying " + call.Name
	case s.End.Sub(call.End) < time.Second:
		return "just after " + call.Name
	}
	return "silent for " + words.Duration(s.End.Sub(call.End)) + " since " + call.Name
}

// lastCall returns the last call and the reason of a wait right beside it.
func lastCall(siblings []*spans.Span) (call *spans.Span, waited string) {
	for i, s := range slices.Backward(siblings) {
		if s.Kind != spans.HTTP {
			waited = cmp.Or(waited, s.Attrs.Str(spans.KeyWaitReason))
			continue
		}
		if i > 0 {
			waited = cmp.Or(waited, siblings[i-1].Attrs.Str(spans.KeyWaitReason))
		}
		return s, waited
	}
	return nil, ""
}
