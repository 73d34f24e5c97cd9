package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/budget"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/load"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
)

func reportCommand(std files.Streams, con *console.Console) *cobra.Command {
	var (
		in      input
		reports = render.Reports{Format: render.Text}
		output  string
		limits  budget.Budget
	)
	cmd := &cobra.Command{
		Use:   "report LOG",
		Short: "Say what made the run slow",
		Long: `Report names what made each run slow and what fixing it would save, with the
evidence, advice and the chain of work that set the run's length.

For Terragrunt's log, or several logs with --join, it ranks the units and gives
the critical path across them.

On a log that is still growing, it says what Terraform is waiting for; "tfspan
watch" keeps saying so.`,
		Example: `  tfspan report apply.log
  tfspan report apply.log --only module.service
  tfspan report apply.log --max-duration 10m --fail-on throttling,lock_wait
  tfspan report --join pipeline init.log plan.log apply.log
  tfspan report plan.log --run last --format markdown >> "$GITHUB_STEP_SUMMARY"`,
		Args: in.needOneLogOrJoin,
		RunE: func(_ *cobra.Command, logs []string) error {
			if reports.Top < 1 {
				return usagef("--top takes a number from 1")
			}
			loader, err := in.loader(std, con, logs)
			if err != nil {
				return err
			}
			warnOfExtension(con, output, string(reports.Format))
			loader.Origins = load.Origins{}
			reports.Show = in.showCommands(logs, loader.Origins)
			out := files.Outputs{Streams: std, Inputs: in.paths(logs)}
			verdict := limits.Open()
			runs := verdict.Through(loader.All(logs))
			if err := out.Write(output, func(w io.Writer) error { return reports.Write(w, runs) }); err != nil {
				return err
			}
			if status := verdict.Announce(con); status != 0 {
				return exitStatus(status)
			}
			return nil
		},
	}
	cmd.Flags().Var(&reports.Format, "format", render.FormatUsage)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of standard output")
	cmd.Flags().IntVar(&reports.Top, "top", render.DefaultTop, "show `N` rows of each list, and above 3 every table; JSON has them all")
	cmd.Flags().StringVar(&reports.Only, "only", "", "report on the resource or module at `ADDRESS`, such as module.app or aws_instance.web[0]")
	cmd.Flags().StringVar(&reports.Unit, "unit", "", "report on each run of the unit `NAME`, in place of its group")
	cmd.Flags().BoolVar(&reports.ChildModules, "child-modules", false, "count the modules inside a module towards its total")
	limits.AddFlags(cmd.Flags())
	in.addFlags(cmd)
	in.addJoinFlag(cmd)
	return cmd
}
