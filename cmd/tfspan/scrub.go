package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/internal/words"
)

func scrubCommand(std files.Streams, con *console.Console) *cobra.Command {
	var (
		in     input
		naming namingFlags
		output string
	)
	cmd := &cobra.Command{
		Use:   "scrub LOG",
		Short: "Write a log that is safe to attach to a bug report",
		Long: `Scrub writes a copy of a log with only what tfspan needs of it: times, levels,
Terraform's fixed words, operations and statuses.

Names, ids, keys, hosts and account numbers become pseudonyms. Bodies, headers,
queries, variables, provisioners' output and unknown lines are left out. The
result converts to a trace of the same shape, with no need of --ui.`,
		Example: `  tfspan scrub apply.log --ui apply.out -o scrubbed.log
  tfspan scrub plan.log --keep-names --key-file team.key | gzip > plan.log.gz`,
		Args: needOneLog,
		RunE: func(_ *cobra.Command, logs []string) error {
			if _, err := in.loader(std, con, logs); err != nil {
				return err
			}
			opts, err := naming.options(logs[0])
			if err != nil {
				return err
			}
			var result convert.Scrubbed
			out := files.Outputs{Streams: std, Inputs: append(in.paths(logs), naming.keyFile)}
			err = out.Write(output, func(w io.Writer) error {
				return withLog(std, con, logs[0], in.ui, naming.keepNames, func(log, ui io.Reader) (err error) {
					opts.UI = ui
					result, err = convert.Scrub(w, log, opts)
					return err
				})
			})
			if err == nil {
				noteScrubbed(con, result, naming)
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of standard output")
	cmd.Flags().StringVar(&in.ui, "ui", "", "`FILE` with Terraform's own output (human or -json), to scrub and add to the log")
	naming.addFlags(cmd)
	return cmd
}

// namingFlags say what becomes of names in scrubbed lines.
type namingFlags struct {
	keepNames bool
	keyFile   string
}

func (n *namingFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&n.keepNames, "keep-names", false, "keep resource addresses as they are, with their instance keys")
	cmd.Flags().StringVar(&n.keyFile, "key-file", "", "make the pseudonyms with the secret key in `FILE`, so that two logs can be compared")
}

func (n *namingFlags) options(log string) (opts convert.ScrubOptions, err error) {
	opts = convert.ScrubOptions{Name: files.Name(log), KeepNames: n.keepNames}
	if n.keyFile != "" {
		opts.Key, err = files.ReadKey(n.keyFile)
	}
	return opts, err
}

func noteScrubbed(con *console.Console, s convert.Scrubbed, naming namingFlags) {
	kept := fmt.Sprintf("kept %s, with %s", words.Count(s.Kept, "record"), words.Count(s.Calls, "API call"))
	if s.Output > 0 {
		kept += ", and " + words.Count(s.Output, "line") + " of Terraform's output"
	}
	dropped := "every body, header value, query and variable."
	if s.Dropped > 0 {
		dropped = words.Count(s.Dropped, "record") + ", and " + dropped
	}
	if s.Timed > 0 {
		dropped += " Of " + words.Count(s.Timed, "other record") + ", only the time is kept."
	}
	names, key := "Names, ids, keys and hosts are pseudonyms", "a random key that was not saved"
	if naming.keepNames {
		names = "Resource addresses are as they were; other names, ids and hosts are pseudonyms"
	}
	if naming.keyFile != "" {
		key = "the key in " + naming.keyFile
	}
	con.Notef("%s\nDropped %s\n%s, under %s.\nProviders, resource types, versions, regions and times are kept.", kept, dropped, names, key)
}
