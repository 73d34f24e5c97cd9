package render

import (
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

// The names below are a public contract: add to them, but do not rename.

type comparisonJSON struct {
	Verdict        string           `json:"verdict"`
	Slowdowns      []slowdownJSON   `json:"slowdowns"`
	Inconclusive   []string         `json:"inconclusive"`
	WallComparable bool             `json:"wall_comparable"`
	Base           setupJSON        `json:"base"`
	New            setupJSON        `json:"new"`
	Regressions    int              `json:"regressions"`
	Warnings       []string         `json:"warnings"`
	Effects        []effectJSON     `json:"effects"`
	CallChanges    []callChangeJSON `json:"call_changes"`
	Drift          []driftJSON      `json:"drift"`
	Units          []unitChangeJSON `json:"units,omitempty"`
	Chores         []choreJSON      `json:"chores,omitempty"`
	Groups         []changeJSON     `json:"groups"`
}

type unitChangeJSON struct {
	Name    string          `json:"name"`
	Verdict compare.Verdict `json:"verdict"`
	Reason  string          `json:"reason,omitempty"`
	Base    float64         `json:"base_ms"`
	New     float64         `json:"new_ms"`
	Added   float64         `json:"added_ms"`
	Cause   compare.Cause   `json:"cause,omitempty"`
	Through string          `json:"through,omitempty"`
	Groups  []changeJSON    `json:"groups"`
}

type choreJSON struct {
	Command string    `json:"command"`
	Added   float64   `json:"added_ms"`
	Base    statsJSON `json:"base"`
	New     statsJSON `json:"new"`
}

type slowdownJSON struct {
	Unit     string          `json:"unit,omitempty"`
	Provider string          `json:"provider"`
	Kind     spans.Kind      `json:"kind"`
	Name     string          `json:"name"`
	Verdict  compare.Verdict `json:"verdict"`
	Added    float64         `json:"added_ms"`
}

type effectJSON struct {
	Unit     string          `json:"unit,omitempty"`
	Provider string          `json:"provider"`
	Kind     spans.Kind      `json:"kind"`
	Name     string          `json:"name"`
	Time     float64         `json:"ms"`
	Verdict  compare.Verdict `json:"verdict,omitempty"`
	Cause    compare.Cause   `json:"cause,omitempty"`
}

type callChangeJSON struct {
	Provider string   `json:"provider"`
	RPC      string   `json:"rpc"`
	Type     string   `json:"type"`
	Action   string   `json:"action,omitempty"`
	Base     float64  `json:"base"`
	New      float64  `json:"new"`
	Exact    bool     `json:"exact"`
	Added    []string `json:"added,omitempty"`
	Removed  []string `json:"removed,omitempty"`
	More     []string `json:"more,omitempty"`
	Fewer    []string `json:"fewer,omitempty"`
}

type driftJSON struct {
	Medium     compare.Medium `json:"medium"`
	Factor     float64        `json:"factor"`
	Groups     int            `json:"groups"`
	Discounted bool           `json:"discounted"`
}

type setupJSON struct {
	Logs        []string      `json:"logs"`
	Runs        int           `json:"runs"`
	Core        []serviceJSON `json:"core"`
	Providers   []serviceJSON `json:"providers"`
	Commands    []string      `json:"commands"`
	LogLevels   []string      `json:"log_levels"`
	Parallelism []int         `json:"parallelism"`
	Resources   int           `json:"resources"`
	Units       int           `json:"units,omitempty"`
	Wall        float64       `json:"wall_ms"`
	Approval    float64       `json:"approval_ms"`
}

type serviceJSON struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type changeJSON struct {
	Provider string          `json:"provider"`
	Kind     spans.Kind      `json:"kind"`
	Name     string          `json:"name"`
	Verdict  compare.Verdict `json:"verdict"`
	Reason   string          `json:"reason,omitempty"`
	P        float64         `json:"p"`
	Drift    float64         `json:"drift"`
	Added    float64         `json:"added_ms"`
	Cause    compare.Cause   `json:"cause,omitempty"`
	Through  string          `json:"through,omitempty"`
	Base     statsJSON       `json:"base"`
	New      statsJSON       `json:"new"`
}

type statsJSON struct {
	Count       int     `json:"count"`
	Median      float64 `json:"median_ms"`
	P95         float64 `json:"p95_ms"`
	Total       float64 `json:"total_ms"`
	PerResource float64 `json:"per_resource,omitempty"`
	Throttled   int     `json:"throttled,omitempty"`
	Retries     int     `json:"retries,omitempty"`
	Polls       int     `json:"polls,omitempty"`
	Waited      float64 `json:"waited_ms,omitempty"`
	Unfinished  int     `json:"unfinished,omitempty"`
}

func (c Comparison) asJSON() any {
	out := comparisonJSON{
		Verdict: "pass", Inconclusive: append([]string{}, c.Inconclusive...), WallComparable: c.WallComparable,
		Slowdowns: each(c.Slowdowns, func(s compare.Slowdown) slowdownJSON {
			return slowdownJSON{s.Unit, s.Provider, s.Kind, s.Name, s.Verdict, inMS(s.TimeAdded)}
		}),
		Base: setupAsJSON(c.Base, c.BaseLogs), New: setupAsJSON(c.New, c.NewLogs),
		Regressions: len(c.Regressions()), Warnings: append([]string{}, c.Warnings...), Groups: each(c.Groups, groupAsJSON),
		Effects: each(c.Effects, func(e compare.Effect) effectJSON {
			return effectJSON{e.Unit, e.Provider, e.Kind, e.Name, inMS(e.Time), e.Verdict, e.Cause}
		}),
		CallChanges: each(c.CallChanges, func(c compare.CallChange) callChangeJSON { return callChangeJSON(c) }),
		Units:       each(c.Units, c.unitAsJSON),
		Chores: each(c.Chores, func(c compare.Chore) choreJSON {
			return choreJSON{c.Command, inMS(c.TimeAdded), statsAsJSON(c.Base), statsAsJSON(c.New)}
		}),
		Drift: each(c.Drifts, func(d compare.Drift) driftJSON { return driftJSON(d) }),
	}
	if len(c.Slowdowns) > 0 {
		out.Verdict = "regression"
	} else if len(c.Inconclusive) > 0 {
		out.Verdict = "inconclusive"
	}
	return out
}

func groupAsJSON(g compare.Group) changeJSON {
	return changeJSON{
		Provider: g.Provider, Kind: g.Kind, Name: g.Name, Verdict: g.Verdict, Reason: g.Reason, P: g.P, Drift: g.Drift,
		Added: inMS(g.TimeAdded), Cause: g.Cause, Through: g.Through, Base: statsAsJSON(g.Base), New: statsAsJSON(g.New),
	}
}

// unitAsJSON has only the groups that changed, without --all: an estate has thousands.
func (c Comparison) unitAsJSON(u compare.Unit) unitChangeJSON {
	groups := slices.DeleteFunc(slices.Clone(u.Groups), func(g compare.Group) bool { return g.Cause == "" && !c.All })
	return unitChangeJSON{
		u.Name, u.Verdict, u.Reason, inMS(u.Base.Median), inMS(u.New.Median), inMS(u.TimeAdded), u.Cause, u.Through, each(groups, groupAsJSON),
	}
}

func setupAsJSON(s compare.Setup, logs []string) setupJSON {
	return setupJSON{
		Logs: logs, Runs: s.Runs, Core: servicesAsJSON(s.Core), Providers: servicesAsJSON(s.Providers),
		Commands: append([]string{}, s.Commands...), LogLevels: append([]string{}, s.LogLevels...),
		Parallelism: append([]int{}, s.Parallelism...), Resources: s.Resources, Units: s.Units,
		Wall: inMS(s.Wall), Approval: inMS(s.Approval),
	}
}

func servicesAsJSON(services []spans.Service) []serviceJSON {
	return each(services, func(s spans.Service) serviceJSON { return serviceJSON(s) })
}

func statsAsJSON(s compare.Stats) statsJSON {
	return statsJSON{
		Count: s.Count, Median: inMS(s.Median), P95: inMS(s.P95), Total: inMS(s.Total), PerResource: s.PerResource,
		Throttled: s.Throttled, Retries: s.Retries, Polls: s.Polls, Waited: inMS(s.Waited), Unfinished: s.Unfinished,
	}
}

func inMS(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
