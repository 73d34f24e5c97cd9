package viewer

import (
	"math"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// maxStretches bounds the chart's share of the page, whatever the run's size.
const maxStretches = 20000

// A chart is a run over time: see the PackedLoad type in load.js.
type chart struct {
	Parallelism int      `json:"parallelism"`
	Lengths     []int64  `json:"lengths"`
	Series      []series `json:"series"`
	slotEvidence
}

type series struct {
	Band   string            `json:"band"`
	Tone   analysis.Category `json:"tone"`
	Label  string            `json:"label"`
	Levels []int32           `json:"levels"`
}

// slotEvidence is how far the log shows who held a slot and who waited for one.
type slotEvidence struct {
	Resources    int `json:"resources"`
	Inferred     int `json:"inferred"`
	QueuesLogged int `json:"queuesLogged"`
	Unreliable   int `json:"unreliable"` // runs with spans.KeyTimesUnreliable
}

func chartOf(trace *spans.Trace, report *analysis.Report) chart {
	loads := analysis.Loads(trace, maxStretches)
	c := chart{Parallelism: report.Parallelism, slotEvidence: slotEvidenceOf(trace)}
	var end time.Duration
	for i, load := range loads {
		// Rounding the ends and not the lengths keeps the chart in step with the bars.
		c.Lengths = append(c.Lengths, (end+load.Duration).Microseconds()-end.Microseconds())
		end += load.Duration
		set := func(band string, parts ...analysis.Part) {
			for _, part := range parts {
				c.levels(band, part.Category, len(loads))[i] = int32(math.Round(100 * float64(part.Time) / float64(load.Duration)))
			}
		}
		set("slots", load.Slots...)
		set("outside", load.Outside...)
		if load.Queued > 0 {
			set("queue", analysis.Part{Time: load.Queued})
		}
	}
	return c
}

// levels returns those of a series, which it adds if need be.
func (c *chart) levels(band string, category analysis.Category, stretches int) []int32 {
	for _, s := range c.Series {
		if s.Band == band && s.Tone == category {
			return s.Levels
		}
	}
	added := series{band, category, render.Label(category), make([]int32, stretches)}
	c.Series = append(c.Series, added)
	return added.Levels
}

func slotEvidenceOf(trace *spans.Trace) (e slotEvidence) {
	for s := range trace.Root.All() {
		if s.Attrs.Bool(spans.KeyTimesUnreliable) {
			e.Unreliable++
		}
		if s.Kind != spans.Resource {
			continue
		}
		e.Resources++
		if s.Timing == spans.Inferred {
			e.Inferred++
		}
		if s.Attrs.Get(spans.KeyQueuedMS) != nil {
			e.QueuesLogged++
		}
	}
	return e
}
