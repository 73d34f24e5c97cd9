package capture

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// An Output is a copy of what a command prints.
type Output struct{ Stdout, Stderr *Stream }

// NewOutput makes name.out and name.err, which are kept if the capture's files are.
func (c *Capture) NewOutput(name string) (*Output, error) {
	stdout, err := newStream(filepath.Join(c.dir, name+".out"), c.keep)
	if err != nil {
		return nil, err
	}
	stderr, err := newStream(filepath.Join(c.dir, name+".err"), c.keep)
	if err != nil {
		_ = stdout.file.Close()
		return nil, err
	}
	return &Output{stdout, stderr}, nil
}

// NewLog makes name.log if the capture's files are kept, and else a file that
// holds nothing.
func (c *Capture) NewLog(name string) (*os.File, error) {
	if !c.keep {
		return os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	}
	return create(filepath.Join(c.dir, name+".log"))
}

// Since returns what was printed from start on, less any stream that is the log.
func (o *Output) Since(start time.Time) io.Reader {
	var parts []io.Reader
	for _, stream := range []*Stream{o.Stdout, o.Stderr} {
		if stream.log == nil {
			parts = append(parts, stream.since(start), strings.NewReader("\n"))
		}
	}
	return io.MultiReader(parts...)
}

// Close leaves the files that are kept. It accepts a nil Output.
func (o *Output) Close() {
	if o != nil {
		_ = o.Stdout.file.Close()
		_ = o.Stderr.file.Close()
	}
}
