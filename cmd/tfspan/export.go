package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/edit"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/send"
)

func exportCommand(std files.Streams, con *console.Console) *cobra.Command {
	var (
		in    input
		edits edit.Options
		to    send.Options
	)
	cmd := &cobra.Command{
		Use:   "export LOG...",
		Short: "Send the traces to Jaeger, Tempo or any OTLP endpoint",
		Long: `Export sends one trace for each run in the logs and prints its id. With
--join, or from Terragrunt's log, the runs make one trace.

With nothing set it sends plain gRPC to localhost:4317, where a local Jaeger
listens. It honours the OTEL_EXPORTER_OTLP_* variables, and fails unless the
server accepts every span.`,
		Example: `  tfspan export plan.log
  tfspan export apply.log --ui apply.out --shift-to-now
  tfspan export logs/ --join deploy --split-units
  tfspan export plan.jsonl --endpoint https://tempo.example.com --header X-Scope-OrgID=infra`,
		Args: needLogs,
		RunE: func(cmd *cobra.Command, logs []string) error {
			editor, err := edit.New(edits, con)
			if err != nil {
				return usageError{err}
			}
			sender := send.New(to, con)
			defer sender.Close()
			if err := sender.Err(); err != nil {
				return usageError{err}
			}
			loader, err := in.loader(std, con, logs)
			if err != nil {
				return err
			}
			loader.Mark = true
			printLine := func(line string) error {
				_, err := fmt.Fprintln(std.Out, line)
				return err
			}
			sender.UnitSent = printLine
			for run, err := range loader.All(logs) {
				if err != nil {
					return err
				}
				remarkf := con.About(run.File, run)
				if why := sender.WhySkip(run.Trace); why != "" {
					remarkf("%s", why)
					continue
				}
				editor.Apply(run.Trace, remarkf)
				line, err := sender.Send(cmd.Context(), run.Trace, remarkf)
				if err != nil {
					return err
				}
				if err := printLine(line); err != nil {
					return err
				}
			}
			return nil
		},
	}
	addSendFlags(cmd, &to)
	in.addFlags(cmd)
	in.addJoinFlag(cmd)
	addEditFlags(cmd, &edits)
	addShiftFlag(cmd, &edits)
	return cmd
}
