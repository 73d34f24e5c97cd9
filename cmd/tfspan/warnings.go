package main

import (
	"fmt"
	"regexp"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/internal/words"
)

// maxAlike is how many warnings of one wording are printed.
const maxAlike = 3

// A warningLimit keeps a log of hundreds of runs from repeating itself.
type warningLimit struct {
	seen   map[string]int // by wording
	hidden int
}

// Warnings that differ only in their figures have the same wording.
//
//	12 · 1m3.5s · 250ms
var figure = regexp.MustCompile(`([0-9.]+[hmµs]*)+`)

func (a *app) admit(message string) bool {
	if a.warnings.seen == nil {
		a.warnings.seen = map[string]int{}
	}
	wording := figure.ReplaceAllString(message, "")
	a.warnings.seen[wording]++
	if a.warnings.seen[wording] > maxAlike {
		a.warnings.hidden++
		return false
	}
	return true
}

func (a *app) warn(w convert.Warning) {
	switch {
	case !a.admit(w.Message):
	case w.Line == 0:
		a.notef("%s: %s", w.File, w.Message)
	default:
		a.notef("%s", w)
	}
}

// remark is a warning about a run as a whole.
func (a *app) remark(run loadedRun, format string, args ...any) {
	a.warn(convert.Warning{File: run.file, Message: fmt.Sprintf("run %d: ", run.Number) + fmt.Sprintf(format, args...)})
}

func (a *app) reportHiddenWarnings() {
	if a.warnings.hidden > 0 {
		a.notef("left out %s like those above; --run N shows all of one run's", words.PlainCount(a.warnings.hidden, "more warning"))
	}
}
