package capture

import (
	"io"
	"os"
	"sort"
	"sync"
	"time"
)

// A Stream is the copy of one of the command's outputs. It knows to the
// millisecond when each part came, since Terraform's output carries no times.
type Stream struct {
	file *os.File
	copy io.Writer // the file, unless it will never be read
	log  io.Writer // takes the stream too, if it is the log, or is nil

	mu    sync.Mutex
	size  int64
	marks []mark
}

type mark struct {
	time   time.Time
	offset int64
}

func newStream(path string, keep bool) (*Stream, error) {
	file, err := create(path)
	if err == nil && !keep {
		_ = os.Remove(path) // it then ends with this process, except on Windows
	}
	return &Stream{file: file, copy: file}, err
}

// Name returns the path of the copy.
func (s *Stream) Name() string { return s.file.Name() }

func (s *Stream) Write(data []byte) (int, error) {
	if s.log != nil {
		_, _ = s.log.Write(data)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := time.Now(); len(s.marks) == 0 || now.Sub(s.marks[len(s.marks)-1].time) >= time.Millisecond {
		s.marks = append(s.marks, mark{now, s.size})
	}
	n, err := s.copy.Write(data)
	s.size += int64(n)
	return n, err
}

// since returns what came at or after start.
func (s *Stream) since(start time.Time) io.Reader {
	s.mu.Lock()
	defer s.mu.Unlock()
	offset := s.size
	if i := sort.Search(len(s.marks), func(i int) bool { return !s.marks[i].time.Before(start) }); i < len(s.marks) {
		offset = s.marks[i].offset
	}
	return io.NewSectionReader(s.file, offset, s.size-offset)
}
