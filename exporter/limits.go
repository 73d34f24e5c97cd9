package exporter

import (
	"bytes"
	"fmt"
	"io"

	"github.com/tfspan/tfspan/internal/textfile"
)

// MaxSavedSpans is the most spans that [Read] takes in one trace. It is above
// the limit that conversion puts on a run.
const MaxSavedSpans = 2_500_000

// limits bound what reading a saved trace can cost. A record is one JSON value,
// which as written is a line.
type limits struct {
	traceSpans, traceBytes int64
	// unstatedSpans is how many may be held beyond the counts that roots have
	// stated. Write puts the root first, so only a reordered file has any.
	unstatedSpans int64
	recordBytes   int64
	// recordValues is counted in commas. Decoding makes a whole span of the three
	// bytes "{},", so bytes alone would let a record take gigabytes.
	recordValues int64
	emptyRecords int64
	// gzipGrace is how much text may come before [textfile.MaxExpansion] holds. It
	// is less than for a log, whose text is not kept.
	gzipGrace int64
}

// A span takes about 850 bytes and 25 commas.
var savedLimits = limits{
	traceSpans: MaxSavedSpans, traceBytes: 4 << 30, unstatedSpans: 250_000,
	recordBytes: 32 << 20, recordValues: 400_000, emptyRecords: 1000,
	gzipGrace: 32 << 20,
}

// These are several times what conversion makes.
const maxDepth, maxAttrs = 32, 1000

// A limitError is not damage, so it is reported as it is.
type limitError struct{ error }

func (e limitError) Unwrap() error { return e.error }

func pastLimit(format string, args ...any) error {
	return limitError{fmt.Errorf("the saved trace is past a limit: "+format, args...)}
}

func (l limits) checkSpans(n int) error {
	if int64(n) > l.traceSpans {
		return pastLimit("one trace has more than %d spans; convert its logs again with --min-duration", l.traceSpans)
	}
	return nil
}

// A meter reads the text of a file, and fails once that is past a limit on size.
// Its counts are off by what a decoder reads ahead, which is one [meterStep].
type meter struct {
	limits
	text io.Reader

	packed, unpacked        int64 // bytes of the file and of its text
	traceStart, recordStart int64 // values of unpacked
	commas                  int64 // in this record
}

const meterStep = 64 << 10

func newMeter(file io.Reader, l limits) (m *meter, err error) {
	m = &meter{limits: l}
	m.text, err = textfile.Open(io.TeeReader(file, tally{&m.packed}))
	return m, err
}

func (m *meter) startRecord() { m.recordStart, m.commas = m.unpacked, 0 }
func (m *meter) startTrace()  { m.traceStart = m.unpacked }

func (m *meter) Read(p []byte) (int, error) {
	switch {
	case m.unpacked-m.recordStart > m.recordBytes:
		return 0, pastLimit("one record has more than %d MiB", m.recordBytes>>20)
	case m.commas > m.recordValues:
		return 0, pastLimit("one record has more than %d JSON values", m.recordValues)
	case m.unpacked-m.traceStart > m.traceBytes:
		return 0, pastLimit("one trace has more than %d MiB", m.traceBytes>>20)
	case m.unpacked > max(m.gzipGrace, textfile.MaxExpansion*m.packed):
		return 0, limitError{textfile.ErrExpansion}
	}
	n, err := m.text.Read(p[:min(len(p), meterStep)])
	m.unpacked += int64(n)
	m.commas += int64(bytes.Count(p[:n], []byte{','}))
	return n, err
}

// A tally counts the bytes written to it.
type tally struct{ n *int64 }

func (t tally) Write(p []byte) (int, error) {
	*t.n += int64(len(p))
	return len(p), nil
}
