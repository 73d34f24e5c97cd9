package record

import (
	"cmp"
	"errors"
	"io"
	"time"
)

// A Reader reads records from a log in any of the forms that users save.
//
// It reads the log only when it has no whole line left. A record is whole when
// the next begins, since any line without a header continues it, and lines that
// may need repair wait for those that tell. Until then [Reader.Unfinished] has them.
type Reader struct {
	source   source
	shortCut shortCut
	pipeline pipeline
	next     int // the index in pipeline.whole of the next record to return
	err      error
}

// Runs tells a Reader where runs begin, which every repair needs to know.
type Runs struct {
	// Starts reports whether a record's text is the banner of a run. Such a
	// record is whole with its first line.
	Starts func(text string) bool
	// Opens reports whether it is the banner or one of the few lines around it.
	Opens func(text string) bool
	// Ignores reports whether nothing is wanted of a one-line record but its
	// header. The Reader may then leave out its Text, or all of one that is like
	// its neighbours. It may be nil, and must not keep the record's strings.
	Ignores func(*Record) bool
	// Zone is that of times that have none. It may be nil.
	Zone *time.Location
}

// NewReader returns a reader of log, which may be gzipped. With nil runs it
// repairs nothing and does not know Terragrunt's formats.
func NewReader(log io.Reader, runs *Runs) *Reader {
	return &Reader{source: source{file: log}, pipeline: pipeline{runs: runs}}
}

// Read fills rec with the next record. It returns io.EOF after the last.
func (r *Reader) Read(rec *Record) error {
	for r.next == len(r.pipeline.whole) {
		if r.err != nil {
			return r.err
		}
		r.pipeline.whole, r.next = r.pipeline.whole[:0], 0
		r.err = r.readLine()
	}
	*rec = r.pipeline.whole[r.next]
	r.next++
	return nil
}

func (r *Reader) readLine() error {
	p := &r.pipeline
	err := r.source.next(&p.line)
	switch {
	case err == nil:
		r.shortCut.add(p, &p.line, r.source.rest())
	case errors.Is(err, io.EOF):
		p.flush()
	}
	return cmp.Or(p.err, err)
}

// Unfinished returns the records that Read would still give if the log ended
// after its last whole line. It changes nothing, and is for use while Read
// waits for the log.
func (r *Reader) Unfinished() []Record {
	p := r.pipeline.clone()
	p.flush()
	return p.whole
}

// Line returns the number of the last line read.
func (r *Reader) Line() int { return r.source.number }

// Truncated reports, after io.EOF, whether the input was gzip data that ended early.
func (r *Reader) Truncated() bool { return r.source.truncated }
