package exporter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/test/bufconn"

	"github.com/tfspan/tfspan/spans"
)

// A network carries a test's connections.
type network interface {
	listen(t *testing.T) net.Listener
	exporter(c *config) *Exporter
}

func exporterOn(t *testing.T, n network, opts Options) *Exporter {
	e := n.exporter(must(resolve(opts)))
	t.Cleanup(func() { e.Close() })
	return e
}

func export(t *testing.T, n network, opts Options, trace *spans.Trace) (Receipt, error) {
	return exporterOn(t, n, opts).Export(t.Context(), trace)
}

// loopback is real sockets, for tests that wait for no timeout.
type loopback struct{}

func (loopback) listen(t *testing.T) net.Listener {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	return listener
}

// exporter has a timeout beyond the reach of a slow machine, and no patience
// for a fault whose cause it knows.
func (loopback) exporter(c *config) *Exporter {
	impatient := *c
	c.timeout, c.patience, impatient.patience = time.Hour, time.Hour, 0
	e := must(newExporter(c))
	e.recorder.config = &impatient
	return e
}

// inMemory runs a test on a fake clock, which moves only while every goroutine
// waits. A real socket would hold that clock still.
func inMemory(t *testing.T, test func(*testing.T, *memory)) {
	synctest.Test(t, func(t *testing.T) { test(t, new(memory)) })
}

// memory is a network with no sockets.
type memory struct {
	mu        sync.Mutex
	listeners []memoryListener
}

// nextAddress is where the next listener will be. Until then it refuses.
func (m *memory) nextAddress() net.Addr {
	m.mu.Lock()
	defer m.mu.Unlock()
	return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 5000 + len(m.listeners)}
}

func (m *memory) listen(t *testing.T) net.Listener {
	listener := memoryListener{bufconn.Listen(64 << 10), m.nextAddress()}
	t.Cleanup(func() { listener.Close() })
	m.mu.Lock()
	defer m.mu.Unlock()
	m.listeners = append(m.listeners, listener)
	return listener
}

func (m *memory) exporter(c *config) *Exporter {
	c.dial = m.dial
	return must(newExporter(c))
}

func (m *memory) dial(ctx context.Context, network, address string) (net.Conn, error) {
	m.mu.Lock()
	listeners := m.listeners
	m.mu.Unlock()
	for _, listener := range listeners {
		if listener.address.String() == address {
			conn, err := listener.DialContext(ctx)
			if err != nil {
				return nil, fmt.Errorf("dial %s: %w", address, err)
			}
			return memoryConn{conn}, nil
		}
	}
	return nil, &net.OpError{Op: "dial", Net: network, Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}
}

type memoryListener struct {
	*bufconn.Listener
	address net.Addr
}

func (l memoryListener) Addr() net.Addr { return l.address }

// A memoryConn drops what is written after the server has hung up, so that the
// server's last words always reach the client.
type memoryConn struct{ net.Conn }

func (c memoryConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	if errors.Is(err, io.ErrClosedPipe) {
		return len(p), nil
	}
	return n, err
}
