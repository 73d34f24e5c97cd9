// Package follow reads a file that another program is writing.
package follow

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
)

// ErrRestarted says that a file was truncated or replaced. The next read is
// from its start.
var ErrRestarted = errors.New("the file was truncated or replaced")

// tailBytes is enough of a log to hold a timestamp.
const tailBytes = 1024

// A File is a place in a file that need not exist yet. It holds nothing open,
// so the writer is free to delete or rename the file on any system.
type File struct {
	path   string
	offset int64
	// tail is what came just before offset. A file that was emptied and has grown
	// again past offset can be told only by its content.
	tail []byte
}

// FromStart returns the start of a file.
func FromStart(path string) *File { return &File{path: path} }

// FromEnd returns the present end of a file.
func FromEnd(path string) (*File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f := &File{path: path, offset: max(0, info.Size()-tailBytes)}
	_, err = io.CopyN(io.Discard, f, info.Size()-f.offset)
	return f, err
}

// Read returns io.EOF when there is no more for now, and may be called again.
func (f *File) Read(p []byte) (int, error) {
	file, err := os.Open(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, io.EOF
	}
	if err != nil {
		return 0, err
	}
	defer file.Close()

	var buf [tailBytes]byte
	n, err := file.ReadAt(buf[:len(f.tail)], f.offset-int64(len(f.tail)))
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	if !bytes.Equal(buf[:n], f.tail) {
		f.offset, f.tail = 0, nil
		return 0, ErrRestarted
	}
	n, err = file.ReadAt(p, f.offset)
	f.offset += int64(n)
	f.tail = append(f.tail, p[max(0, n-tailBytes):n]...)
	f.tail = f.tail[max(0, len(f.tail)-tailBytes):]
	return n, err
}
