package compare

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/spans"
)

// A CallChange says that one step of a type of resource makes other API calls
// than it did. Retries and polls are left out. It is a count, and no test.
type CallChange struct {
	Provider string
	RPC      string // "ReadResource"
	Type     string // "aws_iam_role"
	Action   string // of an ApplyResourceChange, if the log shows it
	// Base and New are the calls that one resource makes, on average. If Exact,
	// every resource made just so many.
	Base, New float64
	Exact     bool
	// These name the operations that it starts and stops calling, and calls more and less often.
	Added, Removed, More, Fewer []string
}

// A tally counts the spans of one sort of caller.
type tally struct {
	spans        int
	fewest, most int // API calls made by one
}

func (t tally) with(calls int) tally { return t.plus(tally{1, calls, calls}) }

func (t tally) plus(other tally) tally {
	if t.spans == 0 {
		return other
	}
	return tally{t.spans + other.spans, min(t.fewest, other.fewest), max(t.most, other.most)}
}

// callChanges leaves out a step if any operation that differs has calls that the
// log ties to no RPC, which might be the missing ones.
func (c *comparison) callChanges() (changes []CallChange) {
	for sort, base := range c.base.callers {
		next := c.next.callers[sort]
		if sort.kind != spans.RPC || !isPerResource(sort.name) || next.spans == 0 {
			continue
		}
		change := CallChange{Action: sort.action, Exact: base.fewest == base.most && next.fewest == next.most}
		change.RPC, change.Type, _ = strings.Cut(sort.name, " ")
		isSure := true
		for _, p := range c.pairs {
			before, after := share(p.base.calls[sort], base.spans), share(p.next.calls[sort], next.spans)
			change.Base, change.New = change.Base+before, change.New+after
			if math.Abs(after-before) >= 0.5 {
				change.Provider = p.provider
				change.note(p.name, before, after)
				isSure = isSure && c.obstacle(p) == "" && p.base.strays+p.next.strays == 0
			}
		}
		if isSure && len(change.Added)+len(change.Removed)+len(change.More)+len(change.Fewer) > 0 {
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b CallChange) int {
		return cmp.Or(cmp.Compare(b.New-b.Base, a.New-a.Base), cmp.Compare(a.Type, b.Type), cmp.Compare(a.RPC, b.RPC), cmp.Compare(a.Action, b.Action))
	})
	return changes
}

func (c *CallChange) note(operation string, before, after float64) {
	switch {
	case before == 0:
		c.Added = append(c.Added, operation)
	case after == 0:
		c.Removed = append(c.Removed, operation)
	case after > before:
		c.More = append(c.More, operation)
	default:
		c.Fewer = append(c.Fewer, operation)
	}
}
