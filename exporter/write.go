package exporter

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"github.com/tfspan/tfspan/spans"
)

// lineSize keeps a line well under the 1 MiB that line readers often stop at.
const lineSize = 512 << 10

// Write saves a trace as OTLP/JSON Lines, about half a megabyte to a line. The
// same trace always gives the same bytes. Traces may be written one after
// another to the same file.
func Write(w io.Writer, t *spans.Trace) error {
	line := jsonLine{trace: t, traceID: t.ID.String()}
	for batch := range batches(t, lineSize) {
		line.buf = line.buf[:0]
		line.batch(batch)
		if _, err := w.Write(line.buf); err != nil {
			return err
		}
	}
	return nil
}

// A jsonLine builds a TracesData message by appending. BenchmarkWrite compares
// it with pdata's marshaler, against which the tests check it.
type jsonLine struct {
	trace   *spans.Trace
	traceID string
	buf     []byte
	scratch spans.Attrs
}

func (l *jsonLine) batch(batch []group) {
	l.raw(`{"resourceSpans":[`)
	for i, g := range batch {
		l.comma(i).raw(`{"resource":{`).attrs(resourceAttrs(l.trace, g.service))
		l.raw(`},"scopeSpans":[{"scope":{"name":"` + scopeName + `"},"spans":[`)
		for j, s := range g.spans {
			l.comma(j).span(s)
		}
		l.raw(`]}]}`)
	}
	l.raw("]}\n")
}

func (l *jsonLine) span(s spanWithParent) {
	l.open(s.ID)
	if s.parent != (spans.SpanID{}) {
		l.raw(`,"parentSpanId":"`).id(s.parent).raw(`"`)
	}
	l.raw(`,"name":`).text(s.Name).raw(`,"kind":`).int(int64(s.otlpKind()))
	l.raw(`,"startTimeUnixNano":"`).int(s.Start.UnixNano()).raw(`","endTimeUnixNano":"`).int(s.End.UnixNano()).raw(`",`)
	l.scratch = s.appendAttrs(l.scratch[:0])
	l.attrs(l.scratch)
	if len(s.Links) > 0 {
		l.raw(`,"links":[`)
		for i, link := range s.Links {
			l.comma(i).open(link.ID).raw(`}`)
		}
		l.raw(`]`)
	}
	if s.Failed || s.Error != "" {
		l.raw(`,"status":{`)
		if s.Error != "" {
			l.raw(`"message":`).text(s.Error).raw(`,`)
		}
		l.raw(`"code":`).int(int64(s.otlpStatus())).raw(`}`)
	}
	l.raw(`}`)
}

// open starts a span or a link.
func (l *jsonLine) open(id spans.SpanID) *jsonLine {
	return l.raw(`{"traceId":"`).raw(l.traceID).raw(`","spanId":"`).id(id).raw(`"`)
}

func (l *jsonLine) attrs(attrs spans.Attrs) {
	l.raw(`"attributes":[`)
	for i, attr := range attrs {
		l.comma(i).raw(`{"key":`).text(attr.Key)
		switch v := attr.Value.(type) {
		case string:
			l.raw(`,"value":{"stringValue":`).text(v)
		case int64:
			l.raw(`,"value":{"intValue":"`).int(v).raw(`"`)
		case bool:
			l.raw(`,"value":{"boolValue":`).raw(strconv.FormatBool(v))
		default:
			l.raw(`,"value":{"stringValue":`).text(fmt.Sprint(v))
		}
		l.raw(`}}`)
	}
	l.raw(`]`)
}

// text appends a JSON string. Nearly all need no escaping.
func (l *jsonLine) text(s string) *jsonLine {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(s) // cannot fail on a string, and repairs its UTF-8
			l.buf = append(l.buf, quoted...)
			return l
		}
	}
	return l.raw(`"`).raw(s).raw(`"`)
}

func (l *jsonLine) comma(index int) *jsonLine {
	if index > 0 {
		l.raw(`,`)
	}
	return l
}

func (l *jsonLine) raw(s string) *jsonLine {
	l.buf = append(l.buf, s...)
	return l
}

func (l *jsonLine) int(n int64) *jsonLine {
	l.buf = strconv.AppendInt(l.buf, n, 10)
	return l
}

func (l *jsonLine) id(id spans.SpanID) *jsonLine {
	l.buf = hex.AppendEncode(l.buf, id[:])
	return l
}
