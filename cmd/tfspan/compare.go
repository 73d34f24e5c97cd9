package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/load"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/plots"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

// statusRegression is the exit status under --fail-on-regression.
const statusRegression = 3

func compareCommand(std files.Streams, con *console.Console) *cobra.Command {
	var (
		in         input
		base, next side
		gate       gate
		all        bool
		output     string
		format     = pageFormat{render.Text}
		opts       = compare.DefaultOptions()
	)
	cmd := &cobra.Command{
		Use:   "compare BASE NEW",
		Short: "Say what got slower",
		Long: `Compare says how much longer a run took, which changes explain it, and whether
they are more than noise and drift. BASE and NEW are each a LOG. Repeats of a run
make the test stronger: give them with --base and --new instead.

Of a LOG that holds several runs, the last is compared unless --run, --base-run
or --new-run picks another. Two Terragrunt runs, or two traces saved with --join,
are compared unit with unit.`,
		Example: `  tfspan compare before.log after.log
  tfspan compare --base a1.log --base a2.log --new b1.log --new b2.log
  tfspan compare baseline.jsonl plan.log --fail-on-regression --fail-on-inconclusive
  tfspan compare before.log after.log --format html -o compare.html`,
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) == 2 && len(base.logs)+len(next.logs) == 0:
				base.logs, next.logs = args[:1], args[1:]
			case len(args) > 0 || len(base.logs) == 0 || len(next.logs) == 0:
				return errors.New("name two LOGs, BASE and NEW, or give each LOG its own --base or --new")
			}
			return nil
		},
		RunE: func(*cobra.Command, []string) error {
			if opts.MinAbsolute < 0 {
				return usagef("--min-absolute cannot be negative")
			}
			if in.ui != "" {
				return usagef(`--ui belongs to one LOG: apply it with "tfspan convert" and compare the result`)
			}
			logs := slices.Concat(base.logs, next.logs)
			if i := slices.IndexFunc(logs, load.IsFolder); i >= 0 {
				return fmt.Errorf(`%s is a folder: save its logs as one trace with "tfspan convert --join NAME" and compare that`, logs[i])
			}
			loader, err := in.loader(std, con, logs)
			if err != nil {
				return err
			}
			warnOfExtension(con, output, string(format.Format))
			for _, s := range []*side{&base, &next} {
				if err := s.load(*loader, con); err != nil {
					return err
				}
			}
			result := compare.Compare(&base.runs, &next.runs, opts)
			view := render.Comparison{Result: result, Options: opts, BaseLogs: base.names, NewLogs: next.names, All: all}
			err = files.Outputs{Streams: std, Inputs: in.paths(logs)}.Write(output, func(w io.Writer) error {
				if format.Format == htmlFormat {
					return plots.WriteComparison(w, view)
				}
				return view.Write(w, format.Format)
			})
			if err != nil {
				return err
			}
			for _, warning := range result.Warnings {
				con.Notef("%s", render.Printable(warning))
			}
			return gate.judge(result, con)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&base.logs, "base", nil, "a `LOG` from before the change; may be repeated")
	flags.StringArrayVar(&next.logs, "new", nil, "a `LOG` from after the change; may be repeated")
	flags.Var(&base.run, "base-run", "--run `N` for the base side only")
	flags.Var(&next.run, "new-run", "--run `N` for the new side only")
	flags.Var(&format, "format", pageFormatUsage)
	flags.BoolVar(&all, "all", false, "list every group, not only the largest changes")
	flags.StringVarP(&output, "output", "o", "", "write to `FILE` instead of standard output")
	flags.BoolVar(&gate.onInconclusive, "fail-on-inconclusive", false, "exit 1 when the sides could not be compared, as when a run failed or its log is cut off")
	flags.BoolVar(&gate.onRegression, "fail-on-regression", false, "exit 3 on a significant slowdown or a clear rise in calls per resource")
	flags.Var((*percentage)(&opts.MinRelative), "min-relative", "ignore a change of less than `PERCENT`")
	flags.DurationVar(&opts.MinAbsolute, "min-absolute", opts.MinAbsolute, "ignore a change of less than `DURATION`")
	in.addFlags(cmd)
	flags.Lookup("ui").Hidden = true
	return cmd
}

// A gate holds the results that fail the command.
type gate struct{ onRegression, onInconclusive bool }

// judge puts a regression first: what a failed run did get to do can still show one.
func (g gate) judge(result *compare.Result, con *console.Console) error {
	reasons := render.Printable(strings.Join(result.Inconclusive, ", and "))
	switch {
	case g.onRegression && len(result.Slowdowns) > 0:
		con.Notef("found %s", words.PlainCount(len(result.Slowdowns), "regression"))
		return exitStatus(statusRegression)
	case g.onInconclusive && reasons != "":
		return fmt.Errorf("inconclusive: %s", reasons)
	case g.onRegression && reasons != "":
		con.Notef("inconclusive: %s; --fail-on-inconclusive makes that a failure", reasons)
	}
	return nil
}

// A side is the base or the new half of a comparison.
type side struct {
	logs []string
	run  runChoice

	runs  compare.Runs
	names []string // of what was read
}

// load adds one run of each LOG, and lets go of its trace.
func (s *side) load(loader load.Loader, con *console.Console) error {
	chosen := cmp.Or(int(s.run), loader.Run)
	loader.Run = cmp.Or(chosen, convert.LastRun)
	seen := map[spans.SpanID]string{}
	for _, log := range s.logs {
		for run, err := range loader.Runs(log) {
			if err != nil {
				return err
			}
			name := files.Name(log)
			if run.Number > 1 && chosen == 0 {
				con.Notef("%s holds %s: comparing the last; --run, --base-run or --new-run picks another", name, words.PlainCount(run.Number, "run"))
			}
			if run.Number > 1 || chosen > 0 {
				name = fmt.Sprintf("%s (run %d)", name, run.Number)
			}
			// A copy would pass for a repeat, and make noise look significant.
			if first, ok := seen[run.Trace.Root.ID]; ok {
				con.Notef("%s is the same run as %s, so it counts once", name, first)
				continue
			}
			seen[run.Trace.Root.ID] = name
			s.runs.Add(run.Trace)
			s.names = append(s.names, name)
		}
	}
	return nil
}
