package exporter

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

func newHTTPClient(c *config, w *watch) (client otlptrace.Client, release func() error, err error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: c.tls, ForceAttemptHTTP2: true}
	compression, encoding := otlptracehttp.NoCompression, otlptracehttp.EncodingProtobuf
	if c.gzip {
		compression = otlptracehttp.GzipCompression
	}
	if c.protocol == protocolJSON {
		encoding = otlptracehttp.EncodingJSON
	}
	client = otlptracehttp.NewClient(
		otlptracehttp.WithEndpointURL(c.url.String()),
		otlptracehttp.WithHeaders(c.headers),
		otlptracehttp.WithCompression(compression),
		otlptracehttp.WithEncoding(encoding),
		otlptracehttp.WithTLSClientConfig(nil), // the transport has it
		otlptracehttp.WithRetry(otlptracehttp.RetryConfig{Enabled: true, InitialInterval: firstPause, MaxInterval: longestPause, MaxElapsedTime: c.timeout}),
		otlptracehttp.WithHTTPClient(&http.Client{
			Transport: watchedTransport{transport, w},
			// A redirect can turn the POST into a GET of a login page, which
			// succeeds, and would take the headers to another host.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}),
	)
	return client, func() error { transport.CloseIdleConnections(); return nil }, nil
}

type watchedTransport struct {
	next  http.RoundTripper
	watch *watch
}

var errWebPage = errors.New("the answer is a web page")

// spokeFirst is net/http's error when bytes come before the request is sent, as
// a gRPC server's settings do if they win the race.
const spokeFirst = "readLoopPeekFailLocked: %!w(<nil>)"

func (t watchedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.RawQuery = t.watch.config.url.RawQuery // the client drops it
	response, body, err := t.fetch(request)
	if err != nil {
		if request.Context().Err() == nil {
			t.watch.failed(strings.Replace(err.Error(), spokeFirst, "malformed HTTP response before the request", 1))
		}
		return nil, err
	}
	isPage := strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") || strings.HasPrefix(http.DetectContentType(body), "text/html")
	if response.StatusCode < 300 {
		if isPage && len(bytes.TrimSpace(body)) > len("OK") { // the client would take it for success
			t.watch.failed(errWebPage.Error())
			return nil, errWebPage
		}
		labelPartialSuccess(response, body)
		return response, nil
	}

	fault := fmt.Sprintf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	var status statuspb.Status
	if target, err := response.Location(); err == nil {
		fault += " to " + target.Scheme + "://" + target.Host + target.Path
	} else if response.Header.Get("Content-Type") == "application/x-protobuf" && proto.Unmarshal(body, &status) == nil {
		fault += ": " + status.GetMessage()
	} else if !isPage && len(body) > 0 {
		fault += ": " + string(body)
	}
	t.watch.failed(fault)
	return response, nil
}

// labelPartialSuccess gives a partial success the exact content type without
// which the client does not read it, and so takes every span for accepted.
func labelPartialSuccess(response *http.Response, body []byte) {
	var answer collectorpb.ExportTraceServiceResponse
	lenient := protojson.UnmarshalOptions{DiscardUnknown: true}
	switch {
	case lenient.Unmarshal(body, &answer) == nil && answer.GetPartialSuccess() != nil:
		response.Header.Set("Content-Type", "application/json")
	case proto.Unmarshal(body, &answer) == nil && answer.GetPartialSuccess() != nil:
		response.Header.Set("Content-Type", "application/x-protobuf")
	}
}

// fetch returns a response whose body has been read and can be read again.
func (t watchedTransport) fetch(request *http.Request) (*http.Response, []byte, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, body, err
}
