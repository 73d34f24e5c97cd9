package assemble

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// A Note tells of something that the trace lacks or had to assume.
type Note struct {
	Line    int
	Message string
}

func (r *Run) note(at event.Pos, message string) {
	r.notes = append(r.notes, Note{int(at.Line), message})
}

// explain says why the trace is shallow or unsure, and what would help.
func (r *Run) explain() {
	first := r.end.First
	if r.mixedAt != 0 {
		r.note(event.Pos{Line: r.mixedAt}, "runs are interleaved: two or more wrote to this log at the same time, "+
			"so their spans are mixed up and every match is a guess; "+event.OneLogPerUnit)
	}
	switch {
	case r.end.Truncated:
		r.note(r.end.Pos, "the gzip data is cut off here, so the run is unfinished")
	case r.cut:
		r.note(r.end.Pos, "the log ends before this run does (it is cut off, or the run was killed, is still going, "+
			"or stopped at an error that was only printed), so what was still open is marked unfinished")
	}
	if r.end.ZoneAssumed {
		r.note(first, "the log's times have no zone and are taken as UTC; --timezone gives another")
	}
	walked := slices.ContainsFunc(r.phases, func(p *phase) bool { return p.walks && p.name != "" })
	switch {
	case !r.phased() && len(r.processes.all)+len(r.rpcs) > 0 && len(r.current().configs) == 0 && !r.marksSeen[event.Applying]:
		r.note(first, "the log has provider lines only, so there are no phases and runs cannot be told apart; set TF_LOG=TRACE in place of TF_LOG_PROVIDER")
	case r.banner == nil:
		r.note(first, "the log lacks the start of this run, so its version, its command and the first spans are missing")
	}
	switch {
	case r.end.Level < event.Debug && (walked || !r.phased()):
		r.note(first, fmt.Sprintf("the log level is %s, which hides most RPCs and all API calls; set TF_LOG=TRACE or TF_LOG=DEBUG", r.end.Level))
	case len(r.processes.all) == 0 && len(r.rpcs) == 0 && r.neededPlugins():
		r.note(first, "the log has no provider lines, so there are no RPCs or API calls; set TF_LOG=TRACE in place of TF_LOG_CORE, or set TF_LOG_PROVIDER too")
	case r.end.Level == event.Debug && walked && len(r.processes.all) > 0:
		r.note(first, "at DEBUG the bounds of RPCs and most resources are inferred and silent RPCs are missing; TF_LOG=TRACE logs them"+r.matchAdvice())
	}
}

// neededPlugins reports whether a walk began that needed a provider process.
func (r *Run) neededPlugins() bool {
	for _, p := range r.phases {
		for _, config := range p.configs {
			if p.walk.Known() && !strings.Contains(config.node.Type, "/builtin/") && (p != r.current() || !r.cut) {
				return true
			}
		}
	}
	return false
}

func (r *Run) matchAdvice() string {
	typed, unsure := 0, 0
	for _, c := range r.rpcs {
		if c.resourceType != "" && len(c.calls) > 0 {
			if typed++; c.instance == nil || c.match == spans.Guess {
				unsure++
			}
		}
	}
	if unsure == 0 || len(r.hooks) > 0 {
		return ""
	}
	return fmt.Sprintf(", and --ui with Terraform's output would help to place the %d of %d RPCs whose resource is unknown or guessed", unsure, typed)
}
