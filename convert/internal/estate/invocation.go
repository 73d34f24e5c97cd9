package estate

import (
	"maps"
	"slices"
	"sort"
)

// An Invocation is one command of Terragrunt's.
type Invocation struct {
	Logs      []*Log // in the order in which they began
	Line      int    // of the console, on which it starts
	LastLine  int
	Concluded bool // Terragrunt printed its summary, or its last error
	Failed    bool // it printed that error
	Truncated bool // the gzip data ends early
	// Untimed holds the line of each run whose times Terragrunt dropped.
	Untimed []int

	queue       queue
	clock       clock
	first, last int64 // on that clock
	byLabel     map[string]*Log
	homes       []home
	names       namer
	needs       map[string][]string // by name
}

// A home is a line that Terragrunt did not label, and the unit that it names.
type home struct {
	line  int
	label string
}

// A Unit is a folder in which Terragrunt runs Terraform.
type Unit struct {
	Name       string
	DependsOn  []string
	OrderKnown bool // DependsOn is all that it depends on
}

// settle names the units, once all their labels are known.
func (inv *Invocation) settle() {
	labels := slices.Concat(inv.queue.listed, slices.Collect(maps.Keys(inv.byLabel)), slices.Collect(maps.Keys(inv.queue.needs)))
	for _, h := range inv.homes {
		labels = append(labels, h.label)
	}
	inv.names, inv.needs = newNamer(inv.queue.root, labels), map[string][]string{}
	latest := map[string]int{}
	for _, log := range inv.Logs {
		if name := inv.names.name(log.Label); log.Label != "" {
			latest[name] = max(latest[name], log.InConsole(log.lines))
		}
	}
	for _, log := range inv.Logs {
		log.MayBeCut = !inv.Concluded && (log.Label == "" || log.InConsole(log.lines) == latest[inv.names.name(log.Label)])
	}
	for label, dependencies := range inv.queue.needs {
		name := inv.names.name(label)
		inv.needs[name] = slices.Compact(slices.Sorted(slices.Values(append(inv.needs[name], inv.namesOf(dependencies)...))))
	}
}

func (inv *Invocation) namesOf(labels []string) (names []string) {
	for _, label := range labels {
		names = append(names, inv.names.name(label))
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Listed returns the names of the units that Terragrunt said it would run.
func (inv *Invocation) Listed() []string { return inv.namesOf(inv.queue.listed) }

// UnitOf returns the unit of a run that lies between two lines of the console. It
// returns false for a run that has no label, unless its lines name just one unit.
func (inv *Invocation) UnitOf(log *Log, from, to int) (Unit, bool) {
	label := log.Label
	if label == "" {
		before := func(line int) int {
			return sort.Search(len(inv.homes), func(i int) bool { return inv.homes[i].line >= line })
		}
		homes := inv.homes[before(from):before(max(from, to))]
		if len(homes) != 1 {
			return Unit{}, false
		}
		label = homes[0].label
	}
	name := inv.names.name(label)
	dependencies, known := inv.needs[name]
	return Unit{name, dependencies, known}, true
}
