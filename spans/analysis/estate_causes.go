package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/internal/words"
)

// The codes of the causes that only a group has.
const (
	codeOutputs     = "dependency_outputs"
	codeBetweenRuns = "between_runs"
	codeUnitQueue   = "unit_queue"
)

// A suspect is a cause of one run's slowness, which the group may not have waited for.
type suspect struct {
	*Cause
	run *member
}

// A trial weighs suspects by replaying their group without them.
type trial struct {
	*estate
	replayed time.Duration // with nothing changed
	least    time.Duration // the smallest saving that is worth reporting
}

// least is as for a run. With no launcher, the time between runs is nobody's to save.
func (e *estate) least() time.Duration {
	length := e.length()
	if e.launcher == "" {
		length -= e.timeBetween()
	}
	for _, m := range e.members {
		for _, s := range m.span.Children {
			if m.isOnPath() && CategoryOf(s) == Approval {
				length -= s.Duration()
			}
		}
	}
	return max(length/10, time.Second)
}

func cutNothing(*spell) time.Duration { return 0 }

func (e *estate) causes() (causes []Cause) {
	t := trial{estate: e, least: e.least()}
	t.replayed, _ = e.replay(e.slots, cutNothing)
	var all []suspect
	for _, m := range e.members {
		for i := range m.Causes {
			if m.spell != nil {
				all = append(all, suspect{&m.Causes[i], m})
			}
		}
	}
	for _, alike := range partition(all, func(s suspect) string { return s.Code }) {
		causes = append(causes, t.causesAmong(alike)...)
	}
	causes = append(causes, t.outputs())
	if e.launcher != "" {
		causes = append(causes, t.betweenRuns())
	}
	causes = append(causes, t.queue())
	causes = slices.DeleteFunc(causes, func(c Cause) bool { return c.Saving < t.least })
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(b.Saving, a.Saving) })
	return causes
}

// partition returns the suspects that share each key, in the order of the keys.
func partition(suspects []suspect, key func(suspect) string) (parts [][]suspect) {
	byKey := map[string][]suspect{}
	for _, s := range suspects {
		byKey[key(s)] = append(byKey[key(s)], s)
	}
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		parts = append(parts, byKey[k])
	}
	return parts
}

func unitOf(s suspect) string { return s.run.unit }

func subjectOf(s suspect) string { return s.Subject }

// causesAmong takes the suspects of one code. A resource is first tried alone, as is
// a unit that suffers far more than others. The rest are tried together by subject, and what is
// then left by its code.
func (t trial) causesAmong(suspects []suspect) (causes []Cause) {
	convicts := func(some []suspect) bool {
		if onPath, _ := savingsOf(some); onPath < t.least {
			return false
		}
		c := t.describe(some)
		if c.Saving >= t.least {
			causes = append(causes, c)
		}
		return c.Saving >= t.least
	}
	var left []suspect
	for _, same := range partition(suspects, subjectOf) {
		units := partition(same, unitOf)
		var costs []time.Duration
		for _, own := range units {
			_, total := savingsOf(own)
			costs = append(costs, total)
		}
		usual := median(slices.Clone(costs))
		var rest []suspect
		for i, own := range units {
			standsOut := own[0].Subject == own[0].Address || costs[i] >= usual*2
			if !standsOut || !convicts(own) {
				rest = append(rest, own...)
			}
		}
		if !convicts(rest) {
			left = append(left, rest...)
		}
	}
	convicts(left)
	return causes
}

// savingsOf adds up what suspects cost their own runs.
func savingsOf(suspects []suspect) (onPath, total time.Duration) {
	for _, s := range suspects {
		total += s.Saving
		if s.run.isOnPath() {
			onPath += s.Saving
		}
	}
	return onPath, total
}

func (t trial) saving(slots int, cut func(*spell) time.Duration) (time.Duration, *spell) {
	end, last := t.replay(slots, cut)
	return min(max(0, t.replayed-end), t.length()), last
}

func (t trial) without(suspects []suspect) (time.Duration, *spell) {
	cuts := map[*spell]time.Duration{}
	for _, s := range suspects {
		cuts[s.run.spell] += s.Saving
	}
	return t.saving(t.slots, func(s *spell) time.Duration { return min(cuts[s], s.length()) })
}

// describe tells of some suspects by the largest on the path, of which there must be one.
func (t trial) describe(suspects []suspect) Cause {
	saving, last := t.without(suspects)
	onPath := slices.DeleteFunc(slices.Clone(suspects), func(s suspect) bool { return !s.run.isOnPath() })
	// What runs beside the path is to blame only if the path's own would not do.
	if less, next := t.without(onPath); less >= saving*9/10 {
		suspects, saving, last = onPath, less, next
	}
	main := slices.MaxFunc(onPath, func(a, b suspect) int { return cmp.Compare(a.Saving, b.Saving) })
	c := *main.Cause
	c.Saving, c.Evidence = saving, slices.Clone(c.Evidence)
	title, story, _ := strings.Cut(main.Message, " "+costText(main.Saving, main.run.length())+": ")
	if subjects := len(partition(suspects, subjectOf)); subjects > 1 {
		story = "for " + title + ", " + story
		others := " and " + words.Count(subjects-1, "other")
		c.Subject, title = c.Subject+others, title+others
	}
	where, units := main.run.unit, partition(suspects, unitOf)
	spent, total := savingsOf(suspects)
	if len(units) > 1 {
		where, story = words.Count(len(units), "unit"), "in "+main.run.unit+", "+story
	}
	if len(units) == 2 || len(units) == 3 {
		var names []string
		for _, own := range units {
			names = append(names, unitOf(own[0]))
		}
		where = andList(names)
	}
	c.Message = fmt.Sprintf("%s in %s %s: %s", title, where, costText(saving, t.length()), story)
	if len(suspects) > 1 {
		c.Evidence = append(c.Evidence, fmt.Sprintf("That is one of %s cases, which cost their runs %s in all.", words.Number(len(suspects)), words.Duration(total)))
	}
	if saving < spent*9/10 && !last.isOnPath {
		c.Evidence = append(c.Evidence, fmt.Sprintf("It took %s of the critical path, but without it the whole would still wait for %s.", words.Duration(spent), last.unit))
	}
	return c
}

func (s *spell) timeOnErrands() (total time.Duration) {
	var covered time.Duration
	for _, m := range s.errands {
		total, covered = total+m.end-max(m.start, covered), m.end
	}
	return total
}

func (t trial) outputs() Cause {
	c := Cause{Code: codeOutputs, Subject: "dependency outputs"}
	onPath := slices.DeleteFunc(slices.Clone(t.errands), func(m *member) bool { return !m.isOnPath() })
	if len(onPath) == 0 {
		return c
	}
	longest := slices.MaxFunc(onPath, longerMember)
	c.Saving, _ = t.saving(t.slots, (*spell).timeOnErrands)
	c.Span, c.Unit = longest.span.ID, longest.unit
	c.Message = fmt.Sprintf("Reading dependencies' outputs %s: Terragrunt ran Terraform in their folders before it could start each unit.", costText(c.Saving, t.length()))
	c.Evidence = []string{fmt.Sprintf("That took %s on the critical path. The longest was %s in %s, at %s.",
		words.Count(len(onPath), "run"), longest.command, longest.unit, words.Duration(longest.length()))}
	c.Advice = "Where only the order matters, use a dependencies block or skip_outputs. With state in S3, --dependency-fetch-output-from-state reads outputs without Terraform."
	return c
}

func (t trial) betweenRuns() Cause {
	c := Cause{Code: codeBetweenRuns, Subject: t.launcher, Span: t.root.ID}
	c.Saving, _ = t.saving(t.slots, func(s *spell) time.Duration {
		own := s.end - s.lag.start - s.timeOnErrands()
		for _, m := range s.runs {
			own -= m.length()
		}
		return max(0, own)
	})
	c.Saving += t.end - t.byEnd[len(t.byEnd)-1].end
	slowest := slices.MaxFunc(t.path, func(a, b *spell) int {
		return cmp.Compare(a.lag.length()-a.timeOnErrands(), b.lag.length()-b.timeOnErrands())
	})
	c.Message = fmt.Sprintf("Terragrunt's own time between runs %s: Terraform's logs do not show what it was doing.", costText(c.Saving, t.length()))
	c.Evidence = []string{fmt.Sprintf("The longest wait before a unit of the critical path was %s, for %s.", words.Duration(slowest.lag.length()-slowest.timeOnErrands()), slowest.unit)}
	c.Advice = "That is where it reads the configuration, downloads sources, runs hooks and waits at its prompts: its --log-level debug shows which."
	return c
}

func (t trial) queue() Cause {
	c := Cause{Code: codeUnitQueue, Subject: "terragrunt", Span: t.root.ID}
	if t.slots == 0 {
		return c
	}
	c.Saving, _ = t.saving(0, cutNothing)
	c.Message = fmt.Sprintf("Running at most %s at once %s: others were ready and waited. That limit is inferred from time.", words.Count(t.slots, "unit"), costText(c.Saving, t.length()))
	c.Evidence = []string{"The saving assumes that no unit gets slower with more of them running."}
	c.Advice = "Raise Terragrunt's own --parallelism, and watch for throttling and for the machine's memory."
	return c
}
