package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfspan/tfspan/exporter"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

const (
	localJaegerURL = "http://localhost:16686/trace/{trace_id}"
	tempoLimit     = 5_000_000 // Tempo's default max_bytes_per_trace
	searchWindow   = time.Hour // how far back Jaeger's search looks by default
)

// A destination holds the flags that say where traces go, and which.
type destination struct {
	options    exporter.Options
	headers    []string
	traceURL   string
	slowerThan time.Duration

	exporter  *exporter.Exporter // set by connect
	saidIsOld bool
}

func (d *destination) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&d.options.Endpoint, "endpoint", "", "OTLP endpoint, as a `URL` or host:port (default localhost:4317)")
	flags.StringVar(&d.options.Protocol, "protocol", "", "`NAME` of the protocol: grpc, http/protobuf or http/json (default grpc on port 4317, else http/protobuf)")
	flags.StringArrayVar(&d.headers, "header", nil, "send the header `K=V`; may be repeated")
	flags.DurationVar(&d.options.Timeout, "timeout", 0, "give up on a batch after `DURATION` (default 10s)")
	flags.StringVar(&d.traceURL, "trace-url", "", "print a link made from `TEMPLATE`, in which {trace_id} stands for the id")
	flags.DurationVar(&d.slowerThan, "slower-than", 0, "send only runs that took longer than `DURATION` or did not succeed")
	_ = cmd.RegisterFlagCompletionFunc("protocol", // fails only for a flag that does not exist
		cobra.FixedCompletions([]string{"grpc", "http/protobuf", "http/json"}, cobra.ShellCompDirectiveNoFileComp))
}

func (d *destination) connect() (err error) {
	d.options.Headers = map[string]string{}
	for _, pair := range d.headers {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return errors.New("--header takes name=value")
		}
		d.options.Headers[strings.ToLower(name)] = value
	}
	d.exporter, err = exporter.New(d.options)
	if err != nil {
		return err
	}
	if d.traceURL == "" && d.exporter.IsDefault() {
		d.traceURL = localJaegerURL
	}
	return nil
}

// skips reports whether --slower-than leaves a run out, and if so says it.
func (d *destination) skips(a *app, run loadedRun) bool {
	root := run.Trace.Root
	if root.Duration() > d.slowerThan || outcome(root) != "" {
		return false
	}
	a.remark(run, "not sent: it succeeded in %s, within --slower-than %s", root.Duration().Round(time.Millisecond), d.slowerThan)
	return true
}

// outcome is empty for a run that succeeded.
func outcome(root *spans.Span) string {
	switch {
	case root.Attrs.Bool(spans.KeyInterrupted):
		return "interrupted"
	case root.Failed:
		return "failed"
	case root.Timing == spans.Unfinished:
		return "unfinished"
	}
	return ""
}

// send exports a run and returns a line that starts with its trace id.
func (d *destination) send(ctx context.Context, a *app, run loadedRun) (string, error) {
	t := run.Trace
	bar := a.newProgress("sending", int64(t.Len()))
	d.exporter.Progress = bar.add
	receipt, err := d.exporter.Export(ctx, t)
	bar.pause()
	if err != nil {
		return "", err
	}
	for _, warning := range receipt.Warnings {
		a.remark(run, "the server says: %s", warning)
	}
	if receipt.Bytes > tempoLimit {
		a.remark(run, "the trace is %.1f MB, and Tempo silently drops what passes 5 MB unless max_bytes_per_trace is raised; --min-duration makes it smaller", float64(receipt.Bytes)/1e6)
	}
	if time.Since(t.Root.End) > searchWindow && !d.saidIsOld {
		d.saidIsOld = true
		a.remark(run, "it is from %s, so a search for recent traces will miss it: look it up by id, or send it with --shift-to-now", t.Root.Start.Format("2006-01-02 15:04 MST"))
	}
	fields := []string{t.ID.String(), t.Root.Name, t.Root.Duration().Round(time.Millisecond).String(), words.PlainCount(receipt.Spans, "span")}
	for _, field := range []string{outcome(t.Root), traceLink(d.traceURL, t.ID)} {
		if field != "" {
			fields = append(fields, field)
		}
	}
	return strings.Join(fields, "  "), nil
}

// {trace_id} · {traceId} · {id} · {{.TraceID}}
var idPlaceholder = regexp.MustCompile(`(?i)\{\{ ?\.?(trace_?)?id ?\}\}|\{(trace[_-]?)?id\}`)

// traceLink puts the id at the end of a template that has no place for it.
func traceLink(template string, id spans.TraceID) string {
	if template == "" || idPlaceholder.MatchString(template) {
		return idPlaceholder.ReplaceAllLiteralString(template, id.String())
	}
	return fmt.Sprint(template, id)
}
