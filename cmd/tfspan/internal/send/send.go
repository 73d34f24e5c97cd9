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

const localJaegerURL = "http://localhost:16686/trace/{trace_id}"

// Options say where traces go, and which.
type Options struct {
	Endpoint, Protocol string
	Headers            []string // each as name=value
	Timeout            time.Duration
	// TraceURL is the template of a link to a trace.
	TraceURL string
	// SlowerThan leaves out the runs that succeeded within it.
	SlowerThan time.Duration
	// SplitUnits sends each unit of a group as a trace of its own.
	SplitUnits bool
}

// HasTimeout reports whether the user has said how long to wait, by the option
// or a variable. That includes a variable of 0, which means no limit.
func (o Options) HasTimeout() bool {
	return o.Timeout != 0 || strings.TrimSpace(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_TIMEOUT")+os.Getenv("OTEL_EXPORTER_OTLP_TIMEOUT")) != ""
}

// A Sender sends to one endpoint.
type Sender struct {
	// UnitSent, if not nil, gets the line of each unit's own trace.
	UnitSent func(line string) error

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
// Of a group that is split, that is the overview's.
func (s *Sender) Send(ctx context.Context, t *spans.Trace, remarkf console.Remarkf) (line string, err error) {
	if s.err != nil {
		return "", fmt.Errorf("cannot send: %w", s.err)
	}
	bar := s.console.Progress("sending", int64(t.Len()))
	s.exporter.Progress = bar.Add
	var all tally
	err = s.export(ctx, t, func(sent *spans.Trace, receipt exporter.Receipt) error {
		all.add(sent, receipt)
		line = sentLine(sent, receipt.Spans, s.options.TraceURL)
		if isUnit := sent != t && sent.Root.Attrs.Str(spans.KeyUnit) != ""; !isUnit || s.UnitSent == nil {
			return nil
		}
		bar.Pause()
		defer bar.Resume()
		return s.UnitSent(line)
	})
	bar.Pause()
	if err != nil {
		return "", err
	}
	all.remark(remarkf)
	s.remarkOnAge(t, remarkf)
	return line, nil
}

func (s *Sender) export(ctx context.Context, t *spans.Trace, sent func(*spans.Trace, exporter.Receipt) error) error {
	if s.options.SplitUnits && t.Root.Kind == spans.Group {
		return s.exporter.ExportUnits(ctx, t, sent)
	}
	receipt, err := s.exporter.Export(ctx, t)
	if err != nil {
		return err
	}
	return sent(t, receipt)
}
