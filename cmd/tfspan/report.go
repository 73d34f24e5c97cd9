package main

import (
	"encoding/json"
	"fmt"
	"io"
	"iter"

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/spans/analysis"
)

func (a *app) reportCommand() *cobra.Command {
	var (
		in     input
		format = render.Text
		output string
		top    int
	)
	cmd := &cobra.Command{
		Use:   "report LOG",
		Short: "Say where the time went",
		Long: `Report says where each run's time went and what would shorten it: findings, the
critical path, the slowest resources and API calls, and the time to expect at
other -parallelism values.

On a log that is still growing, it says what Terraform is waiting for.`,
		Example: `  tfspan report apply.log
  tfspan report plan.log --run last --format markdown >> "$GITHUB_STEP_SUMMARY"`,
		Args: needOneLog,
		RunE: func(_ *cobra.Command, logs []string) error {
			if top < 1 {
				return usagef("--top takes a number from 1")
			}
			return a.writeOutput(output, in.files(logs...), func(w io.Writer) error {
				if format == render.JSON {
					return writeReportJSON(w, a.load(&in, logs...))
				}
				return writeReport(w, format, top, a.load(&in, logs...))
			})
		},
	}
	cmd.Flags().Var(&format, "format", render.FormatUsage)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of standard output")
	cmd.Flags().IntVar(&top, "top", render.DefaultTop, "show `N` rows of each ranking; JSON has them all")
	in.addFlags(cmd)
	return cmd
}

// writeReport writes each run's report as text or Markdown.
func writeReport(w io.Writer, format render.Format, top int, runs iter.Seq2[loadedRun, error]) error {
	page := render.NewPage(w, format)
	// A report waits for the next run, to learn whether it needs its number.
	var (
		held   *analysis.Report
		number int
	)
	write := func(numbered bool) error {
		if held == nil {
			return nil
		}
		title := render.Headline(held)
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

// writeReportJSON writes {"runs": [...]}, holding one run at a time.
func writeReportJSON(w io.Writer, runs iter.Seq2[loadedRun, error]) error {
	const runIndent = "    "
	before := "{\n  \"runs\": [\n"
	for run, err := range runs {
		if err != nil {
			return err
		}
		text, err := json.MarshalIndent(render.ReportJSON(run.Number, analysis.Analyze(run.Trace)), runIndent, "  ")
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
