package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// extend adds another side's runs as repeats.
func (r *Runs) extend(other *Runs) {
	r.absorb(other, len(r.runs))
	r.runs = append(r.runs, other.runs...)
}

// asOneRun returns parts, each of one run, as if they were that together. It
// combines their numbers of resources with tot.
func asOneRun(parts []*Runs, tot func(a, b int) int) *Runs {
	all, one := new(Runs), run{launched: true, providers: map[spans.Service]bool{}, census: map[caller]int{}}
	var commands []string
	for _, part := range parts {
		all.absorb(part, 0)
		next := part.runs[0]
		commands = slices.AppendSeq(commands, strings.SplitSeq(next.command, commandJoiner))
		one.level = quieter(one.level, next.level)
		one.core, one.parallelism = cmp.Or(one.core, next.core), max(one.parallelism, next.parallelism)
		one.wall, one.approval = one.wall+next.wall, one.approval+next.approval
		one.applies, one.redacted = one.applies || next.applies, one.redacted || next.redacted
		one.launched = one.launched && next.launched
		one.inheritFlaws(next)
		maps.Copy(one.providers, next.providers)
		one.resources = tot(one.resources, next.resources)
		for sort, n := range next.census {
			one.census[sort] = tot(one.census[sort], n)
		}
	}
	slices.Sort(commands)
	one.command = strings.TrimPrefix(strings.Join(slices.Compact(commands), commandJoiner), commandJoiner)
	all.runs = []run{one}
	return all
}

const commandJoiner = " + "

// levels are in order of quietness. Runs taken as one have that of the quietest.
var levels = []string{"TRACE", "DEBUG", "INFO", "WARN", "ERROR"}

func quieter(a, b string) string {
	if slices.Index(levels, b) > slices.Index(levels, a) {
		return b
	}
	return a
}

func (r *run) inheritFlaws(part run) {
	r.failed, r.cutShort, r.headless = r.failed || part.failed, r.cutShort || part.cutShort, r.headless || part.headless
	r.pruned, r.untimed = r.pruned || part.pruned, r.untimed || part.untimed
}

// absorb adds what another side has observed, numbering its runs from first.
func (r *Runs) absorb(other *Runs, first int) {
	r.prepare()
	for k, s := range other.samples {
		r.samples[k] = cmp.Or(r.samples[k], new(sample))
		r.samples[k].absorb(s, first)
	}
	for sort, t := range other.callers {
		r.callers[sort] = r.callers[sort].plus(t)
	}
	maps.Copy(r.logged, other.logged)
	addAll(&r.path, other.path)
	addAll(&r.work, other.work)
}

func (s *sample) absorb(other *sample, first int) {
	s.all = append(s.all, other.all...)
	for _, o := range other.timed {
		s.timed = append(s.timed, observation{first + o.run, o.start, o.end})
	}
	s.inferred += other.inferred
	s.unfinished += other.unfinished
	s.throttled += other.throttled
	s.retries += other.retries
	s.polls += other.polls
	s.strays += other.strays
	s.retrying += other.retrying
	s.polling += other.polling
	s.waited += other.waited
	s.hasRPCs = s.hasRPCs || other.hasRPCs
	addAll(&s.actions, other.actions)
	addAll(&s.operations, other.operations)
	addAll(&s.inside, other.inside)
	addAll(&s.calls, other.calls)
}

func addAll[K comparable, V int | time.Duration](m *map[K]V, other map[K]V) {
	for k, v := range other {
		add(m, k, v)
	}
}
