package exporter

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/tfspan/tfspan/spans"
)

// requestSize is in bytes of JSON. It gives protobuf requests under the 1 MB
// at which nginx stops by default; gRPC servers stop at 4 MiB.
const requestSize = 1536 << 10

// The first and the longest pause between attempts.
const firstPause, longestPause = 200 * time.Millisecond, time.Second

// An Exporter sends traces to one OTLP endpoint. It is not safe for concurrent
// use.
type Exporter struct {
	// Progress, if not nil, is called with the number of spans in each batch
	// that the server has answered.
	Progress func(spans int)

	config *config
	client otlptrace.Client
	watch  *watch
	close  func() error
}

// New checks the options and the environment. It does not connect.
func New(opts Options) (*Exporter, error) {
	c, err := resolve(opts)
	if err != nil {
		return nil, err
	}
	e := &Exporter{config: c, watch: &watch{config: c}}
	newClient := newHTTPClient
	if c.protocol == protocolGRPC {
		newClient = newGRPCClient
	}
	if e.client, e.close, err = newClient(c, e.watch); err != nil {
		return nil, err
	}
	if err := e.client.Start(context.Background()); err != nil {
		return nil, errors.Join(err, e.close())
	}
	return e, nil
}

// String returns the endpoint and the protocol, with no credentials.
func (e *Exporter) String() string { return e.config.String() }

// IsDefault reports whether neither the options nor the environment gave an
// endpoint, so that traces go to localhost.
func (e *Exporter) IsDefault() bool { return e.config.isDefault }

// Close releases the connection. Nothing is buffered, so nothing can be lost.
func (e *Exporter) Close() error {
	return errors.Join(e.client.Stop(context.Background()), e.close())
}

// A Receipt tells what the server took of a trace.
type Receipt struct {
	Spans    int      // accepted
	Bytes    int      // sent, as uncompressed protobuf
	Warnings []string // the server's remarks on batches that it accepted whole
}

// Export sends a trace in batches and retries passing faults. It returns nil
// only if the server accepted every span. An error names the endpoint and the
// likely cause; it may quote the server, so escape it before showing it.
func (e *Exporter) Export(ctx context.Context, t *spans.Trace) (Receipt, error) {
	var (
		receipt  Receipt
		rejected int
		reason   string
	)
	for batch := range batches(t, requestSize) {
		protos, count := protoBatch(t, batch)
		lost, remark, err := e.upload(ctx, protos)
		if err != nil {
			if receipt.Spans > 0 {
				return receipt, fmt.Errorf("sent only %d of %d spans to %s: %w", receipt.Spans, t.Len(), e, err)
			}
			return receipt, fmt.Errorf("cannot send to %s: %w", e, err)
		}
		lost = min(lost, count)
		receipt.Spans += count - lost
		receipt.Bytes += proto.Size(&tracepb.TracesData{ResourceSpans: protos})
		if rejected += lost; lost > 0 {
			reason = remark
		} else if remark != "" && !slices.Contains(receipt.Warnings, remark) {
			receipt.Warnings = append(receipt.Warnings, remark)
		}
		if e.Progress != nil {
			e.Progress(count)
		}
	}
	if rejected > 0 {
		return receipt, fmt.Errorf("%s rejected %d of %d spans: %s", e, rejected, t.Len(), reason)
	}
	return receipt, nil
}

// The clients give a partial success as an error of a type that they keep private.
//
//	OTLP partial success: trace too large (12 spans rejected)
var partialSuccess = regexp.MustCompile(`(?s)^OTLP partial success: (.*) \((\d+) spans rejected\)$`)

func (e *Exporter) upload(ctx context.Context, protos []*tracepb.ResourceSpans) (rejected int, remark string, err error) {
	attempts, stop := context.WithTimeout(ctx, e.config.timeout)
	defer stop()
	e.watch.begin(stop)
	if err = e.client.UploadTraces(attempts, protos); err == nil {
		return 0, "", nil
	}
	if match := partialSuccess.FindStringSubmatch(err.Error()); match != nil {
		rejected, _ = strconv.Atoi(match[2])
		return rejected, e.config.quote(match[1]), nil
	}
	if ctx.Err() != nil {
		return 0, "", context.Cause(ctx)
	}
	return 0, "", e.watch.explain(err)
}
