package main

import (
	"io"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/capture"
	"github.com/tfspan/tfspan/convert"
)

// capturedLog is what messages call the log, whose path is soon gone.
const capturedLog = "the log"

// readAndRelease deletes the log before anything is sent, which may be slow
// enough for an impatient runner to kill us.
func (r *tracedRun) readAndRelease(files *capture.Capture, process *convert.Process) ([]loadedRun, error) {
	defer r.release(files, r.keepLog)
	runs, err := r.readCapture(files, convert.Options{UI: files.Output(time.Time{}), Process: process})
	if err == nil && len(runs) > 1 {
		var last []*convert.Run
		last, err = r.rereadLast(files)
		runs = append(runs[:len(runs)-1], last...)
	}
	var loaded []loadedRun
	for _, run := range runs {
		loaded = append(loaded, r.accept(&r.in, run, capturedLog))
	}
	return loaded, err
}

// rereadLast is for a command that turns out to be a script of several runs.
// Its start and status are not the last run's, nor is what it printed before
// that run began, such as another run's errors.
func (r *tracedRun) rereadLast(files *capture.Capture) ([]*convert.Run, error) {
	bare, err := r.readCapture(files, convert.Options{Run: convert.LastRun})
	if err != nil {
		return nil, err
	}
	return r.readCapture(files, convert.Options{Run: convert.LastRun, UI: files.Output(bare[0].Trace.Root.Start)})
}

func (r *tracedRun) readCapture(files *capture.Capture, opts convert.Options) (runs []*convert.Run, err error) {
	log, size, err := files.OpenLog()
	if err != nil {
		return nil, err
	}
	defer log.Close()
	bar := r.newProgress("reading", size)
	defer bar.pause()
	opts.Name, opts.Timezone = capturedLog, time.Local
	for run, err := range convert.Runs(io.TeeReader(log, bar), opts) {
		if err != nil {
			return runs, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func (r *tracedRun) release(files *capture.Capture, keep bool) {
	switch {
	case files == nil:
	case keep:
		files.Keep()
		r.notef("kept the log and the output, which hold secrets: %s --ui %s", files.LogPath, files.Stdout.Name())
	default:
		r.try(files.Remove)
	}
}
