package console

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A Progress is a bar that is drawn only on a terminal.
type Progress struct {
	mu     sync.Mutex // a log may be read ahead by another goroutine
	bar    *progressbar.ProgressBar
	newBar func() *progressbar.ProgressBar // nil when there is no terminal
	due    time.Time                       // when the bar may first be drawn
	done   int64
	paused bool
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Progress takes a total of -1 for work of unknown size. The label is one
// word, since a bar that wraps can be neither redrawn nor cleared.
func (c *Console) Progress(label string, total int64) *Progress {
	p := &Progress{due: time.Now().Add(c.progressDelay)}
	// What writes into a pipe, such as Terraform, may be using the terminal.
	if total > 0 && isTerminal(c.out) && os.Getenv("TERM") != "dumb" {
		p.newBar = func() *progressbar.ProgressBar { return newBar(c.out, label, total) }
	}
	return p
}

func newBar(w io.Writer, label string, total int64) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetDescription(label),
		progressbar.OptionSetWidth(20),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish())
}

// Write counts bytes.
func (p *Progress) Write(data []byte) (int, error) {
	p.Add(len(data))
	return len(data), nil
}

// Add counts work that is done.
func (p *Progress) Add(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done += int64(n)
	if p.newBar == nil || p.paused || time.Now().Before(p.due) {
		return
	}
	if p.bar == nil {
		p.bar = p.newBar()
	}
	_ = p.bar.Set64(p.done) // fails only when a log has grown past its total
}

// Pause clears the bar, so that the terminal is free until [Progress.Resume].
func (p *Progress) Pause() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil && !p.paused {
		_ = p.bar.Clear()
	}
	p.paused = true
}

// Resume lets the bar be drawn again.
func (p *Progress) Resume() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.paused = false
}
