package job

import (
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/activity"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/capture"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/edit"
	"github.com/tfspan/tfspan/convert"
)

// A Live is the log of a command that is running. Its methods may be called from
// several goroutines.
type Live struct {
	captured    *capture.Capture
	redact      bool
	signalled   chan struct{}
	interrupted atomic.Bool

	mu     sync.Mutex
	stream *convert.Stream
	ended  []*convert.Run
	grew   time.Time
	err    error // why no more is converted

	// The stream reads these when it is closed.
	output  struct{ io.Reader }
	process convert.Process
}

func (j Job) startCapture() (_ *Live, err error) {
	l := &Live{redact: j.Redact, signalled: make(chan struct{}, 1)}
	l.stream = convert.NewStream(convert.Options{Name: LogName, Timezone: time.Local, UI: &l.output, Process: &l.process})
	l.captured, err = capture.Start(logWriter{l}, j.KeepLog)
	if err != nil {
		_ = l.stream.Close()
		return nil, err
	}
	return l, nil
}

type logWriter struct{ *Live }

func (l logWriter) Write(chunk []byte) (n int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.grew = time.Now()
	if l.err == nil {
		panicked := guard(func() {
			n, err = l.stream.Write(chunk)
			l.ended = append(l.ended, l.cleared(l.stream.Ended()...)...)
		})
		l.err = errors.Join(err, panicked)
	}
	return n, l.err
}

func (l *Live) cleared(runs ...*convert.Run) []*convert.Run {
	if l.redact {
		for _, run := range runs {
			run.Trace.Redact()
		}
	}
	return runs
}

func (l *Live) noteSignal() {
	l.interrupted.Store(true)
	select {
	case l.signalled <- struct{}{}:
	default:
	}
}

// Signalled delivers a value after the command was told to stop. It is for one
// companion.
func (l *Live) Signalled() <-chan struct{} { return l.signalled }

// Runs returns the runs so far, with what is unfinished drawn up to the present.
// They must not be changed. The runs that ended before an error come without it,
// which [Result.TakeRuns] gives.
func (l *Live) Runs() []*convert.Run {
	l.mu.Lock()
	defer l.mu.Unlock()
	runs := slices.Clone(l.ended)
	if last, _ := l.last(l.stream.Snapshot); last != nil {
		activity.Snapshot{Run: last, Grew: l.grew}.Extend()
		if l.interrupted.Load() {
			edit.MarkInterrupted(last.Trace)
		}
		runs = append(runs, l.cleared(last)...)
	}
	return runs
}

// Status returns what the last run is doing at present.
func (l *Live) Status() activity.Status {
	l.mu.Lock()
	defer l.mu.Unlock()
	last, _ := l.last(l.stream.Glance)
	if last == nil {
		return activity.Status{}
	}
	return activity.Snapshot{Run: l.cleared(last)[0], Grew: l.grew}.Status()
}

// last returns the last run, or nil. In a script of several runs, what was
// printed before it began is not its own, such as another run's errors.
func (l *Live) last(build func(output io.Reader) (*convert.Run, error)) (*convert.Run, error) {
	if l.err != nil {
		return nil, l.err
	}
	var start time.Time
	if len(l.ended) > 0 {
		bare, err := l.stream.Glance(nil)
		if bare == nil {
			return nil, err
		}
		start = bare.Trace.Root.Start
	}
	return build(l.captured.Output(start))
}

// finish returns every run, once all of the log is read. Only a command of one
// run gives that run its start and status.
func (l *Live) finish(process convert.Process) ([]*convert.Run, error) {
	if l.err != nil {
		return l.ended, l.err
	}
	l.output.Reader, l.process = l.captured.Output(time.Time{}), process
	if len(l.ended) == 0 {
		err := l.stream.Close()
		return l.cleared(l.stream.Ended()...), err
	}
	defer l.stream.Close()
	last, err := l.last(l.stream.Snapshot)
	if last == nil {
		return l.ended, err
	}
	return append(l.ended, l.cleared(last)...), err
}

// discard is for a command that did not start.
func (l *Live) discard() error {
	err := l.captured.Stop()
	_, _ = l.finish(convert.Process{})
	return errors.Join(err, l.captured.Remove())
}
