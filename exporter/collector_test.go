package exporter

import (
	"compress/gzip"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// A reply is a collector's answer to one request. The zero value accepts it.
type reply struct {
	httpStatus int
	code       codes.Code
	rejected   int64
	message    string
	after      time.Duration
	never      bool // over gRPC only: wait until the client gives up
}

// A collector is an OTLP receiver on loopback.
type collector struct {
	ptraceotlp.UnimplementedGRPCServer
	replies []reply // in turn; the last one repeats

	mu       sync.Mutex
	requests int
	largest  int
	accepted map[[8]byte]int // how often each span was
	saved    []byte          // the accepted requests, as a file
	headers  http.Header
	url      string
}

// start serves on a free port and returns its address.
func (c *collector) start(t *testing.T, n network, protocol string, security *tls.Config) string {
	c.accepted = map[[8]byte]int{}
	listener := n.listen(t)
	if protocol == protocolGRPC {
		var options []grpc.ServerOption
		if security != nil {
			options = append(options, grpc.Creds(credentials.NewTLS(security)))
		}
		server := grpc.NewServer(options...)
		ptraceotlp.RegisterGRPCServer(server, c)
		go func() { _ = server.Serve(listener) }()
		t.Cleanup(server.Stop)
	} else {
		serveHTTP(t, listener, c, security)
	}
	return listener.Addr().String()
}

func serveHTTP(t *testing.T, listener net.Listener, handler http.Handler, security *tls.Config) {
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}, TLS: security}
	if security != nil {
		server.StartTLS()
	} else {
		server.Start()
	}
	t.Cleanup(server.Close)
}

func (c *collector) answer(request ptraceotlp.ExportRequest, headers http.Header) (reply, ptraceotlp.ExportResponse) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var r reply
	if len(c.replies) > 0 {
		r = c.replies[min(c.requests, len(c.replies)-1)]
	}
	c.requests++
	time.Sleep(r.after)
	c.headers, c.largest = headers, max(c.largest, len(must(request.MarshalProto())))
	response := ptraceotlp.NewExportResponse()
	if r.code == codes.OK {
		c.saved = append(c.saved, must(request.MarshalJSON())...)
		for _, group := range request.Traces().ResourceSpans().All() {
			for _, span := range group.ScopeSpans().At(0).Spans().All() {
				c.accepted[span.SpanID()]++
			}
		}
		response.PartialSuccess().SetRejectedSpans(r.rejected)
		response.PartialSuccess().SetErrorMessage(r.message)
	}
	return r, response
}

func (c *collector) Export(ctx context.Context, request ptraceotlp.ExportRequest) (ptraceotlp.ExportResponse, error) {
	headers := http.Header{}
	incoming, _ := metadata.FromIncomingContext(ctx)
	for name, values := range incoming {
		headers.Set(name, values[0])
	}
	headers.Set("Content-Encoding", grpc.ServerTransportStreamFromContext(ctx).(interface{ RecvCompress() string }).RecvCompress())
	r, response := c.answer(request, headers)
	if r.never {
		<-ctx.Done()
		return response, status.FromContextError(ctx.Err()).Err()
	}
	return response, status.Error(r.code, r.message)
}

func (c *collector) ServeHTTP(w http.ResponseWriter, from *http.Request) {
	body := io.Reader(from.Body)
	if from.Header.Get("Content-Encoding") == "gzip" {
		body = must(gzip.NewReader(body))
	}
	request, isJSON := ptraceotlp.NewExportRequest(), from.Header.Get("Content-Type") == "application/json"
	unmarshal, marshal := request.UnmarshalProto, ptraceotlp.ExportResponse.MarshalProto
	if isJSON {
		unmarshal, marshal = request.UnmarshalJSON, ptraceotlp.ExportResponse.MarshalJSON
	}
	content, err := io.ReadAll(body)
	if from.URL.Path != "/v1/traces" || err != nil || unmarshal(content) != nil {
		http.NotFound(w, from)
		return
	}
	c.mu.Lock()
	c.url = from.URL.String()
	c.mu.Unlock()
	r, response := c.answer(request, from.Header)
	if r.httpStatus != 0 {
		http.Error(w, r.message, r.httpStatus)
		return
	}
	w.Header().Set("Content-Type", from.Header.Get("Content-Type"))
	_, _ = w.Write(must(marshal(response)))
}

// An identity is a self-signed certificate for either end of a loopback connection.
type identity struct {
	certFile, keyFile string
	pair              tls.Certificate
	pool              *x509.CertPool
}

func newIdentity(t *testing.T) identity {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{NotAfter: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))})
	private := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})
	dir := t.TempDir()
	id := identity{filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem"), must(tls.X509KeyPair(cert, private)), x509.NewCertPool()}
	id.pool.AppendCertsFromPEM(cert)
	must(0, os.WriteFile(id.certFile, cert, 0o600))
	must(0, os.WriteFile(id.keyFile, private, 0o600))
	return id
}

func (id identity) server() *tls.Config { return &tls.Config{Certificates: []tls.Certificate{id.pair}} }
