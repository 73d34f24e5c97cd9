package record

import "io"

// An Ahead is a [Reader] that works on another goroutine, a few blocks ahead of
// its caller. Reading, unpacking and splitting are over a third of a conversion.
type Ahead struct {
	full  chan *batch
	spare chan *batch
	stop  chan struct{}
	batch *batch // the one being handed out
	next  int
}

type batch struct {
	records []Record
	// The rest is how the input ended, in the last batch.
	err       error
	line      int
	truncated bool
	panicked  any
}

const batchesAhead = 4

// ReadAhead starts to read log, and goes on until its end or [Ahead.Close].
func ReadAhead(log io.Reader) *Ahead {
	a := &Ahead{full: make(chan *batch, batchesAhead), spare: make(chan *batch, batchesAhead), stop: make(chan struct{}), batch: &batch{}}
	for range batchesAhead - 1 {
		a.spare <- &batch{}
	}
	go a.run(NewReader(log))
	return a
}

func (a *Ahead) run(r *Reader) {
	defer close(a.full)
	for ended := false; !ended; {
		select {
		case b := <-a.spare:
			b.fill(r)
			ended = b.err != nil || b.panicked != nil
			a.full <- b
		case <-a.stop:
			return
		}
	}
}

// fill reads the records of about one block.
func (b *batch) fill(r *Reader) {
	defer func() { b.panicked = recover() }()
	clear(b.records)
	b.records = b.records[:0]
	for size := r.source.size; r.source.size == size; {
		var rec Record
		if b.err = r.Read(&rec); b.err != nil {
			b.line, b.truncated = r.line, r.source.truncated
			return
		}
		b.records = append(b.records, rec)
	}
}

// Read is [Reader.Read].
func (a *Ahead) Read(rec *Record) error {
	for a.next == len(a.batch.records) {
		if a.batch.panicked != nil {
			panic(a.batch.panicked) // where the caller can recover
		}
		if a.batch.err != nil {
			return a.batch.err
		}
		a.spare <- a.batch
		a.batch, a.next = <-a.full, 0
	}
	*rec = a.batch.records[a.next]
	a.next++
	return nil
}

// Line returns the number of the line at which Read failed, or 0.
func (a *Ahead) Line() int { return a.batch.line }

// Truncated reports, after io.EOF, whether the input was gzip data that ended early.
func (a *Ahead) Truncated() bool { return a.batch.truncated }

// Close returns when the log is no longer being read.
func (a *Ahead) Close() {
	close(a.stop)
	for range a.full {
	}
}
