package compare

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// An estate is what is kept of a [spans.Group], which is one run of its side.
type estate struct {
	run // its length and its flaws alone
	// units holds each unit's runs as one, by the key that [unitKeys] gives.
	units  map[string]*unit
	chores map[string][]time.Duration // by command
	// path holds the time on its critical path, and work all of it.
	path, work map[key]time.Duration
}

type unit struct {
	name string
	*Runs
}

// These kinds stand for no span. They set apart the keys of an estate's accounts.
const (
	unitKind  spans.Kind = "unit"
	choreKind spans.Kind = "chore"
)

var betweenRuns = key{kind: spans.Group}

// isChore reports whether a run is of a command that Terragrunt runs unasked. How
// many there are depends on its cache and on other units, so they are no unit's work.
func isChore(run *spans.Trace) bool {
	attrs := run.Root.Attrs
	return attrs.Str(spans.KeyLauncher) != "" && slices.Contains([]string{"init", "output", "version"}, attrs.Str(spans.KeyCommand))
}

// newEstate calls keep to add each run that is not a chore. It returns the account of every run.
func newEstate(t *spans.Trace, keep func(*Runs, *spans.Trace)) (*estate, map[spans.SpanID]entry) {
	e := &estate{run: runOf(t.Root), units: map[string]*unit{}, chores: map[string][]time.Duration{}}
	e.wall = t.Root.Duration()
	runs, parts, entries := t.Runs(), map[string][]*Runs{}, map[spans.SpanID]entry{}
	hasWork := slices.ContainsFunc(runs, func(r *spans.Trace) bool { return !isChore(r) })
	keys, launchedLevel := unitKeys(runs), ""
	for _, r := range runs {
		one := runOf(r.Root)
		if hasWork && isChore(r) {
			one.wall, one.headless = r.Root.Duration(), false
			e.chores[one.command] = append(e.chores[one.command], one.wall)
			entries[r.Root.ID] = entry{key: key{kind: choreKind, name: one.command}}
		} else {
			name, part := unitName(r), new(Runs)
			keep(part, r)
			one, parts[name] = part.runs[0], append(parts[name], part)
			if one.launched {
				launchedLevel = quieter(launchedLevel, one.level)
			}
			entries[r.Root.ID] = entry{key{kind: unitKind, name: keys[name]}, one.approval}
		}
		e.inheritFlaws(one)
		add(&e.work, entries[r.Root.ID].key, one.wall)
	}
	for name, own := range parts {
		// A console lets a stray line through now and then, which makes its run seem verbose.
		for _, part := range own {
			if part.runs[0].launched {
				part.runs[0].level = launchedLevel
			}
		}
		// A plan and its apply see the same resources.
		e.units[keys[name]] = &unit{name, asOneRun(own, func(a, b int) int { return max(a, b) })}
	}
	return e, entries
}

// An entry is the account that a run's time is booked to, and its time at the prompt.
type entry struct {
	key
	approval time.Duration
}

func (r *Runs) addEstate(t *spans.Trace) {
	e, entries := newEstate(t, (*Runs).Add)
	entries[t.Root.ID] = entry{key: betweenRuns}
	for _, step := range analysis.PathOf(t) {
		booked := entries[step.Span]
		approval := min(booked.approval, step.Duration)
		e.wall, e.approval = e.wall-approval, e.approval+approval
		add(&e.path, booked.key, step.Duration-approval)
	}
	add(&e.work, betweenRuns, e.path[betweenRuns])
	r.estates = append(r.estates, e)
}

// network.log.gz · network.jsonl
var fileEnding = regexp.MustCompile(`(\.(log|txt|json|jsonl))?(\.gz)?$`)

// unitKeys returns what each unit is matched by. One that is named for its file
// is the same unit as a log or a saved trace, unless both are in the group.
func unitKeys(runs []*spans.Trace) map[string]string {
	keys, users := map[string]string{}, map[string]int{}
	for _, r := range runs {
		if name := unitName(r); keys[name] == "" {
			keys[name] = fileEnding.ReplaceAllString(name, "")
			users[keys[name]]++
		}
	}
	for name, k := range keys {
		if k == "" || users[k] > 1 {
			keys[name] = name
		}
	}
	return keys
}

// pool returns the side with each estate as one run of the units that are wanted.
func (r *Runs) pool(wanted func(unit string) bool) *Runs {
	pooled := new(Runs)
	pooled.extend(r)
	for _, e := range r.estates {
		var parts []*Runs
		for _, k := range slices.Sorted(maps.Keys(e.units)) {
			if wanted(k) {
				parts = append(parts, e.units[k].Runs)
			}
		}
		all := asOneRun(parts, func(a, b int) int { return a + b })
		one := &all.runs[0]
		one.wall, one.approval, one.units = e.wall, e.approval, len(e.units)
		one.inheritFlaws(e.run)
		pooled.extend(all)
	}
	return pooled
}

func everyUnit(string) bool { return true }

// unitSide returns one unit's runs, and the index of the estate that each is from.
func (r *Runs) unitSide(k string) (side unit, from []int) {
	side.Runs = new(Runs)
	for i, e := range r.estates {
		if u := e.units[k]; u != nil {
			side.name, from = cmp.Or(side.name, u.name), append(from, i)
			side.extend(u.Runs)
		}
	}
	return side, from
}

// unitSet holds the key of every unit on the side.
func (r *Runs) unitSet() map[string]bool {
	set := map[string]bool{}
	for _, e := range r.estates {
		for k := range e.units {
			set[k] = true
		}
	}
	return set
}

func unitName(run *spans.Trace) string {
	return cmp.Or(run.Root.Attrs.Str(spans.KeyUnit), run.Root.Name)
}
