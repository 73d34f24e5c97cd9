package files

import (
	"bytes"
	"io"
	"os"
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

func (h *head) Write(p []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.start = append(h.start, p[:min(len(p), headBytes-len(h.start))]...)
	return len(p), nil
}

// isFrom reports whether a file starts with the same text. A nil head is from none.
func (h *head) isFrom(path string) bool {
	if h == nil {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	text := firstText(bytes.NewReader(h.start))
	if text == "" {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return firstText(file) == text
}

func firstText(file io.Reader) string {
	text, err := textfile.Open(file)
	if err != nil {
		return ""
	}
	first, _ := io.ReadAll(io.LimitReader(text, headText)) // a gzipped head ends early
	return string(first)
}
