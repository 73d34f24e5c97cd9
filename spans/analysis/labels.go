package analysis

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// slowCall is the shortest call, or silence of a provider, that can be a cause.
const slowCall = 500 * time.Millisecond

// A label says which cause a call or a wait would belong to.
type label struct {
	code string
	call *spans.Span // the call itself, or the one that a wait is about; may be nil
}

// labels has no entry for a quick call that went well.
type labels struct {
	of map[*spans.Span]label
	// usual is the length of an ordinary call in this run.
	usual  time.Duration
	detail logDetail
}

func labelsOf(run *spans.Span, detail logDetail) labels {
	l := labels{of: map[*spans.Span]label{}, detail: detail}
	var quick []time.Duration
	for s := range run.All() {
		if len(s.Children) > 0 {
			l.add(s.Children)
		}
		if s.Kind == spans.HTTP && !l.isSlow(s) {
			quick = append(quick, s.Duration())
		}
	}
	l.usual = median(quick)
	return l
}

func (l labels) at(s *spans.Span) label {
	if s.Kind != spans.HTTP && s.Kind != spans.Wait {
		return label{}
	}
	return l.of[s]
}

// isSlow knows that a clock of whole seconds can tick during the quickest call.
func (l labels) isSlow(call *spans.Span) bool {
	return call.Duration() >= slowCall && (!l.detail.wholeSeconds || call.Duration().Round(time.Millisecond) != time.Second)
}

// median sorts its argument. It is 0 for none.
func median(times []time.Duration) time.Duration {
	if len(times) == 0 {
		return 0
	}
	slices.Sort(times)
	return (times[len(times)/2] + times[(len(times)-1)/2]) / 2
}

// isFault reports whether a code is about calls that went wrong.
func isFault(code string) bool {
	return code == codeThrottling || code == codeRetries || code == codeNoResponse || code == codeNotFound
}

func statusOf(call *spans.Span) int { return int(call.Attrs.Int(spans.KeyHTTPStatus)) }

// isMissing reports whether a call found nothing. That is the one error which
// does not fail its span.
func isMissing(call *spans.Span) bool {
	status := statusOf(call)
	return status == http.StatusNotFound || status >= http.StatusBadRequest && !call.Failed
}

func isUnanswered(call *spans.Span) bool { return call.Attrs.Str(spans.KeyErrorType) == "no_response" }

func isSameCall(a, b *spans.Span) bool {
	return a != nil && b != nil && a.Kind == spans.HTTP && b.Kind == spans.HTTP && a.Name == b.Name
}

// faultOf returns what was wrong with a call, or "". An error that is the
// client's own is an answer like any other unless the call is made again.
func faultOf(call *spans.Span, repeated bool) string {
	switch {
	case call.Attrs.Bool(spans.KeyThrottled):
		return codeThrottling
	case isUnanswered(call):
		return codeNoResponse
	case !repeated:
		return ""
	case isMissing(call):
		return codeNotFound
	case call.Failed:
		return codeRetries
	}
	return ""
}

// add labels the calls and waits among siblings.
func (l labels) add(siblings []*spans.Span) {
	type request struct{ name, url string }
	requestOf := func(call *spans.Span) request { return request{call.Name, call.Attrs.Str(spans.KeyURL)} }
	var (
		unsettled map[request]*spans.Span // the last attempt, if it went wrong
		previous  *spans.Span
	)
	for _, s := range siblings {
		if s.Kind != spans.HTTP {
			continue
		}
		var before *spans.Span
		if len(unsettled) > 0 {
			before = unsettled[requestOf(s)]
			delete(unsettled, requestOf(s))
		}
		// A provider looks for an object, makes it and looks again: that is no retry.
		if before != nil && isMissing(before) && before != previous {
			before = nil
		}
		if before != nil {
			l.of[before] = label{faultOf(before, true), before}
		}
		switch code := faultOf(s, before != nil); {
		case code != "":
			l.of[s] = label{code, s}
		case s.Timing == spans.Unfinished && l.isSlow(s) && l.of[before].code == codeNoResponse:
			l.of[s] = label{codeNoResponse, s}
		case l.isSlow(s):
			l.of[s] = label{codeSlowAPI, s}
		}
		if s.Failed || isMissing(s) {
			if unsettled == nil {
				unsettled = map[request]*spans.Span{}
			}
			unsettled[requestOf(s)] = s
		}
		previous = s
	}
	for i, s := range siblings {
		if s.Kind == spans.Wait {
			l.addWait(s, siblings[:i], siblings[i+1:])
		}
	}
}

// addWait labels a wait by the call that it follows, and the check that it leads to.
func (l labels) addWait(wait *spans.Span, earlier, later []*spans.Span) {
	before := nearestCall(slices.Backward(earlier), func(s *spans.Span) time.Duration { return s.End.Sub(wait.Start) })
	next := nearestCall(slices.All(later), func(s *spans.Span) time.Duration { return s.Start.Sub(wait.End) })
	fault := l.of[before]
	switch reason := wait.Attrs.Str(spans.KeyWaitReason); {
	case reason == spans.WaitProviderLock:
		l.of[wait] = label{code: codeProviderLock}
	case reason != spans.WaitBackoff && reason != spans.WaitPoll:
	case wait.Attrs.Bool(spans.KeyThrottled) && fault.code != codeThrottling:
		l.of[wait] = label{code: codeThrottling}
	case isFault(fault.code):
		l.of[wait] = fault
	case (reason == spans.WaitBackoff || isSameCall(before, next)) && before != nil && faultOf(before, true) != "":
		l.of[before] = label{faultOf(before, true), before}
		l.of[wait] = l.of[before]
	case reason == spans.WaitBackoff:
		l.of[wait] = label{code: codeRetries}
	default:
		l.of[wait] = label{codePolling, cmp.Or(next, before)}
		if next != nil && l.of[next].code == "" {
			l.of[next] = label{codePolling, next}
		}
	}
}

// nearestCall returns the call at the least distance among the first few
// siblings, or nil. Calls with no resource have many others in between.
func nearestCall(siblings func(yield func(int, *spans.Span) bool), distance func(*spans.Span) time.Duration) (nearest *spans.Span) {
	left := 200
	for _, s := range siblings {
		if s.Kind == spans.HTTP && (nearest == nil || distance(s).Abs() < distance(nearest).Abs()) {
			nearest = s
		}
		left--
		if left == 0 || nearest != nil && distance(nearest) == 0 {
			break
		}
	}
	return nearest
}
