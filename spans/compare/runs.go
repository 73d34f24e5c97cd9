package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// Runs is one side of a comparison: one run, or repeats of it. It keeps a few
// numbers for each span and no trace. The zero value is empty and ready for use.
type Runs struct {
	runs    []run
	samples map[key]*sample
	callers map[caller]tally // the spans of each sort that could have made calls
	logged  map[key]bool     // the kinds that each provider has; name is empty
	// path holds the time on the runs' paths, and work all of it, on a path or not.
	path, work map[account]time.Duration

	estates []*estate // which have no part in the fields above
}

// A run is what is kept of a trace besides its samples.
type run struct {
	command, level string
	parallelism    int
	core           spans.Service
	providers      map[spans.Service]bool
	wall, approval time.Duration
	// census counts the resources of each type, and the provider processes.
	census           map[caller]int
	resources, units int

	launched bool // Terragrunt started it

	applies, failed, cutShort, headless, pruned, redacted, untimed bool
}

// A Setup describes one side. Each list holds the distinct values of its runs, sorted.
type Setup struct {
	Runs        int
	Commands    []string
	LogLevels   []string
	Parallelism []int
	Core        []spans.Service
	Providers   []spans.Service
	// Resources is the most instances that a run shows, data sources included.
	// Below TRACE a log may not show them all.
	Resources int
	// Units is the most that a [spans.Group] has, or 0 for single runs.
	Units int
	// Wall is the mean length of a run without Approval, its mean time at the prompt.
	Wall, Approval time.Duration
}

func (r *Runs) setup() Setup {
	s := Setup{
		Runs:        len(r.runs),
		Commands:    distinct(r.runs, func(one run) string { return one.command }),
		LogLevels:   r.levels(),
		Parallelism: distinct(r.runs, func(one run) int { return one.parallelism }),
	}
	core, providers := map[spans.Service]bool{}, map[spans.Service]bool{}
	for _, one := range r.runs {
		core[one.core] = true
		maps.Copy(providers, one.providers)
		s.Resources, s.Units = max(s.Resources, one.resources), max(s.Units, one.units)
		s.Wall += one.wall
		s.Approval += one.approval
	}
	s.Core, s.Providers = sortedServices(core), sortedServices(providers)
	s.Wall, s.Approval = r.perRun(s.Wall), r.perRun(s.Approval)
	return s
}

// distinct returns the known values of a property, sorted.
func distinct[T cmp.Ordered](runs []run, property func(run) T) []T {
	var values []T
	var unknown T
	for _, one := range runs {
		if value := property(one); value != unknown {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func sortedServices(set map[spans.Service]bool) []spans.Service {
	return slices.SortedFunc(maps.Keys(set), func(a, b spans.Service) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Version, b.Version))
	})
}

func (r *Runs) perRun(sum time.Duration) time.Duration {
	return sum / time.Duration(max(1, len(r.runs)))
}

func (r *Runs) any(is func(run) bool) bool { return slices.ContainsFunc(r.runs, is) }

func (r *Runs) logs(provider string, kind spans.Kind) bool {
	return r.logged[key{provider: provider, kind: kind}]
}

func isPruned(r run) bool     { return r.pruned }
func isUntimed(r run) bool    { return r.untimed }
func isCutShort(r run) bool   { return r.cutShort }
func isIncomplete(r run) bool { return r.failed || r.cutShort || r.headless }
func isBelowTrace(r run) bool { return r.level != "TRACE" }
func isHeadless(r run) bool   { return r.headless }
func isQuiet(r run) bool      { return slices.Index(levels, r.level) > slices.Index(levels, "DEBUG") }
func isApply(r run) bool      { return r.applies }
func isRedacted(r run) bool   { return r.redacted }
