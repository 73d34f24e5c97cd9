package exporter

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"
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

	config   *config
	client   otlptrace.Client
	recorder *faultRecorder
	close    func() error
}

// New checks the options and the environment. It does not connect.
func New(opts Options) (*Exporter, error) {
	c, err := resolve(opts)
	if err != nil {
		return nil, err
	}
	return newExporter(c)
}

func newExporter(c *config) (*Exporter, error) {
	newClient := newHTTPClient
	if c.protocol == protocolGRPC {
		newClient = newGRPCClient
	}
	recorder := &faultRecorder{config: c}
	client, release, err := newClient(c, recorder)
	if err != nil {
		return nil, err
	}
	e := &Exporter{config: c, client: client, recorder: recorder, close: release}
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
	return e.export(ctx, t, nil)
}

func (e *Exporter) export(ctx context.Context, t *spans.Trace, links outerLinks) (Receipt, error) {
	var (
		receipt  Receipt
		rejected int
		reason   string
	)
	data := ptrace.NewTraces()
	for b := range batches(t, requestSize) {
		putBatch(data, t, b)
		links.put(data, b)
		got, err := e.upload(ctx, data)
		if err != nil {
			if receipt.Spans > 0 {
				return receipt, fmt.Errorf("sent only %d of %d spans to %s: %w", receipt.Spans, t.Len(), e, err)
			}
			return receipt, fmt.Errorf("cannot send to %s: %w", e, err)
		}
		receipt.Spans += data.SpanCount() - got.rejected
		receipt.Bytes += got.bytes
		rejected += got.rejected
		if got.rejected > 0 {
			reason = got.remark
		} else if got.remark != "" && !slices.Contains(receipt.Warnings, got.remark) {
			receipt.Warnings = append(receipt.Warnings, got.remark)
		}
		if e.Progress != nil {
			e.Progress(data.SpanCount())
		}
	}
	if rejected > 0 {
		return receipt, fmt.Errorf("%s rejected %d of %d spans: %s", e, rejected, t.Len(), reason)
	}
	return receipt, nil
}

// upload sends one batch, and returns what the server said if it took it.
func (e *Exporter) upload(ctx context.Context, data ptrace.Traces) (answer, error) {
	// The clients take generated protos, which share only the wire format with pdata.
	wire, err := new(ptrace.ProtoMarshaler).MarshalTraces(data)
	if err != nil {
		return answer{}, err
	}
	var request tracepb.TracesData
	if err := proto.Unmarshal(wire, &request); err != nil {
		return answer{}, err
	}

	attempts, stop := e.config.limit(ctx)
	defer stop()
	e.recorder.begin(stop)
	err = e.client.UploadTraces(attempts, request.ResourceSpans)
	switch partial := e.recorder.partial; {
	case partial != nil: // the client's error, if it noticed, says no more
		rejected := min(uint64(partial.RejectedSpans), uint64(data.SpanCount())) // a negative count rejects all
		return answer{len(wire), int(rejected), e.config.quote(partial.ErrorMessage)}, nil
	case err == nil:
		return answer{bytes: len(wire)}, nil
	case ctx.Err() != nil:
		return answer{}, context.Cause(ctx)
	default:
		return answer{}, e.recorder.explain(err)
	}
}

// An answer is the outcome of a batch that reached the server.
type answer struct {
	bytes, rejected int
	remark          string
}
