package analysis

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

// This file holds the findings about time spent outside resources.

const fewerProviders = "Every provider and alias starts again in each phase: drop unused ones"

// beforeWalk returns the run's first plan or apply, and the time before it if
// that is half the run and both start-up and plugins have a part in it.
func (e *evidence) beforeWalk() (*spans.Span, tally) {
	i := slices.IndexFunc(e.root.Children, func(s *spans.Span) bool { return s.Kind == spans.Phase && callsProviders(s.Name) })
	if i < 0 {
		return nil, tally{}
	}
	walk := e.root.Children[i]
	spent := e.timeline.share(e.root.Start, walk.Start)
	if fixed := spent.of(StartUp) + spent.of(Plugins); fixed < e.Duration/2 || !e.matters(spent.of(StartUp)) || spent.of(Plugins) < fixed/10 {
		return nil, tally{}
	}
	return walk, spent
}

func (e *evidence) slowStart() *Finding {
	const advice = "Terraform logs nothing while it reads the configuration and checksums the providers: look at the disk, the CPU and any virus scanner."
	walk, spent := e.beforeWalk()
	if walk == nil {
		silent := timeIn(e.Breakdown, StartUp)
		if !e.matters(silent) || silent < e.Duration/5 || silent == e.Duration {
			return nil
		}
		return &Finding{Code: "slow_start", AtStake: silent, Advice: advice, Message: portion(silent, e.Duration) + " passed in silence at start-up."}
	}
	f := &Finding{
		Code: "slow_start", AtStake: walk.Start.Sub(e.root.Start), Advice: advice,
		Message: fmt.Sprintf("%s passed before the %s walk started: %s in silence at start-up and %s in plugin starts and schemas.",
			portion(walk.Start.Sub(e.root.Start), e.Duration), walk.Name, words.Duration(spent.of(StartUp)), words.Duration(spent.of(Plugins))),
	}
	if spent.of(Plugins) > spent.of(StartUp) && e.pluginStarts() == nil {
		f.Advice = fewerProviders + ", or give the machine more CPU."
	}
	return f
}

func (e *evidence) pluginStarts() *Finding {
	total := timeIn(e.Breakdown, Plugins)
	if _, told := e.beforeWalk(); !e.matters(total - told.of(Plugins)) {
		return nil
	}
	processes, names := 0, []string(nil)
	for s := range e.root.All() {
		if s.Kind == spans.Provider {
			processes++
			if name := strings.TrimPrefix(s.Name, "terraform-provider-"); len(names) <= 3 && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	f := &Finding{Code: "plugin_starts", AtStake: total, Advice: fewerProviders + ", or give the machine more CPU."}
	if e.hasPhase(spans.PhasePlan) && e.hasPhase(spans.PhaseApply) {
		f.Advice = fewerProviders + ", and apply a saved plan if you have one."
	}
	if len(names) > 3 {
		names[3] = "others"
	}
	f.Message = fmt.Sprintf("Starting %s (%s) and loading schemas took %s.",
		words.Count(processes, "provider process"), strings.Join(names, ", "), portion(total, e.Duration))
	if processes == 0 {
		f.Message = "Loading providers' schemas took " + portion(total, e.Duration) + "."
	}
	return f
}

func (e *evidence) hasPhase(name string) bool {
	return slices.ContainsFunc(e.root.Children, func(s *spans.Span) bool { return s.Kind == spans.Phase && s.Name == name })
}

// cost returns a finding if a category's share matters. what takes the share.
func (e *evidence) cost(c Category, code, what, advice string) *Finding {
	spent := timeIn(e.Breakdown, c)
	if !e.matters(spent) {
		return nil
	}
	f := &Finding{Code: code, AtStake: spent, Advice: advice, Message: fmt.Sprintf(what, portion(spent, e.Duration))}
	var (
		longest *spans.Span
		most    time.Duration
	)
	for s := range e.root.All() {
		if s.Duration() > most && CategoryOf(s) == c {
			longest, most = s, s.Duration()
		}
	}
	if most >= spent/4 {
		f.Span = longest.ID
		if longest.Kind == spans.Step {
			f.Message += fmt.Sprintf(" The longest step was %s, at %s.", longest.Name, words.Duration(most))
		}
	}
	return f
}

func (e *evidence) slowCore() *Finding {
	advice := "It grows with the graph and the state: split the configuration, and avoid depends_on between large modules."
	if e.hasPhase(spans.PhaseInit) {
		advice = "In init this includes reaching the backend and verifying providers: keep .terraform between runs."
	}
	return e.cost(Core, "slow_core", "Terraform's own work took %s.", advice)
}

func (e *evidence) slowState() *Finding {
	return e.cost(State, "slow_state", "Reading and saving state took %s.", "Split the state, or run closer to its backend.")
}

func (e *evidence) slowInstall() *Finding {
	return e.cost(Install, "slow_install", "Installing providers and modules took %s.",
		"Keep .terraform between runs, or set TF_PLUGIN_CACHE_DIR and commit the lock file.")
}

func (e *evidence) lockWait() *Finding {
	return e.cost(Lock, "lock_wait", "Getting the state lock took %s.", "Check whether another run held it, and queue runs that share a state.")
}

func (e *evidence) approvalWait() *Finding {
	return e.cost(Approval, "approval_wait", "The run waited %s for approval.", "That is not Terraform's time; applying a saved plan skips the prompt.")
}

func (e *evidence) unexplained() *Finding {
	advice := "Record the run with TF_LOG=TRACE to see into it."
	switch {
	case !slices.ContainsFunc(e.root.Children, func(s *spans.Span) bool { return s.Kind == spans.Phase }):
		advice = "Set TF_LOG rather than TF_LOG_PROVIDER, so that Terraform's own lines are kept."
	case e.detail.isTrace():
		advice = "Newer versions of Terraform log more."
	}
	return e.cost(Unexplained, "unexplained", "The log does not show what happened for %s.", advice)
}
