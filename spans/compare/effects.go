package compare

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// An Effect is one change's part in the change of wall time, estimated from the
// path that set the length of each run. A group's is that of its own time: an
// RPC's leaves out its API calls, and a phase's leaves out all work in it.
type Effect struct {
	// Provider, Kind and Name are a group's, or a provider process's. They are
	// empty when Cause is [Drifting] or [Scheduling].
	Provider string
	Kind     spans.Kind
	Name     string
	Time     time.Duration
	// Verdict and Cause are those of the group, if there is one. A phase is
	// [NotComparable] when it stands for work that the sides do not log alike.
	Verdict Verdict
	Cause   Cause
	// Unit is set on a unit's effect. The others of a [spans.Group] are a [Chore]'s,
	// of kind [spans.Run], and the time between runs, of kind [spans.Group].
	Unit string
}

// A balance is what the accounts of one phase say.
type balance struct {
	changed map[key]time.Duration
	// moved is the time that joined or left the path without taking longer or shorter.
	moved time.Duration
}

// effects divides the change in wall time, largest part first.
func (c *comparison) effects(groups []Group) []Effect {
	if len(c.base.runs) == 0 || len(c.next.runs) == 0 {
		return nil
	}
	byKey := map[key]Group{}
	for _, g := range groups {
		byKey[g.key()] = g
	}
	accounts := map[account]time.Duration{}
	maps.Copy(accounts, c.base.path)
	maps.Copy(accounts, c.next.path)

	drift, scheduling := Effect{Cause: Drifting}, Effect{Cause: Scheduling}
	// What one log shows as a request the other may leave to its provider or phase.
	isBlurred := c.either(isPruned) || !slices.Equal(c.base.levels(), c.next.levels())
	phases := map[string]*balance{}
	for a := range accounts {
		g, isGroup := byKey[a.key]
		factor := 1.0
		if isGroup && !a.asleep && c.paces[g.Medium].Matters() {
			grew := float64(c.next.perRun(c.next.work[a])) / float64(max(1, c.base.perRun(c.base.work[a])))
			factor = between(grew, 1, g.Drift)
		}
		onPath := c.added(scale(c.base.path[a], factor), c.next.path[a])
		drift.Time += c.added(c.base.path[a], c.next.path[a]) - onPath
		// Work can add no more to the path than it grew by in all.
		k, changed := a.key, onPath
		if isBlurred && a.phase != "" && (!isGroup || g.Verdict == NotComparable) {
			k = key{kind: spans.Phase, name: a.phase}
		} else if !holdsWork(a.kind) {
			changed = between(onPath, 0, c.added(scale(c.base.work[a], factor), c.next.work[a]))
		}
		b := cmp.Or(phases[a.phase], new(balance))
		phases[a.phase] = b
		add(&b.changed, k, changed)
		b.moved += onPath - changed
	}

	times := map[key]time.Duration{}
	for _, b := range phases {
		scheduling.Time += b.settle(times)
	}
	effects := []Effect{drift, scheduling}
	for k, t := range times {
		e := Effect{Provider: k.provider, Kind: k.kind, Name: k.name, Time: t}
		if !holdsWork(k.kind) {
			e.Verdict, e.Cause = byKey[k].Verdict, byKey[k].Cause
		} else if isBlurred {
			e.Verdict = NotComparable
		}
		effects = append(effects, e)
	}
	return rankEffects(effects)
}

func rankEffects(effects []Effect) []Effect {
	slices.SortFunc(effects, func(a, b Effect) int {
		return cmp.Or(cmp.Compare(b.Time.Abs(), a.Time.Abs()),
			cmp.Compare(a.Provider, b.Provider), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Cause, b.Cause))
	})
	return slices.DeleteFunc(effects, func(e Effect) bool { return e.Time.Abs() < time.Microsecond })
}

// settle adds a phase's changes to times and returns what they do not explain.
// Work that slows until it takes over the path costs only what it exceeds the
// old path by, so what left the path is set against it; and the reverse.
func (b *balance) settle(times map[key]time.Duration) (rest time.Duration) {
	offsets := func(k key) bool { return !holdsWork(k.kind) && (b.changed[k] > 0) != (b.moved > 0) }
	var opposed time.Duration
	for k, t := range b.changed {
		if offsets(k) {
			opposed += t
		}
	}
	kept := max(0, 1-float64(b.moved.Abs())/float64(max(1, opposed.Abs())))
	rest = b.moved
	for k, t := range b.changed {
		if offsets(k) {
			rest, t = rest+t-scale(t, kept), scale(t, kept)
		}
		times[k] += t
	}
	return rest
}

// between returns the value nearest to v that lies from a to b, either way round.
func between[T cmp.Ordered](v, a, b T) T { return min(max(v, min(a, b)), max(a, b)) }

func scale(d time.Duration, factor float64) time.Duration { return time.Duration(float64(d) * factor) }
