package exporter

import (
	"context"
	"errors"
	"net"

	"golang.org/x/net/http2"
)

var errHTTP2 = errors.New("malformed HTTP response: the server speaks HTTP/2 unasked")

// refusingHTTP2 wraps a dialer so that a plain gRPC port gives errHTTP2. Such a
// server sends its settings without waiting for the request, and if they come
// first, net/http's error does not say what it read.
func refusingHTTP2(dial dialFunc) dialFunc {
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &sniffingConn{Conn: conn}, nil
	}
}

type sniffingConn struct {
	net.Conn
	sniffed bool
}

func (c *sniffingConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.sniffed || n == 0 {
		return n, err
	}
	c.sniffed = true
	// A frame starts with three bytes of length and one of type. No answer in
	// HTTP/1, TLS or SOCKS starts with a zero.
	if n > 3 && p[0] == 0 && http2.FrameType(p[3]) == http2.FrameSettings {
		return 0, errHTTP2
	}
	return n, err
}
