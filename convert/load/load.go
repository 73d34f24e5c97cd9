// Package load reads whatever the tfspan command takes as a LOG: a debug log,
// Terragrunt's console output or a saved trace, each plain or gzipped.
//
// It is apart from package convert so that a program that only reads logs does
// not depend on OTLP.
package load

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/exporter"
)

// File is [Runs] for the file at path, which is its name unless opts has one.
func File(path string, opts convert.Options) iter.Seq2[*convert.Run, error] {
	opts.Name = cmp.Or(opts.Name, path)
	return func(yield func(*convert.Run, error) bool) {
		file, err := os.Open(path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		Runs(file, opts)(yield)
	}
}

// Runs is [convert.Runs] for a log or a saved trace, which it tells apart by
// their content. There is at least one run or an error, which ends the sequence.
func Runs(file io.Reader, opts convert.Options) iter.Seq2[*convert.Run, error] {
	opts.Name = cmp.Or(opts.Name, "log")
	return func(yield func(*convert.Run, error) bool) {
		buffered := bufio.NewReader(file)
		head, err := buffered.Peek(buffered.Size())
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			yield(nil, fmt.Errorf("%s: %w", opts.Name, err))
		case exporter.IsSaved(head):
			savedRuns(buffered, opts)(yield)
		default:
			convert.Runs(buffered, opts)(yield)
		}
	}
}
