// Package convert turns a Terraform or OpenTofu debug log into traces, one for
// each run in the log. [Runs] reads a whole log, and a [Stream] one that is
// still being written.
package convert

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/tfspan/tfspan/convert/internal/estate"
	"github.com/tfspan/tfspan/convert/internal/foreign"
	"github.com/tfspan/tfspan/spans"
)

// LastRun is the value of [Options.Run] that picks the last run of a log.
const LastRun = -1

// ErrNotALog is the error for input that holds no line of a debug log.
var ErrNotALog = errors.New("not a Terraform or OpenTofu debug log")

// Options are the choices of a conversion. The zero value converts every run.
type Options struct {
	// Name is what warnings and errors call the log, usually its path.
	Name string
	// Run picks one run, counting from 1, or [LastRun]. Zero picks them all.
	Run int
	// UI is Terraform's own output, human or -json, for the picked run, or for
	// the last one when all are picked. Terragrunt may have wrapped it, and it is
	// then for every unit of a group. It may be nil.
	UI io.Reader
	// Timezone is the zone of the times that Terraform 0.14 and older wrote
	// without one. It is used when no plugin line gives the zone. Nil means
	// UTC, with a warning.
	Timezone *time.Location
	// Process is for a caller that ran the command itself. It describes the
	// same run as UI, and may be nil.
	Process *Process
}

// Process holds what only the parent of a Terraform process knows.
type Process struct {
	Start, End time.Time
	ExitCode   int
	// Failed is separate because plan -detailed-exitcode exits 2 on success.
	Failed bool
}

// A Run is one command in a log.
type Run struct {
	Number   int // its place in the log, from 1
	Trace    *spans.Trace
	Warnings []Warning // those that the trace holds, with the log's name
	File     string    // the [Options.Name] of what it was read from
	Saved    bool      // it was read from a saved trace, not converted from a log
}

// A Warning tells of something that the trace lacks or had to assume, and what
// would help. It never quotes the log.
type Warning struct {
	File    string
	Line    int
	Message string
}

func (w Warning) String() string { return fmt.Sprintf("%s:%d: %s", w.File, w.Line, w.Message) }

// Runs reads a log, plain or gzipped, and yields the runs that opts picks, each
// as soon as it ends. An error is the last thing it yields. Errors name the log.
//
// Terragrunt's console for many units gives one Run for each command of
// Terragrunt's, whose trace is a [spans.Group]. Runs that wrote to the log at the
// same time are one Run, with a warning.
//
// The log is read ahead on another goroutine, but not after the loop ends.
func Runs(log io.Reader, opts Options) iter.Seq2[*Run, error] {
	return func(yield func(*Run, error) bool) {
		if err := failure(convertFile(log, newPicker(opts, func(run *Run) bool { return yield(run, nil) }))); err != nil {
			yield(nil, err)
		}
	}
}

func convertFile(log io.Reader, p picker) error {
	file := &lookahead{file: log}
	isConsole := estate.IsConsole(file.peek())
	switch kind := foreign.OtherFile(bytes.NewReader(file.head)); {
	case kind != nil:
		return notALog(p.Name, kind, p.UI)
	case isConsole:
		err := convertConsole(file.whole(), p)
		if errors.Is(err, ErrNotALog) {
			return notALog(p.Name, foreign.Console, p.UI)
		}
		return err
	}
	err := readAhead(file.whole(), newConversion(p))
	if errors.Is(err, ErrNotALog) {
		return notALog(p.Name, foreign.Identify(bytes.NewReader(file.head)), p.UI)
	}
	return err
}
