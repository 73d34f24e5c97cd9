package deliver

import (
	"cmp"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/viewer"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans/analysis"
)

// describe writes what is for people: a few lines, the report and the page.
func (d *Delivery) describe(runs []*convert.Run) {
	d.try(func() error {
		d.Console.Notef("%s", strings.Join(render.Brief(analysis.Analyze(mainRun(runs).Trace)), "\n"))
		return nil
	})
	if d.Summary != "" {
		d.try(func() error { return d.writeSummary(runs) })
	}
	if d.HTML != "" {
		d.try(func() error { return d.writePage(runs) })
	}
}

func (d *Delivery) writePage(runs []*convert.Run) error {
	return d.outputs().Write(d.HTML, func(w io.Writer) error { return viewer.Write(w, each(runs)) })
}

func each(runs []*convert.Run) iter.Seq2[*convert.Run, error] {
	return func(yield func(*convert.Run, error) bool) {
		for _, run := range runs {
			if !yield(run, nil) {
				return
			}
		}
	}
}

// mainRun returns the run that stopped a script, or else its longest.
func mainRun(runs []*convert.Run) *convert.Run {
	if last := runs[len(runs)-1]; analysis.OutcomeOf(last.Trace) != analysis.Finished {
		return last
	}
	return slices.MaxFunc(runs, func(a, b *convert.Run) int { return cmp.Compare(a.Trace.Root.Duration(), b.Trace.Root.Duration()) })
}
