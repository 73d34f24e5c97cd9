// Package files opens the inputs and writes the outputs that a command line
// names. The path - stands for a standard stream, and errors name the path that
// the user gave.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Streams are the standard streams of one invocation.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer

	inHead *head // what has been read of In; nil unless [NewStreams] made these
}

// NewStreams returns streams whose [Outputs] also know an input that comes
// through a pipe.
func NewStreams(in io.Reader, out, err io.Writer) Streams {
	return Streams{In: in, Out: out, Err: err, inHead: new(head)}
}

// Merged reports whether Out and Err are one file.
func (s Streams) Merged() bool { return os.SameFile(statStream(s.Out), statStream(s.Err)) }

// Include reports whether a file is Out or Err.
func (s Streams) Include(file fs.FileInfo) bool {
	return os.SameFile(file, statStream(s.Out)) || os.SameFile(file, statStream(s.Err))
}

// CheckInput finds a missing input, or a directory, without opening it.
func CheckInput(path string) error {
	if path == "-" {
		return nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return Error(path, err)
	}
	if info.IsDir() {
		return fmt.Errorf("%s: is a directory", path)
	}
	return nil
}

// Open opens an input.
func (s Streams) Open(path string) (io.ReadCloser, error) {
	if path == "-" && s.inHead != nil {
		return io.NopCloser(io.TeeReader(s.In, s.inHead)), nil
	}
	if path == "-" {
		return io.NopCloser(s.In), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, Error(path, err)
	}
	return file, nil
}

// statInput returns nil for an input that is no file.
func (s Streams) statInput(path string) fs.FileInfo {
	if path == "-" {
		return statStream(s.In)
	}
	info, _ := os.Stat(path)
	return info
}

func statStream(stream any) fs.FileInfo {
	file, ok := stream.(*os.File)
	if !ok {
		return nil
	}
	info, _ := file.Stat()
	return info
}

// AreOne reports whether two paths name one regular file, now or once it is
// written.
func AreOne(a, b string) bool {
	if info, err := os.Stat(a); err == nil {
		other, _ := os.Stat(b)
		return info.Mode().IsRegular() && os.SameFile(info, other)
	}
	a, _ = filepath.Abs(a)
	b, _ = filepath.Abs(b)
	return a == b
}

// Size returns -1 for an input of unknown size.
func (s Streams) Size(path string) int64 {
	if info := s.statInput(path); info != nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return -1
}

// Name returns what messages call an input.
func Name(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// Error names the user's path in place of the system call and its path.
func Error(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
