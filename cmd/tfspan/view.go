package main

import (
	"errors"
	"io"
	"iter"
	"os"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/viewer"
)

func (a *app) viewCommand() *cobra.Command {
	var (
		in     input
		output string
	)
	cmd := &cobra.Command{
		Use:   "view LOG",
		Short: "Open the trace in a browser",
		Long: `View writes one HTML page with the report's summary and a waterfall of every
span, and opens it. The page needs no network and no server, so it also serves
as a CI artifact.`,
		Example: `  tfspan view apply.log
  tfspan view apply.log --redact -o apply.html`,
		Args: needOneLog,
		RunE: func(_ *cobra.Command, logs []string) error {
			write := func(w io.Writer) error { return writePage(w, a.load(&in, logs...)) }
			if output != "" {
				return a.writeOutput(output, in.files(logs...), write)
			}
			return a.openPage(write)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "only write the page, to `FILE` or - for standard output")
	in.addFlags(cmd)
	return cmd
}

// writePage writes the runs as one HTML page.
func writePage(w io.Writer, runs iter.Seq2[loadedRun, error]) error {
	return viewer.Write(w, func(yield func(viewer.Run, error) bool) {
		for run, err := range runs {
			if err != nil {
				yield(viewer.Run{}, err)
				return
			}
			if !yield(viewer.Run{Number: run.Number, Trace: run.Trace}, nil) {
				return
			}
		}
	})
}

// openPage leaves its file behind, since the browser reads it after we exit.
func (a *app) openPage(write func(io.Writer) error) error {
	file, err := os.CreateTemp("", "tfspan-*.html")
	if err != nil {
		return err
	}
	stop := removeOnInterrupt(file.Name())
	err = errors.Join(write(file), file.Close())
	stop()
	if err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	a.notef("wrote %s", file.Name())
	browser.Stdout, browser.Stderr = a.stderr, a.stderr
	if err := browser.OpenFile(file.Name()); err != nil {
		a.notef("cannot start a browser, so open the file yourself: %v", err)
	}
	return nil
}
