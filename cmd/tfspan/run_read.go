package main

import (
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/capture"
	"github.com/tfspan/tfspan/convert"
)

// readAndRelease deletes the log before anything is sent, which may be slow
// enough for an impatient runner to kill us.
func (r *tracedRun) readAndRelease(files *capture.Capture, process *convert.Process) ([]loadedRun, error) {
	defer r.release(files, r.keepLog)
	opts := convert.Options{Name: "the log", UI: files.Output(), Process: process}
	runs, err := readCapture(files, opts)
	if len(runs) > 1 { // the command was a script, so its start and status are no one run's
		opts.UI, opts.Process = files.Output(), nil
		runs, err = readCapture(files, opts)
	}
	var loaded []loadedRun
	for _, run := range runs {
		loaded = append(loaded, r.accept(&r.in, run, opts.Name))
	}
	return loaded, err
}

func readCapture(files *capture.Capture, opts convert.Options) (runs []*convert.Run, err error) {
	log, err := files.OpenLog()
	if err != nil {
		return nil, err
	}
	defer log.Close()
	opts.Timezone = time.Local
	for run, err := range convert.Runs(log, opts) {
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
