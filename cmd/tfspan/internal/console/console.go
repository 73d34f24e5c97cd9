// Package console tells the user, on standard error, what is not a result:
// notes, warnings and progress. Whatever text it is given stays text.
package console

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
)

// A Console is the standard error of one invocation.
type Console struct {
	out           io.Writer
	progressDelay time.Duration

	seen   map[string]int     // warnings, by wording
	said   map[[2]string]bool // by file and message
	hidden int
}

// New returns a console on which work gets a bar once it has gone on for
// progressDelay.
func New(out io.Writer, progressDelay time.Duration) *Console {
	return &Console{out: out, progressDelay: progressDelay, seen: map[string]int{}, said: map[[2]string]bool{}}
}

// Notef prints a message. Every line after the first is indented, so that none
// can pass for a message of its own.
func (c *Console) Notef(format string, args ...any) {
	lines := strings.Split(fmt.Sprintf(format, args...), "\n")
	for i, line := range lines {
		lines[i] = render.Printable(strings.TrimPrefix(line, "\t"))
	}
	fmt.Fprintf(c.out, "tfspan: %s\n", strings.Join(lines, "\n  "))
}
