//go:build unix

package main

import (
	"io"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/creack/pty"
)

func TestProgressFitsATerminalAndIsCleared(t *testing.T) {
	defer func(delay time.Duration) { progressDelay = delay }(progressDelay)
	progressDelay = 0
	t.Setenv("TERM", "xterm")
	url, _ := okBackend(t)
	saved := readFile(t, savedFile(t, keyedTrace("a", time.Second))) + strings.Repeat("\n", 1<<20)
	args := []string{"export", tempFile(t, strings.Repeat("long-", 30), saved), "--endpoint", url, "--shift-to-now"}
	if got := tfspan(args...).want(t, 0); got.stderr != "" {
		t.Errorf("with no terminal, standard error has %q", got.stderr)
	}

	shown := onTerminal(t, args...)
	frames := strings.Split(strings.TrimRight(shown, "\r"), "\r")
	if !strings.Contains(shown, "reading") || strings.TrimSpace(frames[len(frames)-1]) != "" {
		t.Errorf("the terminal got %q", shown)
	}
	for _, frame := range frames {
		if utf8.RuneCountInString(frame) > 40 {
			t.Fatalf("%q would wrap on a narrow terminal", frame)
		}
	}
}

func TestTrendShowsItsProgress(t *testing.T) {
	defer func(delay time.Duration) { progressDelay = delay }(progressDelay)
	progressDelay = 0
	t.Setenv("TERM", "xterm")
	if shown := onTerminal(t, "trend", history(t)); !strings.Contains(shown, "reading   8%") {
		t.Errorf("after one file of twelve the terminal got %q", shown)
	}
}

// onTerminal runs a command that must succeed, and returns its standard error.
func onTerminal(t *testing.T, args ...string) string {
	screen, terminal, err := pty.Open()
	check(t, err)
	defer screen.Close()
	status := make(chan int, 1)
	go func() {
		defer terminal.Close()
		status <- execute(args, strings.NewReader(""), io.Discard, terminal)
	}()
	shown, _ := io.ReadAll(screen) // a terminal ends with an error
	if <-status != 0 {
		t.Errorf("%q failed: %q", args, shown)
	}
	return string(shown)
}
