package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/archive"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/plots"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/trend"
	"github.com/tfspan/tfspan/spans/compare"
)

func trendCommand(std files.Streams, con *console.Console) *cobra.Command {
	var (
		in     input
		series int
		view   = render.Trend{Options: compare.DefaultOptions()}
		format = pageFormat{render.Text}
	)
	cmd := &cobra.Command{
		Use:   "trend LOG|DIR...",
		Short: "Find the version or date at which it got slower",
		Long: `Trend reads many runs and says at which version or date each operation changed,
and by how much. A DIR stands for every file under it that is not hidden. A file
that cannot be read is named, and the rest are read.

Runs of another command, log level or stack are another series. Trend follows the
longest and names the rest.`,
		Example: `  tfspan trend traces/
  tfspan trend traces/ --by time --format html > trend.html
  tfspan trend traces/ --by vcs.ref.head.revision`,
		Args: needLogs,
		RunE: func(_ *cobra.Command, paths []string) error {
			switch {
			case view.Options.MinAbsolute < 0:
				return usagef("--min-absolute cannot be negative")
			case series < 1:
				return usagef("--series counts from 1")
			case view.By == "":
				return usagef("--by takes version, time or the key of an attribute")
			case in.ui != "":
				return usagef(`--ui belongs to one LOG: apply it with "tfspan convert" and give the result`)
			}
			loader, err := in.loader(std, con, nil)
			if err != nil {
				return err
			}
			runs, unread := archive.Read(*loader, paths)
			if len(runs) == 0 {
				return errors.New("found no run")
			}
			view.Series, view.Chosen, view.Unread = trend.Separate(runs), series-1, unread
			if series > len(view.Series) {
				return fmt.Errorf("there is no series %d: the runs make %d", series, len(view.Series))
			}
			view.Result, err = trend.Follow(view.Series[view.Chosen], view.By, view.Options)
			if err != nil {
				return err
			}
			for _, caution := range view.Cautions() {
				con.Notef("%s", render.Printable(caution))
			}
			if format.Format == htmlFormat {
				return plots.WriteTrend(std.Out, view)
			}
			return view.Write(std.Out, format.Format)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&view.By, "by", trend.ByVersion, "order the runs by `ORDER`: version, time or the key of a resource attribute")
	flags.IntVar(&series, "series", 1, "follow series `N`, counting from the longest")
	flags.Var(&format, "format", pageFormatUsage)
	flags.BoolVar(&view.All, "all", false, "list every change, group and point")
	flags.Var((*percentage)(&view.Options.MinRelative), "min-relative", "ignore a change of less than `PERCENT`")
	flags.DurationVar(&view.Options.MinAbsolute, "min-absolute", view.Options.MinAbsolute, "ignore a change that comes to less than `DURATION` in a run")
	in.addFlags(cmd)
	flags.Lookup("ui").Hidden = true
	return cmd
}
