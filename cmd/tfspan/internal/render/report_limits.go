package render

import (
	"fmt"
	"iter"
	"time"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans/analysis"
)

// A reported is the report of one run or group of a LOG.
type reported struct {
	*analysis.Report
	number int
	show   showCommand
}

// analyze yields the reports that o asks for. There is at least one, or an error.
func (o Reports) analyze(runs iter.Seq2[*convert.Run, error]) iter.Seq2[reported, error] {
	return func(yield func(reported, error) bool) {
		missing := o.nothingMatches()
		for run, err := range runs {
			if err != nil {
				yield(reported{}, err)
				return
			}
			for _, r := range o.chosen(reported{o.Analyze(run.Trace), run.Number, o.showFor(run)}) {
				if r.Selection != nil && len(r.Selection.Breakdown) == 0 {
					continue
				}
				if !yield(r, nil) {
					return
				}
				missing = nil
			}
		}
		if missing != nil {
			yield(reported{}, missing)
		}
	}
}

// chosen returns the runs of [Reports.Unit], numbered by their place in the group, or else the whole.
func (o Reports) chosen(whole reported) (parts []reported) {
	if o.Unit == "" {
		return []reported{whole}
	}
	if whole.Estate == nil {
		return nil
	}
	for i, r := range whole.Estate.Runs {
		if r.Unit == o.Unit {
			parts = append(parts, reported{r, i + 1, whole.show})
		}
	}
	return parts
}

func (o Reports) nothingMatches() error {
	switch {
	case o.Only != "" && o.Unit != "":
		return fmt.Errorf("no unit called %s has a resource at or under %s", o.Unit, o.Only)
	case o.Only != "":
		return fmt.Errorf("no resource is at or under %s; --top 20 lists the slowest, and --format json all", o.Only)
	case o.Unit != "":
		return fmt.Errorf("there is no unit called %s; only Terragrunt's logs and --join have units, which --format json lists", o.Unit)
	}
	return nil
}

// selection writes the report of some resources.
func (p reportPage) selection(r *analysis.Report) {
	s := r.Selection
	onPath := "none of it on the path that set the length"
	if s.OnPath > 0 {
		onPath = words.Duration(s.OnPath) + " of it on the path that set the length"
	}
	p.Paragraph((Code | Bold).Of(s.Address), Plain(fmt.Sprintf(" was in progress for %s, %s.", words.Duration(s.Duration), onPath)))
	p.Gap()
	p.answer(r)
	p.failures(r)
	p.running(r)
	var total time.Duration
	for _, part := range s.Breakdown {
		total += part.Time
	}
	p.breakdown(s.Breakdown, total)
	if len(r.Resources) > 1 {
		p.Paragraph(Faint.Of("These add up the times of resources that may have overlapped."))
	}
	p.slowest(Rankings(r, p.top), 0)
	p.retries(r)
}
