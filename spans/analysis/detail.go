package analysis

import (
	"regexp"

	"github.com/tfspan/tfspan/spans"
)

// A logDetail is how much a run's log could show.
type logDetail struct {
	level string // as in [spans.KeyLogLevel]; empty when it is not known
	// wholeSeconds says that Terraform's own lines have no fraction of a second.
	wholeSeconds bool
}

// 0.9.11 · 0.14.0
var wholeSecondVersion = regexp.MustCompile(`^0\.([0-9]|1[0-4])\.`)

func detailOf(run *spans.Span) logDetail {
	return logDetail{
		level:        run.Attrs.Str(spans.KeyLogLevel),
		wholeSeconds: wholeSecondVersion.MatchString(run.Service.Version),
	}
}

func (d logDetail) isTrace() bool { return d.level == "TRACE" }

// isBelowDebug reports whether the log lacks API calls and dependencies.
func (d logDetail) isBelowDebug() bool {
	return d.level == "INFO" || d.level == "WARN" || d.level == "ERROR"
}

// showsAllWork reports whether time in which no span is open is core's own.
func (d logDetail) showsAllWork() bool { return d.isTrace() && !d.wholeSeconds }
