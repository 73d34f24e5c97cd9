package render

import (
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/trend"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

// The names below are a public contract: add to them, but do not rename.

type trendJSON struct {
	By          string            `json:"by"`
	Points      []trendPointJSON  `json:"points"`
	Changes     []trendChangeJSON `json:"changes"`
	Unconfirmed []trendChangeJSON `json:"unconfirmed"`
	Drift       []trendDriftJSON  `json:"drift"`
	Series      []seriesJSON      `json:"series"`
	Unread      []string          `json:"unread"`
	Warnings    []string          `json:"warnings"`
}

type trendPointJSON struct {
	Label string    `json:"label"`
	Runs  int       `json:"runs"`
	Wall  float64   `json:"wall_ms"`
	Start time.Time `json:"start"`
}

type trendChangeJSON struct {
	Provider  string          `json:"provider"`
	Kind      spans.Kind      `json:"kind"`
	Name      string          `json:"name"`
	At        string          `json:"at"`
	Verdict   compare.Verdict `json:"verdict"`
	Before    float64         `json:"before_ms"`
	After     float64         `json:"after_ms"`
	Added     float64         `json:"added_ms"`
	BaseCalls float64         `json:"before_per_resource,omitempty"`
	NewCalls  float64         `json:"after_per_resource,omitempty"`
}

type trendDriftJSON struct {
	Medium compare.Medium `json:"medium"`
	At     string         `json:"at"`
	Factor float64        `json:"factor"`
	Groups int            `json:"groups"`
}

type seriesJSON struct {
	Command  string `json:"command"`
	LogLevel string `json:"log_level"`
	Place    string `json:"place,omitempty"`
	Example  string `json:"example"`
	Runs     int    `json:"runs"`
	Followed bool   `json:"followed"`
}

func (t Trend) asJSON() any {
	change := func(c trend.Change) trendChangeJSON {
		return trendChangeJSON{
			c.Provider, c.Kind, c.Name, t.Points[c.At].Label, c.Verdict,
			inMS(c.Before), inMS(c.After), inMS(c.Added), c.BaseCalls, c.NewCalls,
		}
	}
	return trendJSON{
		By:      t.By,
		Points:  each(t.Points, func(p trend.Point) trendPointJSON { return trendPointJSON{p.Label, p.Runs, inMS(p.Wall), p.Start} }),
		Changes: each(t.Changes, change), Unconfirmed: each(t.Unconfirmed, change),
		Drift: each(t.Drifts, func(d trend.Drift) trendDriftJSON {
			return trendDriftJSON{d.Medium, t.Points[d.At].Label, d.Factor, d.Groups}
		}),
		Series: each(t.Series, func(s *trend.Series) seriesJSON {
			return seriesJSON{s.Command, s.LogLevel, s.Place, s.Example, len(s.Runs), s == t.Series[t.Chosen]}
		}),
		Unread: append([]string{}, t.Unread...), Warnings: append([]string{}, t.Cautions()...),
	}
}
