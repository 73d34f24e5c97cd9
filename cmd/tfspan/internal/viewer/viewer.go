// Package viewer writes runs as one HTML page that needs no network or server.
package viewer

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"iter"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed summary.html
	summaryHTML string
	//go:embed *.css *.js
	assets embed.FS

	style = joined("page.css", "summary.css", "chart.css")
	// The scripts share one scope, in this order.
	script = "'use strict';\n" + joined("words.js", "tree.js", "load.js", "waterfall.js", "chart.js", "details.js", "page.js", "pointer.js")
)

func joined(names ...string) string {
	var all []byte
	for _, name := range names {
		text, err := assets.ReadFile(name)
		if err != nil {
			panic(err)
		}
		all = append(all, text...)
	}
	return string(all)
}

// top is the number of rows in each of the summary's lists.
const top = 5

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"text":       render.Printable,
	"pieces":     pieces,
	"duration":   words.Duration,
	"percent":    words.Percent,
	"count":      words.Count,
	"headline":   render.Headline,
	"facts":      render.Facts,
	"label":      render.Label,
	"retried":    render.Retried,
	"sharing":    func() string { return render.Sharing },
	"assumption": func() string { return render.Assumption },
	"legs":       func(r *analysis.Report) []render.RunLeg { return render.RunLegs(r, top) },
	"rankings":   func(r *analysis.Report) []render.Ranking { return render.Rankings(r, top) },
	"share":      func(part, whole time.Duration) string { return fmt.Sprintf("%.2f", 100*float64(part)/float64(whole)) },
	"isSet":      func(id spans.SpanID) bool { return id != spans.SpanID{} },
}).Parse(pageHTML + summaryHTML))

// Write writes the page, holding one run at a time. It writes nothing when the
// first thing that runs yields is an error.
func Write(w io.Writer, runs iter.Seq2[*convert.Run, error]) error {
	digest := sha256.Sum256([]byte(script))
	frame := map[string]any{
		"CSS":    template.CSS(style),
		"Script": template.JS(script),
		"Digest": base64.StdEncoding.EncodeToString(digest[:]),
	}
	out, started := bufio.NewWriter(w), false
	for run, err := range runs {
		if err == nil && !started {
			started, err = true, templates.ExecuteTemplate(out, "head", frame)
		}
		if err != nil {
			return err
		}
		if err := writeRun(out, run); err != nil {
			return err
		}
	}
	if err := templates.ExecuteTemplate(out, "foot", frame); err != nil {
		return err
	}
	return out.Flush()
}

// A summary is what the template "run" shows.
type summary struct {
	*analysis.Report
	Number        int
	Opening, Rest []render.Point
}

// writeRun writes a run's summary and then its spans, which are too many to
// pass through a template.
func writeRun(out *bufio.Writer, run *convert.Run) error {
	report := analysis.Analyze(run.Trace)
	opening, rest := render.Answer(report)
	if err := templates.ExecuteTemplate(out, "run", summary{report, run.Number, opening, rest}); err != nil {
		return err
	}
	fmt.Fprint(out, `<script type="application/json">`)
	err := writeData(out, run.Trace, report)
	fmt.Fprint(out, "</script>\n")
	return err
}
