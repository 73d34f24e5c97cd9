package exporter

import (
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptrace"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
)

// A testServer starts on a network and returns its address.
type testServer func(*testing.T, network) string

func collecting(protocol string, security *tls.Config, replies ...reply) testServer {
	return func(t *testing.T, n network) string {
		return (&collector{replies: replies}).start(t, n, protocol, security)
	}
}

func serving(handler http.HandlerFunc) testServer {
	return func(t *testing.T, n network) string {
		listener := n.listen(t)
		serveHTTP(t, listener, handler, nil)
		return listener.Addr().String()
	}
}

// silent takes one connection and says nothing.
func silent(t *testing.T, n network) string {
	listener := n.listen(t)
	go func() {
		if conn, err := listener.Accept(); err == nil {
			<-t.Context().Done()
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

// wantWait allows for the random pause between attempts.
func wantWait(t *testing.T, start time.Time, want time.Duration) {
	t.Helper()
	if got := time.Since(start); (got - want).Abs() > longestPause*3/2 {
		t.Errorf("gave up after %s, want about %s", got, want)
	}
}

func TestFailuresNameTheEndpointAndTheCause(t *testing.T) {
	secure := newIdentity(t).server()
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
		server           testServer
		scheme, protocol string
		want             string
		wait             time.Duration
	}{
		{"gRPC to silence", silent, "http", rpc, "no answer in 10s", defaultTimeout},
		{"HTTP to silence", silent, "http", web, "no answer in 10s", defaultTimeout},
		{"gRPC too slow", collecting(rpc, nil, reply{never: true}), "http", rpc, "no answer in 10s", defaultTimeout},
		{"gRPC to HTTP", collecting(web, nil), "http", rpc, "HTTP port", 0},
		{"HTTP to gRPC", collecting(rpc, nil), "http", web, "gRPC port", 0},
		{"plain gRPC to TLS", collecting(rpc, secure), "http", rpc, "TLS (https://)", defaultTimeout / 2},
		{"plain HTTP to TLS", collecting(web, secure), "http", web, "https://", 0},
		{"TLS gRPC to plain", collecting(rpc, nil), "https", rpc, "not use TLS", 0},
		{"TLS HTTP to plain", collecting(web, nil), "https", web, "not use TLS", 0},
		{"gRPC denied", collecting(rpc, nil, denied), "http", rpc, "bad token REDACTED for REDACTED\nThe server wants other credentials", 0},
		{"HTTP denied", collecting(web, nil, denied), "http", web, "bad token REDACTED for REDACTED\nThe server wants other credentials", 0},
		{"gRPC never ready", collecting(rpc, nil, unavailable), "http", rpc, "Unavailable: warming up", defaultTimeout},
		{"HTTP never ready", collecting(web, nil, unavailable), "http", web, "503 Service Unavailable: warming up", defaultTimeout},
		{"web page", page, "http", web, "web page\nNo OTLP receiver", 0},
		{"wrong path", serving(http.NotFound), "http", web, "No OTLP receiver", 0},
		{"redirect", login, "http", web, "/login\nRedirects are not followed", 0},
	} {
		fail := func(t *testing.T, n network) {
			address := test.server(t, n)
			_, err := export(t, n, Options{
				Endpoint: test.scheme + "://CANARY-user:CANARY-password@" + address + "?key=CANARY-query", Protocol: test.protocol,
				Headers: map[string]string{"x-auth": "Bearer CANARY-token"},
			}, sampleTrace(1))
			wantError(t, err, "cannot send to "+test.scheme+"://"+address, test.want)
		}
		t.Run(test.name, func(t *testing.T) {
			inMemory(t, func(t *testing.T, n *memory) {
				start := time.Now()
				fail(t, n)
				wantWait(t, start, test.wait)
			})
			if test.wait < defaultTimeout { // real sockets fail in more ways
				fail(t, loopback{})
			}
		})
	}
}

func TestGRPCPortThatSpeaksFirst(t *testing.T) {
	inMemory(t, func(t *testing.T, n *memory) {
		address := new(collector).start(t, n, protocolGRPC, nil)
		ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{
			// Holds the request back until the server's first frame has been read.
			GotConn: func(httptrace.GotConnInfo) { synctest.Wait() },
		})
		_, err := exporterOn(t, n, Options{Endpoint: "http://" + address, Protocol: protocolProtobuf}).Export(ctx, sampleTrace(1))
		wantError(t, err, "malformed HTTP response", "gRPC port")
	})
}

func TestRefusedConnection(t *testing.T) {
	eachProtocolInMemory(t, func(t *testing.T, n *memory, protocol string) {
		address, start := n.nextAddress().String(), time.Now()
		_, err := export(t, n, Options{Endpoint: address, Protocol: protocol, Timeout: time.Minute}, sampleTrace(1))
		wantError(t, err, address, "refused", "server is running")
		wantWait(t, start, 30*time.Second)
	})
}

func TestFailureHalfwaySaysHowMuchWasSent(t *testing.T) {
	c := &collector{replies: []reply{{}, {code: codes.Internal, message: "disk full"}}}
	_, err := export(t, loopback{}, Options{Endpoint: c.start(t, loopback{}, protocolGRPC, nil), Protocol: protocolGRPC}, sampleTrace(1000))
	wantError(t, err, "sent only", "of 3002 spans", "disk full")
}
