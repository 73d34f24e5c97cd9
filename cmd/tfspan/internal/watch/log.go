package watch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/activity"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/edit"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/follow"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

// LogOptions say how to read a log.
type LogOptions struct {
	// UI is a file with Terraform's output, which need not exist yet, or "".
	UI        string
	Timezone  *time.Location
	Redaction edit.Redaction
	// Next passes over the runs that the log holds when it is first read.
	Next bool
}

// A Log is a file that may be growing, and need not exist yet.
type Log struct {
	LogOptions
	path   string
	file   *follow.File
	stream *convert.Stream
	buf    []byte
	grew   time.Time // zero before the first read
	passed int       // how many runs are passed over
	// isConsole is set for Terragrunt's console with units at once, which the stream
	// cannot take. It is read again from its start for each look.
	isConsole bool
}

// OpenLog reads nothing yet. The caller must call [Log.Close].
func OpenLog(path string, options LogOptions) *Log {
	l := &Log{LogOptions: options, path: path, file: follow.FromStart(path), buf: make([]byte, 256<<10)}
	l.begin()
	return l
}

// begin picks the last run, so that earlier ones cost no trace.
func (l *Log) begin() {
	l.stream, l.passed, l.isConsole = convert.NewStream(l.options()), 0, false
}

func (l *Log) options() convert.Options {
	return convert.Options{Name: l.path, Run: convert.LastRun, Timezone: l.Timezone}
}

// Close lets go of the converter.
func (l *Log) Close() { _ = l.stream.Close() }

// read converts what is new, and reports whether there was any.
func (l *Log) read(ctx context.Context) (grew bool, err error) {
	first := l.grew.IsZero()
	grew, err = l.catchUp(ctx)
	if grew || first {
		l.grew = time.Now()
	}
	if !first || err != nil {
		return grew, err
	}
	if info, err := os.Stat(l.path); err == nil {
		l.grew = info.ModTime()
	}
	if l.Next {
		last, err := l.last(l.stream.Glance, nil)
		if last != nil {
			l.passed = last.Number
		}
		return grew, err
	}
	return grew, nil
}

func (l *Log) catchUp(ctx context.Context) (grew bool, err error) {
	for more := true; more; {
		n, err := l.file.Read(l.buf)
		switch {
		case errors.Is(err, follow.ErrRestarted):
			l.Close()
			l.begin()
			grew = true
			continue
		case err != nil && !errors.Is(err, io.EOF):
			return grew, files.Error(l.path, err)
		}
		grew, more = grew || n > 0, err == nil && ctx.Err() == nil
		if _, err := l.stream.Write(l.buf[:n]); err != nil && !l.isConsole {
			if _, err := l.lastOfConsole(err); err != nil {
				return grew, err
			}
		}
	}
	return grew, nil
}

// glance and snapshot have no run if the log has none to show.
func (l *Log) glance() (activity.Snapshot, error)   { return l.take(l.stream.Glance) }
func (l *Log) snapshot() (activity.Snapshot, error) { return l.take(l.stream.Snapshot) }

func (l *Log) take(build func(ui io.Reader) (*convert.Run, error)) (activity.Snapshot, error) {
	var ui io.Reader
	if file, err := os.Open(l.UI); err == nil {
		defer file.Close()
		ui = file
	} else if !errors.Is(err, fs.ErrNotExist) {
		return activity.Snapshot{}, files.Error(l.UI, err)
	}
	run, err := l.last(build, ui)
	if run == nil || run.Number <= l.passed {
		return activity.Snapshot{}, err
	}
	l.Redaction.Apply(run.Trace)
	return activity.Snapshot{Run: run, Grew: l.grew}, err
}

func (l *Log) last(build func(ui io.Reader) (*convert.Run, error), ui io.Reader) (*convert.Run, error) {
	run, err := build(ui)
	if err != nil {
		return l.lastOfConsole(err)
	}
	return run, nil
}

// lastOfConsole is for a log that the stream refused with an error, which stands
// unless the file reads as a group.
func (l *Log) lastOfConsole(refusal error) (*convert.Run, error) {
	file, err := os.Open(l.path)
	if err != nil {
		return nil, files.Error(l.path, err)
	}
	defer file.Close()
	for run, err := range convert.Runs(file, l.options()) {
		if l.isConsole || err == nil && run.Trace.Root.Kind == spans.Group {
			l.isConsole = true
			return run, err
		}
	}
	return nil, refusal
}
