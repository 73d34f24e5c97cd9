package exporter

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"
	"google.golang.org/grpc/codes"

	"github.com/tfspan/tfspan/spans"
)

func eachProtocol(t *testing.T, test func(t *testing.T, protocol string)) {
	for _, protocol := range []string{protocolGRPC, protocolProtobuf, protocolJSON} {
		t.Run(protocol, func(t *testing.T) { test(t, protocol) })
	}
}

func eachProtocolInMemory(t *testing.T, test func(t *testing.T, n *memory, protocol string)) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		inMemory(t, func(t *testing.T, n *memory) { test(t, n, protocol) })
	})
}

func (c *collector) wantEachSpanOnce(t *testing.T, trace *spans.Trace) {
	t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	for s := range trace.Root.All() {
		if n := c.accepted[s.ID]; n != 1 {
			t.Fatalf("span %s was accepted %d times", s.Name, n)
		}
	}
}

var unavailable = reply{httpStatus: http.StatusServiceUnavailable, code: codes.Unavailable, message: "warming up"}

func TestEverySpanArrivesThroughPassingFaults(t *testing.T) {
	t.Setenv("OTEL_TRACES_SAMPLER", "always_off")
	trace := sampleTrace(2000)
	trace.Root.Name = "not UTF-8: \xff"
	eachProtocolInMemory(t, func(t *testing.T, n *memory, protocol string) {
		c := &collector{replies: []reply{unavailable, {}, unavailable, {}}}
		receipt, err := export(t, n, Options{Endpoint: c.start(t, n, protocol, nil), Protocol: protocol}, trace)
		if err != nil || receipt.Spans != trace.Len() || receipt.Bytes < 1e6 {
			t.Fatalf("got %+v, %v", receipt, err)
		}
		c.wantEachSpanOnce(t, trace)
		if c.requests < 5 || c.largest > 1e6 {
			t.Errorf("%d requests, the largest of %d bytes", c.requests, c.largest)
		}
	})
}

func TestRequestsSayWhatTheTraceSays(t *testing.T) {
	trace := underParent(sampleTrace(1000))
	eachProtocol(t, func(t *testing.T, protocol string) {
		c := new(collector)
		must(export(t, loopback{}, Options{Endpoint: c.start(t, loopback{}, protocol, nil), Protocol: protocol}, trace))
		if got := must(load(string(c.saved))); !reflect.DeepEqual(got, []*spans.Trace{trace}) {
			t.Error("the server has another trace")
		}
	})
}

func TestServerThatStartsLate(t *testing.T) {
	eachProtocolInMemory(t, func(t *testing.T, n *memory, protocol string) {
		e := exporterOn(t, n, Options{Endpoint: n.nextAddress().String(), Protocol: protocol})
		trace, c, done := sampleTrace(1), new(collector), make(chan error, 1)
		go func() {
			_, err := e.Export(t.Context(), trace)
			done <- err
		}()
		synctest.Wait()
		if !strings.Contains(e.recorder.fault, "refused") {
			t.Fatalf("the first attempt gave %q", e.recorder.fault)
		}
		c.start(t, n, protocol, nil)
		if err := <-done; err != nil {
			t.Fatal(err)
		}
		c.wantEachSpanOnce(t, trace)
	})
}

func TestPartialSuccess(t *testing.T) {
	trace := sampleTrace(1000)
	eachProtocol(t, func(t *testing.T, protocol string) {
		c := &collector{replies: []reply{{rejected: 7, message: "too\nold"}, {}}}
		address := c.start(t, loopback{}, protocol, nil)
		receipt, err := export(t, loopback{}, Options{Endpoint: address, Protocol: protocol}, trace)
		wantError(t, err, address, "rejected 7 of 3002 spans: too old")
		if receipt.Spans != 2995 {
			t.Errorf("the receipt is for %d spans", receipt.Spans)
		}
		c.wantEachSpanOnce(t, trace) // not retried, and the later batches were sent

		c = &collector{replies: []reply{{message: "deprecated"}}}
		receipt, err = export(t, loopback{}, Options{Endpoint: c.start(t, loopback{}, protocol, nil), Protocol: protocol}, trace)
		if err != nil || !slices.Equal(receipt.Warnings, []string{"deprecated"}) {
			t.Errorf("with none rejected, got %+v, %v", receipt, err)
		}

		for _, impossible := range []int64{-1, 6} {
			c = &collector{replies: []reply{{rejected: impossible}}}
			_, err = export(t, loopback{}, Options{Endpoint: c.start(t, loopback{}, protocol, nil), Protocol: protocol}, sampleTrace(1))
			wantError(t, err, "rejected 5 of 5 spans")
		}
	})
}

func TestPartialSuccessUnderAnyContentType(t *testing.T) {
	answer := ptraceotlp.NewExportResponse()
	answer.PartialSuccess().SetRejectedSpans(2)
	for _, body := range [][]byte{must(answer.MarshalProto()), must(answer.MarshalJSON())} {
		for _, contentType := range []string{"", "application/protobuf", "application/octet-stream", "text/plain", "application/json", "application/x-protobuf"} {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", contentType)
				_, _ = w.Write(body)
			}))
			t.Cleanup(server.Close)
			_, err := export(t, loopback{}, Options{Endpoint: server.URL}, sampleTrace(1))
			wantError(t, err, "rejected 2 of 5 spans")
		}
	}
}

func TestHeadersAndCompression(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "X-Scope-OrgID=env, x-note=a%20b%2Cc=d+e,")
	t.Setenv("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip")
	t.Setenv("OTEL_EXPORTER_OTLP_CERTIFICATE", newIdentity(t).certFile) // http:// is still plain
	eachProtocol(t, func(t *testing.T, protocol string) {
		c := new(collector)
		opts := Options{Endpoint: "http://user:p%40ss@" + c.start(t, loopback{}, protocol, nil) + "?key=1", Protocol: protocol, Headers: map[string]string{"x-scope-orgid": "option"}}
		must(export(t, loopback{}, opts, sampleTrace(1)))
		for name, want := range map[string]string{"X-Scope-OrgID": "option", "X-Note": "a b,c=d+e", "Authorization": "Basic dXNlcjpwQHNz", "Content-Encoding": "gzip"} {
			if got := c.headers.Get(name); got != want {
				t.Errorf("%s is %q, want %q", name, got, want)
			}
		}
		if protocol != protocolGRPC && c.url != "/v1/traces?key=1" {
			t.Errorf("the URL is %q", c.url)
		}
	})
}

func TestTLS(t *testing.T) {
	server, client := newIdentity(t), newIdentity(t)
	mutual := server.server()
	mutual.ClientAuth, mutual.ClientCAs = tls.RequireAndVerifyClientCert, client.pool
	eachProtocolInMemory(t, func(t *testing.T, n *memory, protocol string) {
		trace, c := sampleTrace(1), new(collector)
		opts := Options{Endpoint: "https://" + c.start(t, n, protocol, mutual), Protocol: protocol}
		_, err := export(t, n, opts, trace)
		wantError(t, err, "not trusted", "OTEL_EXPORTER_OTLP_CERTIFICATE")

		t.Setenv("OTEL_EXPORTER_OTLP_CERTIFICATE", server.certFile)
		_, err = export(t, n, opts, trace)
		wantError(t, err, "client certificate")

		t.Setenv("OTEL_EXPORTER_OTLP_TRACES_CLIENT_CERTIFICATE", client.certFile)
		t.Setenv("OTEL_EXPORTER_OTLP_CLIENT_KEY", client.keyFile)
		must(export(t, n, opts, trace))
		c.wantEachSpanOnce(t, trace)
	})
}
