// Package compare says what changed between two sets of runs: which calls got
// slower, which are made more often, and whether the change is more than noise.
//
// Add each run to a [Runs], then call [Compare]. A [spans.Group] counts as one run,
// and its units are matched with those of the other side.
package compare

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// Options hold the smallest change that counts. A change must reach both.
type Options struct {
	// MinRelative is a share of the smaller value, such as 0.25. It applies to
	// medians and to calls per resource.
	MinRelative float64
	// MinAbsolute applies to medians, and to the time that extra calls take in a run.
	MinAbsolute time.Duration
}

// DefaultOptions returns 25% and 100 ms.
func DefaultOptions() Options {
	return Options{MinRelative: 0.25, MinAbsolute: 100 * time.Millisecond}
}

// A Result is a comparison.
type Result struct {
	Base, New Setup
	// Groups are in order of time added, most first.
	Groups []Group
	// Effects sum to the change in wall time, largest first whatever its sign.
	Effects []Effect
	// CallChanges are in order of calls added to one resource, most first.
	CallChanges []CallChange
	// Drifts has each medium whose groups were enough, and alike enough, to show one.
	Drifts []Drift
	// Warnings say how the sides are not alike, and what would help.
	Warnings []string

	// Slowdowns counts each of the [Result.Regressions] once, most time added first.
	Slowdowns []Slowdown
	// Inconclusive says why finding no regression would be no pass, as in "the new
	// run failed". It is empty when the sides could be compared.
	Inconclusive []string
	// WallComparable says that every run finished the same command and was logged
	// well enough to time, if not to test. Otherwise the Effects are no gain or loss of speed.
	WallComparable bool

	// Units and Chores are set when the runs are each a [spans.Group]. Units are in
	// order of time added. Groups then pools those that are on both sides.
	Units  []Unit
	Chores []Chore

	sides map[string]*comparison // by [Group.Unit]
}

// Regressions returns the groups that are [Slower] or have [MoreCalls], and then
// the same of each unit and its own groups.
func (r *Result) Regressions() []Group {
	var found []Group
	for g := range r.allGroups {
		if g.Verdict.isRegression() {
			found = append(found, g)
		}
	}
	return found
}

func (r *Result) allGroups(yield func(Group) bool) {
	all := [][]Group{r.Groups}
	for _, u := range r.Units {
		all = append(all, []Group{u.Group}, u.Groups)
	}
	for _, groups := range all {
		for _, g := range groups {
			if !yield(g) {
				return
			}
		}
	}
}

// A Group is the spans that do the same work on both sides.
type Group struct {
	Unit     string // empty unless it is of one unit alone
	Provider string // such as "terraform-provider-aws"; empty for Terraform's own work
	Kind     spans.Kind
	// Name is the spans' name. Resources, which have a group only where the log
	// has no RPCs for them, go by phase and type.
	Name      string
	Base, New Stats

	// Drift is the factor by which its Medium is taken to have slowed it, or 1.
	Medium Medium
	Drift  float64

	Verdict Verdict
	// Reason says why the verdict is [NotComparable].
	Reason string
	// P is the rank test's two-sided p-value, corrected for the number of groups
	// that are API operations or, for any other group, that are not.
	// It is 1 when no test was run, as for a change below the minimum.
	P float64

	// TimeAdded is the change in Total plus Waited, for one run. Concurrent spans
	// each count, so it can exceed the change in wall time.
	TimeAdded time.Duration
	// Cause is what accounts for most of TimeAdded, which may be negative. It is a
	// description and no test, and is empty when nothing changed to speak of.
	Cause Cause
	// Through names the API operation that holds most of an RPC's TimeAdded, if one does.
	Through string
}

// Stats describe one side of a group. Counts and sums are over all of its runs.
type Stats struct {
	Count              int
	Median, P95, Total time.Duration
	// PerResource is how many of these calls a resource makes in one step, such as
	// a refresh or a create, without retries and polls. It is 0 when unknown.
	PerResource float64
	// Throttled, Retries and Polls are parts of Count.
	Throttled, Retries, Polls int
	// Waited is the sleep before the retries and polls. It is no part of Total.
	Waited time.Duration
	// Unfinished spans are in Count and the times, for as long as they were seen to run.
	Unfinished int
}

// A Verdict is what the evidence says of a group.
type Verdict string

// The verdicts.
const (
	Slower        Verdict = "slower"
	Faster        Verdict = "faster"
	Same          Verdict = "same" // tested, and no change stands out from the noise
	MoreCalls     Verdict = "more_calls"
	Added         Verdict = "added"
	Removed       Verdict = "removed"
	TooFew        Verdict = "too_few" // the samples are too few to tell a change from noise
	NotComparable Verdict = "not_comparable"
)

// A Cause is one way in which a group comes to take more or less time.
type Cause string

// The causes.
const (
	Latency    Cause = "latency"    // the length of each span
	Calls      Cause = "calls"      // the number of spans, other than by the causes below
	Resources  Cause = "resources"  // the number of resources, each making the same calls
	Throttling Cause = "throttling" // throttled attempts and their backoff
	Retries    Cause = "retries"    // other failed attempts and their backoff
	Polling    Cause = "polling"    // waiting for something to be ready

	// Only an [Effect] has these.
	Drifting   Cause = "drift"      // every discounted [Drift]
	Scheduling Cause = "scheduling" // the same work in another order, or less of it at once
)

// A pair is the two sides of a group. A side that lacks it has an empty sample.
type pair struct {
	key
	base, next *sample
}

// A comparison holds what the verdict on any group depends on.
type comparison struct {
	Options
	base, next *Runs
	unit       string
	pairs      []pair
	// These are the numbers of tests that p-values are corrected for.
	callTests, otherTests int
	paces                 map[Medium]pace
	// growth is the most that any type of resource multiplied by, or 0 if unknown.
	growth float64
}

// Compare compares the runs before a change with those after it. A side with no
// runs makes every group [NotComparable].
func Compare(base, next *Runs, opts Options) *Result {
	var result *Result
	if len(base.estates)+len(next.estates) > 0 {
		result = compareEstates(base, next, opts)
	} else {
		result = newComparison(base, next, opts).compareAlone()
	}
	if result.Inconclusive == nil && !result.isAnyTested() {
		result.Inconclusive = []string{"nothing could be tested"}
	}
	return result
}

func newComparison(base, next *Runs, opts Options) *comparison {
	c := &comparison{Options: opts, base: base, next: next, growth: greatestGrowth(base, next), paces: map[Medium]pace{}}
	c.pairs = c.findPairs()
	return c
}

// compareAlone measures the drift and counts the tests from these sides alone.
func (c *comparison) compareAlone() *Result {
	countTests(c)
	for _, medium := range media {
		if found := c.measurePace(medium); found.Groups > 0 {
			c.paces[medium] = found
		}
	}
	return c.compare()
}

func (c *comparison) compare() *Result {
	result := &Result{Base: c.base.setup(), New: c.next.setup(), CallChanges: c.callChanges(), sides: map[string]*comparison{c.unit: c}}
	for _, medium := range media {
		if found, ok := c.paces[medium]; ok {
			result.Drifts = append(result.Drifts, found.Drift)
		}
	}
	for _, p := range c.pairs {
		result.Groups = append(result.Groups, c.group(p))
	}
	slices.SortFunc(result.Groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.TimeAdded, a.TimeAdded),
			cmp.Compare(a.Provider, b.Provider), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	result.Effects = c.effects(result.Groups)
	result.Slowdowns = c.slowdowns(result.Regressions())
	result.Warnings = c.warnings(result)
	c.conclude(result)
	return result
}

func (c *comparison) findPairs() []pair {
	var pairs []pair
	for k, base := range c.base.samples {
		pairs = append(pairs, pair{k, base, cmp.Or(c.next.samples[k], new(sample))})
	}
	for k, next := range c.next.samples {
		if c.base.samples[k] == nil {
			pairs = append(pairs, pair{k, new(sample), next})
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int { return a.compare(b.key) })
	// Where RPCs are logged, a resource's time is theirs over again.
	return slices.DeleteFunc(pairs, func(p pair) bool {
		return p.kind == spans.Resource && (p.base.hasRPCs || p.next.hasRPCs ||
			c.base.logs(p.provider, spans.RPC) && c.next.logs(p.provider, spans.RPC))
	})
}

func (c *comparison) group(p pair) Group {
	g := Group{Unit: c.unit, Provider: p.provider, Kind: p.kind, Name: p.name, Base: p.base.stats(), New: p.next.stats(), P: 1}
	g.Medium = c.medium(p)
	g.Drift = c.paces[g.Medium].discount()
	g.TimeAdded = c.added(g.Base.Total+g.Base.Waited, g.New.Total+g.New.Waited)
	g.Through = c.through(p, g.TimeAdded)
	rate := c.callRate(p)
	g.Base.PerResource, g.New.PerResource = rate.base, rate.next

	g.Reason = c.obstacle(p)
	switch {
	case g.Reason != "":
		g.Verdict = NotComparable
	case g.Base.Count == 0:
		g.Verdict = Added
	case g.New.Count == 0:
		g.Verdict = Removed
	default:
		g.Verdict, g.P = c.testLatency(p)
		if g.Verdict != Slower && c.isClearRise(rate, g.New) {
			g.Verdict = MoreCalls
		}
	}
	g.Cause = c.cause(p, g)
	return g
}

// added returns the change in a sum, for one run.
func (c *comparison) added(base, next time.Duration) time.Duration {
	return c.next.perRun(next) - c.base.perRun(base)
}

// exceeds reports whether high is above low by the minimum effect.
func (o Options) exceeds(high, low time.Duration) bool {
	return high > low && high-low >= o.MinAbsolute && float64(high-low) >= o.MinRelative*float64(low)
}

func (o Options) differ(a, b time.Duration) bool { return o.exceeds(a, b) || o.exceeds(b, a) }
