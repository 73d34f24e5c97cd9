package send

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// endings holds the word for each way that a run can end badly.
var endings = map[analysis.Outcome]string{
	analysis.Failed:      "failed",
	analysis.Interrupted: "interrupted",
	analysis.CutOff:      "unfinished",
}

// sentLine is read by scripts. Two spaces part its fields, and the length is one
// that [time.ParseDuration] takes, exact to the millisecond.
func sentLine(t *spans.Trace, sent int, traceURL string) string {
	fields := []string{t.ID.String(), t.Root.Name, t.Root.Duration().Round(time.Millisecond).String(), words.PlainCount(sent, "span")}
	for _, field := range []string{endings[analysis.OutcomeOf(t)], traceLink(traceURL, t.ID)} {
		if field != "" {
			fields = append(fields, field)
		}
	}
	return render.Printable(strings.Join(fields, "  "))
}

// {trace_id} · {traceId} · {id} · {{.TraceID}}
var idPlaceholder = regexp.MustCompile(`(?i)\{\{ ?\.?(trace_?)?id ?\}\}|\{(trace[_-]?)?id\}`)

// traceLink puts the id at the end of a template that has no place for it.
func traceLink(template string, id spans.TraceID) string {
	if template == "" || idPlaceholder.MatchString(template) {
		return idPlaceholder.ReplaceAllLiteralString(template, id.String())
	}
	return fmt.Sprint(template, id)
}
