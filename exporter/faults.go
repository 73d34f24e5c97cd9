package exporter

import (
	"regexp"
	"slices"
	"strings"
)

// A cause is a likely reason for faults that match a pattern. Text is all there
// is to go by, since gRPC flattens the errors of its transport.
type cause struct {
	pattern  *regexp.Regexp
	patience float64 // the part of [config.patience] for which a retry is worth making; 1 is until the timeout
	advice   func(*config) string
}

func say(advice string) func(*config) string { return func(*config) string { return advice } }

// The first match wins.
var causes = []cause{
	// the answer is not OTLP: {"error":"unauthorized"}
	{regexp.MustCompile(`^` + errNotOTLP.Error()), 0,
		say("Something other than an OTLP receiver answered, such as a proxy that wants a login: check the endpoint and the headers")},
	// the answer is a web page
	{regexp.MustCompile(`^` + errWebPage.Error()), 0,
		say("No OTLP receiver answered: check the port (usually 4318, not that of the web UI) and the path, or the headers if that is a login page")},
	// HTTP 401 Unauthorized · gRPC PermissionDenied: no org id
	{regexp.MustCompile(`^HTTP 40[137]|^gRPC (Unauthenticated|PermissionDenied)`), 0,
		say("The server wants other credentials: check the headers (OTEL_EXPORTER_OTLP_HEADERS)")},
	// HTTP 413 Request Entity Too Large · grpc: received message larger than max (912 vs. 100)
	{regexp.MustCompile(`^HTTP 413|larger than max`), 0,
		say("The server takes only small requests: raise its limit to 2 MB")},
	// HTTP 429 Too Many Requests · gRPC ResourceExhausted: RATE_LIMITED
	{regexp.MustCompile(`^HTTP 429|^gRPC ResourceExhausted`), 1,
		say("The server is limiting what it takes: try again later, raise the timeout or prune short spans")},
	// HTTP 302 Found to https://login.example.com/
	{regexp.MustCompile(`^HTTP 3`), 0,
		say("Redirects are not followed: give the final URL, or credentials if that is a login page")},
	// HTTP 400 Bad Request: Client sent an HTTP request to an HTTPS server.
	{regexp.MustCompile(`HTTP request (was sent )?to (an )?HTTPS`), 0,
		say("The server expects TLS: use https://")},
	// tls: first record does not look like a TLS handshake
	{regexp.MustCompile(`does not look like a TLS handshake|HTTP response to HTTPS client`), 0,
		say("The server does not use TLS: use http://")},
	// tls: failed to verify certificate: x509: certificate signed by unknown authority
	{regexp.MustCompile(`x509: `), 0,
		say("The server's certificate is not trusted for this name: OTEL_EXPORTER_OTLP_CERTIFICATE names its authority's PEM file")},
	// remote error: tls: certificate required
	{regexp.MustCompile(`tls: (certificate required|bad certificate|unknown certificate|expired certificate)`), 0,
		say("The server wants a client certificate that it trusts: set OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE and OTEL_EXPORTER_OTLP_CLIENT_KEY")},
	// malformed HTTP response "\x00\x00\x06\x04" · HTTP 415 Unsupported Media Type: invalid gRPC request content-type
	{regexp.MustCompile(`malformed HTTP (response|status)|invalid gRPC request`), 0,
		say("This looks like a gRPC port: use the protocol grpc, or the server's HTTP port, usually 4318")},
	// error reading server preface: http2: frame too large · unexpected HTTP status code received from server: 404
	{regexp.MustCompile(`frame too large|looked like an HTTP/1.1 header|received from server: 40[045]|unexpected content-type "text/html[^;"]*(;[^"]*)?"$|no application protocol|missing selected ALPN`), 0,
		say("This looks like an HTTP port: use the protocol http/protobuf, or the server's gRPC port, usually 4317")},
	// HTTP 404 Not Found · gRPC Unimplemented: unknown service
	{regexp.MustCompile(`^HTTP 40[45]|^gRPC Unimplemented`), 0,
		say("No OTLP receiver is there: check the port (usually 4317 for gRPC and 4318 for HTTP, not that of the web UI) and the path")},
	// dial tcp: lookup jaeger: no such host · name resolver error: produced zero addresses
	{regexp.MustCompile(`no such host|produced zero addresses|lookup `), 0.5,
		say("The host name does not resolve: check the endpoint")},
	// dial tcp 127.0.0.1:4317: connect: connection refused · the target machine actively refused it · dial unix /run/otel.sock: connect: no such file or directory
	{regexp.MustCompile(`connection refused|actively refused|no route to host|network is unreachable|dial unix `), 0.5, adviseOnRefusal},
	// error reading server preface: EOF · read: connection reset by peer
	{regexp.MustCompile(`server preface|EOF$|connection reset|broken pipe|forcibly closed|closed (network |idle )?connection|connection broken|could not be established`), 0.5, adviseOnHangUp},
}

func findCause(fault string) *cause {
	if i := slices.IndexFunc(causes, func(c cause) bool { return c.pattern.MatchString(fault) }); i >= 0 {
		return &causes[i]
	}
	return nil
}

func adviseOnRefusal(c *config) string {
	if c.isDefault {
		return "Nothing listens at the default endpoint: start Jaeger or a Collector, or give an endpoint (OTEL_EXPORTER_OTLP_ENDPOINT)"
	}
	return "Nothing can be reached there: check that the server is running, and its address"
}

func adviseOnHangUp(c *config) string {
	security, protocol := "expect TLS (https://)", "be a gRPC port"
	if c.tls != nil {
		security = "not use TLS (http://), want a client certificate"
	}
	if c.protocol == protocolGRPC {
		protocol = "be an HTTP port (protocol http/protobuf)"
	}
	return "The server hung up: it may " + security + " or " + protocol
}

// quote makes a server's words fit for an error: one short line, without the
// credentials that some servers repeat.
func (c *config) quote(text string) string {
	const shortestSecret, limit = 4, 300
	longestFirst := slices.SortedFunc(slices.Values(c.secrets), func(a, b string) int { return len(b) - len(a) })
	for _, secret := range longestFirst {
		if len(secret) >= shortestSecret { // hiding a tenant id of "1" would garble the rest
			text = strings.ReplaceAll(text, secret, "REDACTED")
		}
	}
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > limit {
		text = text[:limit] + "..."
	}
	return validUTF8(text)
}
