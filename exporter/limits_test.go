package exporter

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/spans"
)

const recordStart, recordEnd = `{"resourceSpans":[{"scopeSpans":[{"spans":[`, "]}]}]}\n"

// An endless file is its start and then a piece for each number from 1.
type endless struct {
	pending string
	piece   func(n int) string
	n       int
	read    int
}

func repeated(piece string) func(int) string {
	many := strings.Repeat(piece, 100)
	return func(int) string { return many }
}

// mostRead ends a test in which nothing stops the reading.
const mostRead = 40 << 20

func (e *endless) Read(p []byte) (int, error) {
	if e.read > mostRead {
		return 0, io.ErrNoProgress
	}
	if e.pending == "" {
		e.n++
		e.pending = e.piece(e.n)
	}
	n := copy(p, e.pending)
	e.pending, e.read = e.pending[n:], e.read+n
	return n, nil
}

func spanRecord(id, parent int, kind spans.Kind, moreAttrs string) string {
	return fmt.Sprintf(`%s{"spanId":"%016x","parentSpanId":"%016x","name":"a","endTimeUnixNano":"1","attributes":[`+
		`{"key":"tfspan.timing","value":{"stringValue":"logged"}},{"key":"tfspan.kind","value":{"stringValue":%q}}%s]}%s`,
		recordStart, id, parent, kind, moreAttrs, recordEnd)
}

func withCount(n int) string {
	return fmt.Sprintf(`,{"key":"tfspan.span_count","value":{"intValue":"%d"}}`, n)
}

// refuse reads a file that is past a limit, and checks all that this allocates.
func refuse(t *testing.T, file io.Reader, l limits, mostMB uint64, want string) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := read(file, l, func(*spans.Trace) bool { return true })
	runtime.ReadMemStats(&after)
	wantError(t, err, want)
	if got := (after.TotalAlloc - before.TotalAlloc) >> 20; got > mostMB {
		t.Errorf("refusing took %d MB, want at most %d", got, mostMB)
	}
}

func TestSmallGzipOfEmptySpansIsRefusedCheaply(t *testing.T) {
	million := gzipped(strings.Repeat("{},", 1_000_000))
	file := gzipped(recordStart) + strings.Repeat(million, 10) + gzipped("{}"+recordEnd)
	refuse(t, strings.NewReader(file), savedLimits, 16, "past a limit: one record has more than 400000 JSON values")
}

// The work of refusing is bounded by how much is read, so no clock is needed.
func TestEndlessFilesAreRefusedCheaply(t *testing.T) {
	small := savedLimits
	small.traceSpans, small.traceBytes, small.recordBytes = 2000, 2<<20, 1<<20
	fewUnstated := savedLimits
	fewUnstated.unstatedSpans = 1000
	longText := `,{"key":"a","value":{"stringValue":"` + strings.Repeat("x", 100_000) + `"}}`
	for name, test := range map[string]struct {
		file   endless
		limits limits
		want   string
	}{
		"null spans":       {endless{pending: recordStart, piece: repeated("null,")}, savedLimits, "JSON values"},
		"empty links":      {endless{pending: recordStart + `{"links":[`, piece: repeated("{},")}, savedLimits, "JSON values"},
		"empty records":    {endless{piece: repeated(recordStart + recordEnd)}, savedLimits, "1000 records hold no spans"},
		"too many, stated": {endless{pending: spanRecord(1, 0, spans.Run, withCount(MaxSavedSpans+1)), piece: repeated(" ")}, savedLimits, "more than 2500000 spans"},
		"many attributes":  {endless{pending: spanRecord(1, 0, spans.RPC, strings.Repeat(`,{"key":"a"}`, 1001)), piece: repeated(" ")}, savedLimits, "1000 attributes"},
		"blank attributes": {endless{pending: spanRecord(1, 0, spans.RPC, ",{}"), piece: repeated(" ")}, savedLimits, "no key"},
		"bare spans": {endless{piece: func(n int) string {
			return strings.Replace(spanRecord(n, 0, spans.RPC, ""), `"name":"a",`, "", 1)
		}}, savedLimits, "no name"},
		"a deep chain": {endless{pending: spanRecord(1, 0, spans.Run, withCount(100)), piece: func(n int) string {
			return spanRecord(n+1, n, spans.RPC, "")
		}}, savedLimits, "32 deep"},
		"one string":         {endless{pending: recordStart + `{"name":"`, piece: repeated("name")}, small, "record has more than 1 MiB"},
		"too many, unsaid":   {endless{piece: func(n int) string { return spanRecord(n, 0, spans.RPC, "") }}, small, "more than 2000 spans"},
		"no root":            {endless{piece: func(n int) string { return spanRecord(n, 0, spans.RPC, "") }}, fewUnstated, "1000 spans come before a root"},
		"spans of long text": {endless{piece: func(n int) string { return spanRecord(n, 0, spans.RPC, longText) }}, small, "trace has more than 2 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			refuse(t, &test.file, test.limits, 32, test.want)
			if test.file.read > 3<<20 {
				t.Errorf("read %d bytes first", test.file.read)
			}
		})
	}
}

func TestGzipThatExpandsTooFar(t *testing.T) {
	small := savedLimits
	small.gzipGrace = 1 << 20
	refuse(t, strings.NewReader(gzipped(recordStart+strings.Repeat(" ", 4<<20))), small, 16, "expands more than 200-fold")
}

func TestLimitsAreForEachTraceAndRecord(t *testing.T) {
	trace := sampleTrace(300)
	one := save(trace)
	tight := limits{
		traceSpans: int64(trace.Len()), traceBytes: int64(len(one)) + meterStep,
		recordBytes: 2 * lineSize, recordValues: lineSize / 10,
	}
	found := 0
	err := read(strings.NewReader(gzipped(strings.Repeat(one, 4))), tight, func(*spans.Trace) bool { found++; return true })
	if err != nil || found != 4 {
		t.Errorf("got %d traces and %v", found, err)
	}
}
