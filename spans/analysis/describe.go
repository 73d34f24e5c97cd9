package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

// A narrator says what a cause was, how sure that is, and what to do about it.
type narrator struct {
	classifier
	labels    labels
	stretches map[string][]*stretch
	least     time.Duration // as [network.least] gives it
	isBrief   bool          // it names a cause, and says no more
}

func newNarrator(n *network) *narrator {
	return &narrator{n.classifier(), n.labels, n.stretches, n.least(), n.isBrief}
}

// describe puts a candidate into words.
func (n *narrator) describe(c candidate) verdict {
	main := c.main()
	v := verdict{Cause: Cause{Code: c.code, Subject: c.subject(main), Saving: c.saving}, stretches: c.stretches}
	holder := cmp.Or(main.resource(), main.step, main.span)
	if c.code == codeHung {
		holder = main.job.span
	}
	v.Span = holder.ID
	if holder.Kind == spans.Resource {
		v.Address = holder.Name
	}
	if n.isBrief {
		return v
	}
	story, evidence := n.tell(c)
	if c.scope == byOperation || c.scope == byStrayCall {
		story = strings.Replace(story, shortName(c.key), "it", 1)
	}
	v.Message = fmt.Sprintf("%s %s: %s.", v.Subject, costText(c.saving, n.run.Duration()), story)
	onPath := sum(c.stretches, timeOnPath)
	if c.saving < n.least {
		v.Message = fmt.Sprintf("%s took %s of the run's path, but would save only %s: %s.", v.Subject, words.Duration(onPath), words.Duration(c.saving), story)
	}
	if c.saving < onPath*9/10 && c.next != nil && !slices.ContainsFunc(c.stretches, func(s *stretch) bool { return s.job == c.next }) {
		evidence = append(evidence, fmt.Sprintf("It took %s in all, but without it the run would still wait for %s.", words.Duration(onPath), c.next.span.Name))
	}
	if doubt, remedy := n.doubt(c); doubt != "" {
		v.Message, evidence = v.Message+" "+doubt, append(evidence, remedy)
	}
	v.Evidence = slices.DeleteFunc(evidence, func(line string) bool { return line == "" })
	v.Advice = n.advise(c)
	return v
}

// main returns the stretch that best stands for a candidate: the longest on the
// path, of the call that took most time.
func (c candidate) main() *stretch {
	among := c.stretches
	if operations := rank(among, byOperation.key, costOf); len(operations) > 0 && operations[0].time >= sum(among, costOf)/4 && c.code != codeHung {
		among = c.only(byOperation, operations[0].key).stretches
	}
	return slices.MaxFunc(among, func(a, b *stretch) int {
		return cmp.Or(cmp.Compare(a.onPath, b.onPath), cmp.Compare(a.cost, b.cost))
	})
}

func (c candidate) only(sc scope, key string) candidate {
	c.stretches = keep(c.stretches, func(s *stretch) bool { return sc.key(s) == key })
	return c
}

// subject names a candidate by its key or, where that names nothing to act on,
// by what it is made of.
func (c candidate) subject(main *stretch) string {
	switch {
	case c.code == codeHung && main.job.span.Kind == spans.Resource:
		return main.job.span.Name
	case c.code == codeHung:
		return cmp.Or(byType.key(main), byOperation.key(main), main.job.span.Name)
	case c.scope == byOperation && main.step != nil:
		return c.key + " (" + main.step.Name + ")"
	case c.scope != together && (c.scope != byProvider || c.code == codePluginStarts):
		return c.key
	}
	// A resource is not to blame for Terraform's own work on it.
	if own, ok := map[string]scope{codeSlowCore: byPhase, codePluginStarts: byProvider}[c.code]; ok {
		return cmp.Or(listOf(rank(c.stretches, own.key, costOf)), byPhase.key(main))
	}
	return listOf(rank(c.stretches, byAny.key, costOf))
}

// listOf names the first few subjects: "a, b and 3 more".
func listOf(shares []share) string {
	var names []string
	for _, s := range shares {
		names = append(names, s.key)
	}
	if len(names) > 3 {
		names = append(names[:2], words.Number(len(names)-2)+" more")
	}
	return andList(names)
}

func andList(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

func costText(saving, whole time.Duration) string {
	return "cost " + words.Duration(saving) + " of " + words.Duration(whole)
}

// times spells small counts out, as they often follow a status.
func times(count int) string {
	if small := []string{"once", "twice", "three times", "four times", "five times", "six times", "seven times", "eight times", "nine times"}; count >= 1 && count <= len(small) {
		return small[count-1]
	}
	return words.Number(count) + " times"
}

// shortName keeps the end of a long path: "GET …/topics/{name}".
func shortName(operation string) string {
	method, path, _ := strings.Cut(operation, " ")
	segments := strings.Split(path, "/")
	if len(segments) <= 4 {
		return operation
	}
	return method + " …/" + strings.Join(segments[len(segments)-2:], "/")
}

// spansOf returns the distinct spans that pick gives, in the order of the log.
func (c candidate) spansOf(pick func(*stretch) *spans.Span) (list []*spans.Span) {
	seen := map[*spans.Span]bool{nil: true}
	for _, s := range c.stretches {
		if span := pick(s); !seen[span] {
			seen[span], list = true, append(list, span)
		}
	}
	slices.SortStableFunc(list, func(a, b *spans.Span) int { return cmp.Or(a.Line-b.Line, a.Start.Compare(b.Start)) })
	return list
}

func (c candidate) calls() []*spans.Span {
	return c.spansOf(func(s *stretch) *spans.Span { return s.call })
}

// timeWhere returns the time of the stretches that pass a test.
func (c candidate) timeWhere(test func(*stretch) bool) (total time.Duration) {
	for _, s := range c.stretches {
		if test(s) {
			total += s.length()
		}
	}
	return total
}

func (c candidate) total() time.Duration { return c.timeWhere(func(*stretch) bool { return true }) }

func (c candidate) isMostly(test func(*stretch) bool) bool { return c.timeWhere(test) > c.total()/2 }

// where returns a sentence on the resources, the phases and the log lines.
func (c candidate) where() string {
	var parts []string
	holders := rank(c.stretches, func(s *stretch) string {
		if s.job == nil || s.isLag || s.job.span.Kind != spans.Resource {
			return ""
		}
		return s.job.span.Name
	}, costOf)
	if len(holders) > 1 && c.code != codeHung && c.code != codeSlowCore {
		parts = append(parts, "across "+words.Count(len(holders), "resource"))
		if named := rank(c.stretches, byResource.key, costOf); len(named) > 0 && named[0].time > holders[1].time*11/10 {
			parts[0] += ", most of all " + named[0].key
		}
	}
	var phases []string
	for _, stage := range c.spansOf(func(s *stretch) *spans.Span { return s.stage.span }) {
		if stage.Kind == spans.Phase && !slices.Contains(phases, stage.Name) {
			phases = append(phases, stage.Name)
		}
	}
	if len(phases) > 0 {
		parts = append(parts, "during "+andList(phases))
	}
	first, last := c.stretches[0].line, 0
	for _, s := range c.stretches {
		first, last = min(first, s.line), max(last, s.line)
	}
	switch first {
	case 0:
	case last:
		parts = append(parts, fmt.Sprintf("from log line %d", first))
	default:
		parts = append(parts, fmt.Sprintf("log lines %d to %d", first, last))
	}
	return sentence(strings.Join(parts, "; "))
}

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:] + "."
}
