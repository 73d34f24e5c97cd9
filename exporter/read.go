package exporter

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/tfspan/tfspan/internal/textfile"
	"github.com/tfspan/tfspan/spans"
)

// {"resourceSpans":[{"resource":{"attributes":[
var startOfOTLP = regexp.MustCompile(`^\s*\{\s*"resource(Spans|_spans)"`)

// IsSaved reports whether a file that starts with head is for [Read] rather
// than a log. A few kilobytes are enough.
func IsSaved(head []byte) bool {
	r, err := textfile.Open(bytes.NewReader(head))
	if err != nil {
		return false
	}
	text, _ := io.ReadAll(io.LimitReader(r, 1024)) // a gzipped head ends early
	return startOfOTLP.Match(text)
}

// Read yields the traces that [Write] saved, each as soon as it is complete and
// found valid. The file may since have been gzipped, pretty-printed, given a
// byte order mark or had its lines reordered. An error is the last thing that
// Read yields.
//
// Read refuses a trace of more than [MaxSavedSpans] spans or 4 GiB, and a line
// that is far larger than any that Write makes.
func Read(r io.Reader) iter.Seq2[*spans.Trace, error] {
	return func(yield func(*spans.Trace, error) bool) {
		if err := read(r, savedLimits, func(t *spans.Trace) bool { return yield(t, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func read(r io.Reader, l limits, yield func(*spans.Trace) bool) error {
	text, err := newMeter(r, l)
	if err != nil {
		return damaged(err)
	}
	records, index := &recordReader{meter: text, text: bufio.NewReaderSize(text, meterStep)}, newSpanIndex(l)
	for atEnd := false; !atEnd; {
		data, err := records.next()
		atEnd = errors.Is(err, io.EOF)
		if err == nil {
			err = index.add(data)
		}
		if err != nil && !atEnd {
			return err
		}
		for {
			t, err := index.take(atEnd)
			if err != nil {
				return err
			}
			if t == nil {
				break
			}
			text.startTrace()
			if !yield(t) {
				return nil
			}
		}
		if err := index.checkSize(); err != nil {
			return err
		}
	}
	return index.checkEmpty()
}

type recordReader struct {
	meter         *meter
	text          *bufio.Reader
	record        []byte // reused
	number, empty int64
}

// next returns io.EOF after the last record.
func (r *recordReader) next() (data ptrace.Traces, err error) {
	r.number++
	r.meter.startRecord()
	r.record, err = appendObject(r.record[:0], r.text)
	switch _, isLimit := errors.AsType[limitError](err); {
	case isLimit, errors.Is(err, io.EOF), errors.Is(err, textfile.ErrExpansion):
		return data, err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return data, fmt.Errorf("the saved trace is cut off in record %d", r.number)
	case err != nil:
		return data, damaged(fmt.Errorf("record %d: %w", r.number, err))
	}
	data, err = new(ptrace.JSONUnmarshaler).UnmarshalTraces(r.record)
	if err != nil { // its text quotes the file
		return data, damaged(fmt.Errorf("record %d is not OTLP/JSON", r.number))
	}
	if data.SpanCount() == 0 {
		r.empty++
	}
	if r.empty > r.meter.emptyRecords {
		return data, pastLimit("more than %d records hold no spans", r.meter.emptyRecords)
	}
	return data, nil
}

func damaged(cause error) error { return fmt.Errorf("the saved trace is damaged: %w", cause) }
