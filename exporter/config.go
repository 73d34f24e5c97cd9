package exporter

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

// Options say where and how to send. Each one left at its zero value is taken
// from OTEL_EXPORTER_OTLP_TRACES_* or else OTEL_EXPORTER_OTLP_*, as are the
// compression and the certificates. With nothing set, traces go by plain gRPC
// to localhost:4317.
type Options struct {
	// Endpoint is a URL or a host:port. Over HTTP, /v1/traces is added to its
	// path unless it ends with that. Credentials in it are sent as Basic
	// authorization.
	Endpoint string
	// Protocol is "grpc", "http/protobuf" or "http/json". The default is gRPC
	// on port 4317 and http/protobuf on any other.
	Protocol string
	// Headers are added to those of the environment. No error shows their values.
	Headers map[string]string
	// Timeout limits each batch with all of its retries. The default is 10 s.
	Timeout time.Duration
}

const (
	protocolGRPC     = "grpc"
	protocolProtobuf = "http/protobuf"
	protocolJSON     = "http/json"
	tracesPath       = "/v1/traces"
	defaultTimeout   = 10 * time.Second
)

// A config is the options and the environment, resolved. The OpenTelemetry
// clients can read the environment too, but they pass over a bad value and do
// not choose a protocol.
type config struct {
	url       *url.URL // with no credentials
	isDefault bool
	protocol  string
	headers   map[string]string // by lower-case name
	secrets   []string
	timeout   time.Duration
	gzip      bool
	tls       *tls.Config // nil when plain
}

// setting returns the value of an OTLP variable and the name it was found under.
func setting(suffix string) (value, name string) {
	for _, name = range []string{"OTEL_EXPORTER_OTLP_TRACES_" + suffix, "OTEL_EXPORTER_OTLP_" + suffix} {
		if value = strings.TrimSpace(os.Getenv(name)); value != "" {
			break
		}
	}
	return value, name
}

func resolve(opts Options) (*config, error) {
	c := &config{headers: map[string]string{}}
	for _, step := range []func(Options) error{c.resolveEndpoint, c.resolveTLS, c.resolveHeaders, c.resolveTuning} {
		if err := step(opts); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *config) resolveEndpoint(opts Options) error {
	protocol, _ := setting("PROTOCOL")
	switch c.protocol = strings.ToLower(cmp.Or(opts.Protocol, protocol)); c.protocol {
	case "", protocolGRPC, protocolProtobuf, protocolJSON:
	case "http":
		c.protocol = protocolProtobuf
	default:
		return fmt.Errorf("unknown protocol %q: use grpc, http/protobuf or http/json", c.protocol)
	}

	endpoint, source := setting("ENDPOINT")
	if opts.Endpoint != "" {
		endpoint, source = opts.Endpoint, "the endpoint"
	}
	if c.isDefault = endpoint == ""; c.isDefault {
		endpoint = "localhost:4318"
		if c.protocol == "" || c.protocol == protocolGRPC {
			endpoint = "localhost:4317"
		}
	}
	if c.url = parseEndpoint(endpoint); c.url == nil { // not quoted, since it may hold a password
		return fmt.Errorf("%s is not of the form http://host:port, https://host:port or host:port", source)
	}
	if user := c.url.User; user != nil {
		password, _ := user.Password()
		c.secrets = append(c.secrets, user.Username(), password)
		c.headers["authorization"] = "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
		c.url.User = nil
	}
	for _, values := range c.url.Query() {
		c.secrets = append(c.secrets, values...)
	}

	if c.protocol == "" {
		c.protocol = protocolProtobuf
		if c.url.Port() == "4317" {
			c.protocol = protocolGRPC
		}
	}
	switch isExact := source == "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"; {
	case c.protocol == protocolGRPC:
		c.url = &url.URL{Scheme: c.url.Scheme, Host: c.url.Host}
	case !isExact && !strings.HasSuffix(strings.TrimSuffix(c.url.Path, "/"), tracesPath):
		c.url.Path = strings.TrimSuffix(c.url.Path, "/") + tracesPath
	}
	return nil
}

// parseEndpoint returns nil for what is not an endpoint.
func parseEndpoint(endpoint string) *url.URL {
	hasScheme := strings.Contains(endpoint, "://")
	if !hasScheme {
		endpoint = "https://" + endpoint
	}
	u, err := url.Parse(endpoint)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil
	}
	// An unescaped / ? or # in a password makes the user name pass for the host.
	if u.User == nil && strings.Contains(endpoint, "@") {
		return nil
	}
	if !hasScheme && isPlainByDefault(u.Hostname()) {
		u.Scheme = "http"
	}
	return u
}

// isPlainByDefault decides for an endpoint that has no scheme.
func isPlainByDefault(host string) bool {
	if insecure, _ := setting("INSECURE"); insecure != "" {
		return strings.EqualFold(insecure, "true")
	}
	authority, _ := setting("CERTIFICATE")
	client, _ := setting("CLIENT_CERTIFICATE")
	return authority+client == "" && (host == "localhost" || net.ParseIP(host).IsLoopback())
}

func (c *config) resolveTLS(Options) error {
	if c.url.Scheme == "http" {
		return nil
	}
	c.tls = &tls.Config{MinVersion: tls.VersionTLS12}
	if path, name := setting("CERTIFICATE"); path != "" {
		pem, err := os.ReadFile(path)
		if err != nil {
			return unreadable(name, err)
		}
		c.tls.RootCAs = x509.NewCertPool()
		if !c.tls.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("%s: %s holds no PEM certificate", name, path)
		}
	}
	certPath, certName := setting("CLIENT_CERTIFICATE")
	keyPath, keyName := setting("CLIENT_KEY")
	if (certPath == "") != (keyPath == "") {
		return fmt.Errorf("%s and %s must be set together", certName, keyName)
	}
	if certPath != "" {
		pair, err := tls.LoadX509KeyPair(certPath, keyPath)
		if err != nil {
			return unreadable(certName+" and "+keyName, err)
		}
		c.tls.Certificates = []tls.Certificate{pair}
	}
	return nil
}

// unreadable leaves out the path, since a common slip is to set the variable to
// the key itself.
func unreadable(variable string, err error) error {
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s must name readable PEM files: %w", variable, err)
}

// resolveHeaders quotes no name either: in "Authorization: Basic dXNlcg==" the
// secret comes before the first equals sign.
func (c *config) resolveHeaders(opts Options) error {
	list, variable := setting("HEADERS")
	for i, pair := range strings.Split(list, ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		name, value, ok := strings.Cut(pair, "=")
		value, err := url.PathUnescape(value)
		if !ok || err != nil || !c.addHeader(name, value) {
			return fmt.Errorf("entry %d of %s is not name=value with a percent-encoded value", i+1, variable)
		}
	}
	for name, value := range opts.Headers {
		if !c.addHeader(name, value) {
			return errors.New("a header is not name=value, or holds a character that HTTP forbids")
		}
	}
	for _, value := range c.headers {
		c.secrets = append(c.secrets, value)
		if _, token, ok := strings.Cut(value, " "); ok { // Bearer eyJhbGci
			c.secrets = append(c.secrets, token)
		}
	}
	return nil
}

func (c *config) addHeader(name, value string) bool {
	name, value = strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)
	c.headers[name] = value
	return httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(value)
}

func (c *config) resolveTuning(opts Options) error {
	c.timeout = opts.Timeout
	if value, name := setting("TIMEOUT"); value != "" && c.timeout == 0 {
		ms, err := strconv.ParseUint(value, 10, 32)
		if err != nil {
			return fmt.Errorf("%s must be a number of milliseconds, not %q", name, value)
		}
		c.timeout = time.Duration(ms) * time.Millisecond
	}
	if c.timeout < 0 {
		return errors.New("the timeout cannot be negative")
	}
	c.timeout = cmp.Or(c.timeout, defaultTimeout)

	value, name := setting("COMPRESSION")
	if c.gzip = strings.EqualFold(value, "gzip"); !c.gzip && value != "" && !strings.EqualFold(value, "none") {
		return fmt.Errorf("%s must be gzip or none, not %q", name, value)
	}
	return nil
}

// String returns the endpoint without anything secret.
func (c *config) String() string {
	return fmt.Sprintf("%s://%s%s (%s)", c.url.Scheme, c.url.Host, c.url.EscapedPath(), c.protocol)
}
