package watch

import (
	"context"
	"slices"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/activity"
	"github.com/tfspan/tfspan/spans/analysis"
)

// Between looks at the run, a reminder sleeps until a line is due, within these
// bounds. A DEBUG log may show a resource only some time after it began.
const (
	minSleep = time.Second
	maxSleep = 10 * time.Second
)

// A Reminder tells of the tasks that have run long, a line each.
type Reminder struct {
	// After is how long a task runs before its first line, and between its lines.
	After time.Duration
	// Status returns the run's status at present.
	Status func() activity.Status
	// Clear reports whether a line can be printed now.
	Clear func() bool
	Notef func(format string, args ...any)
}

// Run returns when ctx is done.
func (r Reminder) Run(ctx context.Context) {
	told := map[string]time.Time{}
	for due := r.After; ; due = r.remind(told) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(max(due, min(minSleep, r.After)), maxSleep)):
		}
	}
}

// remind prints the lines that are due, and returns how soon the next may be.
func (r Reminder) remind(told map[string]time.Time) (due time.Duration) {
	if !r.Clear() {
		return 0 // a line that was held back would be stale
	}
	status := r.Status()
	due = r.After
	for _, task := range slices.Concat(status.Running, status.Other) {
		switch left := r.After - min(task.Elapsed, time.Since(told[task.Name])); {
		case task.Category == analysis.Approval:
		case left > 0:
			due = min(due, left)
		default:
			r.Notef("%s", taskLine(task))
			told[task.Name] = time.Now()
		}
	}
	return due
}
