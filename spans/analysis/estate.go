package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// An Estate is what a [Report] adds for a [spans.Group]: the runs of Terragrunt's
// units, of a script, or of logs that were joined.
type Estate struct {
	// Launcher is "terragrunt" if the time between the runs is its own, or else empty.
	Launcher string
	// Runs holds each run's own report, in order of start.
	Runs []*Report
	// Units is slowest first. A folder in which outputs were only read is no unit.
	Units []Unit
	// CriticalPath is the chain of units that set the group's length, first to last.
	CriticalPath []UnitStep
	// Between is the time on that path in no run, which is the launcher's own.
	// Outputs is the time on it of the runs that read a dependency's outputs.
	Between, Outputs time.Duration
	// Repeats is what was done more than once, most time first.
	Repeats []Repeat
}

// A Unit is the runs in one folder, or of one log. Those that Terragrunt made
// there for another unit's sake do not count.
type Unit struct {
	Name string
	// Duration is how long it was in progress.
	Duration time.Duration
	Commands []string // of its runs, in order
	Outcome  Outcome  // the worst of them
	OnPath   bool
	Span     spans.SpanID // its longest run
	// Breakdown divides Duration as its runs' own paths are divided.
	Breakdown []Part
}

// A UnitStep is a unit on the critical path.
type UnitStep struct {
	Unit string
	Span spans.SpanID // its longest run
	// Delay is the time since the step before ended, or since the group began.
	Delay, Duration time.Duration
	// WaitedFor is [Dependency] where that is known. [Slot] and [Earlier] are
	// inferred from time.
	WaitedFor Blocker
	// Breakdown sums to Duration, largest part first.
	Breakdown []Part
}

// A Repeat is a command, the installing of one thing, or the start of one provider.
type Repeat struct {
	Group
	Kind spans.Kind // [spans.Run], [spans.Step] or [spans.Provider]
	// OnPath is the part of Total that is in the runs of the critical path.
	OnPath time.Duration
}

func (o Options) analyzeGroup(trace *spans.Trace) *Report {
	root := trace.Root
	e := newEstate(trace, o.Analyze)
	main := slices.MaxFunc(e.members, longerMember)
	r := &Report{
		Name: root.Name, Span: root.ID, Service: root.Service, LogLevel: main.LogLevel,
		Start: root.Start, Duration: root.Duration(), Outcome: OutcomeOf(trace), Providers: providersOf(root),
		Estate:  &Estate{Launcher: e.launcher},
		Caveats: append(e.caveats(main), caveats(root, detailOf(main.span))...), Warnings: root.Warnings(),
	}
	warned := map[string]bool{}
	for _, w := range r.Warnings {
		warned[w.Message] = true
	}
	for _, m := range e.members {
		r.Estate.Runs = append(r.Estate.Runs, m.Report)
		r.Failures, r.Running = append(r.Failures, m.Failures...), append(r.Running, m.Running...)
		for _, w := range m.Warnings {
			if !warned[w.Message] {
				warned[w.Message], r.Warnings = true, append(r.Warnings, w)
			}
		}
	}
	r.addTotals(root, o)
	if e.isUntimed() {
		r.TimesUnreliable = true
		return r.untimed(root, e.ending("failed"))
	}
	slices.SortStableFunc(r.Running, func(a, b Activity) int { return cmp.Compare(b.Elapsed, a.Elapsed) })
	r.Causes, r.RunPath, r.Breakdown, r.Findings = e.causes(), e.runPath(), e.breakdown(), e.findings(r)
	if o.Only != "" {
		r.Causes = slices.DeleteFunc(r.Causes, func(c Cause) bool { return c.Address == "" })
	}
	r.Estate.Units, r.Estate.CriticalPath, r.Estate.Repeats = e.units(), e.criticalPath(), e.repeats()
	r.Estate.Between, r.Estate.Outputs = e.timeBetween(), e.timeOnErrands()
	return r
}

func (e *estate) isUntimed() bool {
	isTimed := func(m *member) bool { return !m.span.Attrs.Bool(spans.KeyTimesUnreliable) }
	return e.root.Attrs.Bool(spans.KeyTimesUnreliable) || !slices.ContainsFunc(e.members, isTimed)
}

func longerMember(a, b *member) int { return cmp.Compare(a.length(), b.length()) }

// worse returns the outcome that most needs telling.
func worse(a, b Outcome) Outcome {
	order := []Outcome{Finished, CutOff, Failed, Interrupted}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

func (e *estate) units() (units []Unit) {
	for name, spells := range e.spellsOf {
		var (
			u      = Unit{Name: name, Outcome: Finished}
			busy   []interval
			runs   []*member
			spent  tally
			inRuns time.Duration
		)
		for _, s := range spells {
			busy, runs, u.OnPath = append(busy, s.interval), append(runs, s.runs...), u.OnPath || s.isOnPath
		}
		for _, m := range runs {
			u.Commands, u.Outcome = append(u.Commands, m.command), worse(u.Outcome, m.Outcome)
			spent.addScaled(m.spent(), m.length())
			inRuns += m.length()
		}
		u.Duration, u.Span = overlap(union(busy), e.interval), slices.MaxFunc(runs, longerMember).span.ID
		spent[Between.index()] = max(0, u.Duration-inRuns)
		var scaled tally
		scaled.addScaled(spent, u.Duration)
		u.Breakdown = scaled.parts()
		units = append(units, u)
	}
	slices.SortFunc(units, func(a, b Unit) int { return cmp.Or(cmp.Compare(b.Duration, a.Duration), cmp.Compare(a.Name, b.Name)) })
	return units
}

func (e *estate) repeats() (repeats []Repeat) {
	type key struct {
		kind spans.Kind
		name string
	}
	all := map[key]*Repeat{}
	for _, m := range e.members {
		add := func(s *spans.Span, name string, length time.Duration) {
			k := key{s.Kind, name}
			if all[k] == nil {
				all[k] = &Repeat{Group: Group{Name: name}, Kind: s.Kind}
			}
			all[k].add(s.ID, length, 1)
			all[k].OnPath += min(length, m.onPath)
		}
		add(m.span, m.command, m.length())
		for s, parent := range m.span.All() {
			if s.Kind == spans.Provider {
				add(s, s.Name, StartedBy(s, parent).Sub(s.Start))
			} else if s.Kind == spans.Step && CategoryOf(s) == Install {
				add(s, s.Name, s.Duration())
			}
		}
	}
	for _, r := range all {
		if r.Count > 1 && r.Total > 0 {
			repeats = append(repeats, *r)
		}
	}
	slices.SortFunc(repeats, func(a, b Repeat) int { return cmp.Or(largestFirst(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind)) })
	return repeats
}

// breakdown shares each instant equally among the runs in progress, and divides
// a run's share as its own breakdown does.
func (e *estate) breakdown() []Part {
	var total tally
	busy := crowdOf(e.members, func(m *member) interval { return m.interval })
	shares := busy.integral(func(count int) float64 { return 1 / float64(max(1, count)) })
	for _, m := range e.members {
		total.addScaled(tallyOf(m.Breakdown), shares(m.interval))
	}
	covered := e.length()
	for _, gap := range gapsOf(e.root) {
		covered -= gap.length()
	}
	var exact tally
	exact.addScaled(total, covered)
	exact[Between.index()] = e.length() - covered
	return exact.parts()
}

// gapsOf returns when none of a group's runs was in progress.
func gapsOf(group *spans.Span) (gaps []interval) {
	var at time.Duration
	for _, run := range group.Children {
		if start := run.Start.Sub(group.Start); start > at {
			gaps = append(gaps, interval{at, start})
		}
		at = max(at, run.End.Sub(group.Start))
	}
	if at < group.Duration() {
		gaps = append(gaps, interval{at, group.Duration()})
	}
	return gaps
}
