package event

import (
	"strings"
	"time"
)

// azapi is the logging of the Azure SDK for Go. A response repeats its request.
//
//	Jul 21 15:14:42.840113 Request: ==> OUTGOING REQUEST (Try=1)
//	   GET https://management.azure.com/subscriptions/…
//
//	Jul 21 15:14:43.693287 Response: ==> REQUEST/RESPONSE (Try=1/852.9ms, OpTime=852.9ms) -- RESPONSE RECEIVED
//	   GET https://management.azure.com/subscriptions/…
//	   RESPONSE Status: 200 OK
var azapi = dialect{
	opens: func(text string) bool {
		_, marker, _ := strings.Cut(firstLine(text), "==> ")
		return strings.HasPrefix(marker, "OUTGOING REQUEST") || strings.HasPrefix(marker, "REQUEST/RESPONSE")
	},
	read: func(d *Decoder, m message) {
		line := firstLine(m.text)
		_, try, _ := strings.Cut(line, "(Try=")
		attempt, took, _ := strings.Cut(try[:strings.IndexAny(try+")", ",[)")], "/")
		method, url := cutRequestLine(m.text)
		request := d.newRequest(m.Origin, method, "", url, "")
		request.Pos, request.Pairing, request.Attempt = m.Pos, urlKey("azapi "+method, url), number(attempt)
		if strings.Contains(line, "OUTGOING") {
			d.emit(request)
			return
		}
		_, response, _ := strings.Cut(m.text, "RESPONSE Status: ")
		r := d.newResponse(m, number(response[:min(3, len(response))]), response)
		if strings.Contains(line, "REQUEST ERROR") {
			r.ErrorType = NoResponse
		}
		r.Pairing, r.Request = request.Pairing, request
		r.Duration, _ = time.ParseDuration(took)
		d.emit(r)
	},
}
