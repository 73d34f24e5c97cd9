package console

import (
	"fmt"
	"regexp"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/internal/words"
)

// maxAlike is how many warnings of one wording are printed, so that a log of
// hundreds of runs does not repeat itself.
const maxAlike = 3

// Warnings that differ only in their figures have the same wording.
//
//	12 · 1m3.5s · 250ms
var figure = regexp.MustCompile(`([0-9.]+[hmµs]*)+`)

// Warn prints the warnings that are new for their file, unless their wording has
// been printed often enough.
func (c *Console) Warn(warnings ...convert.Warning) {
	for _, w := range warnings {
		if c.said[[2]string{w.File, w.Message}] {
			c.hidden++
			continue
		}
		wording := figure.ReplaceAllString(w.Message, "")
		c.said[[2]string{w.File, w.Message}] = true
		c.seen[wording]++
		switch {
		case c.seen[wording] > maxAlike:
			c.hidden++
		case w.Line == 0:
			c.Notef("%s: %s", w.File, w.Message)
		default:
			c.Notef("%s", w)
		}
	}
}

// A Remarkf gives a warning about one run as a whole.
type Remarkf func(format string, args ...any)

// About returns the [Remarkf] for a run of the named log.
func (c *Console) About(log string, run *convert.Run) Remarkf {
	return func(format string, args ...any) {
		c.Warn(convert.Warning{File: log, Message: fmt.Sprintf("run %d: ", run.Number) + fmt.Sprintf(format, args...)})
	}
}

// NoteHidden says how many warnings were left out, if any were.
func (c *Console) NoteHidden() {
	if c.hidden > 0 {
		c.Notef("left out %s like those above; --run N shows all of one run's", words.PlainCount(c.hidden, "more warning"))
	}
}
