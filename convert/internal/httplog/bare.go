package httplog

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/token"
)

// bareDump is a dump with no heading, as the Heroku provider logs it. Nothing
// ties a response to its request.
//
//	POST /pipelines HTTP/1.1
//	HTTP/1.1 201 Created
var bareDump = Dialect{opens: opensBareDump, Read: readBareDump, lastResort: true, headless: true}

func opensBareDump(text string) bool {
	// Most lines fail here, without being searched to their end.
	if first, _, _ := strings.Cut(text[:min(len(text), 12)], " "); !isMethod(first) && !strings.HasPrefix(first, "HTTP/") {
		return false
	}
	line, _, _ := strings.Cut(text, "\n")
	_, ok := parseStartLine(line)
	return ok
}

func readBareDump(m Message) Entry {
	return readDump(m.Text, Pairing{Key: token.Hash("bare")})
}

// readDump reads a request or a response, whichever text holds.
func readDump(text string, pairing Pairing) Entry {
	w := parseWire(text)
	if w.method != "" {
		return w.request(pairing)
	}
	return w.response(pairing)
}
