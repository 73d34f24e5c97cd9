// Package evidence prints excerpts of a log as text for a terminal or a bug report.
package evidence

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

// Write prints each excerpt under a header. raw says that they were not scrubbed.
func Write(w io.Writer, excerpts []*convert.Excerpt, raw bool) error {
	out := bufio.NewWriter(w)
	if raw {
		fmt.Fprintln(out, "# RAW: these lines are whole and may hold secrets. Do not share them.")
	} else {
		fmt.Fprintln(out, "# Scrubbed by tfspan: bodies, headers and unknown lines are left out, and made-up words are pseudonyms.")
	}
	for i, e := range excerpts {
		if i > 0 {
			fmt.Fprintln(out)
		}
		writeHeader(out, e)
		writeLines(out, e)
	}
	return out.Flush()
}

func writeHeader(out io.Writer, e *convert.Excerpt) {
	say := func(format string, args ...any) {
		fmt.Fprintln(out, "# "+render.Printable(fmt.Sprintf(format, args...)))
	}
	run := e.Command
	if e.Unit != "" {
		run += " in " + e.Unit
	}
	say("Run %d, %s: %s", e.Run, run, strings.Join(e.Programs, ", "))
	for _, s := range e.Spans {
		name := strings.TrimSpace(string(s.Kind) + " " + s.Name)
		if s.Phase != "" && s.Kind != spans.Phase {
			name += ", in " + s.Phase
		}
		say("%s: %s", name, lengthOf(s))
	}
	say("Elapsed times count from %s.", e.Spans[0].Start.Format("2006-01-02T15:04:05.000Z07:00"))
	if slices.ContainsFunc(e.Lines, func(l convert.ExcerptLine) bool { return l.Guessed }) {
		say("A ? marks a line that is a guess, and may belong to something that ran beside it.")
	}
	if len(e.Lines) == 0 {
		say("The log has no line that is known to be its own. TF_LOG=TRACE logs the most.")
	}
}

// lengthOf says how long a span took, and what is in doubt.
func lengthOf(s convert.ExcerptSpan) string {
	text := words.Duration(s.End.Sub(s.Start))
	if s.Timing != spans.Logged {
		text += " (" + string(s.Timing) + ")"
	}
	if s.Failed {
		text += ", failed"
	}
	return text
}

func writeLines(out io.Writer, e *convert.Excerpt) {
	if len(e.Lines) == 0 && len(e.Waits) == 0 {
		return
	}
	const columns = "%7s %10s %1s %-5s %s\n"
	elapsed := func(at time.Time) string {
		return fmt.Sprintf("%+.3fs", at.Sub(e.Spans[0].Start).Round(time.Millisecond).Seconds())
	}
	waits := e.Waits
	// A wait goes before the first line that comes well into it, or after it.
	writeWaits := func(isDue func(middle time.Time) bool) {
		for ; len(waits) > 0 && isDue(waits[0].Start.Add(waits[0].End.Sub(waits[0].Start)/2)); waits = waits[1:] {
			fmt.Fprintf(out, columns, "", elapsed(waits[0].Start), "", "", "-- "+render.Printable(waits[0].Name)+": "+lengthOf(waits[0])+" --")
		}
	}
	fmt.Fprintf(out, "\n"+columns, "line", "elapsed", "", "level", "message")
	for _, l := range e.Lines {
		writeWaits(l.Time.After)
		number, at, mark, level, text := fmt.Sprint(l.Number), elapsed(l.Time), "", l.Level, l.Text
		if l.Guessed {
			mark = "?"
		}
		if l.Logger != "" {
			text = shortLogger(l.Logger) + ": " + text
		}
		for text := range strings.SplitSeq(text, "\n") {
			fmt.Fprintf(out, columns, number, at, mark, level, render.Printable(text))
			number, at, level = "", "", ""
		}
	}
	writeWaits(func(time.Time) bool { return true })
}

// shortLogger makes "aws" of "provider.terraform-provider-aws_v6.46.0". The header has the rest.
func shortLogger(logger string) string {
	if _, name, ok := strings.Cut(logger, ".terraform-provider-"); ok {
		logger, _, _ = strings.Cut(name, "_")
	}
	return logger
}
