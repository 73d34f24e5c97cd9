package capture

import (
	"io"
	"os"
	"sort"
	"time"
)

// A Stream is the copy of one of the command's outputs. It knows to the
// millisecond when each part came, since Terraform's output carries no times.
type Stream struct {
	file  *os.File
	size  int64
	marks []mark
}

type mark struct {
	time   time.Time
	offset int64
}

func newStream(path string) (*Stream, error) {
	file, err := create(path)
	return &Stream{file: file}, err
}

// Name returns the path of the copy.
func (s *Stream) Name() string { return s.file.Name() }

func (s *Stream) Write(data []byte) (int, error) {
	if now := time.Now(); len(s.marks) == 0 || now.Sub(s.marks[len(s.marks)-1].time) >= time.Millisecond {
		s.marks = append(s.marks, mark{now, s.size})
	}
	n, err := s.file.Write(data)
	s.size += int64(n)
	return n, err
}

// since returns what came at or after start.
func (s *Stream) since(start time.Time) io.Reader {
	offset := s.size
	if i := sort.Search(len(s.marks), func(i int) bool { return !s.marks[i].time.Before(start) }); i < len(s.marks) {
		offset = s.marks[i].offset
	}
	return io.NewSectionReader(s.file, offset, s.size-offset)
}

// close accepts a stream that was never opened.
func (s *Stream) close() {
	if s != nil {
		_ = s.file.Close()
	}
}
