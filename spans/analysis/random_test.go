package analysis

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// randomTree returns a span with children of any kind at any times inside it,
// which a saved trace may hold although no log would give them.
func randomTree(random *rand.Rand, depth int, start, end float64) *spans.Span {
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	var s *spans.Span
	switch random.IntN(9) {
	case 0:
		s = provider(start, end)
	case 1, 2:
		s = with(resource(pick("a", "b", "c[0]", "c[1]", "d"), start, end), spans.KeyPhase, pick("plan", "apply", "validate"))
	case 3:
		s = rpc(pick("ReadResource t", "ConfigureProvider", "GetProviderSchema"), start, end)
	case 4:
		s = wait(pick("backoff", "poll", "lock", "provider_lock", "approval", "new"), start, end)
	case 5:
		s = step(pick("build_graph", "save_state", "provisioner", "install_module", "new"), start, end)
	case 6:
		s = span(spans.Phase, pick("start up", "plan", "apply"), start, end)
	default:
		s = answered(pick("X", "Y"), []int64{0, 200, 404, 429, 503}[random.IntN(5)], start, end)
	}
	s.Timing = spans.Timing(pick("logged", "logged", "inferred", "unfinished"))
	s.Children = randomChildren(random, depth-1, start, end)
	return s
}

func randomChildren(random *rand.Rand, depth int, start, end float64) (children []*spans.Span) {
	for range depth * random.IntN(3) {
		a, b := start+float64(random.IntN(9))*(end-start)/8, start+float64(random.IntN(9))*(end-start)/8
		if a != b {
			child := randomTree(random, depth, min(a, b), max(a, b))
			if len(children) > 0 && random.IntN(2) == 0 {
				after(child, children[random.IntN(len(children))])
			}
			children = append(children, child)
		}
	}
	return children
}

func TestAnyTraceHasAWholePathAndSaneCauses(t *testing.T) {
	for seed := range uint64(3000) {
		random := rand.New(rand.NewPCG(seed, 1))
		root := with(run(64, randomChildren(random, 3, 0, 64)...), spans.KeyParallelism, int64(random.IntN(3)))
		if seed%2 == 0 {
			root = apply(2, 64, root.Children...)
		}
		with(root, spans.KeyLogLevel, []string{"TRACE", "DEBUG", "INFO"}[random.IntN(3)])
		root.Timing = []spans.Timing{spans.Logged, spans.Unfinished}[random.IntN(2)]
		r := analyze(root)
		var at time.Duration
		for _, step := range r.RunPath {
			var parts time.Duration
			for _, part := range step.Breakdown {
				parts += part.Time
			}
			if step.Start != at || step.Duration <= 0 || parts != step.Duration {
				t.Fatalf("seed %d: at %s the path has %+v", seed, at, step)
			}
			at += step.Duration
		}
		if len(r.Causes) > 0 {
			Mark(&spans.Trace{Root: root})
			if c := r.Causes[0]; root.Attrs.Str(spans.KeyCauseSubject) != c.Subject || root.Attrs.Int(spans.KeyCauseSavingMS) != c.Saving.Round(time.Millisecond).Milliseconds() {
				t.Fatalf("seed %d: the marks are %v, and the cause is %+v", seed, root.Attrs, c)
			}
		}
		isOdd := func(c Cause) bool {
			return c.Saving > r.Duration || c.Subject == "" || c.Advice == "" || strings.Contains(c.Message, ": .") || c.Span == spans.SpanID{}
		}
		if at != r.Duration || slices.ContainsFunc(r.Causes, isOdd) {
			t.Fatalf("seed %d: the path ends at %s, and the causes are %+v", seed, at, r.Causes)
		}
	}
}
