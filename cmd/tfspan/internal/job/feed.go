package job

import (
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/activity"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/edit"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

// A feed converts one log as it is written. Its methods may be called from several
// goroutines.
type feed struct {
	// output returns what was printed beside the log from start on.
	output func(start time.Time) io.Reader
	// prepare is applied to each trace before it is given out.
	prepare     func(*spans.Trace)
	interrupted atomic.Bool
	starts      startCounter

	mu     sync.Mutex
	stream *convert.Stream // nil once finished
	ended  []*convert.Run
	grew   time.Time
	err    error // why no more is converted

	// The stream reads these when it is closed.
	ui      struct{ io.Reader }
	process convert.Process
}

func newFeed(output func(time.Time) io.Reader, prepare func(*spans.Trace)) *feed {
	f := &feed{output: output, prepare: prepare}
	f.stream = convert.NewStream(convert.Options{Name: LogName, Timezone: time.Local, UI: &f.ui, Process: &f.process})
	return f
}

func (f *feed) Write(chunk []byte) (n int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.grew = time.Now()
	_, _ = f.starts.Write(chunk)
	if f.isOpen() {
		panicked := guard(func() {
			n, err = f.stream.Write(chunk)
			f.ended = append(f.ended, f.prepared(f.stream.Ended()...)...)
		})
		f.err = errors.Join(err, panicked)
	}
	return n, f.err
}

func (f *feed) isOpen() bool { return f.stream != nil && f.err == nil }

// hasSeveral does not rely on the stream alone, which holds an unfinished run back.
func (f *feed) hasSeveral() bool { return len(f.ended) > 0 || f.starts.Load() > 1 }

func (f *feed) prepared(runs ...*convert.Run) []*convert.Run {
	for _, run := range runs {
		f.prepare(run.Trace)
	}
	return runs
}

// runs returns the runs so far, with what is unfinished drawn up to the present.
func (f *feed) runs() []*convert.Run {
	f.mu.Lock()
	defer f.mu.Unlock()
	runs := slices.Clone(f.ended)
	if last, _ := f.last((*convert.Stream).Snapshot); last != nil {
		activity.Snapshot{Run: last, Grew: f.grew}.Extend()
		if f.interrupted.Load() {
			edit.MarkInterrupted(last.Trace)
		}
		runs = append(runs, f.prepared(last)...)
	}
	return runs
}

// status returns what the last run is doing at present.
func (f *feed) status() activity.Status {
	f.mu.Lock()
	defer f.mu.Unlock()
	last, _ := f.last((*convert.Stream).Glance)
	if last == nil {
		return activity.Status{}
	}
	f.prepare(last.Trace)
	return activity.Snapshot{Run: last, Grew: f.grew}.Status()
}

// last returns the run in progress, or nil. In a script of several runs, what was
// printed before it began is not its own, such as another run's errors.
func (f *feed) last(build func(*convert.Stream, io.Reader) (*convert.Run, error)) (*convert.Run, error) {
	if !f.isOpen() {
		return nil, f.err
	}
	var start time.Time
	if f.hasSeveral() {
		bare, err := f.stream.Glance(nil)
		if bare == nil {
			return nil, err
		}
		start = bare.Trace.Root.Start
	}
	return build(f.stream, f.output(start))
}

// finish returns every run, once all of the log is read. If the log holds just one,
// that is the process's, which may be nil.
func (f *feed) finish(process *convert.Process) ([]*convert.Run, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.isOpen() {
		return f.ended, f.err
	}
	f.ended = append(f.ended, f.prepared(f.closeStream(process)...)...)
	f.stream, f.ui.Reader = nil, nil
	if f.interrupted.Load() && len(f.ended) > 0 {
		edit.MarkInterrupted(f.ended[len(f.ended)-1].Trace)
	}
	return f.ended, f.err
}

// closeStream returns the runs that the stream still holds.
func (f *feed) closeStream(process *convert.Process) (rest []*convert.Run) {
	f.ui.Reader = f.output(time.Time{})
	if process != nil && !f.hasSeveral() {
		f.process = *process
		f.err = f.stream.Close()
		return f.stream.Ended()
	}
	last, err := f.last((*convert.Stream).Snapshot)
	_ = f.stream.Close()
	f.err, rest = err, f.stream.Ended()
	if last == nil {
		return nil
	}
	// Closing gave the last run a process that is not its own.
	return append(slices.DeleteFunc(rest, func(run *convert.Run) bool { return run.Number >= last.Number }), last)
}
