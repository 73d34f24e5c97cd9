package exporter

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/http/httpguts"
)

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
		if !ok || err != nil || !isHeader(name, value) {
			return fmt.Errorf("entry %d of %s is not name=value with a percent-encoded value", i+1, variable)
		}
		c.setHeader(name, value)
	}
	for name, value := range opts.Headers {
		if !isHeader(name, value) {
			return errors.New("a header is not name=value, or holds a character that HTTP forbids")
		}
		c.setHeader(name, value)
	}
	for _, value := range c.headers {
		c.secrets = append(c.secrets, value)
		if _, token, ok := strings.Cut(value, " "); ok { // Bearer eyJhbGci
			c.secrets = append(c.secrets, token)
		}
	}
	return nil
}

func isHeader(name, value string) bool {
	return httpguts.ValidHeaderFieldName(strings.TrimSpace(name)) && httpguts.ValidHeaderFieldValue(strings.TrimSpace(value))
}

func (c *config) setHeader(name, value string) {
	c.headers[strings.ToLower(strings.TrimSpace(name))] = strings.TrimSpace(value)
}
