package render

import (
	"encoding/json"
	"fmt"
	"io"
	"iter"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans/analysis"
)

// WriteReports writes each run's report with top rows in each ranking, holding
// one trace at a time.
func WriteReports(w io.Writer, format Format, top int, runs iter.Seq2[*convert.Run, error]) error {
	if format == JSON {
		return writeReportsJSON(w, runs)
	}
	page := NewPage(w, format)
	// A report waits for the next run, to learn whether it needs its number.
	var (
		held   *analysis.Report
		number int
	)
	write := func(numbered bool) error {
		if held == nil {
			return nil
		}
		title := Headline(held)
		if numbered {
			title = fmt.Sprintf("Run %d: %s", number, title)
		}
		page.Report(title, held, top)
		return page.Flush()
	}
	for run, err := range runs {
		if writeErr := write(true); writeErr != nil {
			return writeErr
		}
		if err != nil {
			return err
		}
		held, number = analysis.Analyze(run.Trace), run.Number
	}
	return write(number > 1)
}

// writeReportsJSON writes {"runs": [...]}, holding one run at a time.
func writeReportsJSON(w io.Writer, runs iter.Seq2[*convert.Run, error]) error {
	const runIndent = "    "
	before := "{\n  \"runs\": [\n"
	for run, err := range runs {
		if err != nil {
			return err
		}
		text, err := json.MarshalIndent(newRunJSON(run.Number, analysis.Analyze(run.Trace)), runIndent, "  ")
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "%s%s%s", before, runIndent, text); err != nil {
			return err
		}
		before = ",\n"
	}
	_, err := io.WriteString(w, "\n  ]\n}\n")
	return err
}
