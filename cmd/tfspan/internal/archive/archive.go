// Package archive reads the runs of many files and folders, for a trend.
package archive

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/load"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/trend"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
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
	identity
	*trend.Run
}

// An identity is the same for a log and its saved traces, whatever attributes
// they were given.
type identity struct {
	name       string
	start, end time.Time
	spans      int
	total      time.Duration
	service    spans.Service // of the last span
}

func identityOf(t *spans.Trace) identity {
	id := identity{name: t.Root.Name, start: t.Root.Start.UTC(), end: t.Root.End.UTC()}
	for s := range t.Root.All() {
		id.spans, id.total, id.service = id.spans+1, id.total+s.Duration(), s.Service
	}
	return id
}

// Read returns each distinct run under paths, and a message for each file that
// it could not read. It shows those, and its progress, on the loader's console.
func Read(loader load.Loader, paths []string) (runs []*trend.Run, unread []string) {
	con, found := loader.Console, list(paths)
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

	seen, copies := map[identity]bool{}, 0
	for _, f := range found {
		con.Warn(f.warnings...)
		if f.err != nil {
			message, _, _ := strings.Cut(f.err.Error(), "\n")
			con.Notef("%s", message)
			unread = append(unread, message)
		}
		for _, r := range f.runs {
			if seen[r.identity] { // it would pass for a repeat, and make noise look significant
				copies++
				continue
			}
			seen[r.identity], runs = true, append(runs, r.Run)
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
		f.runs, f.warnings = append(f.runs, run{identityOf(r.Trace), trend.NewRun(r.Trace)}), append(f.warnings, r.Warnings...)
	}
}

// list replaces each folder by the regular files under it that are not hidden.
// It follows links to files, but not to folders.
func list(paths []string) (found []*file) {
	named := map[string]bool{}
	for _, root := range paths {
		if info, err := os.Stat(root); root == "-" || err != nil || !info.IsDir() {
			if !named[root] { // standard input can be read only once
				named[root], found = true, append(found, &file{path: root})
			}
			continue
		}
		folder := os.DirFS(root)
		_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error { // which fails only as this does
			if name != "." && strings.HasPrefix(entry.Name(), ".") {
				if entry.IsDir() {
					return fs.SkipDir
				}
				return nil
			}
			path := filepath.Join(root, name)
			info, statErr := fs.Stat(folder, name)
			err = cmp.Or(err, statErr)
			if err != nil {
				found = append(found, &file{path: path, err: files.Error(path, err)})
			} else if info.Mode().IsRegular() {
				found = append(found, &file{path: path})
			}
			return nil
		})
	}
	return found
}
