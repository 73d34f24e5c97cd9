package deliver

import (
	"cmp"
	"errors"
	"io"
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
	all := func(yield func(*convert.Run, error) bool) {
		for _, run := range runs {
			if !yield(run, nil) {
				return
			}
		}
	}
	writeSummary := func(w io.Writer) error {
		// The empty line parts the report from what the file already holds.
		_, err := io.WriteString(w, "\n")
		return errors.Join(err, render.WriteReports(w, render.Markdown, render.DefaultTop, all))
	}
	writePage := func(w io.Writer) error { return viewer.Write(w, all) }
	if d.Summary != "" {
		d.try(func() error { return d.outputs().Append(d.Summary, writeSummary) })
	}
	if d.HTML != "" {
		d.try(func() error { return d.outputs().Write(d.HTML, writePage) })
	}
}

// mainRun returns the run that stopped a script, or else its longest.
func mainRun(runs []*convert.Run) *convert.Run {
	if last := runs[len(runs)-1]; analysis.OutcomeOf(last.Trace) != analysis.Finished {
		return last
	}
	return slices.MaxFunc(runs, func(a, b *convert.Run) int { return cmp.Compare(a.Trace.Root.Duration(), b.Trace.Root.Duration()) })
}
