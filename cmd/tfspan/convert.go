package main

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/edit"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/formats"
)

func convertCommand(std files.Streams, con *console.Console) *cobra.Command {
	var (
		in     input
		edits  edit.Options
		output string
		format = formats.OTLP
	)
	cmd := &cobra.Command{
		Use:   "convert LOG...",
		Short: "Save the traces, or write them as CSV or for Perfetto",
		Long: `Convert writes one trace for each run in the logs, as OTLP/JSON Lines. The result
holds no bodies, headers or log lines, and every other command reads it in place
of the log.

--format csv writes a row for each span instead, and --format perfetto a timeline
with a lane for each -parallelism slot. tfspan does not read those back.`,
		Example: `  tfspan convert plan.log -o plan.jsonl
  tfspan convert apply.log.gz --ui apply.out --redact > apply.jsonl
  tfspan convert plan.log --format csv -o plan.csv`,
		Args: needLogs,
		RunE: func(_ *cobra.Command, logs []string) error {
			editor, err := edit.New(edits, con)
			if err != nil {
				return usageError{err}
			}
			loader, err := in.loader(std, con, logs)
			if err != nil {
				return err
			}
			loader.Mark = true
			if format == formats.CSV || !strings.EqualFold(filepath.Ext(output), ".json") { // the other two are JSON
				warnOfExtension(con, output, string(format))
			}
			out := files.Outputs{Streams: std, Inputs: in.paths(logs)}
			return out.Write(output, func(w io.Writer) error {
				writer := format.NewWriter(w)
				for run, err := range loader.All(logs) {
					if err != nil {
						return err
					}
					editor.Apply(run.Trace, con.About(run.File, run))
					if err := writer.Write(run.Trace); err != nil {
						return err
					}
				}
				return writer.Close()
			})
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of standard output")
	cmd.Flags().Var(&format, "format", "write as `FORMAT`: otlp, csv or perfetto")
	in.addFlags(cmd)
	in.addJoinFlag(cmd)
	addEditFlags(cmd, &edits)
	addShiftFlag(cmd, &edits)
	return cmd
}
