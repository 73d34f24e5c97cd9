package httplog

import (
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/shape"
)

// azapi is the logging of the Azure SDK for Go. A response repeats its request.
//
//	Jul 21 15:14:42.840113 Request: ==> OUTGOING REQUEST (Try=1)
//	   GET https://management.azure.com/subscriptions/…
//
//	Jul 21 15:14:43.693287 Response: ==> REQUEST/RESPONSE (Try=1/852.9ms, OpTime=852.9ms) -- RESPONSE RECEIVED
//	   GET https://management.azure.com/subscriptions/…
//	   RESPONSE Status: 200 OK
var azapi = Dialect{opens: opensAzapi, Read: readAzapi}

func opensAzapi(text string) bool {
	_, marker, _ := strings.Cut(firstLine(text), "==> ")
	return strings.HasPrefix(marker, "OUTGOING REQUEST") || strings.HasPrefix(marker, "REQUEST/RESPONSE")
}

func readAzapi(m Message) Entry {
	line := firstLine(m.Text)
	_, try, _ := strings.Cut(line, "(Try=")
	attempt, took, _ := strings.Cut(try[:strings.IndexAny(try+")", ",[)")], "/")
	method, url := cutRequestLine(m.Text)
	request := NewRequest(method, "", url, "")
	request.Pairing, request.Attempt = urlKey("azapi "+method, url), shape.Number(attempt)
	if strings.Contains(line, "OUTGOING") {
		return request
	}
	_, response, _ := strings.Cut(m.Text, "RESPONSE Status: ")
	r := newResponse(request.Pairing, shape.Number(response[:min(3, len(response))]), "", response)
	if strings.Contains(line, "REQUEST ERROR") {
		r.ErrorType = NoResponse
	}
	r.Request = request
	r.Duration, _ = time.ParseDuration(took)
	return r
}
