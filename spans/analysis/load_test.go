package analysis

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// levelsOf writes each stretch as its length and its mean levels.
func levelsOf(loads []Load) (lines []string) {
	for _, l := range loads {
		line := l.Duration.String()
		for _, p := range l.Slots {
			line += fmt.Sprintf(" %s=%g", p.Category, float64(p.Time)/float64(l.Duration))
		}
		if l.Queued > 0 {
			line += fmt.Sprintf(" queued=%g", float64(l.Queued)/float64(l.Duration))
		}
		for _, p := range l.Outside {
			line += fmt.Sprintf(" (%s)", p.Category)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestLoads(t *testing.T) {
	for name, c := range map[string]struct {
		run  *spans.Span
		want []string
	}{
		"a queue": {
			apply(1, 7, step(spans.StepReadState, 0, 1), provider(1, 6,
				resource("a", 1, 4, call("GET", 1, 2), wait(spans.WaitBackoff, 2, 4)),
				with(resource("b", 4, 6), spans.KeyQueuedMS, int64(3000)))),
			[]string{"1s (state)", "1s api=1 queued=1", "2s backoff=1 queued=1", "2s provider=1", "1s (core)"},
		},
		"a resource holds one slot however much it does at once": {
			apply(10, 2, provider(0, 2,
				resource("a", 0, 2, call("GET", 0, 2), call("GET", 0, 2), call("GET", 0, 2), wait(spans.WaitPoll, 0, 2)),
				resource("b", 0, 2, wait(spans.WaitPoll, 0, 2)))),
			[]string{"2s poll=1.25 api=0.75"},
		},
		"calls with no resource stand for silent ones and add no slot": {
			apply(10, 4, provider(0, 4,
				resource("a", 0, 3), resource("b", 0, 3),
				call("GET", 0, 4), call("GET", 1, 3), call("GET", 1, 3))),
			[]string{"1s provider=1 api=1", "2s api=2", "1s (api)"},
		},
		"so does a request with no resource": {
			apply(10, 3, provider(0, 3,
				resource("a", 0, 3, rpc("UpgradeResourceState t", 0, 1)),
				rpc("ReadResource t", 1, 3, call("GET", 2, 3)))),
			[]string{"1s provider=1", "1s provider=1", "1s api=1"},
		},
		"the time to write a line is no queue": {
			apply(10, 2, provider(1, 2, with(resource("a", 1, 2), spans.KeyQueuedMS, int64(2)))),
			[]string{"1s (core)", "1s provider=1"},
		},
		"an empty run": {run(3), []string{"3s (unexplained)"}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := levelsOf(Loads(traceOf(c.run), 100)); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestLoadsJoinOnlyShortStretchesAndLoseNoTime(t *testing.T) {
	var resources []*spans.Span
	for i := range 1000 {
		at := float64(i) / 10
		resources = append(resources, resource(fmt.Sprint("r", i), at, at+0.05, call("GET", at, at+0.05)))
	}
	trace := traceOf(apply(10, 200, provider(0, 200, append(resources, resource("straggler", 100, 200, wait(spans.WaitPoll, 100, 200)))...)))
	for _, limit := range []int{2, 3, 50, 2000} {
		loads := Loads(trace, limit)
		var whole, api time.Duration
		for _, l := range loads {
			whole, api = whole+l.Duration, api+timeIn(l.Slots, API)
		}
		if len(loads) > limit || whole != seconds(200) || api != seconds(50) {
			t.Errorf("a limit of %d gave %d stretches of %v with %v of calls, want 3m20s with 50s", limit, len(loads), whole, api)
		}
		if last := levelsOf(loads)[len(loads)-1]; limit >= 50 && last != "1m40s poll=1" {
			t.Errorf("a limit of %d blurred the straggler: %s", limit, last)
		}
	}
}
