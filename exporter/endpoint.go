package exporter

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net"
	"net/url"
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
	c.url = parseEndpoint(endpoint)
	if c.url == nil { // not quoted, since it may hold a password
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
