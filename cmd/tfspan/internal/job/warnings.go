package job

import (
	"errors"
	"fmt"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

const shimAdvice = "have tofu or terraform found through the PATH that tfspan sets, or give Terragrunt its path in TG_TF_PATH"

// errIncomplete follows the warnings that say what is missing, and fails --strict.
var errIncomplete = errors.New("the trace is incomplete")

// strayWarning is for the runs that came from the shared log, which read as so many.
func (g *group) strayWarning(runs int) string {
	return fmt.Sprintf("tfspan could not stand in for Terraform in %s, so there is no unit or exit code, and runs that overlapped share one log: %s",
		words.PlainCount(max(runs, int(g.shared.starts.Load())), "run"), shimAdvice)
}

// losses says which runs a finished group lacks.
func (g *group) losses(failed bool) (messages []string) {
	missed := g.shared.starts.Load()
	for _, m := range g.members {
		missed -= m.log.starts.Load()
	}
	// Terragrunt prints the standard error of a unit that failed a second time.
	if repeats := failed && g.captured.LogsToStderr(); g.sharedIsCopy.Load() && missed > 0 && !repeats {
		messages = append(messages, fmt.Sprintf("the trace lacks %s in which tfspan could not stand in for Terraform: %s", words.PlainCount(int(missed), "run"), shimAdvice))
	}
	if g.unlogged > 0 {
		messages = append(messages, fmt.Sprintf("the trace lacks %s that wrote no log, as happens when Terraform is stopped as it starts or TF_LOG is off", words.PlainCount(g.unlogged, "run")))
	}
	return messages
}

// warningsOf names each run's warnings by its unit, which is redacted if the trace is.
func warningsOf(group *spans.Trace) (warnings []convert.Warning) {
	for _, w := range group.Root.Warnings() {
		warnings = append(warnings, convert.Warning{File: group.Root.Name, Message: w.Message})
	}
	for _, run := range group.Root.Children {
		for _, w := range run.Warnings() {
			warnings = append(warnings, convert.Warning{File: run.Attrs.Str(spans.KeyUnit) + ", " + run.Name, Line: w.Line, Message: w.Message})
		}
	}
	return warnings
}
