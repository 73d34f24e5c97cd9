package tree

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/attribute"
	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/spans"
)

// warn notes on a run's span why its trace is shallow or unsure, and what would help.
func warn(root *spans.Span, run *attribute.Run) {
	observed, end := run.Facts, run.Facts.End
	note := func(line int32, message string) {
		root.Warn(spans.Warning{Line: end.Lines.InFile(int(line)), Message: message})
	}
	first := end.First.Line
	if run.Output.Foreign {
		note(first, "the output given with --ui is not of this run, and adds nothing to it; --run picks another")
	}
	if run.Output.Empty && !run.Unfinished {
		note(first, "the file given with --ui has no line of a plan's or an apply's output, and adds nothing")
	}
	if run.Output.GoesOn {
		note(first, "the output given with --ui goes on to an apply that is not of this run, so only its plan is used")
	}
	for _, f := range observed.Flaws {
		if message := flawWarning(f); message != "" {
			note(f.Line, message)
		}
	}
	if observed.MixedAt != 0 {
		note(observed.MixedAt, "runs are interleaved: two or more wrote to this log at the same time, "+
			"so their spans are mixed up and every match is a guess; "+event.OneLogPerUnit)
	}
	switch {
	case end.Truncated:
		note(end.Line, "the gzip data is cut off here, so the run is unfinished")
	case run.Unfinished:
		note(end.Line, "the log ends before this run does (it is cut off, or the run was killed, is still going, "+
			"or stopped at an error that was only printed), so what was still open is marked unfinished")
	}
	if run.Queued > 0 {
		note(end.Line, "resources that were still waiting for a -parallelism slot have no span: "+strconv.Itoa(run.Queued))
	}
	if run.Unseen {
		note(end.Line, "the backend ran this operation remotely, so the log has neither its work, its length nor its outcome; "+
			"--ui gives the outcome, and TF_LOG set in the workspace gives a log of the work")
	}
	if slices.ContainsFunc(run.Phases, hasHoldup) {
		note(first, "what was running when this excerpt began is inferred from the lines that say what the walk is waiting for, "+
			"and may have begun long before, or still lack a slot; the whole log would tell")
	}
	if end.ZoneAssumed {
		note(first, "the log's times have no zone and are taken as UTC; --timezone gives another")
	}
	hasProviderLines := len(run.Processes)+len(observed.RPCs) > 0
	switch {
	case !observed.Phased() && hasProviderLines && !end.HasCore:
		note(first, "the log has provider lines only, so there are no phases and runs cannot be told apart; set TF_LOG=TRACE in place of TF_LOG_PROVIDER")
	case observed.Banner == nil:
		note(first, "the log lacks the start of this run, so its version, its command and the first spans are missing")
	}
	walked := slices.ContainsFunc(run.Phases, func(p *attribute.Phase) bool { return p.Walks && p.Name != "" })
	levelAdvice := ""
	if observed.HasFlaw(record.Console) {
		levelAdvice = "; Terragrunt's console also needs --log-level trace, which TF_LOG_PATH and its --log-format json do not"
	}
	switch {
	case end.Level < event.Debug && (walked || !observed.Phased()):
		note(first, fmt.Sprintf("the log level is %s, which hides most RPCs and all API calls; set TF_LOG=TRACE or TF_LOG=DEBUG", end.Level)+levelAdvice)
	case !hasProviderLines && neededPlugins(run.Run):
		note(first, "the log has no provider lines, so there are no RPCs or API calls; set TF_LOG=TRACE in place of TF_LOG_CORE, or set TF_LOG_PROVIDER too")
	case end.Level == event.Debug && walked && len(run.Processes) > 0:
		note(first, "at DEBUG the bounds of RPCs and most resources are inferred and silent RPCs are missing; TF_LOG=TRACE logs them"+matchAdvice(run)+levelAdvice)
	}
}

func hasHoldup(p *attribute.Phase) bool {
	return len(p.Holdups) > 0 || slices.ContainsFunc(p.Resources, func(r *attribute.Resource) bool { return r.Holdup != nil })
}

// neededPlugins reports whether a walk began that needed a provider process.
func neededPlugins(run *outline.Run) bool {
	for _, p := range run.Phases {
		for _, config := range p.Configs {
			if p.Walk.Known() && !strings.Contains(config.Node.Type, "/builtin/") && (p != run.Last() || !run.Unfinished) {
				return true
			}
		}
	}
	return false
}

func matchAdvice(run *attribute.Run) string {
	typed, unsure := 0, 0
	for _, p := range run.Phases {
		for _, c := range p.RPCs {
			if c.Type == "" || len(c.Calls) == 0 {
				continue
			}
			typed++
			if c.Resource == nil || c.Match == spans.Guess {
				unsure++
			}
		}
	}
	if unsure == 0 || run.Output.Present {
		return ""
	}
	return fmt.Sprintf(", and --ui with Terraform's output would help to place the %d of %d RPCs whose resource is unknown or guessed", unsure, typed)
}
