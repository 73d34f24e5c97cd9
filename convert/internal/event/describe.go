package event

import (
	"regexp"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/secret"
	"github.com/tfspan/tfspan/convert/internal/shape"
)

// A describer gives requests the text that may go into a span. Like names, it
// keeps only what saves work.
type describer struct {
	names      names
	paths      map[string]restPath
	operations map[string]*Request // of which no more is known
}

// A restPath is a URL's path in the forms that may be kept.
type restPath struct{ scrubbed, template, kind string }

// forgetPaths is for when the run has a new secret.
func (d *describer) forgetPaths() { d.paths = nil }

const maxHostBytes = 253 + len(":65535")

// 192.0.2.145:8006, [::1]:4566, management.azure.com
var hostShape = regexp.MustCompile(`^(?:[A-Za-z0-9_.-]+|\[[0-9A-Fa-f:.]+\])(?::\d{1,5})?$`)

func (d *describer) request(r *httplog.Request, secrets *secret.Scrubber) *Request {
	e := &Request{Sent: r.Sent, Name: r.Method, Region: d.names.shaped(r.Region, shape.Region)}
	if e.Name == "" || e.Name == httplog.OtherMethod {
		e.Name = unknownRequest.Name
	}
	path := d.path(r.Path, secrets)
	if r.Operation != "" {
		e.Name = d.names.keep(r.Operation)
		e.Kind = e.Name
	} else if path.template != "" {
		e.Name, e.Kind = d.names.keep(e.Name+" "+path.template), path.kind
	}
	if host := d.names.shaped(r.Host, hostShape); host != "" && len(host) <= maxHostBytes {
		e.URL = d.names.keep(r.Scheme + "://" + host + path.scrubbed)
		if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
			host = host[:colon]
		}
		e.Host = strings.Trim(host, "[]")
	}
	return e
}

func (d *describer) path(path string, secrets *secret.Scrubber) restPath {
	if p, ok := d.paths[path]; ok || !strings.HasPrefix(path, "/") {
		return p
	}
	scrubbed := secrets.Path(path)
	template := httplog.Template(scrubbed)
	return remember(&d.paths, strings.Clone(path), restPath{scrubbed, d.names.keep(template), d.names.keep(httplog.Kind(template))})
}

var unknownRequest = &Request{Name: "HTTP"}

// requestOf returns what a response says of its request.
func (d *describer) requestOf(r *httplog.Response, secrets *secret.Scrubber) *Request {
	switch {
	case r.Request != nil:
		return d.request(r.Request, secrets)
	case r.Operation == "":
		return unknownRequest
	case d.operations[r.Operation] == nil:
		name := d.names.keep(r.Operation)
		return remember(&d.operations, name, &Request{Name: name})
	}
	return d.operations[r.Operation]
}
