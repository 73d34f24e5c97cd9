package load

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// maxReaders bounds the logs whose facts are in memory at once.
const maxReaders = 4

// A member is one file of a group.
type member struct {
	Entry
	runs []*convert.Run
}

// join reads every file before it gives anything, since a group that lacks a
// run would be untrue. Only what a folder holds besides logs is passed over.
func (l Loader) join(logs []string) (*convert.Run, error) {
	var (
		members []Entry
		runs    [][]*convert.Run
		foreign []string
	)
	for _, m := range l.readAll(List(logs)) {
		switch {
		case m.Folder != "" && errors.Is(m.Err, convert.ErrNotALog):
			foreign = append(foreign, m.Path)
		case m.Err != nil:
			return nil, m.Err
		default:
			members, runs = append(members, m.Entry), append(runs, m.runs)
		}
	}
	if len(foreign) > 0 {
		l.Console.Notef("passed over %s with no debug log or saved trace: %s", words.PlainCount(len(foreign), "file"), firstFew(foreign))
	}
	if len(members) == 0 {
		return nil, fmt.Errorf("%s: found no debug log or saved trace", firstFew(logs))
	}

	group := &convert.Run{File: l.Join, Number: 1}
	var traces []*spans.Trace
	for i, unit := range unitNames(members) {
		for _, run := range runs[i] {
			for _, each := range run.Trace.Runs() {
				if each.Root.Attrs.Str(spans.KeyUnit) == "" {
					each.Root.Attrs.SetStr(spans.KeyUnit, unit)
				}
			}
			traces, group.Warnings = append(traces, run.Trace), append(group.Warnings, run.Warnings...)
		}
	}
	l.Console.Warn(group.Warnings...)
	l.noteCopies(runs)
	pruned := slices.ContainsFunc(traces, isPruned)
	before := l.Origins.before(members, runs)
	group.Trace = spans.Join(l.Join, traces...)
	if len(traces) > 1 { // the time between two of Terragrunt's commands is not its own
		group.Trace.Root.Service.Name = "tfspan"
		group.Trace.Identify()
	}
	for s, origin := range before {
		l.Origins[s.ID] = origin
	}
	if l.Mark && !pruned {
		analysis.Mark(group.Trace)
	}
	l.Redaction.Apply(group.Trace)
	return group, nil
}

// isPruned is for a trace whose analysis would be wrong.
func isPruned(trace *spans.Trace) bool {
	return slices.ContainsFunc(append(trace.Runs(), trace), func(t *spans.Trace) bool { return t.Root.Attrs.Int(spans.KeyPrunedSpans) > 0 })
}

func (l Loader) readAll(entries []Entry) []member {
	l.Mark = false // the group is marked as a whole
	members := make([]member, len(entries))
	if len(entries) == 1 { // which has a bar of its own
		members[0] = l.readMember(entries[0])
		return members
	}
	bar := l.Console.Progress("reading", int64(len(entries)))
	defer bar.Pause()
	l.Console = console.New(io.Discard, 0)
	var readers errgroup.Group
	readers.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	for i, entry := range entries {
		readers.Go(func() error {
			members[i] = l.readMember(entry)
			bar.Add(1)
			return nil
		})
	}
	_ = readers.Wait() // each member keeps its own error
	return members
}

func (l Loader) readMember(entry Entry) member {
	m := member{Entry: entry}
	if m.Err != nil {
		return m
	}
	for run, err := range l.read(m.Path) {
		m.Err = err
		if err == nil {
			m.runs = append(m.runs, run)
		}
	}
	return m
}

// noteCopies tells of a run that two files hold, as a log and its saved trace do.
func (l Loader) noteCopies(files [][]*convert.Run) {
	first := map[Identity]string{}
	var copies []string
	for _, runs := range files {
		for _, run := range runs {
			for _, each := range run.Trace.Runs() {
				id := IdentityOf(each)
				if file, ok := first[id]; ok {
					copies = append(copies, run.File+" and "+file)
				} else {
					first[id] = run.File
				}
			}
		}
	}
	if len(copies) > 0 {
		l.Console.Notef("%s hold the same run, so it is in the trace twice (%s in all)", copies[0], words.PlainCount(len(copies), "duplicate"))
	}
}

func firstFew(names []string) string {
	const few = 3
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}
