// Package watch shows what a run is doing while it goes on: on a screen, as
// lines, or as reminders among a command's own output.
package watch

import (
	"context"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/activity"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

const (
	// tick is how often the log is read and the screen's times move on.
	tick = 200 * time.Millisecond
	// refresh is how often a growing log is made into a trace. With a tick's delay
	// in reading, that keeps the screen within a second of the log.
	refresh = 4 * tick
	// A very large run is refreshed less often, to take 1/refreshShare of a core.
	refreshShare = 3
	// settle is how long a log that seems complete must be silent. No line marks
	// the end of a run, and a script's next command may follow.
	settle = 2 * time.Second
)

// A Display shows the status of a run.
type Display interface {
	// Wait is called in place of Show while the log has no run to show.
	Wait() error
	Show(activity.Status) error
}

// A Watch follows one log.
type Watch struct {
	Log     *Log
	Display Display
	// Interval is how often the display is called. Zero is as often as is useful.
	Interval time.Duration
}

// Run returns the log's last run once that has ended or ctx is done. It is nil
// if there was none by then.
func (w Watch) Run(ctx context.Context) (*convert.Run, error) {
	var (
		latest             activity.Snapshot
		stale              bool
		refreshAt, showAt  time.Time
		changed            = time.Now()
		step, refreshEvery = w.pace()
	)
	ticker := time.NewTicker(step)
	defer ticker.Stop()
	for now := time.Now(); ; {
		grew, err := w.Log.read(ctx)
		if err != nil {
			return nil, err
		}
		if grew {
			stale, changed = true, time.Now()
		}
		// Half a step keeps what is due on a tick from slipping to the next.
		soon := now.Add(step / 2)
		showing := soon.After(showAt)
		settled := time.Since(changed) >= settle
		if stale && (showing && soon.After(refreshAt) || settled) {
			began := time.Now()
			latest, err = w.Log.glance()
			if err != nil {
				return nil, err
			}
			stale, refreshAt = false, now.Add(max(refreshEvery, refreshShare*time.Since(began)))
		}
		// At DEBUG a log can seem complete in the middle of a provisioner.
		seemsOver := settled && hasEnded(latest.Run)
		if ctx.Err() != nil || seemsOver && !heldByTerraform(w.Log.path) {
			return w.final()
		}
		if seemsOver {
			changed = time.Now()
		}
		if showing {
			showAt = now.Add(w.Interval)
			if err := w.show(latest); err != nil {
				return nil, err
			}
		}
		select {
		case now = <-ticker.C:
		case <-ctx.Done():
		}
	}
}

// pace returns the length of a step, of which the interval is a whole number,
// and the time between snapshots.
func (w Watch) pace() (step, refreshEvery time.Duration) {
	if w.Interval == 0 {
		return tick, refresh
	}
	return w.Interval / ((w.Interval + tick - 1) / tick), min(w.Interval, refresh)
}

func (w Watch) show(latest activity.Snapshot) error {
	if latest.Run == nil {
		return w.Display.Wait()
	}
	return w.Display.Show(latest.Status())
}

func hasEnded(run *convert.Run) bool {
	return run != nil && run.Trace.Root.Timing != spans.Unfinished
}

func (w Watch) final() (*convert.Run, error) {
	latest, err := w.Log.snapshot()
	if latest.Run != nil {
		latest.Extend()
	}
	return latest.Run, err
}
