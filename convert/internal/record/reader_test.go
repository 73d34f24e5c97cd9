package record

import (
	"io"
	"slices"
	"strings"
	"testing"
)

const stamp = "2024-03-01T01:00:00.250Z [DEBUG] "

var testRuns = &Runs{
	Starts: func(text string) bool { return text == "alone" },
	Opens:  func(text string) bool { return text == "alone" || text == "second" },
}

func TestByteRangesAreThoseOfTheFile(t *testing.T) {
	want := []string{"prose\r\n", "\x1b[1m" + stamp + "a\x00\r\n\r\n  more\r\n", stamp + "b"}
	log := strings.Join(want, "")
	var got []string
	for _, rec := range readAll(t, log) {
		got = append(got, log[rec.From:rec.To])
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// A stalling log gives its text in one read, and calls stall in place of the next.
type stalling struct {
	text  string
	stall func()
}

func (s *stalling) Read(p []byte) (int, error) {
	if s.text == "" {
		s.stall()
		return 0, io.EOF
	}
	n := copy(p, s.text)
	s.text = s.text[n:]
	return n, nil
}

func TestEveryWholeLineIsAvailableBeforeTheNextRead(t *testing.T) {
	const gitLab = "2026-02-01T08:15:00.123456Z 01E"
	for _, c := range []struct {
		log              string
		read, unfinished []string
	}{
		{stamp + "a\n" + stamp + "b\nmore\nhalf a li", []string{"a"}, []string{"b\nmore"}},
		{stamp + "a\n" + stamp + "alone\n", []string{"a", "alone"}, nil},
		{`{"@level":"info","@message":"a","@timestamp":"2024-01-15T09:52:18.086025Z"}` + "\n", []string{"a"}, nil},
		{gitLab + " " + stamp + "a\n" + gitLab + " " + stamp + "b\n" + gitLab + "+c\n", nil, []string{"a", "bc"}},
	} {
		var read []string
		log := &stalling{text: c.log}
		r := NewReader(log, testRuns)
		log.stall = func() {
			for range 2 { // asking changes nothing
				var unfinished []string
				for _, rec := range r.Unfinished() {
					unfinished = append(unfinished, rec.Text)
				}
				if !slices.Equal(read, c.read) || !slices.Equal(unfinished, c.unfinished) {
					t.Errorf("%q: read %q, and %q is unfinished", c.log, read, unfinished)
				}
			}
		}
		for rec := new(Record); r.Read(rec) == nil; {
			read = append(read, rec.Text)
		}
		if len(read) != len(c.read)+len(c.unfinished) {
			t.Errorf("%q: in the end read %q", c.log, read)
		}
	}
}
