package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func (a *app) exportCommand() *cobra.Command {
	var (
		in   input
		edit edits
		to   destination
	)
	cmd := &cobra.Command{
		Use:   "export LOG...",
		Short: "Send the traces to Jaeger, Tempo or any OTLP endpoint",
		Long: `Export sends one trace for each run in the logs and prints its id.

With nothing set it sends plain gRPC to localhost:4317, where a local Jaeger
listens. It honours the OTEL_EXPORTER_OTLP_* variables, and fails unless the
server accepts every span.`,
		Example: `  tfspan export plan.log
  tfspan export apply.log --ui apply.out --shift-to-now
  tfspan export plan.jsonl --endpoint https://tempo.example.com --header X-Scope-OrgID=infra`,
		Args: needLogs,
		RunE: func(cmd *cobra.Command, logs []string) error {
			if err := edit.resolve(a); err != nil {
				return err
			}
			if err := to.connect(); err != nil {
				return usageError{err}
			}
			defer to.exporter.Close()
			for run, err := range a.load(&in, logs...) {
				if err != nil {
					return err
				}
				if to.skips(a, run) {
					continue
				}
				edit.apply(a, run)
				line, err := to.send(cmd.Context(), a, run)
				if err != nil {
					return err
				}
				if _, err := fmt.Fprintln(a.stdout, printable(line)); err != nil {
					return err
				}
			}
			return nil
		},
	}
	to.addFlags(cmd)
	in.addFlags(cmd)
	edit.addFlags(cmd)
	edit.addShiftFlag(cmd)
	return cmd
}
