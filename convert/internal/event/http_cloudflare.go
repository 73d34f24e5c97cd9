package event

import "strings"

// cloudflare is the logging of the Cloudflare provider, 5.0 and later. The
// message starts with a newline, and calls follow each other within an RPC.
//
//	GET /client/v4/zones/023e105f4ecef8ad9ca31a8372d0c353 HTTP/1.1
//	> accept: application/json
//
//	< HTTP/2.0 200 OK
var cloudflare = dialect{
	opens: func(text string) bool {
		if !strings.HasPrefix(text, "\n") {
			return false
		}
		line, _, _ := strings.Cut(text[1:], "\n")
		return (&wire{}).parseStartLine(strings.TrimPrefix(line, "< "))
	},
	read: func(d *Decoder, m message) {
		pairing := Pairing{Key: hash("cloudflare")}
		if w := parseWire(m.text); w.method != "" {
			r := d.wireRequest(m, w)
			r.Pairing = pairing
			d.emit(r)
		} else {
			r := d.wireResponse(m, w)
			r.Pairing = pairing
			d.emit(r)
		}
	},
}
