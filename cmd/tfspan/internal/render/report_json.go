package render

import (
	"time"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// runJSON is one run of `report --format json`. Its names are a public
// contract, listed in docs/report.md. Lists are never null.
type runJSON struct {
	Run            int              `json:"run"`
	Unit           string           `json:"unit,omitempty"`
	Name           string           `json:"name"`
	Command        string           `json:"command"`
	Version        string           `json:"version"`
	Providers      []providerJSON   `json:"providers"`
	LogLevel       string           `json:"log_level"`
	Start          time.Time        `json:"start"`
	Outcome        analysis.Outcome `json:"outcome"`
	DurationMS     int64            `json:"duration_ms"`
	Only           *selectionJSON   `json:"only,omitempty"`
	Causes         []causeJSON      `json:"causes"`
	RunPath        []pathStepJSON   `json:"run_path"`
	Findings       []findingJSON    `json:"findings"`
	Breakdown      []partJSON       `json:"breakdown"`
	Walk           *walkJSON        `json:"walk"`
	CriticalPath   []stepJSON       `json:"critical_path"`
	Parallelism    []predictionJSON `json:"parallelism"`
	NoPrediction   string           `json:"no_prediction,omitempty"`
	Calls          int              `json:"calls"`
	ThrottledCalls int              `json:"throttled_calls"`
	Failures       []failureJSON    `json:"failures"`
	Running        []activityJSON   `json:"running"`
	Resources      []groupJSON      `json:"resources"`
	Modules        []groupJSON      `json:"modules"`
	Types          []groupJSON      `json:"types"`
	Operations     []operationJSON  `json:"operations"`
	Caveats        []string         `json:"caveats"`
}

type (
	causeJSON struct {
		Code     string   `json:"code"`
		Subject  string   `json:"subject"`
		MS       int64    `json:"ms"`
		Message  string   `json:"message"`
		Evidence []string `json:"evidence"`
		Advice   string   `json:"advice"`
		SpanID   string   `json:"span_id"`
		Unit     string   `json:"unit,omitempty"`
		Address  string   `json:"address,omitempty"`
	}
	selectionJSON struct {
		Address   string     `json:"address"`
		MS        int64      `json:"ms"`
		OnPathMS  int64      `json:"on_path_ms"`
		Breakdown []partJSON `json:"breakdown"`
	}
	providerJSON struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	}
	pathStepJSON struct {
		Kind   spans.Kind `json:"kind"`
		Name   string     `json:"name"`
		MS     int64      `json:"ms"`
		SpanID string     `json:"span_id"`
	}
	findingJSON struct {
		Code      string `json:"code"`
		Message   string `json:"message"`
		Advice    string `json:"advice"`
		AtStakeMS int64  `json:"at_stake_ms"`
		SpanID    string `json:"span_id,omitempty"`
	}
	partJSON struct {
		Category analysis.Category `json:"category"`
		MS       int64             `json:"ms"`
	}
	walkJSON struct {
		Phase       string `json:"phase"`
		MS          int64  `json:"ms"`
		Parallelism int    `json:"parallelism,omitempty"`
	}
	stepJSON struct {
		Address   string           `json:"address"`
		Action    string           `json:"action,omitempty"`
		MS        int64            `json:"ms"`
		WaitedFor analysis.Blocker `json:"waited_for"`
		DelayMS   int64            `json:"delay_ms"`
		Breakdown []partJSON       `json:"breakdown"`
		SpanID    string           `json:"span_id"`
	}
	predictionJSON struct {
		Value  int   `json:"value"`
		WalkMS int64 `json:"walk_ms"`
	}
	failureJSON struct {
		Address string `json:"address"`
		Error   string `json:"error"`
		Line    int    `json:"line"`
		SpanID  string `json:"span_id"`
	}
	activityJSON struct {
		Kind   spans.Kind `json:"kind"`
		Name   string     `json:"name"`
		MS     int64      `json:"ms"`
		Doing  string     `json:"doing"`
		Line   int        `json:"line"`
		SpanID string     `json:"span_id"`
	}
	groupJSON struct {
		Name    string `json:"name"`
		Count   int    `json:"count"`
		TotalMS int64  `json:"total_ms"`
		MaxMS   int64  `json:"max_ms"`
		SpanID  string `json:"span_id"`
	}
	operationJSON struct {
		groupJSON
		Throttled int   `json:"throttled"`
		Retries   int   `json:"retries"`
		BackoffMS int64 `json:"backoff_ms"`
	}
)

// newRunJSON returns the report of a log's run, counting from 1.
func newRunJSON(number int, r *analysis.Report) runJSON {
	out := runJSON{
		Run: number, Unit: r.Unit, Only: toSelection(r.Selection), Name: r.Name, Command: r.Command, Version: r.Service.Version, LogLevel: r.LogLevel,
		Start: r.Start, Outcome: r.Outcome, DurationMS: ms(r.Duration), Breakdown: partsJSON(r.Breakdown),
		Calls: r.Calls, ThrottledCalls: r.ThrottledCalls, Caveats: append([]string{}, r.Caveats...),
		Resources: each(r.Resources, toGroup), Modules: each(r.Modules, toGroup), Types: each(r.Types, toGroup),
		Operations: each(r.Operations, func(op analysis.Operation) operationJSON {
			return operationJSON{toGroup(op.Group), op.Throttled, op.Retries, ms(op.Backoff)}
		}),
		Causes: causesJSON(r), Findings: each(r.Findings, toFinding),
		Providers: each(r.Providers, func(s spans.Service) providerJSON { return providerJSON(s) }),
		// Rounding the ends makes the steps add up to the rounded whole.
		RunPath: each(r.RunPath, func(s analysis.PathStep) pathStepJSON {
			return pathStepJSON{s.Kind, s.Name, ms(s.Start+s.Duration) - ms(s.Start), idOf(s.Span)}
		}),
		Failures: each(r.Failures, func(f analysis.Failure) failureJSON {
			return failureJSON{f.Address, f.Error, f.Line, idOf(f.Span)}
		}),
		Running: each(r.Running, func(a analysis.Activity) activityJSON {
			return activityJSON{a.Kind, a.Name, ms(a.Elapsed), a.Doing, a.Line, idOf(a.Span)}
		}),
	}
	walk := r.Walk
	if walk == nil {
		walk = &analysis.Walk{NoPrediction: "the log shows no resource being planned or applied"}
	} else {
		out.Walk = &walkJSON{walk.Phase, ms(walk.Duration), r.Parallelism}
	}
	out.NoPrediction = walk.NoPrediction
	if r.TimesUnreliable {
		out.NoPrediction = "the log's times cannot be relied on"
	}
	out.CriticalPath = each(walk.CriticalPath, func(s analysis.Step) stepJSON {
		return stepJSON{s.Address, s.Action, ms(s.Duration), s.WaitedFor, ms(s.Delay), partsJSON(s.Breakdown), idOf(s.Span)}
	})
	out.Parallelism = each(walk.Predictions, func(p analysis.Prediction) predictionJSON {
		return predictionJSON{p.Parallelism, ms(p.Duration)}
	})
	return out
}

func causesJSON(r *analysis.Report) []causeJSON {
	return each(r.Causes, func(c analysis.Cause) causeJSON {
		return causeJSON{c.Code, c.Subject, ms(c.Saving), c.Message, append([]string{}, c.Evidence...), c.Advice, idOf(c.Span), c.Unit, c.Address}
	})
}

func toSelection(s *analysis.Selection) *selectionJSON {
	if s == nil {
		return nil
	}
	return &selectionJSON{s.Address, ms(s.Duration), ms(s.OnPath), partsJSON(s.Breakdown)}
}

func toFinding(f analysis.Finding) findingJSON {
	return findingJSON{f.Code, f.Message, f.Advice, ms(f.AtStake), idOf(f.Span)}
}

func toGroup(g analysis.Group) groupJSON {
	return groupJSON{g.Name, g.Count, ms(g.Total), ms(g.Max), idOf(g.Slowest)}
}

// partsJSON rounds the running total, so that the parts add up to the rounded whole.
func partsJSON(parts []analysis.Part) []partJSON {
	out := []partJSON{}
	var total time.Duration
	for i, part := range parts {
		before := ms(total)
		total += part.Time
		if n := ms(total) - before; n > 0 || i == 0 {
			out = append(out, partJSON{part.Category, n})
		}
	}
	return out
}

func ms(d time.Duration) int64 { return d.Round(time.Millisecond).Milliseconds() }

func idOf(id spans.SpanID) string {
	if id == (spans.SpanID{}) {
		return ""
	}
	return id.String()
}

func each[A, B any](list []A, convert func(A) B) []B {
	out := make([]B, len(list))
	for i, item := range list {
		out[i] = convert(item)
	}
	return out
}
