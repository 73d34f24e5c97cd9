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

func newHTTPClient(c *config, r *faultRecorder) (client otlptrace.Client, release func() error, err error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DialContext: refusingHTTP2(c.dial), TLSClientConfig: c.tls, ForceAttemptHTTP2: true}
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
			Transport: recordingTransport{transport, r},
			// A redirect can turn the POST into a GET of a login page, which
			// succeeds, and would take the headers to another host.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}),
	)
	return client, func() error { transport.CloseIdleConnections(); return nil }, nil
}

type recordingTransport struct {
	next     http.RoundTripper
	recorder *faultRecorder
}

var errWebPage = errors.New("the answer is a web page")

func (t recordingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL.RawQuery = t.recorder.config.url.RawQuery // the client drops it
	response, body, err := t.fetch(request)
	if errors.Is(err, errHTTP2) {
		err = errHTTP2 // how net/http wraps it depends on who spoke first
	}
	if err != nil {
		if request.Context().Err() == nil {
			t.recorder.failed(err.Error())
		}
		return nil, err
	}
	isPage := strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") || strings.HasPrefix(http.DetectContentType(body), "text/html")
	if response.StatusCode < 300 {
		if isPage && len(bytes.TrimSpace(body)) > len("OK") { // the client would take it for success
			t.recorder.failed(errWebPage.Error())
			return nil, errWebPage
		}
		t.recorder.partial = partialSuccess(body)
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
	t.recorder.failed(fault)
	return response, nil
}

// partialSuccess reads a body in either encoding. The client goes by the content
// type, and would take every span for accepted if that were missing or loose.
func partialSuccess(body []byte) *collectorpb.ExportTracePartialSuccess {
	for _, unmarshal := range []func([]byte, proto.Message) error{protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal, proto.Unmarshal} {
		var response collectorpb.ExportTraceServiceResponse
		if err := unmarshal(body, &response); err == nil {
			return response.GetPartialSuccess()
		}
	}
	return nil
}

// fetch returns a response whose body has been read and can be read again.
func (t recordingTransport) fetch(request *http.Request) (*http.Response, []byte, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, body, err
}
