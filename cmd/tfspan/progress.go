package main

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progressDelay is how long work goes on before it gets a bar.
var progressDelay = 700 * time.Millisecond

// A progress is a bar on standard error, drawn only on a terminal.
type progress struct {
	mu      sync.Mutex // a log may be read ahead by another goroutine
	bar     *progressbar.ProgressBar
	newBar  func() *progressbar.ProgressBar // nil when there is no terminal
	started time.Time
	done    int64
	paused  bool
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// newProgress takes a total of -1 for work of unknown size. The label is one
// word, since a bar that wraps can be neither redrawn nor cleared.
func (a *app) newProgress(label string, total int64) *progress {
	p := &progress{started: time.Now()}
	// What writes into a pipe, such as Terraform, may be using the terminal.
	if total > 0 && isTerminal(a.stderr) && os.Getenv("TERM") != "dumb" {
		p.newBar = func() *progressbar.ProgressBar { return newBar(a.stderr, label, total) }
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
func (p *progress) Write(data []byte) (int, error) {
	p.add(len(data))
	return len(data), nil
}

func (p *progress) add(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done += int64(n)
	if p.newBar == nil || p.paused || time.Since(p.started) < progressDelay {
		return
	}
	if p.bar == nil {
		p.bar = p.newBar()
	}
	_ = p.bar.Set64(p.done) // fails only when a log has grown past its total
}

// pause clears the bar, so that the terminal is free until resume.
func (p *progress) pause() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil && !p.paused {
		_ = p.bar.Clear()
	}
	p.paused = true
}

func (p *progress) resume() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.paused = false
}
