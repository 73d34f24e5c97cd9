package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/edit"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/exporter"
)

func convertCommand(std files.Streams, con *console.Console) *cobra.Command {
	var (
		in     input
		edits  edit.Options
		output string
	)
	cmd := &cobra.Command{
		Use:   "convert LOG...",
		Short: "Write the traces as OTLP/JSON Lines",
		Long: `Convert writes one trace for each run in the logs, as OTLP/JSON Lines.

The result holds no bodies, headers or log lines, and every other command reads
it in place of the log.`,
		Example: `  tfspan convert plan.log -o plan.jsonl
  tfspan convert apply.log.gz --ui apply.out --redact > apply.jsonl`,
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
			out := files.Outputs{Streams: std, Inputs: in.paths(logs)}
			return out.Write(output, func(w io.Writer) error {
				for _, log := range logs {
					for run, err := range loader.Runs(log) {
						if err != nil {
							return err
						}
						editor.Apply(run.Trace, con.About(files.Name(log), run))
						if err := exporter.Write(w, run.Trace); err != nil {
							return err
						}
					}
				}
				return nil
			})
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of standard output")
	in.addFlags(cmd)
	addEditFlags(cmd, &edits)
	addShiftFlag(cmd, &edits)
	return cmd
}
