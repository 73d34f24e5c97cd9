package outline

import (
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
)

// symptoms are what core says when a provider dies under a request.
var symptoms = []string{
	"Plugin did not respond", "Request cancelled", // from 0.15
	"rpc error: code = Unavailable", "rpc error: code = Canceled", // 0.12 to 0.14
	"unexpected EOF", "connection is shut down",
}

func isSymptom(f *event.Failure) bool {
	return !isPanic(f) && slices.ContainsFunc(symptoms, func(s string) bool { return strings.Contains(f.Summary, s) })
}

func isPanic(f *event.Failure) bool {
	return strings.HasPrefix(f.Summary, "panic: ") || strings.HasPrefix(f.Summary, "fatal error: ")
}

// maxDeathLag is how far apart a provider's death and core's error for it are logged.
const maxDeathLag = 1500 * time.Millisecond

// explainCrashes puts a provider's panic, or else how it exited, in the place of
// the errors that only say that it stopped answering.
func (r *Run) explainCrashes() {
	if !slices.ContainsFunc(r.Failures, isSymptom) {
		return
	}
	var panicked *event.Failure
	if i := slices.IndexFunc(r.Failures, isPanic); i >= 0 {
		panicked = r.Failures[i]
	}
	dead := Providers(r.Processes).Where(func(p *Process) bool { return p.Cause != "" })
	for i, f := range r.Failures {
		r.Failures[i] = explain(f, dead, panicked)
	}
	for _, p := range r.Phases {
		for _, resource := range p.Resources {
			if resource.Failure != nil {
				own := dead.Named(p.PluginOf(resource))
				resource.Failure = explain(resource.Failure, append(own, dead...), panicked)
			}
		}
	}
}

// explain takes the likeliest of the dead processes first. panicked may be nil.
func explain(f *event.Failure, dead Providers, panicked *event.Failure) *event.Failure {
	if !isSymptom(f) {
		return f
	}
	follows := func(death event.Pos) bool { return !f.Known() || f.Time >= death.Time-int64(maxDeathLag) }
	crashed := dead.Where(func(p *Process) bool { return p.Crashed && p.Exited() && follows(p.End) })
	// A plugin that is slow to stop is killed too, but not at the time of an error.
	killed := dead.Where(func(p *Process) bool { return time.Duration(f.Time-p.End.Time).Abs() <= maxDeathLag })
	explained := *f
	switch {
	case crashed != nil:
		explained.Summary = "the provider crashed: " + crashed[0].Cause
	case panicked != nil && follows(panicked.Pos):
		explained.Summary = "the provider crashed: " + panicked.Summary
	case killed != nil:
		explained.Summary = "the provider died: " + killed[0].Cause
	}
	return &explained
}
