package record

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/internal/textfile"
)

// A dribble gives a few kilobytes at a time, so that a buffer is often reused.
type dribble struct {
	io.Reader
	random *rand.Rand
}

func (d dribble) Read(p []byte) (int, error) {
	return d.Reader.Read(p[:min(len(p), 1+d.random.IntN(4000))])
}

// damage repeats, drops and moves a few stretches of lines.
func damage(lines []string, random *rand.Rand) string {
	lines = slices.Clone(lines)
	for range random.IntN(6) {
		from := random.IntN(len(lines))
		to := min(len(lines), from+1+random.IntN(40))
		stretch := slices.Clone(lines[from:to])
		switch random.IntN(4) {
		case 0:
			lines = slices.Insert(lines, to, stretch...)
		case 1:
			for i, line := range stretch {
				lines[from+i] = line + line
			}
		case 2:
			lines = slices.Insert(lines, random.IntN(len(lines)), stretch...)
		default:
			lines[from] = strings.TrimSuffix(lines[from], "\n") + lines[0]
		}
	}
	return strings.Join(lines, "")
}

func TestTheShortCutChangesNoRecord(t *testing.T) {
	starts := func(text string) bool { return strings.Contains(text, " version: 1.") }
	runs := &Runs{Starts: starts, Opens: starts}
	paths, _ := filepath.Glob("../../../testdata/r*/*.log*")
	if len(paths) < 10 {
		t.Fatalf("only %d logs", len(paths))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, path := range paths {
		lines := firstLines(t, path, 1500)
		for range 4 {
			log := damage(lines, random)

			long, lines := pipeline{runs: runs}, source{file: strings.NewReader(log)}
			for l := new(line); lines.next(l) == nil; {
				l.text = strings.Clone(l.text)
				long.add(l)
			}
			long.flush()

			var got []Record
			for reader := NewReader(dribble{strings.NewReader(log), random}, runs); ; {
				var r Record
				if err := reader.Read(&r); errors.Is(err, io.EOF) {
					break
				} else if err != nil {
					t.Fatal(err)
				}
				got = append(got, r)
			}
			if !reflect.DeepEqual(got, long.whole) {
				t.Fatalf("%s: %d records differ from the %d of the long way", path, len(got), len(long.whole))
			}
		}
	}
}

func firstLines(t *testing.T, path string, n int) []string {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	text, err := textfile.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	all, err := io.ReadAll(text)
	if err != nil {
		t.Fatal(err)
	}
	lines := slices.Collect(strings.Lines(string(all)))
	return lines[:min(len(lines), n)]
}

func TestOnlyARecordOfOneLineLosesItsText(t *testing.T) {
	const header = "2026-01-05T09:00:00.000Z [TRACE] provider.x: "
	log := header + "first\n" + header + "second\n" + header + "third\n" + header + "like the third\n" + header + "fourth\n  goes on\n" + header + "last\n"
	never := func(string) bool { return false }
	reader := NewReader(strings.NewReader(log), &Runs{Starts: never, Opens: never, Ignores: func(*Record) bool { return true }})
	var got []string
	for r := new(Record); reader.Read(r) == nil; {
		got = append(got, fmt.Sprint(r.Order, " ", r.Text))
	}
	// The short cut begins once a record has shown the log to be plain.
	want := []string{"1 first", "2 second", "3 ", "5 fourth\n  goes on", "6 last"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
