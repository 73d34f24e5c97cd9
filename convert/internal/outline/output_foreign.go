package outline

import (
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/spans"
)

// ownOutput returns what of a separate file of output is this run's, given how the
// log alone ends. Lines with times tell by those.
func (r *Run) ownOutput(output []event.Event, ending Ending) (own printedRun, use OutputUse) {
	run := r.Facts
	own = readOutput(run, output)
	if r.Invocation != nil || slices.ContainsFunc(output, func(e event.Event) bool { return e.At().Known() }) {
		return own, OutputUse{Foreign: own.isEmpty()}
	}
	whole := !ending.LeftOpen && r.isWhole()
	change := slices.IndexFunc(own.lines, func(line *event.UILine) bool { return isChange(line.Action) })
	if whole && r.Last().Name == spans.PhasePlan && change >= 0 {
		own, use.GoesOn = printedRun{lines: own.lines[:change]}, true
	}
	if own.isEmpty() || r.contradicts(own, whole) {
		return printedRun{}, OutputUse{Foreign: true}
	}
	return own, use
}

// isWhole reports whether the log has all of a run that seems to have ended, and
// so can say what did not happen. At DEBUG only a provider's exit marks the end of
// an apply, so one that goes on without a provider looks the same as one that is over.
func (r *Run) isWhole() bool {
	run, last := r.Facts, r.Last()
	if run.Banner == nil || run.Operations != 1 || run.MixedAt != 0 || run.End.Level < event.Debug {
		return false
	}
	if run.Completed.Known() || len(run.Failures) > 0 {
		return true
	}
	return last.Name == spans.PhaseApply && len(r.ProvidersIn(last)) > 0 &&
		!slices.ContainsFunc(last.Resources, func(r *Resource) bool { return r.Node.Type == event.BuiltInType })
}

func isChange(action string) bool {
	return action == "create" || action == "update" || action == "delete"
}

// contradicts reports whether human output says what the log rules out. What it
// lacks proves nothing, since it may be only a part.
func (r *Run) contradicts(given printedRun, whole bool) bool {
	addresses := given.byAddress(r.Facts).order
	return len(addresses) > 0 && !slices.ContainsFunc(addresses, func(a *printedAddress) bool { return r.mayKnow(a.node) }) ||
		slices.ContainsFunc(addresses, func(a *printedAddress) bool { return r.deniesChanges(a, whole) }) ||
		logsErrors(r.Facts.Banner) && r.deniesOutcome(given, whole)
}

// mayKnow reports whether the log has an instance or its block, or could not have had it.
func (r *Run) mayKnow(node *event.Node) bool {
	return slices.ContainsFunc(r.Phases, func(p *Phase) bool { return p.knows(node.Address) || p.Served[node.Config] != "" }) ||
		!slices.ContainsFunc(r.Phases, func(p *Phase) bool { return p.Listed })
}

// logsErrors reports whether a release logs each error of a vertex.
func logsErrors(banner *event.RunStart) bool {
	return banner != nil && banner.Version != "" && !strings.HasPrefix(banner.Version, "0.") && !strings.HasPrefix(banner.Version, "1.0.")
}

// deniesChanges reports whether the output has a change that the run did not
// make, or gives one a length that it did not have.
func (r *Run) deniesChanges(a *printedAddress, whole bool) bool {
	p := r.Last()
	return slices.ContainsFunc(a.changes, func(c printedChange) bool {
		if !isChange(c.action) || p.Name != spans.PhaseApply || r.Facts.End.First.Coarse {
			return false
		}
		var made []*Resource
		for _, visit := range p.VisitsTo(a.node.Address) {
			if visit.Action == c.action || visit.Action == "replace" || !visit.Applied() {
				made = append(made, visit)
			}
		}
		if len(made) == 1 && c.elapsed >= 0 && made[0].Applied() && len(r.Facts.Flaws) == 0 {
			return !p.mayLast(made[0], c.elapsed, whole)
		}
		return whole && len(made) == 0
	})
}

// mayLast reports whether a change can have taken about as long as was printed.
func (p *Phase) mayLast(r *Resource, elapsed time.Duration, whole bool) bool {
	const slack = 2 * printedRounding
	after := r.Steps[r.FirstStep(event.Applying, event.ApplyStarted):]
	if i := slices.IndexFunc(after, func(s facts.Step) bool { return s.Kind == event.Returned }); i >= 0 && after[i].Time-after[0].Time > int64(elapsed)+slack {
		return false
	}
	switch {
	case r.Ready.Known() && r.Done.Known():
		return int64(elapsed) <= r.Done.Time-r.Ready.Time+slack
	case whole:
		return int64(elapsed) <= p.End.Time-p.Start.Time+slack
	}
	return true
}

// deniesOutcome reports whether the output fails what the log has succeed, or
// the other way round.
func (r *Run) deniesOutcome(given printedRun, whole bool) bool {
	failed := map[string]bool{} // the blocks with a logged error
	for _, f := range r.Facts.Failures {
		if f.Node != nil && !f.Printed {
			failed[f.Node.Config] = true
		}
	}
	if slices.Contains(given.shown, event.Completed) && len(given.failures) == 0 {
		return len(failed) > 0 && r.Last().Name == spans.PhaseApply
	}
	return slices.ContainsFunc(given.failures, func(f *event.Failure) bool {
		if f.Node == nil {
			// An error can follow the walk, as when the state cannot be saved. It
			// then also follows the lines of the changes.
			return whole && len(r.Facts.Failures) == 0 && len(given.lines) == 0 && slices.ContainsFunc(r.Last().Visits, (*facts.Visit).Applied)
		}
		visit := lastVisitTo(r.Phases, f.Node)
		succeeded := visit != nil && visit.Applied() && !visit.Deletes && visit.Done.Known()
		return !failed[f.Node.Config] && (whole || succeeded)
	})
}
