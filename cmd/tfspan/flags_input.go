package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone database
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/edit"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/load"
	"github.com/tfspan/tfspan/convert"
)

// An input holds the flags that say how to read a LOG.
type input struct {
	ui        string
	run       runChoice
	timezone  zoneChoice
	redaction edit.Redaction
	redact    bool // whether there is any; set by [input.loader]
	join      groupName
	canJoin   bool // the command has --join
}

func (in *input) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&in.ui, "ui", "", "`FILE` with Terraform's own output (human or -json), which ties calls to resources")
	flags.Var(&in.run, "run", "read only run `N` of a log, counting from 1, or \"last\"")
	flags.Var(&in.timezone, "timezone", "`ZONE` of a log from Terraform 0.14 or older, such as Europe/Paris or +07:00")
	addRedactFlags(cmd, &in.redaction)
}

// addJoinFlag is for a command that reads its LOGs with [load.Loader.All].
func (in *input) addJoinFlag(cmd *cobra.Command) {
	in.canJoin = true
	cmd.Flags().Var(&in.join, "join", "put all the runs in one trace called `NAME`; a LOG may then be a folder")
}

// paths returns every path that reading logs opens, for [files.Outputs].
func (in *input) paths(logs []string) []string {
	paths := slices.Concat(logs, in.redaction.Paths())
	if in.join != "" {
		for _, entry := range load.List(logs) {
			if entry.Folder != "" {
				paths = append(paths, entry.Path)
			}
		}
	}
	if in.ui != "" {
		paths = append(paths, in.ui)
	}
	return paths
}

// loader finds what is wrong with the logs before any output is made.
func (in *input) loader(std files.Streams, con *console.Console, logs []string) (*load.Loader, error) {
	in.redact = in.redaction.On || len(in.redaction.Paths()) > 0
	named := logs
	if in.join != "" {
		named = slices.DeleteFunc(slices.Clone(logs), load.IsFolder)
	}
	if in.ui != "" {
		if len(logs) > 1 || len(named) < len(logs) {
			return nil, usagef("--ui belongs to one run, so it takes one LOG")
		}
		named = append(slices.Clip(named), in.ui)
	}
	if i := slices.Index(named, "-"); i >= 0 && slices.Contains(named[i+1:], "-") {
		return nil, usagef("standard input (-) can be read only once")
	}
	for _, path := range named {
		err := files.CheckInput(path)
		if in.canJoin && path != in.ui && load.IsFolder(path) {
			err = fmt.Errorf("%w; --join NAME reads the logs in it as one trace", err)
		}
		if err != nil {
			return nil, err
		}
	}
	return &load.Loader{
		Streams: std, Console: con,
		UI: in.ui, Run: int(in.run), Timezone: in.timezone.Location, Redaction: in.redaction, Join: string(in.join),
	}, nil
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

// needOneLogOrJoin is a [cobra.PositionalArgs] for LOG, or for LOG... with --join.
func (in *input) needOneLogOrJoin(cmd *cobra.Command, args []string) error {
	if len(args) > 1 && in.join == "" {
		return fmt.Errorf("%w; --join NAME makes one trace of several", needOneLog(cmd, args))
	}
	return needLogs(cmd, args)
}

// A groupName is the value of --join.
type groupName string

func (g *groupName) Type() string   { return "name" }
func (g *groupName) String() string { return string(*g) }

func (g *groupName) Set(value string) error {
	if strings.TrimSpace(value) == "" || !utf8.ValidString(value) {
		return errors.New("give the trace a name, such as deploy")
	}
	*g = groupName(value)
	return nil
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
