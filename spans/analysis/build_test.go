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
