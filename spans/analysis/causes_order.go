package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/tfspan/tfspan/internal/words"
)

// This file holds the causes that lie in the order of the work, not in any of it.

// minChain is the fewest resources in a row that make a chain.
const minChain = 4

// longestChain follows the last dependency back from each resource on the path,
// so a link that also waited for a slot does not break its chain.
func (q *search) longestChain() (longest []*job) {
	seen := map[*task]bool{nil: true}
	for _, st := range q.network.stages {
		for _, j := range slices.Backward(st.path()) {
			var chain []*job
			for t := j.task; !seen[t] && t.job != nil; t = t.lastDep {
				seen[t], chain = true, append(chain, t.job)
			}
			if len(chain) >= minChain && lengthOf(chain) > lengthOf(longest) {
				longest = chain
			}
		}
	}
	slices.Reverse(longest)
	return longest
}

// chains returns the longest chain as a cause, if it is of ordinary resources.
func (q *search) chains() []Cause {
	longest := q.longestChain()
	addresses := map[string]time.Duration{}
	members := map[string]bool{}
	var slowest string
	for _, j := range longest {
		addresses[j.span.Name] += j.length()
		members[j.span.Name] = true
		if addresses[j.span.Name] > addresses[slowest] {
			slowest = j.span.Name
		}
	}
	if len(members) < minChain || addresses[slowest] > lengthOf(longest)*2/5 {
		return nil
	}
	first, last := longest[0].span, longest[len(longest)-1].span
	c := Cause{Code: codeChain, Subject: first.Name + " → " + last.Name, Saving: q.network.unordered(members), Span: first.ID, Address: first.Name}
	c.Message = fmt.Sprintf("%s %s: %s ran one after another, each waiting for the one before.", c.Subject, costText(c.Saving, q.network.run.Duration()), words.Count(len(members), "resource"))
	c.Evidence = []string{
		fmt.Sprintf("The chain took %s of the %s walk, and its slowest link, %s, only %s.",
			words.Duration(lengthOf(longest)), longest[0].walk.phase, slowest, words.Duration(addresses[slowest])),
		"The saving is that of running them all at once, which real dependencies may not allow.",
	}
	c.Advice = chainAdvice(longest)
	return []Cause{c}
}

func lengthOf(chain []*job) (total time.Duration) {
	for _, j := range chain {
		total += j.length()
	}
	return total
}

// A slotGain is what a higher -parallelism would do for some walks.
type slotGain struct {
	// slots is the lowest value that gives nine tenths of the gain of the most.
	slots, most int
	// These are the walks' length as they ran, at slots and at most.
	now, then, best time.Duration
}

func gainFromSlots(walks []*schedule) slotGain {
	total := func(slots int) (length time.Duration) {
		for _, w := range walks {
			length += w.replay(slots)
		}
		return length
	}
	current := walks[0].slots
	most := max(50, 2*current)
	g := slotGain{slots: most, most: most, now: total(current), best: total(most)}
	g.then = g.best
	for _, slots := range []int{2, 5, 10, 20, 50} {
		if slots <= current || slots == most {
			continue
		}
		if length := total(slots); length-g.best <= (g.now-g.best)/10 {
			g.slots, g.then = slots, length
			break
		}
	}
	return g
}

// moreSlots returns the cause that resources waited for a slot.
func (q *search) moreSlots() []Cause {
	var (
		walks  []*schedule
		queued []*task
	)
	waitOf := func(t *task) time.Duration { return t.job.start - t.job.readyAt() }
	for _, w := range q.network.walks {
		waiting := slices.DeleteFunc(slices.Clone(w.tasks), func(t *task) bool { return t.job == nil || waitOf(t) < minQueued })
		// A replay that misses some of the work only makes the saving look smaller.
		if len(waiting) > 0 && w.unfitForReplay() == "" && w.replay(w.slots) <= w.duration*11/10 {
			walks, queued = append(walks, w), append(queued, waiting...)
		}
	}
	if len(walks) == 0 {
		return nil
	}
	g := gainFromSlots(walks)
	longest := slices.MaxFunc(queued, func(a, b *task) int { return cmp.Compare(waitOf(a), waitOf(b)) })
	c := Cause{Code: codeParallelism, Subject: strconv.Itoa(g.slots), Saving: g.now - g.then, Span: longest.span.ID, Address: longest.span.Name}
	c.Message = fmt.Sprintf("-parallelism=%d %s: ready resources waited for a slot, and would wait less at -parallelism=%d.", walks[0].slots, costText(c.Saving, q.network.run.Duration()), g.slots)
	c.Evidence = []string{
		fmt.Sprintf("Resources queued %s. The longest wait was %s, for %s.", times(len(queued)), words.Duration(waitOf(longest)), longest.span.Name),
		"The saving assumes that no resource gets slower with more of them running.",
	}
	c.Advice = q.words.slotAdvice(g.slots)
	return []Cause{c}
}
