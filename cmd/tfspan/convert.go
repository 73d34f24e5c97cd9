package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/exporter"
)

func (a *app) convertCommand() *cobra.Command {
	var (
		in     input
		edit   edits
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
			if err := edit.resolve(a); err != nil {
				return err
			}
			return a.writeOutput(output, in.files(logs...), func(w io.Writer) error {
				for run, err := range a.load(&in, logs...) {
					if err != nil {
						return err
					}
					edit.apply(a, run)
					if err := exporter.Write(w, run.Trace); err != nil {
						return err
					}
				}
				return nil
			})
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of standard output")
	in.addFlags(cmd)
	edit.addFlags(cmd)
	edit.addShiftFlag(cmd)
	return cmd
}
