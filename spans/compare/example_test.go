package compare_test

import (
	"fmt"
	"time"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

func Example() {
	// Traces usually come from package convert. These are ten API calls each.
	trace := func(version string, latency time.Duration) *spans.Trace {
		start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
		run := &spans.Span{Kind: spans.Run, Service: spans.Service{Name: "terraform"}, Start: start, End: start}
		for range 10 {
			call := &spans.Span{
				Kind: spans.HTTP, Name: "SSM.GetParameter", Start: run.End, End: run.End.Add(latency),
				Service: spans.Service{Name: "terraform-provider-aws", Version: version},
			}
			run.Children, run.End = append(run.Children, call), call.End
		}
		return &spans.Trace{Root: run}
	}

	var before, after compare.Runs
	before.Add(trace("5.100.0", 80*time.Millisecond))
	after.Add(trace("6.46.0", 600*time.Millisecond))

	result := compare.Compare(&before, &after, compare.DefaultOptions())
	fmt.Println(result.Base.Wall, "to", result.New.Wall)
	for _, g := range result.Regressions() {
		fmt.Println(g.Name, "is", g.Verdict, "and adds", g.TimeAdded)
	}
	// Output:
	// 800ms to 6s
	// SSM.GetParameter is slower and adds 5.2s
}
