package event

import (
	"strings"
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
			started = w.parseStartLine(line)
		case isHeaderLine(line) && text[0] != '{':
			w.headers = append(w.headers, line)
		case line != "" && w.body == "":
			// Headers can still follow if this was a stray line.
			if w.body = text; len(w.headers) > 0 && strings.ContainsAny(line[:1], `{["`) {
				return w
			}
		}
		if text = rest; len(w.headers) > 100 {
			break
		}
	}
	return w
}

// GET /beta/groups/65b75241 HTTP/1.1
// HTTP/2.0 404 Not Found
func (w *wire) parseStartLine(line string) bool {
	first, rest, _ := strings.Cut(line, " ")
	second, third, _ := strings.Cut(rest, " ")
	switch {
	case strings.HasPrefix(first, "HTTP/") && len(second) == 3 && isNumber(second):
		w.status = number(second)
	case strings.HasPrefix(third, "HTTP/") && isMethod(first):
		w.method, w.target = first, second
	default:
		return false
	}
	return true
}

// isMethod goes by shape, since servers make up methods of their own.
func isMethod(word string) bool {
	return len(word) >= 3 && len(word) <= 10 && strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

func isHeaderLine(line string) bool {
	name, _, ok := strings.Cut(line[:min(len(line), 96)], ": ")
	return ok && name != "" && !strings.ContainsFunc(name, isOutsideName)
}

func (w *wire) header(name string) string {
	for _, line := range w.headers {
		if len(line) > len(name) && line[len(name)] == ':' && strings.EqualFold(line[:len(name)], name) {
			return strings.TrimSpace(line[len(name)+1:])
		}
	}
	return ""
}

// wireRequest describes the request in a dump.
func (d *Decoder) wireRequest(m message, w wire) *Request {
	r := d.newRequest(m.Origin, w.method, w.header("Host"), w.target, w.body)
	r.Pos = m.Pos
	return r
}

// wireResponse describes the response in a dump.
func (d *Decoder) wireResponse(m message, w wire) *Response {
	r := d.newResponse(m, w.status, w.header("X-Amzn-Errortype")+w.body[:min(len(w.body), 4096)])
	r.Tokens = d.responseTokens(w.body)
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
	return Pairing{Key: hash(dialect, strings.TrimPrefix(url, "/"))}
}

// firstLine returns the start of text's first line, where a dialect's marker is.
func firstLine(text string) string {
	line, _, _ := strings.Cut(text[:min(len(text), 160)], "\n")
	return line
}
