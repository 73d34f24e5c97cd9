package exporter

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"
)

func (c *config) resolveEndpoint(opts Options) error {
	protocol, _ := setting("PROTOCOL")
	c.protocol = strings.ToLower(cmp.Or(opts.Protocol, protocol))
	switch c.protocol {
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
	c.isDefault = endpoint == ""
	if c.isDefault {
		endpoint = "localhost:4318"
		if c.protocol == "" || c.protocol == protocolGRPC {
			endpoint = "localhost:4317"
		}
	}
	if host, ok := targetHost(endpoint); ok {
		return c.resolveTarget(endpoint, host, source)
	}
	c.url = parseEndpoint(endpoint)
	if c.url == nil { // not quoted, since it may hold a password
		return fmt.Errorf("%s is not of the form http://host:port, https://host:port, host:port, dns:///host:port or unix:///path", source)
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

var (
	// dns:///otel.example.com:4317 · dns://10.0.0.2/otel:4317 · dns:otel:4317
	dnsTarget = regexp.MustCompile(`^dns:(?://[^/@]*/)?([^/@?#]+)$`)
	// unix:///run/otel.sock · unix:otel.sock · unix-abstract:otel
	socketTarget = regexp.MustCompile(`^unix(?:-abstract)?:(?:///)?/?[^/]`)
	// dns:4317, where dns is a host
	hostAndPort = regexp.MustCompile(`^[a-z-]+:\d+$`)
)

// targetHost reports whether an endpoint is in gRPC's own syntax, and returns
// the host and any port that it names.
func targetHost(endpoint string) (host string, ok bool) {
	if hostAndPort.MatchString(endpoint) {
		return "", false
	}
	if match := dnsTarget.FindStringSubmatch(endpoint); match != nil {
		return match[1], true
	}
	return "localhost", socketTarget.MatchString(endpoint)
}

// resolveTarget chooses TLS as for an endpoint with no scheme.
func (c *config) resolveTarget(target, host, source string) error {
	if c.protocol != "" && c.protocol != protocolGRPC {
		return fmt.Errorf("%s is a gRPC target, and the protocol is %s", source, c.protocol)
	}
	c.target, c.protocol, c.url = target, protocolGRPC, parseEndpoint(host)
	if c.url == nil {
		return fmt.Errorf("%s is not of the form dns:///host:port", source)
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
