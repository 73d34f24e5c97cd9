package exporter

import (
	"io"
	"net/http"
	"testing"
)

func exportToAnswer(t *testing.T, status int, contentType, body string) (Receipt, error) {
	address := serving(func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Type"] = []string{contentType}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})(t, loopback{})
	return export(t, loopback{}, Options{Endpoint: address, Headers: map[string]string{"x-key": "CANARY"}}, sampleTrace(1))
}

func TestOnlyAnOTLPAnswerIsSuccess(t *testing.T) {
	const jsonType, protoType = "application/json", "application/x-protobuf"
	for _, test := range []struct{ contentType, body, wantErr string }{
		{protoType, "", ""},
		{protoType, "\x0a\x00", ""},
		{protoType, "\x0a\x00\x10\x01", ""}, // with a field of the future
		{protoType, "{}", ""},
		{"", "", ""},
		{jsonType, "{}\n", ""},
		{jsonType, `{"partialSuccess":{},"future":1}`, ""},
		{jsonType, `{"partial_success":null}`, ""},

		{jsonType, `{"error":"unauthorized CANARY"}`, `not OTLP: {"error":"unauthorized REDACTED"}`},
		{jsonType, `{"partialSuccess":"no"}`, "not OTLP"},
		{jsonType, `{"partialSuccess":{"rejectedSpans":`, "not OTLP"},
		{jsonType, "[]", "not OTLP"},
		{jsonType, "null", "not OTLP"},
		{"text/plain", "Please sign in", "not OTLP: Please sign in\nSomething other"},
		{"text/plain", "OK", "not OTLP"},
		{"", "hi", "not OTLP"}, // valid protobuf, by chance
		{protoType, "Please sign in", "not OTLP"},
		{protoType, "\x08\x10\x12\x02no", "not OTLP"}, // a google.rpc.Status
		{"text/xml", "<Error/>", "not OTLP"},
		{"text/html", "", "web page"},
		{"Text/HTML; charset=utf-8", "\n", "web page"},
		{protoType, "<html></html>", "web page"},
	} {
		for _, status := range []int{http.StatusOK, http.StatusAccepted} {
			receipt, err := exportToAnswer(t, status, test.contentType, test.body)
			switch {
			case (err == nil) != (test.wantErr == "") || (err == nil) != (receipt.Spans > 0):
				t.Errorf("%d %s %q: got %+v, %v", status, test.contentType, test.body, receipt, err)
			case err != nil:
				wantError(t, err, test.wantErr)
			}
		}
	}
}
