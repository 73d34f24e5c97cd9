package console

import (
	"strings"
	"testing"

	"github.com/tfspan/tfspan/convert"
)

func TestANoteStaysText(t *testing.T) {
	var out strings.Builder
	New(&out, 0).Notef("%s", "one\x1b[2J\n\t::error::two")
	if want := "tfspan: one\\x1b[2J\n  ::error::two\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestWarningsOfOneWordingAreCounted(t *testing.T) {
	var out strings.Builder
	c := New(&out, 0)
	c.NoteHidden()
	for i, length := range []string{"5ms", "1m3.5s", "2s", "250ms", "1h"} {
		c.About("a.log", &convert.Run{Number: i + 1})("took %s", length)
	}
	c.Warn(convert.Warning{File: "a.log", Line: 7, Message: "another"}, convert.Warning{File: "a.log", Line: 90, Message: "another"})
	c.NoteHidden()
	const want = `tfspan: a.log: run 1: took 5ms
tfspan: a.log: run 2: took 1m3.5s
tfspan: a.log: run 3: took 2s
tfspan: a.log:7: another
tfspan: left out 3 more warnings like those above; --run N shows all of one run's
`
	if out.String() != want {
		t.Errorf("got:\n%s", &out)
	}
}
