package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/evidence"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

func showCommand(std files.Streams, con *console.Console) *cobra.Command {
	var (
		in     input
		naming namingFlags
		raw    bool
		output string
	)
	cmd := &cobra.Command{
		Use:   "show LOG SUBJECT",
		Short: "Print the log's own lines for one resource or span",
		Long: `Show prints the lines of a log that belong to one resource or span, apart from
all that ran beside it: Terraform's own, each request with its response, and the
waits between them.

SUBJECT is a resource's address, or a span id from "tfspan report". An id is
found only with the --ui, --run and --timezone that the report was given.

The lines are scrubbed as by "tfspan scrub", ready for a bug report, so the
address too becomes a pseudonym unless --keep-names is given.`,
		Example: `  tfspan show apply.log 'module.service[0].aws_iam_role.task' --ui apply.out
  tfspan show apply.log aws_dynamodb_table.orders --raw -o lines.txt`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 || args[1] == "" {
				return errors.New(`name a LOG and one SUBJECT: a resource's address, or a span id from "tfspan report"`)
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			log, subject := args[0], args[1]
			if _, err := in.loader(std, con, args[:1]); err != nil {
				return err
			}
			scrubbing, err := naming.options(log)
			if err != nil {
				return err
			}
			opts := convert.ExcerptOptions{
				Options: convert.Options{Name: scrubbing.Name, Run: int(in.run), Timezone: in.timezone.Location},
				Raw:     raw, Key: scrubbing.Key, KeepNames: scrubbing.KeepNames,
			}
			var excerpts []*convert.Excerpt
			err = withLog(std, con, log, in.ui, true, func(opened, ui io.Reader) error {
				file, err := rereadable(opened, log)
				if err != nil {
					return err
				}
				opts.UI = ui
				excerpts, err = convert.Excerpts(file, subject, opts)
				return err
			})
			if err != nil {
				return err
			}
			out := files.Outputs{Streams: std, Inputs: append(in.paths(args[:1]), naming.keyFile)}
			if err := out.Write(output, func(w io.Writer) error { return evidence.Write(w, excerpts, raw) }); err != nil {
				return err
			}
			switch shown := excerpts[0].Spans[0]; {
			case raw:
				con.Notef("these lines are raw and may hold secrets; leave out --raw to share them")
			case shown.Kind == spans.Resource && shown.Name != subject && strings.Contains(subject, "."):
				con.Notef("%s is shown as %s; --keep-names keeps addresses", subject, shown.Name)
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&raw, "raw", false, "print the lines whole, with whatever secrets they hold")
	flags.StringVarP(&output, "output", "o", "", "write to `FILE` instead of standard output")
	flags.StringVar(&in.ui, "ui", "", "`FILE` with Terraform's own output (human or -json), which ties calls to resources")
	flags.Var(&in.run, "run", "read only run `N` of a log, counting from 1, or \"last\"")
	flags.Var(&in.timezone, "timezone", "`ZONE` of a log from Terraform 0.14 or older, such as Europe/Paris or +07:00")
	naming.addFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("raw", "key-file")
	return cmd
}

// rereadable returns a log that can be read twice. One from a pipe is held in
// memory, since a file would leave its secrets on the disk.
func rereadable(opened io.Reader, path string) (io.ReadSeeker, error) {
	if file, ok := opened.(io.ReadSeeker); ok {
		return file, nil
	}
	const limit = 1 << 30
	content, err := io.ReadAll(io.LimitReader(opened, limit+1))
	if err != nil || len(content) > limit {
		return nil, fmt.Errorf("%s: %w", files.Name(path), cmp.Or(err, errors.New("more than 1 GiB came from a pipe; name the log's file instead")))
	}
	return bytes.NewReader(content), nil
}
