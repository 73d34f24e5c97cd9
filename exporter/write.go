package exporter

import (
	"io"
	"sync"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/tfspan/tfspan/internal/safejson"
	"github.com/tfspan/tfspan/spans"
)

// Encoding takes longer than writing, so several lines are encoded at once.
// Short lines keep the memory for that small.
const lineSize, linesAtOnce = 128 << 10, 4

// Write saves a trace as OTLP/JSON Lines, about 128 KiB to a line. The same
// trace always gives the same bytes. Traces may be written one after another to
// the same file.
func Write(w io.Writer, t *spans.Trace) error {
	var ring [linesAtOnce]lineEncoder
	defer func() { // the caller may change the trace next, even after an error
		for i := range ring {
			ring[i].running.Wait()
		}
	}()
	started := 0
	for b := range batches(t, lineSize) {
		oldest := &ring[started%linesAtOnce]
		if err := oldest.flush(w); err != nil {
			return err
		}
		oldest.start(t, b)
		started++
	}
	for i := range linesAtOnce {
		if err := ring[(started+i)%linesAtOnce].flush(w); err != nil {
			return err
		}
	}
	return nil
}

// A lineEncoder makes one line at a time, on a goroutine of its own.
type lineEncoder struct {
	running sync.WaitGroup
	data    ptrace.Traces // reused for each line
	line    []byte
	err     error
}

func (e *lineEncoder) start(t *spans.Trace, b batch) {
	if e.data == (ptrace.Traces{}) {
		e.data = ptrace.NewTraces()
	}
	e.running.Go(func() {
		putBatch(e.data, t, b)
		e.line, e.err = new(ptrace.JSONMarshaler).MarshalTraces(e.data)
		e.line = append(safejson.Escape(e.line), '\n')
	})
}

// flush waits for the line that was started last, if any, and writes it.
func (e *lineEncoder) flush(w io.Writer) error {
	e.running.Wait()
	if e.err != nil || e.line == nil {
		return e.err
	}
	_, err := w.Write(e.line)
	e.line = nil
	return err
}
