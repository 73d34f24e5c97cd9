// Package archive reads the runs of many files and folders, for a trend.
package archive

import (
	"io"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/load"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/trend"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/internal/words"
)

// maxReaders bounds the traces that are in memory at once.
const maxReaders = 4

// A file is what one path held. Runs before an error are kept.
type file struct {
	path     string
	runs     []run
	warnings []convert.Warning
	err      error
}

type run struct {
	load.Identity
	*trend.Run
}

// Read returns each distinct run under paths, and a message for each file that
// it could not read. It shows those, and its progress, on the loader's console.
func Read(loader load.Loader, paths []string) (runs []*trend.Run, unread []string) {
	var found []*file
	for _, entry := range load.List(paths) {
		found = append(found, &file{path: entry.Path, err: entry.Err})
	}
	con := loader.Console
	bar := con.Progress("reading", int64(len(found)))
	var readers errgroup.Group
	readers.SetLimit(min(runtime.GOMAXPROCS(0), maxReaders))
	for _, f := range found {
		readers.Go(func() error {
			if f.err == nil {
				f.read(loader)
			}
			bar.Add(1)
			return nil
		})
	}
	_ = readers.Wait() // each file keeps its own error
	bar.Pause()

	seen, copies := map[load.Identity]bool{}, 0
	for _, f := range found {
		con.Warn(f.warnings...)
		if f.err != nil {
			message, _, _ := strings.Cut(f.err.Error(), "\n")
			con.Notef("%s", message)
			unread = append(unread, message)
		}
		for _, r := range f.runs {
			if seen[r.Identity] { // it would pass for a repeat, and make noise look significant
				copies++
				continue
			}
			seen[r.Identity], runs = true, append(runs, r.Run)
		}
	}
	if copies > 0 {
		con.Notef("a run counts once, so left out %s", words.PlainCount(copies, "duplicate"))
	}
	return runs, unread
}

func (f *file) read(loader load.Loader) {
	loader.Console = console.New(io.Discard, 0) // warnings wait their turn
	for r, err := range loader.Runs(f.path) {
		f.err = err
		if err != nil {
			return
		}
		f.runs, f.warnings = append(f.runs, run{load.IdentityOf(r.Trace), trend.NewRun(r.Trace)}), append(f.warnings, r.Warnings...)
	}
}
