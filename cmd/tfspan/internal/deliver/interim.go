package deliver

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/send"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

const (
	// signalGrace lets a command that stops at once be delivered only once, and
	// leaves most of the two seconds in which a cancelled job's trace is promised.
	signalGrace = 500 * time.Millisecond

	// The trace is saved every saveShare times as long as saving took, within bounds.
	saveShare       = 100
	minSaveInterval = 2 * time.Second
	maxSaveInterval = 20 * time.Second
)

// A Progress is a job that is still running, as a [job.Live] is.
type Progress interface {
	Runs() []*convert.Run
	Signalled() <-chan struct{}
}

// An Interim delivers a job's runs so far, in case it is killed before it ends.
type Interim struct {
	// Console and Sender are its own, since the command has the terminal and a
	// sending may outlast the command.
	Console *console.Console
	Sender  *send.Sender

	summary  appended
	sending  *sending // nil until the first signal
	failedAt string   // the last error in saving, which is noted once
}

// A sending is the one that the first signal starts.
type sending struct {
	runs, unsent []*convert.Run
	// spare is a file that holds the runs until they are sent, or "".
	spare  string
	cancel context.CancelCauseFunc
	done   chan struct{}
}

// Accompany keeps the Output up to date until ctx is done. After a signal it
// also writes the report and the page, and after the first it sends the runs.
// It must return before [Delivery.Deliver] is called.
func (d *Delivery) Accompany(ctx context.Context, job Progress) {
	var (
		save  = time.After(minSaveInterval)
		grace <-chan time.Time
		owed  bool // a signal has come, and no run has been delivered since
	)
	for {
		select {
		case <-ctx.Done():
			return
		case <-job.Signalled():
			if grace == nil {
				grace = time.After(signalGrace)
			}
			continue
		case <-grace:
			grace, owed = nil, true
		case <-save:
		}
		began := time.Now()
		if owed {
			runs := job.Runs()
			owed = len(runs) == 0
			d.deliverSoFar(ctx, runs)
		} else if d.canRewrite(d.Output) {
			d.saveSoFar(d.editedCopies(job.Runs()))
		}
		save = time.After(min(max(minSaveInterval, saveShare*time.Since(began)), maxSaveInterval))
	}
}

func (d *Delivery) deliverSoFar(ctx context.Context, runs []*convert.Run) {
	if len(runs) == 0 {
		return
	}
	edited := d.editedCopies(runs)
	if d.Interim.sending == nil && d.sends() {
		d.startSending(context.WithoutCancel(ctx), edited)
	}
	if d.canRewrite(d.Output) {
		d.saveSoFar(edited)
	}
	if d.canRewrite(d.Summary) {
		d.Interim.note(d.writeSummary(runs))
	}
	if d.canRewrite(d.HTML) {
		d.Interim.note(d.writePage(runs))
	}
}

func (d *Delivery) saveSoFar(runs []*convert.Run) {
	if len(runs) > 0 {
		d.Interim.note(d.writeTraces(d.Output, runs))
	}
}

func (i *Interim) note(err error) {
	if err != nil && err.Error() != i.failedAt {
		i.failedAt = err.Error()
		i.Console.Notef("cannot save the run so far: %v", err)
	}
}

// canRewrite is false for a pipe, a device or one of our own streams, where what
// was written cannot be taken back.
func (d *Delivery) canRewrite(path string) bool {
	info, err := os.Stat(path)
	return path != "" && (err != nil || info.Mode().IsRegular() && !d.Streams.Include(info))
}

func (d *Delivery) startSending(ctx context.Context, runs []*convert.Run) {
	ctx, cancel := context.WithCancelCause(ctx)
	s := &sending{runs: runs, cancel: cancel, done: make(chan struct{})}
	d.Interim.sending = s
	if name := rescueName(runs); d.Output == "" {
		if err := d.writeTraces(name, runs); err == nil {
			s.spare = name
		}
	}
	early := &Delivery{Console: d.Interim.Console, Sender: d.Interim.Sender, SendLimit: d.SendLimit}
	go func() {
		defer close(s.done)
		early.Console.Notef("sending the run so far, in case the job is killed; if it ends, the whole run follows with ids of its own")
		s.unsent = early.send(ctx, runs)
		if len(s.unsent) == 0 {
			s.removeSpare()
		}
	}()
}

func (s *sending) removeSpare() {
	if s != nil && s.spare != "" {
		_ = os.Remove(s.spare)
		s.spare = ""
	}
}

// settle waits for the sending, or stops it when ctx is done. Of runs, it returns
// those that it did not have and those that it failed to send. The server may
// have some spans of the latter, so they are not for sending again.
func (s *sending) settle(ctx context.Context, runs []*convert.Run) (fresh, unsent []*convert.Run) {
	if s == nil {
		return runs, nil
	}
	defer context.AfterFunc(ctx, func() { s.cancel(context.Cause(ctx)) })()
	<-s.done
	s.removeSpare()
	for _, run := range runs {
		isRun := func(other *convert.Run) bool { return other.Trace.Root.ID == run.Trace.Root.ID }
		if slices.ContainsFunc(s.unsent, isRun) {
			unsent = append(unsent, run)
		} else if !slices.ContainsFunc(s.runs, isRun) {
			fresh = append(fresh, run)
		}
	}
	return fresh, unsent
}

// editedCopies leaves runs as they are, for the deliveries to come.
func (d *Delivery) editedCopies(runs []*convert.Run) []*convert.Run {
	copies := make([]*convert.Run, len(runs))
	for i, run := range runs {
		copies[i] = &convert.Run{Number: run.Number, Trace: clone(run.Trace)}
		analysis.Mark(copies[i].Trace)
		d.Editor.Apply(copies[i].Trace, func(string, ...any) {})
	}
	return copies
}

func clone(t *spans.Trace) *spans.Trace {
	copies := map[*spans.Span]*spans.Span{}
	for s := range t.Root.All() {
		copies[s] = new(*s)
	}
	for _, c := range copies {
		c.Attrs, c.Children, c.Links = slices.Clone(c.Attrs), slices.Clone(c.Children), slices.Clone(c.Links)
		for _, list := range [][]*spans.Span{c.Children, c.Links} {
			for i, s := range list {
				list[i] = copies[s]
			}
		}
	}
	return &spans.Trace{ID: t.ID, Parent: t.Parent, Resource: slices.Clone(t.Resource), Root: copies[t.Root]}
}
