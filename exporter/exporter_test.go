package exporter

import (
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"slices"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"
	"google.golang.org/grpc/codes"

	"github.com/tfspan/tfspan/spans"
)

func export(t *testing.T, opts Options, trace *spans.Trace) (Receipt, error) {
	t.Helper()
	e, err := New(opts)
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	return e.Export(t.Context(), trace)
}

func eachProtocol(t *testing.T, test func(t *testing.T, protocol string)) {
	for _, protocol := range []string{protocolGRPC, protocolProtobuf, protocolJSON} {
		t.Run(protocol, func(t *testing.T) { test(t, protocol) })
	}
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
	eachProtocol(t, func(t *testing.T, protocol string) {
		c := &collector{replies: []reply{unavailable, {}, unavailable, {}}}
		receipt, err := export(t, Options{Endpoint: c.start(t, protocol, nil), Protocol: protocol}, trace)
		if err != nil || receipt.Spans != trace.Len() || receipt.Bytes < 1e6 {
			t.Fatalf("got %+v, %v", receipt, err)
		}
		c.wantEachSpanOnce(t, trace)
		if c.requests < 5 || c.largest > 1e6 {
			t.Errorf("%d requests, the largest of %d bytes", c.requests, c.largest)
		}
	})
}

func TestServerThatStartsLate(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		probe := listen(t, "127.0.0.1:0")
		probe.Close()
		trace, c, done := sampleTrace(1), new(collector), make(chan error)
		go func() {
			_, err := export(t, Options{Endpoint: probe.Addr().String(), Protocol: protocol}, trace)
			done <- err
		}()
		time.Sleep(200 * time.Millisecond)
		c.serve(t, listen(t, probe.Addr().String()), protocol, nil)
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
		address := c.start(t, protocol, nil)
		receipt, err := export(t, Options{Endpoint: address, Protocol: protocol}, trace)
		wantError(t, err, address, "rejected 7 of 3002 spans: too old")
		if receipt.Spans != 2995 {
			t.Errorf("the receipt is for %d spans", receipt.Spans)
		}
		c.wantEachSpanOnce(t, trace) // not retried, and the later batches were sent

		c = &collector{replies: []reply{{message: "deprecated"}}}
		receipt, err = export(t, Options{Endpoint: c.start(t, protocol, nil), Protocol: protocol}, trace)
		if err != nil || !slices.Equal(receipt.Warnings, []string{"deprecated"}) {
			t.Errorf("with none rejected, got %+v, %v", receipt, err)
		}
	})
}

func TestPartialSuccessUnderAnyContentType(t *testing.T) {
	answer := ptraceotlp.NewExportResponse()
	answer.PartialSuccess().SetRejectedSpans(2)
	for _, body := range [][]byte{must(answer.MarshalProto()), must(answer.MarshalJSON())} {
		for _, contentType := range []string{"", "application/protobuf", "application/octet-stream", "text/plain"} {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", contentType)
				_, _ = w.Write(body)
			}))
			t.Cleanup(server.Close)
			_, err := export(t, Options{Endpoint: server.URL}, sampleTrace(1))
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
		opts := Options{Endpoint: "http://user:p%40ss@" + c.start(t, protocol, nil) + "?key=1", Protocol: protocol, Headers: map[string]string{"x-scope-orgid": "option"}}
		must(export(t, opts, sampleTrace(1)))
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
	eachProtocol(t, func(t *testing.T, protocol string) {
		trace, c := sampleTrace(1), new(collector)
		opts := Options{Endpoint: "https://" + c.start(t, protocol, mutual), Protocol: protocol, Timeout: 2 * time.Second}
		_, err := export(t, opts, trace)
		wantError(t, err, "not trusted", "OTEL_EXPORTER_OTLP_CERTIFICATE")

		t.Setenv("OTEL_EXPORTER_OTLP_CERTIFICATE", server.certFile)
		_, err = export(t, opts, trace)
		wantError(t, err, "client certificate")

		t.Setenv("OTEL_EXPORTER_OTLP_TRACES_CLIENT_CERTIFICATE", client.certFile)
		t.Setenv("OTEL_EXPORTER_OTLP_CLIENT_KEY", client.keyFile)
		must(export(t, opts, trace))
		c.wantEachSpanOnce(t, trace)
	})
}

func TestFailuresNameTheEndpointAndTheCause(t *testing.T) {
	secure := newIdentity(t).server()
	collecting := func(protocol string, security *tls.Config, replies ...reply) func(*testing.T) string {
		return func(t *testing.T) string { return (&collector{replies: replies}).start(t, protocol, security) }
	}
	serving := func(handler http.HandlerFunc) func(*testing.T) string {
		return func(t *testing.T) string {
			server := httptest.NewServer(handler)
			t.Cleanup(server.Close)
			return server.Listener.Addr().String()
		}
	}
	silent := func(t *testing.T) string { return listen(t, "127.0.0.1:0").Addr().String() }
	page := serving(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<!doctype html><title>Jaeger UI</title>")
	})
	login := serving(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/login?token=CANARY", http.StatusFound)
	})
	denied := reply{httpStatus: http.StatusUnauthorized, code: codes.Unauthenticated, message: "bad token CANARY-token for CANARY-user"}
	const rpc, web = protocolGRPC, protocolProtobuf
	for _, test := range []struct {
		name             string
		server           func(*testing.T) string
		scheme, protocol string
		want             string
	}{
		{"gRPC to silence", silent, "http", rpc, "no answer in 2s"},
		{"HTTP to silence", silent, "http", web, "no answer in 2s"},
		{"gRPC too slow", collecting(rpc, nil, reply{delay: time.Minute}), "http", rpc, "no answer in 2s"},
		{"gRPC to HTTP", collecting(web, nil), "http", rpc, "HTTP port"},
		{"HTTP to gRPC", collecting(rpc, nil), "http", web, "gRPC port"},
		{"plain gRPC to TLS", collecting(rpc, secure), "http", rpc, "TLS (https://)"},
		{"plain HTTP to TLS", collecting(web, secure), "http", web, "https://"},
		{"TLS gRPC to plain", collecting(rpc, nil), "https", rpc, "not use TLS"},
		{"TLS HTTP to plain", collecting(web, nil), "https", web, "not use TLS"},
		{"gRPC denied", collecting(rpc, nil, denied), "http", rpc, "bad token REDACTED for REDACTED\nThe server wants other credentials"},
		{"HTTP denied", collecting(web, nil, denied), "http", web, "bad token REDACTED for REDACTED\nThe server wants other credentials"},
		{"gRPC never ready", collecting(rpc, nil, unavailable), "http", rpc, "Unavailable: warming up"},
		{"HTTP never ready", collecting(web, nil, unavailable), "http", web, "503 Service Unavailable: warming up"},
		{"web page", page, "http", web, "web page\nNo OTLP receiver"},
		{"wrong path", serving(http.NotFound), "http", web, "No OTLP receiver"},
		{"redirect", login, "http", web, "/login\nRedirects are not followed"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			address := test.server(t)
			_, err := export(t, Options{
				Endpoint: test.scheme + "://CANARY-user:CANARY-password@" + address + "?key=CANARY-query", Protocol: test.protocol,
				Headers: map[string]string{"x-auth": "Bearer CANARY-token"}, Timeout: 2 * time.Second,
			}, sampleTrace(1))
			wantError(t, err, "cannot send to "+test.scheme+"://"+address, test.want)
		})
	}
}

// Holding the request back lets the server's first frame win the race.
func TestGRPCPortThatSpeaksFirst(t *testing.T) {
	address := (&collector{}).start(t, protocolGRPC, nil)
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { time.Sleep(100 * time.Millisecond) },
	})
	e, err := New(Options{Endpoint: "http://" + address, Protocol: protocolProtobuf})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	_, err = e.Export(ctx, sampleTrace(1))
	wantError(t, err, "malformed HTTP response", "gRPC port")
}

func TestRefusedConnection(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		probe := listen(t, "127.0.0.1:0")
		probe.Close()
		_, err := export(t, Options{Endpoint: probe.Addr().String(), Protocol: protocol, Timeout: 500 * time.Millisecond}, sampleTrace(1))
		wantError(t, err, probe.Addr().String(), "refused", "server is running")
	})
}

func TestFailureHalfwaySaysHowMuchWasSent(t *testing.T) {
	c := &collector{replies: []reply{{}, {code: codes.Internal, message: "disk full"}}}
	_, err := export(t, Options{Endpoint: c.start(t, protocolGRPC, nil), Protocol: protocolGRPC}, sampleTrace(1000))
	wantError(t, err, "sent only", "of 3002 spans", "disk full")
}
