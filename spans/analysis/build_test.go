package analysis

import (
	"strings"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// These build traces by hand. Times are seconds from the start of the run.

func seconds(s float64) time.Duration { return time.Duration(s*1e6+0.5) * time.Microsecond }

func span(kind spans.Kind, name string, start, end float64, children ...*spans.Span) *spans.Span {
	origin := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	return &spans.Span{
		Kind: kind, Name: name, Start: origin.Add(seconds(start)), End: origin.Add(seconds(end)),
		Timing: spans.Logged, Service: spans.Service{Name: "terraform", Version: "1.15.0"}, Children: children,
	}
}

func with(s *spans.Span, key string, value any) *spans.Span {
	s.Attrs = append(spans.Attrs{{Key: key, Value: value}}, s.Attrs...)
	return s
}

func unfinished(s *spans.Span) *spans.Span {
	s.Timing = spans.Unfinished
	return s
}

func resource(address string, start, end float64, children ...*spans.Span) *spans.Span {
	s := with(span(spans.Resource, address, start, end, children...), spans.KeyPhase, spans.PhaseApply)
	return with(with(s, spans.KeyType, "t"), spans.KeyAction, "create")
}

func after(s *spans.Span, deps ...*spans.Span) *spans.Span {
	s.Links = deps
	return s
}

// rpc takes a name such as "ReadResource aws_vpc".
func rpc(name string, start, end float64, children ...*spans.Span) *spans.Span {
	method, typeName, _ := strings.Cut(name, " ")
	s := with(span(spans.RPC, name, start, end, children...), spans.KeyRPCMethod, method)
	s.Attrs.SetStr(spans.KeyType, typeName)
	return s
}

func call(name string, start, end float64) *spans.Span { return span(spans.HTTP, name, start, end) }

func failedCall(name string, start, end float64) *spans.Span {
	s := call(name, start, end)
	s.Failed = true
	return s
}

func wait(reason string, start, end float64) *spans.Span {
	return with(span(spans.Wait, reason, start, end), spans.KeyWaitReason, reason)
}

func step(sort string, start, end float64) *spans.Span {
	return with(span(spans.Step, sort, start, end), spans.KeyStep, sort)
}

func provider(start, end float64, children ...*spans.Span) *spans.Span {
	return span(spans.Provider, "terraform-provider-p", start, end, children...)
}

func run(end float64, children ...*spans.Span) *spans.Span {
	return with(span(spans.Run, "terraform apply", 0, end, children...), spans.KeyLogLevel, "TRACE")
}

// apply returns a run that is all one walk.
func apply(slots int64, end float64, children ...*spans.Span) *spans.Span {
	return with(run(end, span(spans.Phase, spans.PhaseApply, 0, end, children...)), spans.KeyParallelism, slots)
}

func traceOf(root *spans.Span) *spans.Trace {
	trace := &spans.Trace{Root: root}
	trace.Sort()
	trace.Identify()
	return trace
}

func analyze(root *spans.Span) *Report { return Analyze(traceOf(root)) }

// answered returns a call with a status, marked as the converter would mark it.
func answered(name string, status int64, start, end float64) *spans.Span {
	s := with(call(name, start, end), spans.KeyHTTPStatus, status)
	s.Failed = status >= 400 && status != 404
	if status == 429 {
		with(s, spans.KeyThrottled, true)
	}
	return s
}

// retried returns a resource whose call gets a status twice and then succeeds.
// It takes a tenth of a second that is not lost.
func retried(address string, status int64, reason string, start, end float64) *spans.Span {
	mid := (start + end) / 2
	return resource(address, start, end,
		answered("PUT /v1/a/b/topics/{name}", status, start, start+0.1), wait(reason, start+0.1, mid),
		answered("PUT /v1/a/b/topics/{name}", status, mid, mid+0.1), wait(reason, mid+0.1, end-0.1),
		answered("PUT /v1/a/b/topics/{name}", 200, end-0.1, end))
}

func polled(address string, start, end float64) *spans.Span {
	return resource(address, start, end, wait(spans.WaitPoll, start, end-0.1), answered("Status", 200, end-0.1, end))
}

// quick returns a resource that does nothing but quick calls.
func quick(address string, start, end float64) *spans.Span {
	s := resource(address, start, end)
	for i := 0.0; start+i/4 < end; i++ {
		s.Children = append(s.Children, answered("Quick", 200, start+i/4, min(end, start+(i+1)/4)))
	}
	return s
}

func typed(typeName string, s *spans.Span) *spans.Span { return with(s, spans.KeyType, typeName) }

func inRow(resources ...*spans.Span) []*spans.Span {
	for i := 1; i < len(resources); i++ {
		after(resources[i], resources[i-1])
	}
	return resources
}

func phase(name string, start, end float64, children ...*spans.Span) *spans.Span {
	for _, child := range children {
		for s := range child.All() {
			with(s, spans.KeyPhase, name)
		}
	}
	return span(spans.Phase, name, start, end, children...)
}
