package exporter

import (
	"cmp"
	"context"
	"net"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/status"
)

func newGRPCClient(c *config, r *faultRecorder) (client otlptrace.Client, release func() error, err error) {
	security, port := insecure.NewCredentials(), "80"
	if c.tls != nil {
		security, port = credentials.NewTLS(c.tls), "443"
	}
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(security),
		grpc.WithUserAgent(scopeName),
		grpc.WithDisableServiceConfig(), // a DNS query that some resolvers leave unanswered
		grpc.WithUnaryInterceptor(r.intercept),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: firstPause, Multiplier: 1.5, MaxDelay: longestPause},
			MinConnectTimeout: 2 * c.patience,
		}),
	}
	if c.gzip {
		options = append(options, grpc.WithDefaultCallOptions(grpc.UseCompressor(gzip.Name)))
	}
	if c.dial != nil { // gRPC uses a proxy only with its own dialer
		options = append(options, grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) {
			return c.dial(ctx, "tcp", address)
		}))
	}
	target := cmp.Or(c.target, "dns:///"+net.JoinHostPort(c.url.Hostname(), cmp.Or(c.url.Port(), port)))
	conn, err := grpc.NewClient(target, options...)
	if err != nil {
		return nil, nil, err
	}
	return otlptracegrpc.NewClient(
		otlptracegrpc.WithGRPCConn(conn),
		otlptracegrpc.WithHeaders(c.headers),
		otlptracegrpc.WithTimeout(0), // the context has one
		otlptracegrpc.WithRetry(otlptracegrpc.RetryConfig{Enabled: true, InitialInterval: firstPause, MaxInterval: longestPause, MaxElapsedTime: c.timeout}),
	), conn.Close, nil
}

func (r *faultRecorder) intercept(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	err := invoke(ctx, method, request, reply, conn, options...)
	switch s := status.Convert(err); {
	case s.Code() == codes.OK:
		response, _ := reply.(*collectorpb.ExportTraceServiceResponse)
		r.partial = response.GetPartialSuccess()
	case s.Code() != codes.DeadlineExceeded && ctx.Err() == nil:
		r.failed("gRPC " + s.Code().String() + ": " + s.Message())
	}
	return err
}
