package compare

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A Unit is one unit of a [spans.Group] on the two sides. Its Group is of kind
// [spans.Run], and has the length of its runs without the [Chore]s. Through names
// the group that holds most of the change, if one does.
type Unit struct {
	Group
	// Groups are its own, as in [Result]. A unit that is on one side has none.
	Groups []Group
}

// A Chore is the runs of a command that Terragrunt runs unasked, such as init and
// output, in all units. They are counted and not tested.
type Chore struct {
	Command   string
	Base, New Stats
	TimeAdded time.Duration // for one run of the whole
}

// A match is one unit's two sides.
type match struct {
	*comparison
	key, name string
	result    *Result // nil unless it is on both
}

// compareEstates tests the units that both sides have: together, which shows a
// change that each has too few calls for, and then each alone.
func compareEstates(base, next *Runs, opts Options) *Result {
	before, after := base.unitSet(), next.unitSet()
	shared := maps.Clone(before)
	maps.DeleteFunc(shared, func(k string, _ bool) bool { return !after[k] })
	isMixed := len(base.runs)+len(next.runs) > 0
	wanted := func(k string) bool { return isMixed || len(shared) == 0 || shared[k] }
	whole := newComparison(base.pool(wanted), next.pool(wanted), opts)
	r := whole.compareAlone()
	if isMixed {
		r.Effects = nil
		r.doubtWall("a group of runs is set against a single run")
		return r
	}

	all := maps.Clone(before)
	maps.Copy(all, after)
	matches := whole.matchUnits(base, next, slices.Sorted(maps.Keys(all)))
	units := whole.judgeUnits(matches)
	r.Effects, r.Chores = whole.estateEffects(base, next, units), whole.chores(base, next)
	for _, m := range matches {
		r.Units = append(r.Units, units[m.key])
		r.addSlowdowns(m, units[m.key])
		r.sides[m.name] = m.comparison
	}
	slices.SortStableFunc(r.Units, func(a, b Unit) int { return cmp.Compare(b.TimeAdded, a.TimeAdded) })
	slices.SortStableFunc(r.Slowdowns, byTimeAdded)
	// A console that is cut off between two runs shows it in no other way.
	if 2*len(shared) <= len(before) && r.WallComparable {
		r.doubtWall("half or more of the base's units are missing from the new side")
	}
	return r
}

func (r *Result) doubtWall(reason string) {
	r.Inconclusive, r.WallComparable = append(r.Inconclusive, reason), false
}

// matchUnits compares each unit at the pace of the whole. Their tests are one
// family, so that many units raise no more false alarms than one.
func (c *comparison) matchUnits(base, next *Runs, keys []string) (matches []match) {
	var family []*comparison
	for _, k := range keys {
		before, fromBase := base.unitSide(k)
		after, fromNext := next.unitSide(k)
		m := match{comparison: newComparison(before.Runs, after.Runs, c.Options), key: k, name: cmp.Or(after.name, before.name)}
		m.unit = m.name
		for medium, p := range c.paces {
			m.paces[medium] = pace{p.Drift, pick(p.base, fromBase), pick(p.next, fromNext)}
		}
		matches, family = append(matches, m), append(family, m.comparison)
	}
	countTests(family...)
	for i, m := range matches {
		if len(m.base.runs) > 0 && len(m.next.runs) > 0 {
			matches[i].result = m.compare()
		}
	}
	return matches
}

func pick(values []float64, indices []int) (picked []float64) {
	for _, i := range indices {
		picked = append(picked, values[i])
	}
	return picked
}

// addSlowdowns adds what is slow in a unit, unless it is slow in the whole, and
// then the unit itself, unless those account for it.
func (r *Result) addSlowdowns(m match, u Unit) {
	if m.result == nil {
		return
	}
	for _, s := range m.result.Slowdowns {
		i := slices.IndexFunc(r.Slowdowns, func(whole Slowdown) bool { return whole.Unit == "" && whole.covers(s.key()) })
		if i < 0 {
			r.Slowdowns = append(r.Slowdowns, s)
		} else {
			r.Slowdowns[i].Echoes = slices.Concat(r.Slowdowns[i].Echoes, []Group{s.Group}, s.Echoes)
		}
	}
	if u.Verdict == Slower {
		r.Slowdowns = fold(r.Slowdowns, u.Group, func(inner Group) time.Duration {
			i := slices.IndexFunc(u.Groups, func(g Group) bool { return g.key() == inner.key() })
			if i < 0 || inner.Unit != "" && inner.Unit != u.Unit {
				return 0
			}
			return u.Groups[i].TimeAdded
		})
	}
}

func (s Slowdown) covers(k key) bool {
	return s.key() == k || slices.ContainsFunc(s.Echoes, func(g Group) bool { return g.Unit == "" && g.key() == k })
}

func (c *comparison) chores(base, next *Runs) (chores []Chore) {
	var sides [2]map[string][]time.Duration
	commands := map[string]bool{}
	for i, side := range []*Runs{base, next} {
		sides[i] = map[string][]time.Duration{}
		for _, e := range side.estates {
			for command, lengths := range e.chores {
				commands[command], sides[i][command] = true, append(sides[i][command], lengths...)
			}
		}
	}
	for _, command := range slices.Sorted(maps.Keys(commands)) {
		before, after := statsOf(sides[0][command]), statsOf(sides[1][command])
		chores = append(chores, Chore{command, before, after, c.added(before.Total, after.Total)})
	}
	return chores
}

func statsOf(lengths []time.Duration) Stats { return (&sample{all: lengths}).stats() }

// estateEffects divides the change in wall time among the units, the chores and
// the time between runs, as [comparison.effects] does within a phase.
func (c *comparison) estateEffects(base, next *Runs, units map[string]Unit) []Effect {
	var path, work [2]map[key]time.Duration
	accounts := map[key]time.Duration{}
	for i, side := range []*Runs{base, next} {
		for _, e := range side.estates {
			addAll(&path[i], e.path)
			addAll(&work[i], e.work)
			maps.Copy(accounts, e.path)
		}
	}
	var b balance
	for k := range accounts {
		onPath := c.added(path[0][k], path[1][k])
		changed := between(onPath, 0, c.added(work[0][k], work[1][k]))
		add(&b.changed, k, changed)
		b.moved += onPath - changed
	}
	times := map[key]time.Duration{}
	effects := []Effect{{Cause: Scheduling, Time: b.settle(times)}}
	for k, t := range times {
		switch u := units[k.name]; k.kind {
		case unitKind:
			effects = append(effects, Effect{Unit: u.Unit, Kind: spans.Run, Name: u.Name, Time: t, Verdict: u.Verdict, Cause: u.Cause})
		case choreKind:
			effects = append(effects, Effect{Kind: spans.Run, Name: k.name, Time: t})
		default:
			effects = append(effects, Effect{Kind: spans.Group, Time: t})
		}
	}
	return rankEffects(effects)
}
