package exporter

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

// Options say where and how to send. Each one left at its zero value is taken
// from OTEL_EXPORTER_OTLP_TRACES_* or else OTEL_EXPORTER_OTLP_*, as are the
// compression and the certificates. With nothing set, traces go by plain gRPC
// to localhost:4317.
type Options struct {
	// Endpoint is a URL or a host:port. Over HTTP, /v1/traces is added to its
	// path unless it ends with that. Credentials in it are sent as Basic
	// authorization. It may also be a gRPC target: dns:///host:port or
	// unix:///path.
	Endpoint string
	// Protocol is "grpc", "http/protobuf" or "http/json". The default is gRPC
	// on port 4317 and http/protobuf on any other.
	Protocol string
	// Headers are added to those of the environment. No error shows their values.
	Headers map[string]string
	// Timeout limits each batch with all of its retries. The default is 10 s.
	// A variable of 0 means no limit.
	Timeout time.Duration
}

const (
	protocolGRPC     = "grpc"
	protocolProtobuf = "http/protobuf"
	protocolJSON     = "http/json"
	tracesPath       = "/v1/traces"
	defaultTimeout   = 10 * time.Second
)

// A config is the options and the environment, resolved. The OpenTelemetry
// clients can read the environment too, but they pass over a bad value and do
// not choose a protocol.
type config struct {
	url       *url.URL // with no credentials
	target    string   // a gRPC target as the user gave it, or ""
	isDefault bool
	protocol  string
	headers   map[string]string // by lower-case name
	secrets   []string
	timeout   time.Duration // 0 for no limit
	patience  time.Duration // the timeout if there is one; see [cause]
	gzip      bool
	tls       *tls.Config // nil when plain
	dial      dialFunc    // nil for the system's network
}

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// setting returns the value of an OTLP variable and the name it was found under.
func setting(suffix string) (value, name string) {
	name = "OTEL_EXPORTER_OTLP_TRACES_" + suffix
	if strings.TrimSpace(os.Getenv(name)) == "" {
		name = "OTEL_EXPORTER_OTLP_" + suffix
	}
	return strings.TrimSpace(os.Getenv(name)), name
}

func resolve(opts Options) (*config, error) {
	c := &config{headers: map[string]string{}}
	for _, step := range []func(Options) error{c.resolveEndpoint, c.resolveTLS, c.resolveHeaders, c.resolveTuning} {
		if err := step(opts); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *config) resolveTuning(opts Options) error {
	if opts.Timeout < 0 {
		return errors.New("the timeout cannot be negative")
	}
	c.timeout = cmp.Or(opts.Timeout, defaultTimeout)
	if value, name := setting("TIMEOUT"); value != "" && opts.Timeout == 0 {
		ms, err := strconv.ParseUint(value, 10, 32)
		if err != nil {
			return fmt.Errorf("%s must be a number of milliseconds, not %q", name, value)
		}
		c.timeout = time.Duration(ms) * time.Millisecond
	}
	c.patience = cmp.Or(c.timeout, defaultTimeout)

	value, name := setting("COMPRESSION")
	c.gzip = strings.EqualFold(value, "gzip")
	if !c.gzip && value != "" && !strings.EqualFold(value, "none") {
		return fmt.Errorf("%s must be gzip or none, not %q", name, value)
	}
	return nil
}

// limit returns the context for one batch.
func (c *config) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, c.timeout)
}

// String returns the endpoint without anything secret.
func (c *config) String() string {
	if c.target != "" {
		return fmt.Sprintf("%s (%s)", c.target, c.protocol)
	}
	return fmt.Sprintf("%s://%s%s (%s)", c.url.Scheme, c.url.Host, c.url.EscapedPath(), c.protocol)
}
