package record

import (
	"errors"
	"io"
	"slices"
	"strings"
)

// A Reader reads records from a log in any of the forms that users save.
//
// It reads the log only when it has no whole line left. A record is whole when
// the next begins, since any line without a header continues it; until then
// [Reader.Unfinished] has it.
type Reader struct {
	source source
	joiner joiner
	next   int // the index in joiner.whole of the next record to return
	err    error
}

// NewReader returns a reader of log, which may be gzipped. A record whose text
// standsAlone accepts is whole with its first line. standsAlone may be nil.
func NewReader(log io.Reader, standsAlone func(text string) bool) *Reader {
	return &Reader{source: source{file: log}, joiner: joiner{standsAlone: standsAlone}}
}

// Read fills rec with the next record. It returns io.EOF after the last.
func (r *Reader) Read(rec *Record) error {
	for r.next == len(r.joiner.whole) {
		if r.err != nil {
			return r.err
		}
		r.joiner.whole, r.next = r.joiner.whole[:0], 0
		r.err = r.readLine()
	}
	*rec = r.joiner.whole[r.next]
	r.next++
	return nil
}

func (r *Reader) readLine() error {
	var l line
	err := r.source.next(&l)
	switch {
	case err == nil:
		return r.joiner.add(&l)
	case errors.Is(err, io.EOF):
		r.joiner.flush()
	}
	return err
}

// Unfinished returns the records that Read would still give if the log ended
// after its last whole line. It changes nothing, and is for use while Read
// waits for the log.
func (r *Reader) Unfinished() []Record {
	j := r.joiner
	j.whole, j.lines, j.stamped, j.fragments = nil, slices.Clone(j.lines), slices.Clone(j.stamped), j.fragments.clone()
	j.flush()
	return j.whole
}

// Line returns the number of the last line read.
func (r *Reader) Line() int { return r.source.number }

// Truncated reports, after io.EOF, whether the input was gzip data that ended early.
func (r *Reader) Truncated() bool { return r.source.truncated }

// A joiner puts lines together into records.
type joiner struct {
	standsAlone func(text string) bool
	wrapper     wrapper
	fragments   fragments

	stamped []line   // a line of GitLab's and its sequels so far
	open    Record   // the record whose lines are being collected
	lines   []string // its lines
	whole   []Record
	order   uint16
}

func (j *joiner) add(l *line) error {
	sequel, isStamped, isSequel := cutGitLabStamp(l.text)
	if isSequel && len(j.stamped) > 0 {
		l.text = sequel
	} else {
		j.flushStamped()
	}
	if isStamped {
		j.stamped = append(j.stamped, *l)
	} else {
		j.collect(l)
	}
	if l.to-j.open.From > MaxRecordBytes || j.fragments.tooLong {
		return ErrRecordTooLong
	}
	return nil
}

func (j *joiner) flushStamped() {
	if len(j.stamped) == 0 {
		return
	}
	var text strings.Builder
	for _, l := range j.stamped {
		text.WriteString(l.text)
	}
	first, last := j.stamped[0], j.stamped[len(j.stamped)-1]
	j.stamped = j.stamped[:0]
	j.collect(&line{text.String(), first.number, first.from, last.to, last.cut})
}

// collect adds a line to the open record, or begins the next with it.
func (j *joiner) collect(l *line) {
	var next Record
	text, isHeader := j.wrapper.unwrap(trimPadding(l.text), &next)
	switch {
	case isHeader:
	case skipSpaces(text) == "":
		j.open.Cut = l.cut
		return
	case len(j.lines) > 0:
		j.lines, j.open.To, j.open.Cut = append(j.lines, text), l.to, l.cut
		return
	default:
		next = Record{Text: text}
	}
	j.close()
	next.Line, next.From, next.To, next.Cut = l.number, l.from, l.to, l.cut
	j.open, j.lines = next, append(j.lines, next.Text)
	if next.JSON != "" || isHeader && j.standsAlone != nil && j.standsAlone(next.Text) {
		j.close()
	}
}

// trimPadding drops what a terminal adds. A fragment may end in a space of its own.
func trimPadding(text string) string {
	for text != "" && len(text) < minFragmentBytes && (text[len(text)-1] == ' ' || text[len(text)-1] == '\t') {
		text = text[:len(text)-1]
	}
	return text
}

// close ends the open record, if there is one.
func (j *joiner) close() {
	if len(j.lines) == 0 {
		return
	}
	if len(j.lines) > 1 {
		j.open.Text = strings.Join(j.lines, "\n")
	}
	clear(j.lines)
	j.lines = j.lines[:0]
	if waiting := j.fragments.take(&j.open); !waiting {
		if j.open.Time != 0 {
			j.order++
		}
		j.open.Order = j.order
		j.whole = append(j.whole, j.open)
	}
}

func (j *joiner) flush() {
	j.flushStamped()
	j.close()
}
