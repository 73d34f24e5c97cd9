package httplog

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/token"
)

// A wire is an HTTP message as net/http/httputil dumps it.
type wire struct {
	method, target string // of a request
	status         int    // of a response
	headers        []string
	body           string
}

// parseWire finds the dump in text. It does not rely on the blank line after
// the headers, which saved logs lose or double.
func parseWire(text string) wire {
	var w wire
	started := false
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		line = strings.TrimSpace(strings.TrimLeft(line, "<> "))
		switch {
		case !started:
			w, started = parseStartLine(line)
		case isHeaderLine(line) && text[0] != '{':
			w.headers = append(w.headers, line)
		case isRule(line) && len(w.headers) > 0:
			return w
		case line != "" && w.body == "":
			// Headers can still follow if this was a stray line.
			w.body = beforeRule(text)
			if len(w.headers) > 0 && strings.ContainsAny(line[:1], `{["`) {
				return w
			}
		}
		text = rest
		if len(w.headers) > 100 {
			break
		}
	}
	return w
}

// isRule reports whether a line is the kind that closes a dump. What follows may
// be terminal output.
//
//	============================= End AzureAD Request =============================
func isRule(line string) bool {
	return strings.HasPrefix(line, "========") || strings.HasPrefix(line, "--------")
}

func beforeRule(text string) string {
	end := 0
	for line := range strings.Lines(text) {
		if isRule(line) {
			break
		}
		end += len(line)
	}
	return text[:end]
}

// GET /beta/groups/65b75241 HTTP/1.1
// HTTP/2.0 404 Not Found
func parseStartLine(line string) (w wire, ok bool) {
	first, rest, _ := strings.Cut(line, " ")
	second, third, _ := strings.Cut(rest, " ")
	switch {
	case strings.HasPrefix(first, "HTTP/") && len(second) == 3 && shape.IsNumber(second):
		return wire{status: shape.Number(second)}, true
	case strings.HasPrefix(third, "HTTP/") && isMethod(first):
		return wire{method: first, target: second}, true
	}
	return wire{}, false
}

// isMethod goes by shape, since servers make up methods of their own.
func isMethod(word string) bool {
	return len(word) >= 3 && len(word) <= 10 && strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

func isHeaderLine(line string) bool {
	name, _, ok := strings.Cut(line[:min(len(line), 96)], ": ")
	return ok && name != "" && !strings.ContainsFunc(name, shape.IsOutsideName)
}

func (w *wire) header(name string) string {
	for _, line := range w.headers {
		if len(line) > len(name) && line[len(name)] == ':' && strings.EqualFold(line[:len(name)], name) {
			return strings.TrimSpace(line[len(name)+1:])
		}
	}
	return ""
}

func (w *wire) request(pairing Pairing) *Request {
	r := NewRequest(w.method, w.header("Host"), w.target, w.body)
	r.Pairing = pairing
	return r
}

func (w *wire) response(pairing Pairing) *Response {
	r := newResponse(pairing, w.status, w.header("X-Amzn-Errortype"), w.body)
	r.Tokens = bodyTokens(w.body)
	r.readNames(w.body)
	r.readHeaders(w.header)
	return r
}

// cutRequestLine finds the first line of text that is a method and a URL.
//
//	GET https://graph.microsoft.com/beta/groups/65b75241
func cutRequestLine(text string) (method, url string) {
	for line := range strings.SplitSeq(text, "\n") {
		method, url, _ := strings.Cut(strings.TrimSpace(line), " ")
		if isMethod(method) && (strings.HasPrefix(url, "http") || strings.HasPrefix(url, "/")) {
			url, _, _ = strings.Cut(url, " ")
			return method, url
		}
	}
	return "", ""
}

// urlKey is the Pairing of a dialect whose responses name their URL. It leaves
// out the host, which a request's dump has on another line.
func urlKey(dialect, url string) Pairing {
	if _, rest, absolute := strings.Cut(url, "://"); absolute && !strings.HasPrefix(url, "/") {
		url = rest[strings.IndexAny(rest+"/", "/?"):]
	}
	return Pairing{Key: token.Hash(dialect, strings.TrimPrefix(url, "/"))}
}

// firstLine returns the start of text's first line, where a dialect's marker is.
func firstLine(text string) string {
	line, _, _ := strings.Cut(text[:min(len(text), 160)], "\n")
	return line
}
