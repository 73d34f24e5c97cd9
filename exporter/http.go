package exporter

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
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

func (t recordingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	var connected atomic.Bool
	request = request.Clone(httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}))
	request.URL.RawQuery = t.recorder.config.url.RawQuery // the client drops it
	response, body, err := t.fetch(request)
	switch {
	case err != nil && request.Context().Err() != nil:
		return nil, err
	case err != nil:
		return nil, t.failed(err, connected.Load())
	case response.StatusCode >= http.StatusMultipleChoices:
		t.recorder.failed(refusal(response, body))
		return response, nil
	}
	t.recorder.partial, err = readAnswer(response, body)
	if err != nil {
		t.recorder.failed(err.Error())
		return nil, err
	}
	response.Body, response.ContentLength = http.NoBody, 0 // or the client would judge it again
	return response, nil
}

// failed records an attempt that got no answer, and returns the client's error.
func (t recordingTransport) failed(err error, connected bool) error {
	if errors.Is(err, errHTTP2) {
		err = errHTTP2 // how net/http wraps it depends on who spoke first
	}
	if connected && findCause(err.Error()) == nil {
		err = fmt.Errorf("connection broken: %w", err)
	}
	t.recorder.failed(err.Error())
	if connected {
		// net/http has many errors for a dropped connection, and the client retries
		// only some. The recorder has stopped it if a retry cannot help.
		return io.ErrUnexpectedEOF
	}
	return err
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
