package analysis

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// An estate is a group as spells that wait for one another, so that it can be
// followed back from its end and replayed. Its times count from the group's start.
type estate struct {
	interval
	root     *spans.Span
	launcher string
	members  []*member // in order of start
	errands  []*member // in order of end
	// errandsOf holds them by unit, and under "" those in a folder that is no unit.
	errandsOf map[string][]*member

	spells, byEnd []*spell
	spellsOf      map[string][]*spell // by unit, in order of start
	// related holds each unit's dependencies and dependents: a destroy goes the other way.
	related map[string]map[string]bool
	// slots is how many units ran at once, if that seems to have been a limit, or else 0.
	slots int
	order *order

	path []*spell // first to last
}

// A member is one run of a group.
type member struct {
	interval
	*Report
	span          *spans.Span
	index         int
	unit, command string
	// spell is nil for an errand: a run that Terragrunt made in this unit's folder
	// for its own sake or for another unit's.
	spell  *spell
	onPath time.Duration // its part in the group's length
}

func (m *member) isOnPath() bool { return m.onPath > 0 }

// A spell is one turn of a unit: a run or, under Terragrunt, a run with the init
// that prepared it.
type spell struct {
	interval
	unit  string
	runs  []*member
	index int

	// blocker is the spell whose end let it start, or nil, and waitedFor is why.
	blocker   *spell
	waitedFor Blocker
	// lag is the time since then, and errands is the chain of them inside it.
	lag      interval
	errands  []*member
	isOnPath bool
}

// newEstate takes what it needs to know of each run from examine.
func newEstate(trace *spans.Trace, examine func(*spans.Trace) *Report) *estate {
	root := trace.Root
	e := &estate{interval: interval{0, root.Duration()}, root: root, spellsOf: map[string][]*spell{}, related: map[string]map[string]bool{}}
	for _, run := range trace.Runs() {
		s := run.Root
		m := &member{
			interval: intervalSince(root.Start, s), Report: examine(run), span: s, index: len(e.members),
			unit: s.Attrs.Str(spans.KeyUnit), command: cmp.Or(s.Attrs.Str(spans.KeyCommand), s.Name),
		}
		e.members = append(e.members, m)
		e.relate(m)
	}
	e.launcher = launcherOf(root)
	e.findSpells()
	e.connect()
	e.markPath()
	return e
}

// launcherOf returns what the time between a group's runs belongs to, or "". That
// must have made the group and started every run. Runs that a program joined
// may also be of starts that were far apart.
func launcherOf(group *spans.Span) string {
	const apart = 10 * time.Minute
	launcher := group.Service.Name
	if slices.ContainsFunc(group.Children, func(run *spans.Span) bool { return run.Attrs.Str(spans.KeyLauncher) != launcher }) ||
		group.Timing == spans.Inferred && slices.ContainsFunc(gapsOf(group), func(gap interval) bool { return gap.length() > apart }) {
		return ""
	}
	return launcher
}

// isEstate reports whether a trace is a group that has runs.
func isEstate(trace *spans.Trace) bool {
	return trace.Root.Kind == spans.Group && len(trace.Root.Children) > 0
}

func (e *estate) relate(m *member) {
	add := func(a, b string) {
		if e.related[a] == nil {
			e.related[a] = map[string]bool{}
		}
		e.related[a][b] = true
	}
	for line := range strings.Lines(m.span.Attrs.Str(spans.KeyDependsOn)) {
		dependency := strings.TrimSuffix(line, "\n")
		add(m.unit, dependency)
		add(dependency, m.unit)
	}
}

func (m *member) isLaunched() bool { return m.span.Attrs.Str(spans.KeyLauncher) != "" }

// isChore reports whether Terragrunt runs a command without being asked to.
func (m *member) isChore() bool {
	return m.isLaunched() && slices.Contains([]string{"init", "output", "version"}, m.command)
}

// findErrands returns the runs that read a dependency's outputs, with their inits,
// and those that ask for the version. Where there are only chores, they are the work.
// A console may lack the output, so an init is an errand unless it is seen to prepare work.
func (e *estate) findErrands() map[*member]bool {
	if !slices.ContainsFunc(e.members, func(m *member) bool { return !m.isChore() }) {
		return nil
	}
	errands := map[*member]bool{}
	next, nextWork := map[string]*member{}, map[string]*member{} // by unit
	prepares := func(m *member) bool {
		work := next[m.unit]
		switch {
		case outcomeOf(m.span) != Finished: // it stopped the unit, or is tried again
			return work == nil || !errands[work]
		case work == nil || work.isChore():
			return false
		}
		// Terragrunt prepares a unit only once those that it waits for have run.
		for unit := range e.related[m.unit] {
			if other := nextWork[unit]; other != nil && other.index < work.index {
				return false
			}
		}
		return true
	}
	for _, m := range slices.Backward(e.members) {
		errands[m] = m.isChore() && (m.command != "init" || !prepares(m))
		if m.command != "version" {
			next[m.unit] = m
		}
		if !m.isChore() {
			nextWork[m.unit] = m
		}
	}
	return errands
}

func (e *estate) findSpells() {
	isErrand := e.findErrands()
	prepared := map[string]*spell{} // by unit: a spell that is only an init so far
	for _, m := range e.members {
		if isErrand[m] {
			e.errands = append(e.errands, m)
			continue
		}
		s := prepared[m.unit]
		if s == nil {
			s = &spell{interval: m.interval, unit: m.unit, index: len(e.spells)}
			e.spells, e.spellsOf[m.unit] = append(e.spells, s), append(e.spellsOf[m.unit], s)
		}
		m.spell, s.runs, s.end = s, append(s.runs, m), max(s.end, m.end)
		delete(prepared, m.unit)
		if m.isLaunched() && m.command == "init" {
			prepared[m.unit] = s
		}
	}
	slices.SortStableFunc(e.errands, memberEndOrder)
	e.errandsOf = map[string][]*member{}
	for _, m := range e.errands {
		unit := m.unit
		if e.spellsOf[unit] == nil {
			unit = ""
		}
		e.errandsOf[unit] = append(e.errandsOf[unit], m)
	}
	e.byEnd = slices.SortedStableFunc(slices.Values(e.spells), func(a, b *spell) int { return cmp.Compare(a.end, b.end) })
}

// maxLaunch is how soon after its dependency a unit starts without raising a doubt
// that it waited for something else.
const maxLaunch = time.Second

// connect finds what each spell waited for: the units that its own is related to
// or, where those are not known or do not explain its start, whatever ended last.
func (e *estate) connect() {
	busy := crowdOf(e.spells, func(s *spell) interval { return s.interval })
	peak, times := busy.peak()
	// A unit holds its slot while Terragrunt prepares it, which no run shows.
	timeFull := busy.integral(func(count int) float64 {
		if times > 1 && count*4 >= peak*3 {
			return 1
		}
		return 0
	})
	after := make([][]int, len(e.spells))
	for i, s := range e.spells {
		s.waitedFor, s.lag = Nothing, interval{0, s.start}
		waitFor := func(other *spell, why Blocker) {
			if why != Slot {
				after[i] = append(after[i], other.index)
			}
			if s.blocker == nil || cmp.Or(cmp.Compare(other.end, s.blocker.end), other.index-s.blocker.index) > 0 {
				s.blocker, s.waitedFor, s.lag.start = other, why, min(other.end, s.start)
			}
		}
		for unit := range e.related[s.unit] {
			if other := s.lastBefore(e.spellsOf[unit], maxLaunch); other != nil {
				waitFor(other, Dependency)
			}
		}
		isExplained := s.blocker != nil && s.lag.length() <= maxLaunch
		isKnown := slices.ContainsFunc(s.runs, func(m *member) bool { return m.span.Attrs.Bool(spans.KeyOrderKnown) })
		if own := s.lastBefore(e.spellsOf[s.unit], handover); own != nil {
			waitFor(own, Earlier)
			// With another command it is a new start of Terragrunt, not a retry.
			isKnown = isKnown && (s.blocker != own || s.command() == own.command())
		}
		switch last := e.endedLastBefore(s); {
		case last == nil || isExplained:
		case !isKnown:
			waitFor(last, Earlier)
		case s.lag.length() > maxLaunch && last.end > s.lag.start && timeFull(s.lag) > s.lag.length()/2:
			waitFor(last, Slot)
			e.slots = peak
		}
		s.errands = e.errandsFor(s, isKnown)
	}
	e.order = newOrder(after)
}

func (s *spell) command() string { return s.runs[len(s.runs)-1].command }

// lastBefore returns the last of a unit's spells to start before s, if it also
// ended before s, give or take some slack. Otherwise it returns nil.
func (s *spell) lastBefore(spells []*spell, slack time.Duration) *spell {
	i := sort.Search(len(spells), func(i int) bool { return spells[i].index >= s.index })
	if i == 0 || spells[i-1].end > s.start+slack {
		return nil
	}
	return spells[i-1]
}

// endedLastBefore returns the spell that s would wait for, going by time alone,
// or nil. If outputs were read for s, it was ready before that began.
func (e *estate) endedLastBefore(s *spell) *spell {
	endedBy := func(at time.Duration) *spell {
		for _, other := range slices.Backward(e.spellsEndedBy(at)) {
			if other.index < s.index {
				return other
			}
		}
		return nil
	}
	slack := handover
	if first := s.runs[0].span; first.Timing == spans.Inferred && first.Start.Nanosecond() == 0 {
		slack = time.Second - 1 // the log has whole seconds
	}
	last := endedBy(s.start + slack)
	if last == nil {
		return nil
	}
	read := endingIn(e.errands, interval{last.end, s.start + handover})
	if len(read) > 0 {
		last = cmp.Or(endedBy(read[len(read)-1].start+slack), last)
	}
	// Of those that ended at about that time, one whose outputs were read is the likelier.
	for _, other := range slices.Backward(e.spellsEndedBy(last.end)) {
		if other.end < last.end-maxLaunch {
			break
		}
		if other.index < s.index && len(endingIn(e.errandsOf[other.unit], interval{other.end, s.start + handover})) > 0 {
			return other
		}
	}
	return last
}

func (e *estate) spellsEndedBy(at time.Duration) []*spell {
	return e.byEnd[:sort.Search(len(e.byEnd), func(i int) bool { return e.byEnd[i].end > at })]
}

func memberEndOrder(a, b *member) int { return cmp.Or(cmp.Compare(a.end, b.end), b.index-a.index) }

// endingIn returns the members of a list in order of end that end in an interval.
func endingIn(list []*member, during interval) []*member {
	after := func(at time.Duration) int {
		return sort.Search(len(list), func(i int) bool { return list[i].end > at })
	}
	return list[after(during.start):after(max(during.start, during.end))]
}

// errandsFor returns errands that cover as much of a spell's lag as any do. Once
// a unit has ended, only those in its dependencies, if they are known, are for it.
func (e *estate) errandsFor(s *spell, isKnown bool) (chain []*member) {
	lag := s.lag
	likely := endingIn(e.errands, lag)
	if isKnown && s.start >= e.byEnd[0].end {
		likely = slices.Concat(endingIn(e.errandsOf[""], lag), endingIn(e.errandsOf[s.unit], lag))
		for unit := range e.related[s.unit] {
			likely = append(likely, endingIn(e.errandsOf[unit], lag)...)
		}
		slices.SortFunc(likely, memberEndOrder)
	}
	for _, m := range slices.Backward(likely) {
		if m.start >= lag.start && m.start < lag.end {
			chain, lag.end = append(chain, m), m.start
		}
	}
	slices.Reverse(chain)
	return chain
}
