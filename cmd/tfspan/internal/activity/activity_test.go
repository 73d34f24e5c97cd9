package activity

import (
	"fmt"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// The log of each test ends at second 10, and the present is second 12.
const logEnd, present = 10, 12

func second(n int) time.Time { return time.Date(2025, 1, 1, 0, 0, n, 0, time.UTC) }

// open is the end of a span that has none.
const open = -1

// span takes attributes as keys and values in turn, and children.
func span(kind spans.Kind, name string, start, end int, parts ...any) *spans.Span {
	s := &spans.Span{Kind: kind, Name: name, Start: second(start), End: second(end), Timing: spans.Logged}
	if end == open {
		s.End, s.Timing = second(logEnd), spans.Unfinished
	}
	for i := 0; i < len(parts); i++ {
		if child, ok := parts[i].(*spans.Span); ok {
			s.Children = append(s.Children, child)
			continue
		}
		s.Attrs = append(s.Attrs, spans.Attr{Key: parts[i].(string), Value: parts[i+1]})
		i++
	}
	s.Failed = s.Attrs.Get(spans.KeyErrorType) != nil
	return s
}

func call(start, end int, attrs ...any) *spans.Span {
	return span(spans.HTTP, "IAM.CreateRole", start, end, append(attrs, spans.KeyServerAddress, "iam.test")...)
}

func wait(reason string, start, end int, attrs ...any) *spans.Span {
	return span(spans.Wait, reason, start, end, append(attrs, spans.KeyWaitReason, reason)...)
}

func applying(work ...any) *spans.Span {
	return span(spans.RPC, "ApplyResourceChange a", 0, open, append(work, spans.KeyRPCMethod, "ApplyResourceChange")...)
}

func runOf(work ...any) *spans.Trace {
	provider := span(spans.Provider, "terraform-provider-a", 0, open, work...)
	return &spans.Trace{Root: span(spans.Run, "tofu apply", 0, open, spans.KeyParallelism, int64(4), span(spans.Phase, "apply", 0, open, provider))}
}

func TestWhatAResourceIsDoing(t *testing.T) {
	const resends, status, fault = spans.KeyResendCount, spans.KeyHTTPStatus, spans.KeyErrorType
	for want, work := range map[string]*spans.Span{
		"provider 0: in ApplyResourceChange, with no call logged":   applying(),
		"core 0: in Terraform, after PlanResourceChange":            span(spans.RPC, "", 0, 1, spans.KeyRPCMethod, "PlanResourceChange"),
		"provisioner 0: in provisioner local-exec for 7s":           span(spans.Step, "provisioner local-exec", 5, open, spans.KeyStep, spans.StepProvisioner),
		"api 1: calling IAM.CreateRole":                             applying(call(10, open)),
		"api 1: calling IAM.CreateRole (a guess)":                   applying(call(10, open, spans.KeyParentGuessed, true)),
		"api 1: no answer from iam.test for 11s, to IAM.CreateRole": applying(wait(spans.WaitPoll, 0, open), call(1, open)),
		"api 2: throttled on IAM.CreateRole, attempt 2":             applying(call(1, 2, spans.KeyThrottled, true), call(10, open, resends, int64(1))),
		"api 2: retrying IAM.CreateRole, attempt 2":                 applying(call(1, 2), call(10, open, resends, int64(1))),
		"backoff 9: throttled on IAM.CreateRole, attempt 9":         applying(call(1, 2, spans.KeyThrottled, true, resends, int64(8))),
		"backoff 1: throttled on IAM.CreateRole":                    applying(call(1, 2), wait(spans.WaitBackoff, 2, open, spans.KeyThrottled, true)),
		"backoff 1: got 503 from IAM.CreateRole":                    applying(call(1, 2, status, int64(503), fault, "503")),
		"backoff 1: got no answer to IAM.CreateRole":                applying(call(1, 2, fault, "no_response"), wait(spans.WaitBackoff, 2, open)),
		"backoff 0: sleeping for a rate limit":                      applying(wait(spans.WaitBackoff, 2, open, spans.KeyThrottled, true)),
		"poll 1: polling IAM.CreateRole, 2 times so far, not found": applying(call(1, 2), wait(spans.WaitPoll, 2, 5), call(5, 6, status, int64(404))),
		"poll 1: waiting for the operation begun by IAM.CreateRole": applying(call(1, 2, spans.KeyOperation, spans.OperationStart)),
		"provider 1: silent for 10s since IAM.CreateRole":           applying(call(1, 2, status, int64(403), fault, "403")),
		"provider 1: just after IAM.CreateRole":                     applying(call(9, 10)),
		"provider_lock 0: " + waitTexts[spans.WaitProviderLock]:     applying(wait(spans.WaitProviderLock, 0, open)),
	} {
		task := At(runOf(span(spans.Resource, "a.b", 0, open, work)), second(present)).Running[0]
		if got := fmt.Sprintf("%s %d: %s", task.Category, task.Attempts, task.Text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestTheStatusOfARun(t *testing.T) {
	resource := func(name, phase string, start, end int, parts ...any) *spans.Span {
		return span(spans.Resource, name, start, end, append(parts, spans.KeyPhase, phase)...)
	}
	abandoned := resource("a.abandoned", "apply", 0, open)
	abandoned.End = second(3)
	trace := runOf(
		resource("a.planned", "plan", 0, 1), resource("a.done", "apply", 0, 1), resource("a.failed", "apply", 0, 1, spans.KeyErrorType, "x"), abandoned,
		resource("a.replaced", "apply", 0, 1), resource("a.replaced", "apply", 5, open), resource("a.slow", "apply", 1, open),
		span(spans.RPC, "ConfigureProvider", 2, open, call(2, open)),
	)
	s := At(trace, second(present))
	got := fmt.Sprintln(s.Phase, s.Elapsed, s.Silence, s.Slots, s.Done, s.Failed)
	for _, task := range append(s.Running, s.Other...) {
		got += fmt.Sprintln(task.Name, task.Elapsed, task.Operation)
	}
	if want := "apply 12s 2s 4 2 1\na.slow 11s \na.replaced 7s \nterraform-provider-a 10s IAM.CreateRole\n"; got != want {
		t.Errorf("got:\n%s", got)
	}

	extend(trace.Root, second(logEnd), second(present))
	for s := range trace.Root.All() {
		if extended := s.End.Equal(second(present)); extended != (s.Timing == spans.Unfinished && s != abandoned) {
			t.Errorf("%s ends at %s", s.Name, s.End)
		}
	}
}
