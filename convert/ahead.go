package convert

import (
	"cmp"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/record"
)

// A batch is the records that were read without waiting for the log.
type batch struct {
	records []record.Record
	run     *event.Parser  // from which to fork one for them
	parsed  []event.Parsed // once parsing is done
	parsing sync.WaitGroup
	// startsRun is set when the last of them is a run's first. The run before it
	// may be the last that is wanted, so no more is read until it is handled.
	startsRun bool
	end       logEnd // set in the last batch
	panicked  any
}

const (
	batchesAhead    = 6
	maxBatchRecords = 1024
	maxParsers      = 4 // more would wait for the reader
)

// parseBatches is one of the goroutines that parse.
func parseBatches(batches <-chan *batch) {
	var run, parser *event.Parser
	for b := range batches {
		if b.run != run {
			run, parser = b.run, b.run.Fork()
		}
		b.parse(parser)
	}
}

func (b *batch) parse(parser *event.Parser) {
	defer b.parsing.Done()
	defer func() { b.panicked = cmp.Or(b.panicked, recover()) }()
	for i := range b.records {
		b.parsed = append(b.parsed, parser.Parse(&b.records[i]))
	}
}

// readAhead reads and parses a log on other goroutines while c takes the
// records. It returns when the log is no longer being read.
func readAhead(log io.Reader, c *conversion) error {
	r := &aheadReader{
		log: log, batch: new(batch), run: event.NewParser(), unparsed: make(chan *batch, batchesAhead),
		full: make(chan *batch, batchesAhead), spare: make(chan *batch, batchesAhead), resume: make(chan bool), stop: make(chan bool),
	}
	for range batchesAhead - 1 {
		r.spare <- new(batch)
	}
	for range min(runtime.GOMAXPROCS(0), maxParsers) {
		go parseBatches(r.unparsed)
	}
	go r.read(c.Timezone)
	defer func() {
		close(r.stop)
		for b := range r.full {
			b.parsing.Wait()
		}
	}()
	for {
		b := <-r.full
		b.parsing.Wait()
		for i := range b.parsed {
			if err := c.add(&b.parsed[i]); err != nil {
				return err
			}
		}
		switch {
		case b.panicked != nil:
			panic(b.panicked) // where the caller can recover
		case b.end.err != nil:
			return c.end(b.end)
		case b.startsRun:
			r.resume <- true
		}
		clear(b.records)
		clear(b.parsed)
		*b = batch{records: b.records[:0], parsed: b.parsed[:0]}
		r.spare <- b
	}
}

// An aheadReader is the goroutine's side.
type aheadReader struct {
	log          io.Reader
	batch        *batch        // the one being filled; nil once stopped
	run          *event.Parser // of the run being read
	full, spare  chan *batch
	unparsed     chan *batch // has each full one too
	resume, stop chan bool
}

func (r *aheadReader) read(zone *time.Location) {
	defer close(r.full)
	defer close(r.unparsed)
	defer func() {
		if cause := recover(); r.batch != nil {
			r.batch.panicked = cause
			r.send()
		}
	}()
	var (
		records = event.NewSkimmer(r, zone)
		rec     record.Record
	)
	for r.batch != nil {
		err := records.Read(&rec)
		switch b := r.batch; {
		case b == nil:
		case err != nil:
			b.end = endOf(records, err)
			return
		default:
			b.records, b.startsRun = append(b.records, rec), event.StartsRun(rec.Text)
			if b.startsRun || len(b.records) == maxBatchRecords {
				r.handOver()
			}
		}
	}
}

// Read reads the log, which may block, once all that came before is handed over.
func (r *aheadReader) Read(p []byte) (int, error) {
	if r.batch != nil && len(r.batch.records) > 0 {
		r.handOver()
	}
	if r.batch == nil {
		return 0, errDone
	}
	return r.log.Read(p)
}

func (r *aheadReader) send() {
	r.batch.run = r.run
	r.batch.parsing.Add(1)
	r.unparsed <- r.batch
	r.full <- r.batch
	r.batch = nil
}

func (r *aheadReader) handOver() {
	pause := r.batch.startsRun
	r.send()
	if pause {
		r.run = event.NewParser()
		select {
		case <-r.resume:
		case <-r.stop:
			return
		}
	}
	select {
	case r.batch = <-r.spare:
	case <-r.stop:
	}
}
