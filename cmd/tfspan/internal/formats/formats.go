// Package formats writes traces in each format of the convert command: OTLP for
// tfspan and backends, CSV for spreadsheets, and trace events for Perfetto.
package formats

import (
	"errors"
	"io"

	"github.com/tfspan/tfspan/exporter"
	"github.com/tfspan/tfspan/spans"
)

// A Format is the value of a --format flag.
type Format string

// The formats.
const (
	OTLP     Format = "otlp"
	CSV      Format = "csv"
	Perfetto Format = "perfetto"
)

func (f *Format) Type() string   { return "format" }
func (f *Format) String() string { return string(*f) }

func (f *Format) Set(value string) error {
	switch Format(value) {
	case OTLP, CSV, Perfetto:
		*f = Format(value)
		return nil
	}
	return errors.New("give otlp, csv or perfetto")
}

// A Writer writes every span of any number of traces, which must pass
// [spans.Trace.Validate], as one file. It holds on to none of them.
type Writer interface {
	Write(*spans.Trace) error
	// Close completes the file, and leaves the stream open.
	Close() error
}

// NewWriter returns a writer that writes nothing before its first trace.
func (f Format) NewWriter(w io.Writer) Writer {
	switch f {
	case CSV:
		return newCSVWriter(w)
	case Perfetto:
		return newPerfettoWriter(w)
	}
	return otlpWriter{w}
}

type otlpWriter struct{ out io.Writer }

func (w otlpWriter) Write(t *spans.Trace) error { return exporter.Write(w.out, t) }
func (otlpWriter) Close() error                 { return nil }
