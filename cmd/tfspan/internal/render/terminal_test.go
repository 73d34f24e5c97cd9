//go:build unix

package render

import (
	"testing"

	"github.com/creack/pty"
)

func TestColourNeedsATerminalAndNoNoColor(t *testing.T) {
	screen, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	defer terminal.Close()
	t.Setenv("TERM", "xterm")
	for noColor, want := range map[string]bool{"": true, "1": false} {
		t.Setenv("NO_COLOR", noColor)
		if got := NewPage(terminal, Text).colour; got != want {
			t.Errorf("with NO_COLOR=%s, colour is %t", noColor, got)
		}
	}
}
