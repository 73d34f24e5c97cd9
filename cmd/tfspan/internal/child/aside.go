package child

import (
	"io"
	"sync"
)

// An Aside prints lines of our own among the command's, but never inside one of
// them or after a prompt. Its methods may be called from several goroutines.
type Aside struct {
	mu      sync.Mutex
	to      io.Writer
	streams []*cursor
	held    []byte
}

// NewAside returns an aside that prints on to.
func NewAside(to io.Writer) *Aside { return &Aside{to: to} }

// Write takes whole lines, and holds them back until the command's are whole.
func (a *Aside) Write(lines []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.held = append(a.held, lines...)
	a.flush()
	return len(lines), nil
}

// Clear reports whether a line would be printed at once.
func (a *Aside) Clear() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.clear()
}

func (a *Aside) clear() bool {
	for _, c := range a.streams {
		if c.writing || c.inLine || c.escape != noEscape {
			return false
		}
	}
	return true
}

func (a *Aside) flush() {
	if len(a.held) > 0 && a.clear() {
		_, _ = a.to.Write(a.held)
		a.held = nil
	}
}

// end is called when the command prints no more.
func (a *Aside) end() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.held) > 0 && !a.clear() {
		a.held = append([]byte("\n"), a.held...)
	}
	a.streams = nil
	a.flush()
}

// beside returns the writer for one of the command's streams. Both count, since
// two pipes often end in one console.
func (a *Aside) beside(to io.Writer) io.Writer {
	a.mu.Lock()
	defer a.mu.Unlock()
	c := &cursor{aside: a, to: to}
	a.streams = append(a.streams, c)
	return c
}

// A cursor knows whether a stream is at the start of a line. Terraform often
// resets its colours after a newline, which does not begin another.
type cursor struct {
	aside           *Aside
	to              io.Writer
	writing, inLine bool
	escape          escapeState
}

type escapeState int

const (
	noEscape escapeState = iota
	afterEscape
	inSequence // after ESC [
)

// Write does not hold the lock while it writes, so that a stream whose reader is
// slow does not hold up the other.
func (c *cursor) Write(chunk []byte) (int, error) {
	c.aside.mu.Lock()
	c.writing = true
	c.aside.mu.Unlock()

	n, err := c.to.Write(chunk)

	c.aside.mu.Lock()
	defer c.aside.mu.Unlock()
	c.writing = false
	for _, b := range chunk[:n] {
		c.advance(b)
	}
	c.aside.flush()
	return n, err
}

func (c *cursor) advance(b byte) {
	switch {
	case b == '\n':
		c.inLine, c.escape = false, noEscape
	case b == '\x1b':
		c.escape = afterEscape
	case c.escape == afterEscape && b == '[':
		c.escape = inSequence
	case c.escape == inSequence && b < '@':
	case c.escape == inSequence:
		c.escape = noEscape
	default:
		c.inLine, c.escape = true, noEscape
	}
}
