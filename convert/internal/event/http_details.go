package event

import "strings"

const retryTransportPrefix = "Retry Transport: request attempt "

// apiDetails is the SDK's older logging transport, which Google, Okta, GitHub,
// Kubernetes and many more use. Nothing ties a response to its request.
//
//	Retry Transport: request attempt 1
//	Google API Request Details:
//	Google API Response Details:
var apiDetails = dialect{
	opens: func(text string) bool {
		line := firstLine(text)
		return strings.Contains(line, " API Request Details:") || strings.Contains(line, " API Response Details:") ||
			strings.HasPrefix(line, retryTransportPrefix)
	},
	read: func(d *Decoder, m message) {
		pairing := Pairing{Key: hash("details", m.Plugin)}
		line := firstLine(m.text)
		if retries, ok := strings.CutPrefix(line, retryTransportPrefix); ok {
			// Under concurrency the line may not be the next request's, so the
			// number is only a hint that some retry is coming.
			if n := number(strings.TrimSpace(retries)); n > 0 {
				d.retrying[pairing.Key] = n + 1
			}
			return
		}
		if w := parseWire(m.text); strings.Contains(line, " API Request") {
			r := d.wireRequest(m, w)
			r.Pairing, r.Attempt = pairing, d.takeAttempt(pairing.Key)
			d.emit(r)
		} else {
			r := d.wireResponse(m, w)
			r.Pairing = pairing
			d.emit(r)
		}
	},
}
