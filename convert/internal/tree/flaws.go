package tree

import (
	"fmt"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

// flawWarning says what was wrong with a log and what was done about it, or returns "".
func flawWarning(f event.Flaw) string {
	const unusable = "no duration in this run can be relied on"
	length := time.Duration(f.Size).Round(100 * time.Millisecond)
	switch f.Kind {
	case record.Repeated:
		return "the log repeats itself here; left out " + words.PlainCount(int(f.Size), "repeated line")
	case record.SetBack:
		return fmt.Sprintf("time goes backwards by %s here, as when a clock is set; later times are moved on by as much, "+
			"so spans that were open may be too short and are marked inferred", length)
	case record.Stray:
		return fmt.Sprintf("time goes backwards here for %s, which took the time of the one before", words.PlainCount(int(f.Size), "record"))
	case record.HourAssumed:
		return "time goes backwards by an hour here, which is taken to be the end of daylight saving; later times are corrected"
	case record.HourInDoubt:
		return "the clock goes forward by an hour here, which may be a wait or the start of daylight saving, so " + unusable +
			"; --timezone with the name of the log's zone settles it"
	case record.Disordered:
		return "time goes backwards and forwards here, because lines are out of order or the clock was set more than once, so " +
			unusable + ", and a call can be counted twice"
	case record.Undated:
		return "Terragrunt's console has no dates, so the run is placed on " + record.AssumedDate.Format(time.DateOnly) +
			" in UTC; TF_LOG_PATH or its --log-format json keeps them"
	case record.WholeSeconds:
		return "Terragrunt's key-value format has whole seconds, so Terraform's own times can be up to a second early; " +
			"TF_LOG_PATH or its --log-format json keeps the milliseconds"
	case record.Mended:
		return "Terragrunt's console broke " + words.PlainCount(int(f.Size), "line") + " in two, and which parts belong together is a guess; " +
			"TF_LOG_PATH or its --log-format json keeps them whole"
	default:
		return ""
	}
}

// markTimes takes back what the spans claim of times that were not as logged.
func markTimes(root *spans.Span, run *facts.Run) {
	if run.HasFlaw(record.Disordered, record.HourInDoubt) {
		root.Attrs.SetBool(spans.KeyTimesUnreliable, true)
	}
	for _, f := range run.Flaws {
		at := time.Unix(0, f.Time)
		for s := range root.All() {
			open := f.Known() && !s.Start.After(at) && !s.End.Before(at)
			if s.Timing == spans.Logged && (open || f.Kind == record.Disordered || f.Kind == record.WholeSeconds) {
				s.Timing = spans.Inferred
			}
		}
	}
}

// useFileLines gives the spans the lines of the file in place of the log's.
func useFileLines(root *spans.Span, lines event.LineMap) {
	if len(lines) == 0 {
		return
	}
	for s := range root.All() {
		s.Line = lines.InFile(s.Line)
	}
}
