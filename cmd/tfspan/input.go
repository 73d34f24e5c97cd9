package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strconv"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone database

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/exporter"
)

// An input holds the flags that say how to read a LOG.
type input struct {
	ui       string
	run      runChoice
	timezone zoneChoice
	redact   bool
}

func (in *input) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&in.ui, "ui", "", "`FILE` with Terraform's own output (human or -json), which ties calls to resources")
	flags.Var(&in.run, "run", "read only run `N` of a log, counting from 1, or \"last\"")
	flags.Var(&in.timezone, "timezone", "`ZONE` of a log from Terraform 0.14 or older, such as Europe/Paris or +07:00")
	in.addRedactFlag(cmd)
}

func (in *input) addRedactFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&in.redact, "redact", false, "hash instance keys, and drop URLs and error summaries")
}

// files returns every path that reading logs opens, for [app.writeOutput].
func (in *input) files(logs ...string) []string {
	if in.ui == "" {
		return logs
	}
	return append(slices.Clip(logs), in.ui)
}

// needLogs is a [cobra.PositionalArgs] for LOG....
func needLogs(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("name a LOG, or - for standard input")
	}
	return nil
}

// needOneLog is a [cobra.PositionalArgs] for LOG.
func needOneLog(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return fmt.Errorf("%s takes one LOG, not %d", cmd.Name(), len(args))
	}
	return needLogs(cmd, args)
}

// A loadedRun is a run with the name of the LOG that it came from.
type loadedRun struct {
	*convert.Run
	file string
}

// load yields the chosen runs of each LOG, one at a time, after printing their
// warnings. A LOG gives at least one run or an error, which ends the sequence.
func (a *app) load(in *input, logs ...string) iter.Seq2[loadedRun, error] {
	return func(yield func(loadedRun, error) bool) {
		if err := in.check(logs); err != nil {
			yield(loadedRun{}, err)
			return
		}
		for _, path := range logs {
			for run, err := range a.readLog(in, path) {
				if err != nil {
					yield(loadedRun{}, err)
					return
				}
				if !yield(a.accept(in, run, displayName(path)), nil) {
					return
				}
			}
		}
	}
}

func (a *app) accept(in *input, run *convert.Run, file string) loadedRun {
	for _, warning := range run.Warnings {
		a.warn(warning)
	}
	if in.redact {
		run.Trace.Redact()
		run.Trace.Identify()
	}
	return loadedRun{run, file}
}

// check finds what it can before any output is made.
func (in *input) check(logs []string) error {
	if in.ui != "" && len(logs) > 1 {
		return usagef("--ui belongs to one run, so it takes one LOG")
	}
	files := in.files(logs...)
	if i := slices.Index(files, "-"); i >= 0 && slices.Contains(files[i+1:], "-") {
		return usagef("standard input (-) can be read only once")
	}
	for _, path := range files {
		if path == "-" {
			continue
		}
		if info, err := os.Stat(path); err != nil {
			return fileError(path, err)
		} else if info.IsDir() {
			return fmt.Errorf("%s: is a directory", path)
		}
	}
	return nil
}

func (a *app) readLog(in *input, path string) iter.Seq2[*convert.Run, error] {
	return func(yield func(*convert.Run, error) bool) {
		file, err := a.open(path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		opts := convert.Options{Name: displayName(path), Run: int(in.run), Timezone: in.timezone.Location}
		if in.ui != "" {
			ui, err := a.open(in.ui)
			if err != nil {
				yield(nil, err)
				return
			}
			defer ui.Close()
			opts.UI = ui
		}

		bar := a.newProgress("reading "+opts.Name, a.sizeOf(path))
		defer bar.pause()
		log := bufio.NewReader(io.TeeReader(file, bar))
		head, err := log.Peek(log.Size())
		if err != nil && !errors.Is(err, io.EOF) {
			yield(nil, fileError(opts.Name, err))
			return
		}
		read := convert.Runs
		if exporter.IsSaved(head) {
			read = savedRuns
		}
		for run, err := range read(log, opts) {
			bar.pause()
			if !yield(run, err) {
				return
			}
			bar.resume()
		}
	}
}

// savedRuns is [convert.Runs] for a saved trace.
func savedRuns(file io.Reader, opts convert.Options) iter.Seq2[*convert.Run, error] {
	return func(yield func(*convert.Run, error) bool) {
		if opts.UI != nil {
			yield(nil, usagef("%s is a saved trace: --ui needs the log that it was made from", opts.Name))
			return
		}
		run := new(convert.Run)
		for trace, err := range exporter.Read(file) {
			if err != nil {
				yield(nil, fmt.Errorf("%s: %w", opts.Name, err))
				return
			}
			run = &convert.Run{Number: run.Number + 1, Trace: trace}
			if opts.Run == run.Number {
				yield(run, nil)
				return
			}
			if opts.Run == 0 && !yield(run, nil) {
				return
			}
		}
		if opts.Run == convert.LastRun {
			yield(run, nil)
		} else if opts.Run > 0 {
			yield(nil, fmt.Errorf("%s: there is no run %d: it holds %s", opts.Name, opts.Run, count(run.Number, "run")))
		}
	}
}

func (a *app) open(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(a.stdin), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	return file, nil
}

// statInput returns nil for an input that is no file.
func (a *app) statInput(path string) fs.FileInfo {
	if path == "-" {
		return statStream(a.stdin)
	}
	info, _ := os.Stat(path)
	return info
}

func statStream(stream any) fs.FileInfo {
	file, ok := stream.(*os.File)
	if !ok {
		return nil
	}
	info, _ := file.Stat()
	return info
}

// sizeOf returns -1 for an input of unknown size.
func (a *app) sizeOf(path string) int64 {
	if info := a.statInput(path); info != nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return -1
}

func displayName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// fileError names the user's path in place of the system call and its path.
func fileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// A runChoice is the value of --run, as [convert.Options.Run] takes it.
type runChoice int

func (r *runChoice) Type() string { return "run" }

func (r *runChoice) String() string {
	if *r == convert.LastRun {
		return "last"
	}
	return strconv.Itoa(int(*r))
}

func (r *runChoice) Set(value string) error {
	n, err := strconv.Atoi(value)
	if value == "last" {
		n = convert.LastRun
	} else if err != nil || n < 1 {
		return errors.New(`give a number from 1, or "last"`)
	}
	*r = runChoice(n)
	return nil
}

// A zoneChoice is the value of --timezone.
type zoneChoice struct{ *time.Location }

func (z *zoneChoice) Type() string { return "zone" }

func (z *zoneChoice) String() string {
	if z.Location == nil {
		return ""
	}
	return z.Location.String()
}

func (z *zoneChoice) Set(value string) error {
	for _, layout := range []string{"Z07:00", "Z0700", "Z07"} {
		if t, err := time.Parse(layout, value); err == nil {
			_, offset := t.Zone()
			z.Location = time.FixedZone(value, offset)
			return nil
		}
	}
	zone, err := time.LoadLocation(value)
	if err != nil {
		return errors.New("give a name such as Europe/Paris or an offset such as +07:00")
	}
	z.Location = zone
	return nil
}
