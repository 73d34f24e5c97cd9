package exporter

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
)

// A droppingListener closes its first connection after reading some bytes of it.
type droppingListener struct {
	net.Listener
	after   int64
	dropped bool
}

func (l *droppingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil || l.dropped {
		return conn, err
	}
	l.dropped = true
	return &droppingConn{conn, l.after}, nil
}

type droppingConn struct {
	net.Conn
	left int64
}

func (c *droppingConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p[:min(int64(len(p)), c.left)])
	c.left -= int64(n)
	if c.left == 0 {
		c.Close()
	}
	return n, err
}

// A fixedListener is loopback for a server whose listener is made already.
type fixedListener struct {
	loopback
	listener net.Listener
}

func (f fixedListener) listen(*testing.T) net.Listener { return f.listener }

// patiently sends over real sockets, with time to retry on a slow machine.
func patiently(t *testing.T, opts Options) error {
	opts.Timeout = time.Minute
	e := must(New(opts))
	defer e.Close()
	_, err := e.Export(t.Context(), sampleTrace(300))
	return err
}

func TestConnectionDroppedInMidRequestIsRetried(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		t.Parallel()
		for _, after := range []int64{0, 100, 5000, 100_000} {
			c, n := new(collector), fixedListener{listener: &droppingListener{Listener: loopback{}.listen(t), after: after}}
			if err := patiently(t, Options{Endpoint: c.start(t, n, protocol, nil), Protocol: protocol}); err != nil {
				t.Fatalf("dropped after %d bytes: %v", after, err)
			}
			c.wantEachSpanOnce(t, sampleTrace(300))
		}
	})
}

// The client alone never retries a stream that HTTP/2 resets.
func TestResetStreamIsRetried(t *testing.T) {
	id := newIdentity(t)
	t.Setenv("OTEL_EXPORTER_OTLP_CERTIFICATE", id.certFile)
	var requests atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 1 {
			panic(http.ErrAbortHandler)
		}
		_, _ = io.Copy(io.Discard, r.Body)
	}))
	server.EnableHTTP2, server.TLS = true, &tls.Config{Certificates: []tls.Certificate{id.pair}}
	server.StartTLS()
	defer server.Close()
	if err := patiently(t, Options{Endpoint: server.URL}); err != nil || requests.Load() != 2 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}

func TestGRPCTargetsAreReached(t *testing.T) {
	t.Chdir(t.TempDir()) // a socket's path must be short
	byName, bySocket := new(collector), new(collector)
	bySocket.start(t, fixedListener{listener: must(net.Listen("unix", "otlp.sock"))}, protocolGRPC, nil)
	for target, c := range map[string]*collector{"dns:///" + byName.start(t, loopback{}, protocolGRPC, nil): byName, "unix:otlp.sock": bySocket} {
		must(export(t, loopback{}, Options{Endpoint: target}, sampleTrace(1)))
		c.wantEachSpanOnce(t, sampleTrace(1))
	}
	_, err := export(t, loopback{}, Options{Endpoint: "unix:missing.sock"}, sampleTrace(1))
	wantError(t, err, "cannot send to unix:missing.sock", "server is running")
}

func TestTimeoutOfZeroIsNoLimit(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "0")
	eachProtocolInMemory(t, func(t *testing.T, n *memory, protocol string) {
		replies := make([]reply, 40, 41)
		for i := range replies {
			replies[i] = reply{httpStatus: http.StatusTooManyRequests, code: codes.Unavailable}
		}
		c := &collector{replies: append(replies, reply{after: time.Hour})}
		must(export(t, n, Options{Endpoint: c.start(t, n, protocol, nil), Protocol: protocol}, sampleTrace(1)))

		start := time.Now() // but nobody waits for ever on a server that is not there
		_, err := export(t, n, Options{Endpoint: n.nextAddress().String(), Protocol: protocol}, sampleTrace(1))
		wantError(t, err, "refused")
		wantWait(t, start, defaultTimeout/2)
	})
}
