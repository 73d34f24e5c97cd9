package files

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/tfspan/tfspan/internal/textfile"
)

// A head keeps the start of what is written to it. That is all that ties a pipe
// to the file behind it, as in: cat plan.log | tfspan convert - -o plan.log
type head struct {
	mu    sync.Mutex
	start []byte
}

// Text is compared, so that a file is known after zcat too. Gzip may need more
// bytes than it gives.
const headBytes, headText = 64 << 10, 4 << 10

// telltale is the length from which a line has room for a time and a message.
const telltale = 40

func (h *head) Write(p []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.start = append(h.start, p[:min(len(p), headBytes-len(h.start))]...)
	return len(p), nil
}

// isLost reports whether the file old has what was read and the file next does not:
// its start or, as after tail or grep, its first line of some length. A nil head
// is never lost.
func (h *head) isLost(old, next string) bool {
	if h == nil {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	text := firstText(bytes.NewReader(h.start))
	isLost := func(has func(io.Reader) bool) bool { return fileHas(old, has) && !fileHas(next, has) }
	if text != "" && isLost(func(file io.Reader) bool { return firstText(file) == text }) {
		return true
	}
	for line := range strings.Lines(text) {
		if len(line) >= telltale && strings.HasSuffix(line, "\n") {
			return isLost(func(file io.Reader) bool { return hasLine(file, line) })
		}
	}
	return false
}

func fileHas(path string, has func(io.Reader) bool) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return has(file)
}

func hasLine(file io.Reader, line string) bool {
	text, err := textfile.Open(file)
	if err != nil {
		return false
	}
	for lines := bufio.NewReaderSize(text, headText); ; {
		next, err := lines.ReadSlice('\n')
		if string(next) == line {
			return true
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return false
		}
	}
}

func firstText(file io.Reader) string {
	text, err := textfile.Open(file)
	if err != nil {
		return ""
	}
	first, _ := io.ReadAll(io.LimitReader(text, headText)) // a gzipped head ends early
	return string(first)
}
