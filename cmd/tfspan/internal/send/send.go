// Package send exports traces and tells the user what became of them.
package send

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/exporter"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

const (
	localJaegerURL = "http://localhost:16686/trace/{trace_id}"
	tempoLimit     = 5_000_000 // Tempo's default max_bytes_per_trace
	searchWindow   = time.Hour // how far back Jaeger's search looks by default
)

// Options say where traces go, and which.
type Options struct {
	Endpoint, Protocol string
	Headers            []string // each as name=value
	Timeout            time.Duration
	// TraceURL is the template of a link to a trace.
	TraceURL string
	// SlowerThan leaves out the runs that succeeded within it.
	SlowerThan time.Duration
}

// HasTimeout reports whether the user has said how long to wait, by the option
// or a variable. That includes a variable of 0, which means no limit.
func (o Options) HasTimeout() bool {
	return o.Timeout != 0 || strings.TrimSpace(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_TIMEOUT")+os.Getenv("OTEL_EXPORTER_OTLP_TIMEOUT")) != ""
}

// A Sender sends to one endpoint.
type Sender struct {
	options   Options
	console   *console.Console
	exporter  *exporter.Exporter // nil when err is not
	err       error
	saidIsOld bool
}

// New dials nothing. With bad settings it returns a sender whose every
// [Sender.Send] fails, and [Sender.Err] says so at once.
func New(options Options, con *console.Console) *Sender {
	s := &Sender{options: options, console: con}
	s.exporter, s.err = newExporter(options)
	if options.TraceURL == "" && s.IsDefault() {
		s.options.TraceURL = localJaegerURL
	}
	return s
}

func newExporter(options Options) (*exporter.Exporter, error) {
	headers := map[string]string{}
	for _, pair := range options.Headers {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, errors.New("--header takes name=value")
		}
		headers[strings.ToLower(name)] = value
	}
	return exporter.New(exporter.Options{Endpoint: options.Endpoint, Protocol: options.Protocol, Headers: headers, Timeout: options.Timeout})
}

// Err returns what is wrong with the options or the OTEL_ variables, or nil.
func (s *Sender) Err() error { return s.err }

// IsDefault reports whether the settings are good and name no endpoint.
func (s *Sender) IsDefault() bool { return s.err == nil && s.exporter.IsDefault() }

// Close lets go of the connection.
func (s *Sender) Close() {
	if s.err == nil {
		s.exporter.Close()
	}
}

// WhySkip returns a remark if [Options.SlowerThan] leaves a run out, or else "".
func (s *Sender) WhySkip(t *spans.Trace) string {
	if t.Root.Duration() > s.options.SlowerThan || analysis.OutcomeOf(t) != analysis.Finished {
		return ""
	}
	return fmt.Sprintf("not sent: it succeeded in %s, within --slower-than %s", words.Duration(t.Root.Duration()), s.options.SlowerThan)
}

// Send exports a trace and returns one printable line that starts with its id.
func (s *Sender) Send(ctx context.Context, t *spans.Trace, remarkf console.Remarkf) (string, error) {
	if s.err != nil {
		return "", fmt.Errorf("cannot send: %w", s.err)
	}
	bar := s.console.Progress("sending", int64(t.Len()))
	s.exporter.Progress = bar.Add
	receipt, err := s.exporter.Export(ctx, t)
	bar.Pause()
	if err != nil {
		return "", err
	}
	for _, warning := range receipt.Warnings {
		remarkf("the server says: %s", warning)
	}
	if receipt.Bytes > tempoLimit {
		remarkf("the trace is %.1f MB, and Tempo silently drops what passes 5 MB unless max_bytes_per_trace is raised; --min-duration makes it smaller", float64(receipt.Bytes)/1e6)
	}
	if time.Since(t.Root.End) > searchWindow && !s.saidIsOld {
		s.saidIsOld = true
		remarkf("it is from %s, so a search for recent traces will miss it: look it up by id, or send it with --shift-to-now", t.Root.Start.Format("2006-01-02 15:04 MST"))
	}
	return sentLine(t, receipt.Spans, s.options.TraceURL), nil
}
