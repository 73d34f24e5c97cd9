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
	"sync"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/palette"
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
	//go:embed style/*.css script/*.js
	assets embed.FS
)

func style() string {
	return palette.CSS + joined("style/%s.css", "page", "summary", "waterfall", "chart")
}

// The scripts share one scope, in this order. The state is in view.js.
func scripts() string {
	return "'use strict';\n" + joined("script/%s.js",
		"tools", "words", "load", "tree", "search", "outline", "axis", "view", "history", // what the page shows
		"names", "bars", "waterfall", "chart", "details", "page", // how it is drawn
		"commands", "pointer", "start", // what changes it
	)
}

func joined(path string, names ...string) string {
	var all []byte
	for _, name := range names {
		text, err := assets.ReadFile(fmt.Sprintf(path, name))
		if err != nil {
			panic(err)
		}
		all = append(all, text...)
	}
	return string(all)
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"text":       render.Printable,
		"pieces":     pieces,
		"duration":   words.Duration,
		"percent":    words.Percent,
		"number":     words.Number,
		"headline":   render.Headline,
		"facts":      render.Facts,
		"label":      render.Label,
		"sharing":    func() string { return render.Sharing },
		"assumption": func() string { return render.Assumption },
		"share":      func(part, whole time.Duration) string { return fmt.Sprintf("%.2f", 100*float64(part)/float64(whole)) },
		"isSet":      func(id spans.SpanID) bool { return id != spans.SpanID{} },
	}).Parse(pageHTML + summaryHTML))
})

// Write writes the page, holding one run at a time. It writes nothing when the
// first thing that runs yields is an error.
func Write(w io.Writer, runs iter.Seq2[*convert.Run, error]) error {
	script := scripts()
	digest := sha256.Sum256([]byte(script))
	frame := map[string]any{
		"CSS":    template.CSS(style()),
		"Script": template.JS(script),
		"Digest": base64.StdEncoding.EncodeToString(digest[:]),
	}
	out, started := bufio.NewWriter(w), false
	for run, err := range runs {
		if err == nil && !started {
			started, err = true, templates().ExecuteTemplate(out, "head", frame)
		}
		if err != nil {
			return err
		}
		if err := writeRun(out, run); err != nil {
			return err
		}
	}
	if err := templates().ExecuteTemplate(out, "foot", frame); err != nil {
		return err
	}
	return out.Flush()
}

// writeRun writes a run's summary and then its spans, which are too many to
// pass through a template.
func writeRun(out *bufio.Writer, run *convert.Run) error {
	report, shown := analysis.Analyze(run.Trace), withLanes(run.Trace.Root)
	if err := templates().ExecuteTemplate(out, "run", summaryOf(run.Number, shown, report)); err != nil {
		return err
	}
	fmt.Fprint(out, `<script type="application/json">`)
	err := writeData(out, run.Trace, shown, report)
	fmt.Fprint(out, "</script>\n")
	return err
}
