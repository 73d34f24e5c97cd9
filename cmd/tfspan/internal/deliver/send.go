package deliver

import (
	"context"
	"errors"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/job"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/internal/words"
)

// send returns the runs that should have been sent and were not.
func (d *Delivery) send(ctx context.Context, runs []*convert.Run) (unsent []*convert.Run) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go d.giveUp(ctx, cancel)

	runs, failed := d.Interim.sending.settle(ctx, runs)
	d.failed = d.failed || len(failed) > 0
	for _, run := range runs {
		if why := d.Sender.WhySkip(run.Trace); why != "" {
			d.Console.About(job.LogName, run)("%s", why)
		} else {
			unsent = append(unsent, run)
		}
	}
	d.try(func() error {
		for ; len(unsent) > 0; unsent = unsent[1:] {
			line, err := d.Sender.Send(ctx, unsent[0].Trace, d.Console.About(job.LogName, unsent[0]))
			if err != nil {
				return err
			}
			d.Console.Notef("sent %s", line)
		}
		return nil
	})
	return append(failed, unsent...)
}

// giveUp cancels the sending at its limit or on a signal.
func (d *Delivery) giveUp(ctx context.Context, cancel context.CancelCauseFunc) {
	var limit <-chan time.Time
	if d.SendLimit > 0 {
		limit = time.After(d.SendLimit)
	}
	for began := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-limit:
			cancel(errors.New("gave up after " + words.Duration(d.SendLimit)))
		case <-d.Signals:
			if time.Since(began) >= d.EchoTime {
				cancel(errors.New("interrupted"))
			}
		}
	}
}
