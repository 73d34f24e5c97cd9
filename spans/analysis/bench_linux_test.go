package analysis

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

// measure adds the processor's time, which other work on the machine does not lengthen.
func measure(b *testing.B, work func()) {
	used := func() float64 {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e6
	}
	b.ReportAllocs()
	runtime.GC()
	before := used()
	for b.Loop() {
		work()
	}
	b.ReportMetric((used()-before)/float64(b.N), "cpu-ms/op")
}

func BenchmarkMarkLargeApply(b *testing.B) {
	shared := os.Getenv("TFSPAN_TEST_SHARED")
	if shared == "" {
		b.Skip("TFSPAN_TEST_SHARED is not set")
	}
	log, err := os.Open(filepath.Join(shared, "logs/lab/large-apply.log.gz"))
	if err != nil {
		b.Fatal(err)
	}
	defer log.Close()
	var trace *spans.Trace
	for run, err := range convert.Runs(log, convert.Options{}) {
		if err != nil {
			b.Fatal(err)
		}
		trace = run.Trace
	}
	measure(b, func() { Mark(trace) })
}

// inTens returns n things of a second each, ten at a time.
func inTens(n int, thing func(i int, start, end float64) *spans.Span) (list []*spans.Span, end float64) {
	for i := range n {
		start := float64(i/10) + float64(i%10)/100
		list, end = append(list, thing(i, start, start+1)), start+1
	}
	return list, end
}

func address(i int) string { return fmt.Sprintf("module.m[%d].t.r[%d]", i%7, i) }

func inProvider(list []*spans.Span, end float64) *spans.Trace {
	return traceOf(apply(10, end, provider(0, end, list...)))
}

// shapes holds the ways in which a trace can be large.
var shapes = map[string]func(n int) *spans.Trace{
	"resources": func(n int) *spans.Trace {
		list, end := inTens(n, func(i int, start, end float64) *spans.Span {
			return retried(address(i), 429, spans.WaitBackoff, start, end)
		})
		for i := 10; i < n; i++ {
			after(list[i], list[i-10])
		}
		return inProvider(list, end)
	},
	"silent-resources": func(n int) *spans.Trace {
		return inProvider(inTens(n, func(i int, start, end float64) *spans.Span { return resource(address(i), start, end) }))
	},
	"built-in-resources": func(n int) *spans.Trace {
		list, end := inTens(n, func(i int, start, end float64) *spans.Span { return resource(address(i), start, end) })
		return traceOf(apply(10, end, list...))
	},
	"resources-at-once": func(n int) *spans.Trace {
		var list []*spans.Span
		for i := range n {
			list = append(list, polled(address(i), float64(i)/1e4, 100-float64(i)/1e4))
		}
		return traceOf(apply(int64(n), 100, list...))
	},
	"resources-in-a-row": func(n int) *spans.Trace {
		var list []*spans.Span
		for i := range n {
			list = append(list, polled(address(i), float64(i), float64(i+1)))
		}
		return inProvider(inRow(list...), float64(n))
	},
	"calls-of-one-resource": func(n int) *spans.Trace {
		r := resource("t.r", 0, float64(n))
		for i := range n {
			at := float64(i)
			r.Children = append(r.Children, answered("Status", 200, at, at+0.6), wait(spans.WaitPoll, at+0.6, at+1))
		}
		return inProvider([]*spans.Span{r}, float64(n))
	},
	"calls-with-no-request": func(n int) *spans.Trace {
		calls, end := inTens(n, func(i int, start, end float64) *spans.Span {
			return answered(fmt.Sprint("GET /", i%50), []int64{200, 503}[i%2], start+0.1, end-0.3)
		})
		resources, _ := inTens(n, func(i int, start, end float64) *spans.Span { return resource(address(i), start, end) })
		return inProvider(append(calls, resources...), end)
	},
	"calls-with-no-request-in-one-resource": func(n int) *spans.Trace {
		calls, end := inTens(n, func(_ int, start, end float64) *spans.Span { return answered("GET /", 200, start, end) })
		for i := range 10 {
			calls = append(calls, resource(address(i), 0, end))
		}
		return inProvider(calls, end)
	},
	"units": func(n int) *spans.Trace { return groupOf(randomEstate(rand.New(rand.NewPCG(1, 1)), n)) },
}

// BenchmarkGrowth shows what ten times the size costs, in each of [shapes].
func BenchmarkGrowth(b *testing.B) {
	for name, build := range shapes {
		for _, n := range []int{2000, 20000} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				trace := build(n)
				measure(b, func() { Analyze(trace) })
			})
		}
	}
}
