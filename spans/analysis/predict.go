package analysis

import (
	"fmt"
	"slices"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

// A Prediction is a walk's time at one value of -parallelism.
type Prediction struct {
	Parallelism int
	Duration    time.Duration
}

// predict returns the predictions, or why there can be none.
func (w *schedule) predict() ([]Prediction, string) {
	if reason := w.unfitForReplay(); reason != "" {
		return nil, reason
	}
	// A replay that cannot reproduce the run says nothing about any other.
	if got := w.replay(w.slots); (got - w.duration).Abs() > max(w.duration/10, 50*time.Millisecond) {
		return nil, fmt.Sprintf("a replay at the run's own -parallelism takes %s where the walk took %s, so the log is missing some of the work",
			words.Duration(got), words.Duration(w.duration))
	}
	var predictions []Prediction
	for _, slots := range []int{1, 2, 5, 10, 20, 50} {
		predictions = append(predictions, Prediction{slots, w.replay(slots)})
	}
	return predictions, ""
}

func (w *schedule) unfitForReplay() string {
	var held, covered, until, released time.Duration
	for _, t := range w.tasks {
		if t.span.Timing == spans.Unfinished {
			return "the run did not finish"
		}
		held += t.end - t.start
		covered += max(0, t.end-max(t.start, until))
		until, released = max(until, t.end), max(released, t.released)
	}
	switch {
	case w.run.Timing == spans.Unfinished || w.run.Attrs.Bool(spans.KeyInterrupted):
		return "the run did not finish"
	case w.run.Attrs.Int(spans.KeyPrunedSpans) > 0:
		return "the trace was pruned, which drops short resources and their dependencies"
	case w.detail.isBelowDebug():
		return "the log shows no dependencies; one made with TF_LOG=TRACE does"
	case w.detail.wholeSeconds && held < time.Duration(len(w.tasks))*5*time.Second:
		return "this version of Terraform logs whole seconds, too coarse for resources this quick"
	case w.detail.isTrace():
		return ""
	case w.strayTime() > held/10 || w.isMostlyUnseen() || covered < (w.intervalOf(w.scope).end-released)/2:
		return "the log does not show when every resource ran; one made with TF_LOG=TRACE does"
	}
	return ""
}

// isMostlyUnseen reports whether a walk's calls have no resources and most of
// its resources' time has no calls, so that it only bounds how long they ran.
func (w *schedule) isMostlyUnseen() bool {
	var held, unseen time.Duration
	for _, t := range w.tasks {
		held += t.end - t.start
		if t.span.Timing == spans.Inferred && len(t.span.Children) == 0 {
			unseen += t.end - t.start
		}
	}
	return unseen > held/2 && w.strayTime() > 0
}

// strayTime returns the time of the walk's calls that no resource accounts for.
func (w *schedule) strayTime() (total time.Duration) {
	for s, parent := range w.scope.All() {
		// Untyped calls before the first resource configure the provider.
		if isStray(s, parent) && (s.Kind == spans.RPC || s.End.After(w.origin)) {
			total += s.Duration()
		}
	}
	return total
}

// replay returns the walk's duration with the given number of slots. Each task
// keeps its measured duration, and the delay that it had between being
// unblocked and being ready.
func (w *schedule) replay(slots int) time.Duration {
	if w.replays == nil {
		after := make([][]int, len(w.tasks))
		w.turns = make([]turn, 0, len(w.tasks))
		for i, t := range w.tasks {
			w.turns = append(w.turns, turn{notBefore: t.released, lag: w.readyAt(t) - t.unblockedAt(), length: t.length(), needsSlot: true})
			after[i] = make([]int, len(t.deps))
			for k, dep := range t.deps {
				after[i][k] = dep.index
			}
		}
		w.order, w.replays = newOrder(after), map[int]time.Duration{}
	}
	if _, known := w.replays[slots]; !known {
		w.replays[slots] = slices.Max(w.order.replay(w.turns, slots))
	}
	return w.replays[slots]
}
