package budget

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// This file says what a run's log cannot show. Each function returns the reason
// as a clause, or "" if it can.

// A need is one thing that a log must have to show a code.
type need func(*spans.Span, *analysis.Report) string

// needs holds every code of a cause or a finding.
var needs = map[string][]need{
	"throttling":          {debugLevel, providerLines, everySpan},
	"retries":             {debugLevel, providerLines, everySpan},
	"no_response":         {debugLevel, providerLines, everySpan},
	"not_found":           {debugLevel, providerLines, everySpan},
	"slow_api":            {debugLevel, providerLines, everySpan},
	"polling":             {debugLevel, providerLines, everySpan},
	"provider_lock":       {debugLevel, providerLines, everySpan},
	"slow_provider":       {debugLevel, everySpan},
	"slow_provisioner":    {traceLevelInApply, everySpan},
	"dependency_chain":    {debugLevel, everySpan},
	"raise_parallelism":   {debugLevel, replay},
	"parallelism_no_gain": {debugLevel, replay},
	"slow_core":           {traceLevel},
	"plugin_starts":       {debugLevel},
	"slow_start":          {debugLevel},
	"slow_state":          {traceLevelOr(analysis.State), everySpan},
	"slow_install":        {debugLevel, everySpan},
	"lock_wait":           {traceLevelOr(analysis.Lock)},
	"dependency_outputs":  nil,
	"between_runs":        nil,
	"unit_queue":          nil,
	"approval_wait":       {debugLevel},
	"unexplained":         nil,
	"hung":                nil,
	"failed":              nil,
	"interrupted":         nil,
	"cut_off":             nil,
	"times_unreliable":    nil,
}

// blindTo returns why a whole log of a run could not show a code.
func blindTo(code string, run *spans.Span, r *analysis.Report) string {
	for _, lacks := range needs[code] {
		if reason := lacks(run, r); reason != "" {
			return reason
		}
	}
	return ""
}

// incomplete returns why a log is not the whole of a run, so that it can pass nothing.
func incomplete(trace *spans.Trace) string {
	run := trace.Root
	wasTimed := run.Attrs.Get(spans.KeyExitCode) != nil // by tfspan, which ran it
	switch {
	case run.Attrs.Bool(spans.KeyTimesUnreliable):
		return "the log's times cannot be relied on"
	case run.Timing == spans.Unfinished:
		return "the log ends before the run does"
	case analysis.OutcomeOf(trace) == analysis.Interrupted:
		return "the run was interrupted"
	case run.Attrs.Int(spans.KeyInterleavedRuns) > 0 || run.Kind == spans.Run && slices.ContainsFunc(run.Warnings(), tellsOfInterleaving):
		return "several runs wrote to the log at once"
	case run.Kind != spans.Run || wasTimed:
		return ""
	case isRemote(run):
		return remote
	case run.Service.Version == "":
		return "the log lacks the start of the run"
	}
	return ""
}

// tellsOfInterleaving is for a trace that was saved before there was an attribute for it.
func tellsOfInterleaving(w spans.Warning) bool {
	return strings.HasPrefix(w.Message, "runs are interleaved")
}

const remote = "the backend did the work on its own machines"

func isRemote(run *spans.Span) bool {
	return has(run, func(s *spans.Span) bool { return s.Attrs.Str(spans.KeyWaitReason) == spans.WaitRemote })
}

func has(top *spans.Span, test func(*spans.Span) bool) bool {
	for s := range top.All() {
		if test(s) {
			return true
		}
	}
	return false
}

func levelAmong(run *spans.Span, levels ...string) string {
	level := run.Attrs.Str(spans.KeyLogLevel)
	switch {
	case isRemote(run):
		return remote
	case slices.Contains(levels, level):
		return ""
	}
	return "the log's level is " + cmp.Or(level, "not known") + ", and it takes TF_LOG=" + levels[0]
}

func debugLevel(run *spans.Span, _ *analysis.Report) string { return levelAmong(run, "DEBUG", "TRACE") }

func traceLevel(run *spans.Span, _ *analysis.Report) string { return levelAmong(run, "TRACE") }

// traceLevelOr is for what only some backends log below TRACE.
func traceLevelOr(category analysis.Category) need {
	return func(run *spans.Span, r *analysis.Report) string {
		if !isRemote(run) && has(run, func(s *spans.Span) bool { return analysis.CategoryOf(s) == category }) {
			return ""
		}
		return traceLevel(run, r)
	}
}

func traceLevelInApply(run *spans.Span, r *analysis.Report) string {
	if r.Walk == nil || r.Walk.Phase != spans.PhaseApply {
		return debugLevel(run, r)
	}
	return traceLevel(run, r)
}

// providerLines finds a log of core alone, whose plugins went through a walk in silence.
func providerLines(run *spans.Span, _ *analysis.Report) string {
	var walks, hasPlugin bool
	for s, parent := range run.All() {
		switch s.Kind {
		case spans.RPC, spans.HTTP:
			if parent.Kind == spans.Provider || parent.Kind == spans.Resource {
				return ""
			}
		case spans.Phase:
			walks = walks || slices.Contains([]string{spans.PhasePlan, spans.PhaseApply, spans.PhaseRefresh, spans.PhaseImport}, s.Name)
		case spans.Provider, spans.Resource:
			hasPlugin = hasPlugin || !strings.HasPrefix(s.Attrs.Str(spans.KeyType), "terraform_") // which core serves itself
		}
	}
	if walks && hasPlugin {
		return "the log has none of the providers' requests or calls"
	}
	return ""
}

func everySpan(run *spans.Span, _ *analysis.Report) string {
	if run.Attrs.Int(spans.KeyPrunedSpans) > 0 {
		return "the trace was pruned"
	}
	return ""
}

func replay(_ *spans.Span, r *analysis.Report) string {
	if r.Walk == nil {
		return ""
	}
	return r.Walk.NoPrediction
}
