package record

import (
	"errors"
	"io"
	"strings"
)

// A Reader reads records from a log in any of the forms that users save.
type Reader struct {
	source    source
	block     string // the lines not yet read
	line      int    // the number of the last line read
	cut       bool   // that line had no newline
	wrapper   wrapper
	fragments fragments

	pending Record   // the record whose lines are being collected
	lines   []string // its lines
	began   int64    // the size of the input when it began
	err     error
}

// NewReader returns a reader of r, which may be gzipped.
func NewReader(r io.Reader) *Reader {
	return &Reader{source: source{file: countingReader{Reader: r}}}
}

// Read fills rec with the next record. It returns io.EOF after the last.
func (r *Reader) Read(rec *Record) error {
	for {
		if err := r.collect(rec); err != nil {
			return err
		}
		if waiting, err := r.fragments.take(rec); !waiting {
			return err
		}
	}
}

// collect reads up to the next header, which ends the pending record.
func (r *Reader) collect(rec *Record) error {
	for r.err == nil {
		raw, ok := r.nextLine()
		if !ok {
			break
		}
		var next Record
		line, isHeader := r.wrapper.unwrap(raw, &next)
		if !isHeader {
			if skipSpaces(line) == "" {
				continue
			}
			if len(r.lines) > 0 && r.pending.JSON == "" {
				r.lines = append(r.lines, line)
				continue
			}
			next = Record{Text: line}
		}
		next.Line = r.line
		ready := r.finish(rec)
		r.pending, r.lines, r.began = next, append(r.lines, next.Text), r.source.size
		if ready {
			return nil
		}
	}
	if errors.Is(r.err, io.EOF) && r.finish(rec) {
		rec.Cut = r.cut
		return nil
	}
	return r.err
}

// finish moves the pending record to rec, if there is one.
func (r *Reader) finish(rec *Record) bool {
	if len(r.lines) == 0 {
		return false
	}
	*rec = r.pending
	if len(r.lines) > 1 {
		rec.Text = strings.Join(r.lines, "\n")
	}
	clear(r.lines)
	r.lines = r.lines[:0]
	return true
}

// nextLine returns the next line without its ending, or sets r.err.
func (r *Reader) nextLine() (string, bool) {
	if !r.more() {
		return "", false
	}
	line := r.cutLine()
	var joined []string
	for r.more() {
		if _, ok := cutGitLabSequel(r.block); !ok {
			break
		}
		sequel, _ := cutGitLabSequel(r.cutLine())
		joined = append(joined, sequel)
	}
	if joined != nil {
		line += strings.Join(joined, "")
	}
	// A terminal pads its lines, but a fragment may end in a space of its own.
	for line != "" && len(line) < minFragmentBytes && (line[len(line)-1] == ' ' || line[len(line)-1] == '\t') {
		line = line[:len(line)-1]
	}
	return line, true
}

// more reports whether there is a line to read, and fetches a block if needed.
func (r *Reader) more() bool {
	for r.block == "" && r.err == nil {
		if r.source.size-r.began > MaxRecordBytes {
			r.err = ErrRecordTooLong
			break
		}
		r.block, r.err = r.source.next()
	}
	return r.block != ""
}

func (r *Reader) cutLine() string {
	line, rest, whole := strings.Cut(r.block, "\n")
	r.block, r.cut = rest, !whole
	r.line++
	for line != "" && line[len(line)-1] == '\r' {
		line = line[:len(line)-1]
	}
	return line
}
