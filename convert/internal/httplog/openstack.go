package httplog

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/token"
)

// openStack is the logging of Gophercloud, which OS_DEBUG turns on. Nothing ties
// a response to its request. Headers and body follow in messages of their own,
// whose later lines are gathered with this one.
//
//	OpenStack Request URL: POST https://compute.example.com/v2.1/os-keypairs
//	OpenStack Response Code: 200
var openStack = Dialect{opens: opensOpenStack, Read: readOpenStack, headless: true}

// Some releases spell it "Openstack".
func cutOpenStack(text string) (rest string, ok bool) {
	const name = "OpenStack "
	if len(text) < len(name) || !strings.EqualFold(text[:len(name)], name) {
		return "", false
	}
	return text[len(name):], true
}

func opensOpenStack(text string) bool {
	rest, ok := cutOpenStack(text)
	return ok && (strings.HasPrefix(rest, "Request URL: ") || strings.HasPrefix(rest, "Response Code: "))
}

func readOpenStack(m Message) Entry {
	text, _ := cutOpenStack(m.Text)
	line, rest, _ := strings.Cut(text, "\n")
	var body strings.Builder
	for line := range strings.Lines(rest) {
		if !isHeaderLine(line) {
			body.WriteString(line)
		}
	}
	pairing := Pairing{Key: token.Hash("openstack")}
	if target, ok := strings.CutPrefix(line, "Request URL: "); ok {
		method, url := cutRequestLine(target)
		r := NewRequest(method, "", url, body.String())
		r.Pairing = pairing
		return r
	}
	w := wire{status: shape.Number(strings.TrimSpace(strings.TrimPrefix(line, "Response Code: "))), body: body.String()}
	return w.response(pairing)
}
