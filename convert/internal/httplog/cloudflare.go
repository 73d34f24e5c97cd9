package httplog

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/token"
)

// cloudflare is the logging of the Cloudflare provider, 5.0 and later. The
// message starts with a newline, and calls follow each other within an RPC.
//
//	GET /client/v4/zones/023e105f4ecef8ad9ca31a8372d0c353 HTTP/1.1
//	> accept: application/json
//
//	< HTTP/2.0 200 OK
var cloudflare = Dialect{opens: opensCloudflare, Read: readCloudflare}

func opensCloudflare(text string) bool {
	if !strings.HasPrefix(text, "\n") {
		return false
	}
	line, _, _ := strings.Cut(text[1:], "\n")
	_, ok := parseStartLine(strings.TrimPrefix(line, "< "))
	return ok
}

func readCloudflare(m Message) Entry {
	return readDump(m.Text, Pairing{Key: token.Hash("cloudflare")})
}
