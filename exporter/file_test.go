package exporter

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/tfspan/tfspan/spans"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func save(traces ...*spans.Trace) string {
	var out strings.Builder
	for _, trace := range traces {
		must(0, Write(&out, trace))
	}
	return out.String()
}

func load(file string) (traces []*spans.Trace, err error) {
	for trace, err := range Read(strings.NewReader(file)) {
		if err != nil {
			return traces, err
		}
		traces = append(traces, trace)
	}
	return traces, nil
}

func gzipped(text string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	must(io.WriteString(w, text))
	must(0, w.Close())
	return out.String()
}

func TestSavedTracesReadBackTheSame(t *testing.T) {
	want := []*spans.Trace{underParent(sampleTrace(600)), underParent(sampleTrace(2)), sampleTrace(0), sampleTrace(0)}
	file := save(want...)
	var pretty bytes.Buffer
	for line := range strings.Lines(file) {
		must(0, json.Indent(&pretty, []byte(line), "", "  "))
	}
	lines := slices.Collect(strings.Lines(file))
	lines[0], lines[1] = lines[1], lines[0] // the first run's children now come before it
	for name, form := range map[string]string{
		"plain":            file,
		"no final newline": strings.TrimSpace(file),
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"),
		"UTF-16":           must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)),
		"gzip and BOM":     gzipped("\ufeff" + file),
		"pretty":           pretty.String(),
		"reordered":        strings.Join(lines, ""),
	} {
		t.Run(name, func(t *testing.T) {
			if !IsSaved([]byte(form[:4096])) {
				t.Error("IsSaved is false")
			}
			got, err := load(form)
			if err != nil {
				t.Fatal(err)
			}
			if !reflect.DeepEqual(got, want) {
				t.Error("the traces differ")
			}
			if save(got...) != file {
				t.Error("saving again gives other bytes")
			}
		})
	}
}

func TestLogsAreNotSavedTraces(t *testing.T) {
	for _, head := range []string{"", "\x1f\x8b", `{"@level":"info","@message":"resourceSpans"}`, gzipped("2026-03-01T12:00:00.000Z [INFO]  Terraform version: 1.15.0")} {
		if IsSaved([]byte(head)) {
			t.Errorf("IsSaved(%q) is true", head)
		}
	}
}

func TestLinesAreBounded(t *testing.T) {
	lines := slices.Collect(strings.Lines(save(sampleTrace(1000))))
	if len(lines) < 3 {
		t.Fatalf("%d lines", len(lines))
	}
	for _, line := range lines {
		if len(line) > lineSize*5/4 {
			t.Errorf("a line has %d bytes", len(line))
		}
	}
}

// fullDisk fails one write and counts them all.
type fullDisk struct{ writes, failAt int }

func (d *fullDisk) Write(p []byte) (int, error) {
	d.writes++
	if d.writes == d.failAt {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

func TestWriteStopsAtAnErrorOnAnyLine(t *testing.T) {
	trace := sampleTrace(400)
	lines := strings.Count(save(trace), "\n")
	if lines <= linesAtOnce {
		t.Fatalf("only %d lines", lines)
	}
	for i := range lines {
		disk := &fullDisk{failAt: i + 1}
		if err := Write(disk, trace); !errors.Is(err, io.ErrShortWrite) || disk.writes != disk.failAt {
			t.Errorf("failing line %d gave %v after %d writes", disk.failAt, err, disk.writes)
		}
		for s := range trace.Root.All() {
			s.Line++ // a race, if Write were still encoding
		}
	}
}

func TestInvalidUTF8IsRepaired(t *testing.T) {
	trace := sampleTrace(0)
	trace.Root.Name = "a\xffb"
	if got := must(load(save(trace)))[0].Root.Name; got != "a\uFFFDb" {
		t.Errorf("the name is %q", got)
	}
}

func TestBadFiles(t *testing.T) {
	trace := sampleTrace(1000)
	file := save(trace)
	lines := slices.Collect(strings.Lines(file))
	small := save(sampleTrace(2))
	edit := func(from, to string) string { return strings.Replace(small, from, to, 1) }
	for name, test := range map[string]struct{ file, want string }{
		"cut in a line":      {file[:len(file)-9], "cut off"},
		"cut between lines":  {lines[0], "of its 3002 spans"},
		"cut gzip":           {gzipped(file)[:5000], "cut off"},
		"first line lost":    {strings.Join(lines[1:], ""), "belong to no run"},
		"line twice":         {lines[0] + file, "twice"},
		"text after":         {small + "CANARY", "record 2"},
		"not OTLP":           {`{"resourceSpans":"CANARY"}`, "not OTLP/JSON"},
		"no spans":           {`{"resourceSpans":[]}`, "no spans"},
		"another program's":  {`{"resourceSpans":[{"scopeSpans":[{"spans":[{"name":"GET /"}]}]}]}`, "did not write"},
		"newer":              {edit(`format.version","value":{"intValue":"1"`, `format.version","value":{"intValue":"2"`), "upgrade tfspan"},
		"outside its parent": {edit(`"startTimeUnixNano":"1772366400`, `"startTimeUnixNano":"1772366401`), "outside its parent"},
		"unknown kind":       {edit(`"stringValue":"rpc"`, `"stringValue":"call"`), "unknown kind"},
		"link to nothing":    {edit(`"links":[`, `"links":[{"spanId":"0000000000000001"},`), "links to"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := load(test.file)
			wantError(t, err, test.want)
		})
	}
}

func TestReadYieldsARunBeforeReadingTheNext(t *testing.T) {
	var runs int
	for _, err := range Read(io.MultiReader(strings.NewReader(save(sampleTrace(600))), iotest.ErrReader(io.ErrClosedPipe))) {
		if err == nil {
			runs++
		}
	}
	if runs != 1 {
		t.Errorf("got %d runs before the error, want 1", runs)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(save(sampleTrace(2)))
	f.Fuzz(func(t *testing.T, file string) {
		traces, _ := load(file)
		for _, trace := range traces {
			if _, err := load(save(trace)); err != nil {
				t.Fatalf("what was read cannot be saved and read again: %v", err)
			}
		}
	})
}

// The benchmarks use 12,002 spans, about as many as an apply of 800 resources.

func BenchmarkWrite(b *testing.B) {
	trace := sampleTrace(4000)
	for b.Loop() {
		must(0, Write(io.Discard, trace))
	}
}

func BenchmarkRead(b *testing.B) {
	file := save(sampleTrace(4000))
	for b.Loop() {
		must(load(file))
	}
}
