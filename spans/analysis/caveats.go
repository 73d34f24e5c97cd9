package analysis

import (
	"fmt"
	"time"

	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

func caveats(run *spans.Span, detail logDetail) []string {
	var resources, inferred, phases, pruned int
	var silentStarts time.Duration
	for s, parent := range run.All() {
		switch {
		case s.Kind == spans.Provider && !detail.isTrace():
			silentStarts += max(0, StartedBy(s, parent).Sub(s.Start)-startUpOf(s))
		case s.Kind == spans.Run:
			pruned += int(s.Attrs.Int(spans.KeyPrunedSpans))
		case s.Kind == spans.Phase:
			phases++
		case s.Kind == spans.Resource:
			resources++
			if s.Timing == spans.Inferred {
				inferred++
			}
		}
	}
	var calls callCount
	calls.add(run, false, false)
	andPath := " and the critical path"
	if run.Kind == spans.Group { // whose path is of units
		andPath = ""
	}
	var list []string
	note := func(applies bool, format string, args ...any) {
		if applies {
			list = append(list, fmt.Sprintf(format, args...))
		}
	}
	note(isInterleaved(run), "Only calls can be told apart in such a log, and what they would save is a guess.")
	note(phases == 0 && !isInterleaved(run), "The log does not show where any phase begins.")
	note(detail.wholeSeconds, "This version of Terraform logs whole seconds, so its own times are that coarse.")
	note(inferred > resources/2 && !detail.isTrace() && !detail.isBelowDebug() && !detail.wholeSeconds,
		"Most resources' times are inferred from nearby lines; TF_LOG=TRACE logs both ends.")
	note(silentStarts > run.Duration()/10, "A provider's silence before its first logged work is counted as its start.")
	note(detail.isBelowDebug(), "At %s the log has no API calls and no dependencies; TF_LOG=TRACE has.", detail.level)
	note(detail.isBelowDebug() && inferred > 0, "At %s it lacks the ends of resources, so their times%s may be far off.", detail.level, andPath)
	note(calls.guessed > 0, "For %s of %s, the resource or the response is a guess.", words.Number(calls.guessed), words.Count(calls.all, "API call"))
	note(calls.stray > 0 && resources > 0, "%s could not be tied to a resource.", words.Count(calls.stray, "API call"))
	note(pruned > 0, "The trace was pruned of %s, whose time counts as their parents' own.", words.Count(pruned, "short span"))
	return list
}

// A callCount counts HTTP calls by how well their owners are known.
type callCount struct{ all, guessed, stray int }

func (c *callCount) add(parent *spans.Span, guessed, stray bool) {
	for _, s := range parent.Children {
		isUnowned := stray || isStray(s, parent)
		c.add(s, guessed || isGuessedRequest(s), isUnowned)
		if s.Kind != spans.HTTP {
			continue
		}
		c.all++
		if isUnowned {
			c.stray++
		} else if guessed || s.Match == spans.Guess {
			c.guessed++
		}
	}
}
