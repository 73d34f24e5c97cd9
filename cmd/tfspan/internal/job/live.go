package job

import (
	"errors"
	"io"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/activity"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/capture"
	"github.com/tfspan/tfspan/convert"
)

// A Live is the log of a command that is running. Its methods may be called from
// several goroutines.
type Live struct {
	captured  *capture.Capture
	log       *feed  // the one that the command is given
	group     *group // nil unless the runs are joined
	signalled chan struct{}
}

func (j Job) startCapture() (_ *Live, err error) {
	l := &Live{signalled: make(chan struct{}, 1)}
	l.log = newFeed(func(start time.Time) io.Reader { return l.captured.Since(start) }, j.Redaction.Apply)
	log := io.Writer(l.log)
	if j.Join != "" {
		l.group, err = newGroup(j, l.log)
		if err != nil {
			return nil, err
		}
		log = l.group
	}
	l.captured, err = capture.Start(log, j.KeepLog)
	if err != nil {
		_ = l.log.stream.Close()
		return nil, err
	}
	return l, nil
}

func (l *Live) noteSignal() {
	l.log.interrupted.Store(true)
	select {
	case l.signalled <- struct{}{}:
	default:
	}
}

// Signalled delivers a value after the command was told to stop. It is for one
// companion.
func (l *Live) Signalled() <-chan struct{} { return l.signalled }

// Runs returns the runs so far, or their group, with what is unfinished drawn up to
// the present. It is for one companion, which must not change them. The runs that
// ended before an error come without it, which [Result.TakeRuns] gives.
func (l *Live) Runs() []*convert.Run {
	if l.group != nil {
		return l.group.soFar()
	}
	return l.log.runs()
}

// Status returns what the last run is doing at present, or all the runs of a group.
func (l *Live) Status() activity.Status {
	if l.group != nil {
		return l.group.status()
	}
	return l.log.status()
}

// finish is called once, when the command has ended.
func (l *Live) finish(process convert.Process) ([]*convert.Run, error) {
	readErr := l.captured.Stop()
	finish := l.log.finish
	if l.group != nil {
		finish = l.group.finish
	}
	runs, err := finish(&process)
	if errors.Is(err, convert.ErrNotALog) {
		err = errNoLog
	}
	return runs, errors.Join(readErr, err)
}

// discard is for a command that did not start.
func (l *Live) discard() error {
	_, _ = l.finish(convert.Process{})
	return l.captured.Remove()
}
