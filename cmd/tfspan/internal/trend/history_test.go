package trend_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/trend"
	"github.com/tfspan/tfspan/spans"
)

// A world makes the runs of a history. The three spreads are log-normal.
type world struct {
	*rand.Rand
	runs, perVersion, operations int
	jitter                       float64 // between calls
	drift                        float64 // between runs, shared by all their calls
	wobble                       float64 // between runs, each operation's own
	wander                       float64 // the share of a run's drift that the next one keeps
	strays                       float64 // the chance that an operation takes four times as long in a run
}

func newWorld() world {
	return world{Rand: rand.New(rand.NewPCG(3, 4)), runs: 60, perVersion: 1, operations: 8, jitter: 0.25, drift: 0.3}
}

// A plan gives the length and the number of an operation's calls in a run.
type plan func(run, operation int) (seconds float64, calls int)

func steady(int, int) (float64, int) { return 0.3, 10 }

// stepAt scales the first operations from a run on.
func stepAt(at, operations int, factor float64) plan {
	return func(run, operation int) (float64, int) {
		if run >= at && operation < operations {
			return 0.3 * factor, 10
		}
		return steady(run, operation)
	}
}

func (w world) traces(p plan) (traces []*spans.Trace) {
	drift := w.drift * w.NormFloat64()
	for run := range w.runs {
		drift = w.wander*drift + math.Sqrt(1-w.wander*w.wander)*w.drift*w.NormFloat64()
		start := time.Date(2026, 1, 1+run, 0, 0, 0, 0, time.UTC)
		provider := spans.Service{Name: "terraform-provider-aws", Version: fmt.Sprintf("6.%d.0", run/w.perVersion)}
		root := &spans.Span{Kind: spans.Run, Service: spans.Service{Name: "terraform", Version: "1.15.5"}, Start: start}
		root.Attrs.SetStr(spans.KeyCommand, "plan")
		process := &spans.Span{Kind: spans.Provider, Name: provider.Name, Service: provider, Start: start, End: start}
		for operation := range w.operations {
			seconds, calls := p(run, operation)
			seconds *= math.Exp(drift + w.wobble*w.NormFloat64())
			if w.Float64() < w.strays {
				seconds *= 4
			}
			name := fmt.Sprint("API.Op", operation)
			for range calls {
				end := process.End.Add(time.Duration(seconds * math.Exp(w.jitter*w.NormFloat64()) * float64(time.Second)))
				process.Children = append(process.Children, &spans.Span{Kind: spans.HTTP, Name: name, Service: provider, Start: process.End, End: end})
				process.End = end
			}
		}
		phase := &spans.Span{Kind: spans.Phase, Name: "plan", Service: root.Service, Start: start, End: process.End, Children: []*spans.Span{process}}
		root.End, root.Children = phase.End, []*spans.Span{phase}
		traces = append(traces, &spans.Trace{Root: root})
	}
	return traces
}

func seriesOf(traces []*spans.Trace) []*trend.Series {
	var runs []*trend.Run
	for _, t := range traces {
		runs = append(runs, trend.NewRun(t))
	}
	return trend.Separate(runs)
}
