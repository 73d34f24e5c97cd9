package main

import (
	"io"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/viewer"
)

func viewCommand(std files.Streams, con *console.Console) *cobra.Command {
	var (
		in     input
		output string
	)
	cmd := &cobra.Command{
		Use:   "view LOG",
		Short: "Open the trace in a browser",
		Long: `View writes one HTML page with the report's summary, a chart of the slots in use
and a waterfall of every span, and opens it. The page needs no network and no
server, so it also serves as a CI artifact. Its address holds the view, so a link
or a reload shows the same.

A Terragrunt log, or several logs or a folder with --join, has a lane for each unit.`,
		Example: `  tfspan view apply.log
  tfspan view apply.log --redact -o apply.html
  tfspan view --join deploy init.log plan.log apply.log`,
		Args: in.needOneLogOrJoin,
		RunE: func(_ *cobra.Command, logs []string) error {
			loader, err := in.loader(std, con, logs)
			if err != nil {
				return err
			}
			write := func(w io.Writer) error { return viewer.Write(w, loader.All(logs)) }
			if output == "" {
				return openPage(std, con, write)
			}
			out := files.Outputs{Streams: std, Inputs: in.paths(logs)}
			return out.Write(output, write)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "only write the page, to `FILE` or - for standard output")
	in.addFlags(cmd)
	in.addJoinFlag(cmd)
	return cmd
}

// openPage leaves its file behind, since the browser reads it after we exit.
func openPage(std files.Streams, con *console.Console, write func(io.Writer) error) error {
	path, err := files.WriteTemp("tfspan-*.html", write)
	if err != nil {
		return err
	}
	con.Notef("wrote %s", path)
	browser.Stdout, browser.Stderr = std.Err, std.Err
	if err := browser.OpenFile(path); err != nil {
		con.Notef("cannot start a browser, so open the file yourself: %v", err)
	}
	return nil
}
