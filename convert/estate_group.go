package convert

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/estate"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

// isWork reports whether a run is more than one of Terragrunt's questions, or
// the start of one that another cut short.
func isWork(trace *spans.Trace) bool {
	command := trace.Root.Attrs.Str(spans.KeyCommand)
	return command != "output" && command != "version" && (command != "" || len(trace.Root.Children) > 1 || isTangle(trace))
}

// groupOf returns the group of an invocation, and after it the work that is of no
// known unit.
func groupOf(inv *estate.Invocation, members, others []*spans.Trace) []*spans.Trace {
	group := spans.Join(titleOf(members), members...)
	root := group.Root
	root.Line = max(1, inv.Line)
	warn := func(line int, format string, args ...any) {
		root.Warn(spans.Warning{Line: line, Message: fmt.Sprintf(format, args...)})
	}

	traces := []*spans.Trace{group}
	var questions []*spans.Span
	for _, trace := range others {
		if isWork(trace) {
			traces = append(traces, trace)
		} else {
			questions = append(questions, trace.Root)
		}
	}
	if len(questions) > 0 {
		var took time.Duration
		for _, s := range questions {
			took += s.Duration()
		}
		warn(questions[0].Line, "Terragrunt does not name the unit when it asks for outputs or a version, so %s of such runs is left out "+
			"and counts as its own time; `tfspan run` keeps them", words.Duration(took))
	}
	if len(inv.Untimed) > 0 {
		warn(inv.Untimed[0], "Terragrunt's JSON drops the times of the init that it runs in a dependency, so that is left out (%s) "+
			"and counts as its own time; `tfspan run` keeps it", words.PlainCount(len(inv.Untimed), "run"))
	}
	if inv.Undated() {
		warn(root.Line, "Terragrunt's console has no dates, so the runs are placed on %s in UTC; its --log-format json keeps them",
			record.AssumedDate.Format(time.DateOnly))
	}

	listed := inv.Listed()
	idle := len(withoutRuns(listed, root))
	if len(traces) > 1 || slices.ContainsFunc(members, isTangle) {
		idle, root.Name = 0, launcher // the runs of no known unit may be theirs
	}
	cut := inv.Truncated || !inv.Concluded && (root.Timing == spans.Unfinished || idle > 0 && !root.Failed)
	switch {
	case cut:
		warn(inv.LastLine, "the console ends before Terragrunt does (it is cut off, or Terragrunt was killed or is still going), so the whole is marked unfinished")
	case idle > 0:
		warn(inv.LastLine, "the console has no run for %d of the %d units that Terragrunt listed, as when one that they depend on fails", idle, len(listed))
	}
	start, end, exact := inv.Bounds()
	if !end.IsZero() {
		group.Cover(start, end)
	}
	switch {
	case cut:
		root.Timing = spans.Unfinished
		keepGoing(root)
	case !exact:
		root.Timing = spans.Inferred
	}
	root.Failed = root.Failed || inv.Failed
	group.Identify()
	return traces
}

// keepGoing makes the runs that had not ended last until the console does. A unit
// that hangs is silent while the others go on, and would otherwise seem the quickest.
func keepGoing(group *spans.Span) {
	later := map[string]bool{} // the units that have a later run
	for _, run := range slices.Backward(group.Children) {
		unit := run.Attrs.Str(spans.KeyUnit)
		isOpen := run.Timing == spans.Unfinished && !later[unit] && !run.Failed && !run.Attrs.Bool(spans.KeyInterrupted) && isWork(&spans.Trace{Root: run})
		later[unit] = true
		if isOpen {
			extend(run, group.End)
		}
	}
}

// extend moves the end of an unfinished span, and of what was still open in it.
func extend(s *spans.Span, end time.Time) {
	for _, child := range s.Children {
		if child.Timing == spans.Unfinished && s.End.Sub(child.End) < time.Millisecond {
			extend(child, end)
		}
	}
	s.End = end
}

// titleOf names a group for the command that most of its time went to, which is
// init only if there is no other.
func titleOf(runs []*spans.Trace) string {
	title, took := "", map[string]time.Duration{}
	for _, run := range runs {
		if command := run.Root.Attrs.Str(spans.KeyCommand); command != "" && isWork(run) {
			took[command] += run.Root.Duration()
			if title == "" || title == "init" || command != "init" && took[command] > took[title] {
				title = command
			}
		}
	}
	return strings.TrimSpace(launcher + " " + title)
}

func withoutRuns(units []string, group *spans.Span) []string {
	ran := map[string]bool{}
	for _, run := range group.Children {
		ran[run.Attrs.Str(spans.KeyUnit)] = true
	}
	return slices.DeleteFunc(slices.Clone(units), func(unit string) bool { return ran[unit] })
}
