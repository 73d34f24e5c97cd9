package render

import (
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// estateJSON is "group" in `report --format json`, under the same contract as [runJSON].
type estateJSON struct {
	Name          string           `json:"name"`
	Launcher      string           `json:"launcher,omitempty"`
	Start         time.Time        `json:"start"`
	Outcome       analysis.Outcome `json:"outcome"`
	DurationMS    int64            `json:"duration_ms"`
	FirstRun      int              `json:"first_run"`
	LastRun       int              `json:"last_run"`
	Only          *selectionJSON   `json:"only,omitempty"`
	Causes        []causeJSON      `json:"causes"`
	CriticalPath  []unitStepJSON   `json:"critical_path"`
	OrderInferred bool             `json:"order_inferred"`
	BetweenMS     int64            `json:"between_runs_ms"`
	OutputsMS     int64            `json:"dependency_outputs_ms"`
	Units         []unitJSON       `json:"units"`
	Repeats       []repeatJSON     `json:"repeats"`
	Findings      []findingJSON    `json:"findings"`
	Breakdown     []partJSON       `json:"breakdown"`
	Caveats       []string         `json:"caveats"`
}

type (
	unitStepJSON struct {
		Unit      string           `json:"unit"`
		MS        int64            `json:"ms"`
		WaitedFor analysis.Blocker `json:"waited_for"`
		DelayMS   int64            `json:"delay_ms"`
		Breakdown []partJSON       `json:"breakdown"`
		SpanID    string           `json:"span_id"`
	}
	unitJSON struct {
		Name     string           `json:"name"`
		MS       int64            `json:"ms"`
		Commands []string         `json:"commands"`
		Outcome  analysis.Outcome `json:"outcome"`
		OnPath   bool             `json:"on_path"`
		SpanID   string           `json:"span_id"`
	}
	repeatJSON struct {
		Kind spans.Kind `json:"kind"`
		groupJSON
		OnPathMS int64 `json:"on_path_ms"`
	}
)

// newEstateJSON takes the number that the group's first run has in "runs".
func newEstateJSON(firstRun int, r *analysis.Report) estateJSON {
	e := r.Estate
	return estateJSON{
		Name: r.Name, Launcher: e.Launcher, Start: r.Start, Outcome: r.Outcome, DurationMS: ms(r.Duration),
		Only: toSelection(r.Selection), FirstRun: firstRun, LastRun: firstRun + len(e.Runs) - 1,
		Causes: causesJSON(r), Findings: each(r.Findings, toFinding), Breakdown: partsJSON(r.Breakdown), Caveats: append([]string{}, r.Caveats...),
		OrderInferred: slices.ContainsFunc(e.CriticalPath, isInferred), BetweenMS: ms(e.Between), OutputsMS: ms(e.Outputs),
		CriticalPath: each(e.CriticalPath, func(s analysis.UnitStep) unitStepJSON {
			return unitStepJSON{s.Unit, ms(s.Duration), s.WaitedFor, ms(s.Delay), partsJSON(s.Breakdown), idOf(s.Span)}
		}),
		Units: each(e.Units, func(u analysis.Unit) unitJSON {
			return unitJSON{u.Name, ms(u.Duration), u.Commands, u.Outcome, u.OnPath, idOf(u.Span)}
		}),
		Repeats: each(e.Repeats, func(r analysis.Repeat) repeatJSON { return repeatJSON{r.Kind, toGroup(r.Group), ms(r.OnPath)} }),
	}
}
