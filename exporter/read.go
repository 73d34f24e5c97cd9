package exporter

import (
	"bytes"
	"encoding/json"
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
func Read(r io.Reader) iter.Seq2[*spans.Trace, error] {
	return func(yield func(*spans.Trace, error) bool) {
		if err := read(r, func(t *spans.Trace) bool { return yield(t, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func read(r io.Reader, yield func(*spans.Trace) bool) error {
	r, err := textfile.Open(r)
	if err != nil {
		return damaged(err)
	}
	var (
		records = json.NewDecoder(r)
		record  json.RawMessage
		index   = newSpanIndex()
	)
	for n, atEnd := 1, false; !atEnd; n++ {
		err := records.Decode(&record)
		switch {
		case errors.Is(err, io.EOF):
			atEnd = true
		case errors.Is(err, io.ErrUnexpectedEOF):
			return fmt.Errorf("the saved trace is cut off in record %d", n)
		case errors.Is(err, textfile.ErrExpansion):
			return err
		case err != nil:
			return damaged(fmt.Errorf("record %d: %w", n, err))
		default:
			data, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces(record)
			if err != nil { // its text quotes the file
				return damaged(fmt.Errorf("record %d is not OTLP/JSON", n))
			}
			if err := index.add(data); err != nil {
				return err
			}
		}
		for {
			t, err := index.take(atEnd)
			if err != nil {
				return err
			}
			if t == nil {
				break
			}
			if !yield(t) {
				return nil
			}
		}
	}
	return index.checkEmpty()
}

func damaged(cause error) error { return fmt.Errorf("the saved trace is damaged: %w", cause) }
