package httplog

import (
	"testing"

	"github.com/tfspan/tfspan/convert/internal/record"
)

func read(t *testing.T, text string) Entry {
	t.Helper()
	dialect := Find(text)
	if dialect == nil {
		t.Fatalf("no dialect has %q", text)
	}
	rec := record.Record{Text: text}
	return dialect.Read(Message{Text: text, Fields: rec.AppendFields(nil)})
}

const (
	requestDump  = "PUT /things/a?v=1 HTTP/1.1\nHost: example.com\n\n{}"
	responseDump = "HTTP/2.0 429 Too Many Requests\nContent-Type: text/plain\n\nwait"
)

func TestEachDialectPairsARequestWithItsResponse(t *testing.T) {
	for _, c := range []struct{ request, response, operation string }{
		{"HTTP Request Sent: http.method=PUT http.url=https://example.com/things/a rpc.method=S3/PutObject", "HTTP Response Received: http.status_code=429 rpc.method=S3/PutObject", "S3.PutObject"},
		{"[aws-sdk-go] DEBUG: Request s3/PutObject Details:\n" + requestDump, "[aws-sdk-go] DEBUG: Response s3/PutObject Details:\n" + responseDump, "S3.PutObject"},
		{"[aws-sdk-go-v2] Request\n" + requestDump, "[aws-sdk-go-v2] Response\n" + responseDump, ""},
		{"Sending HTTP Request: tf_http_req_method=PUT Host=example.com tf_http_req_uri=/things/a tf_http_trans_id=7", "Received HTTP Response: tf_http_res_status_code=429 tf_http_trans_id=7", ""},
		{"Google API Request Details:\n" + requestDump, "Google API Response Details:\n" + responseDump, ""},
		{"AzureRM Request: \n" + requestDump, "AzureRM Response for https://example.com/things/a?v=1: \n" + responseDump, ""},
		{"== Begin AzureAD Request ==\nRequest ID: 7\n" + requestDump, "== Begin AzureAD Response ==\nRequest ID: 7\n" + responseDump, ""},
		{"Request: ==> OUTGOING REQUEST (Try=1)\n PUT https://example.com/things/a", "Response: ==> REQUEST/RESPONSE (Try=1/8ms)\n PUT https://example.com/things/a\n RESPONSE Status: 429", ""},
		{"\n" + requestDump, "\n< " + responseDump, ""},
	} {
		request, _ := read(t, c.request).(*Request)
		response, _ := read(t, c.response).(*Response)
		if request == nil || response == nil || request.Pairing != response.Pairing || !response.Throttled ||
			request.Method != "PUT" || request.Host != "example.com" || request.Path != "/things/a" || request.Operation != c.operation {
			t.Errorf("%q\ngot %+v and %+v", c.request, request, response)
		}
	}
}

func TestBodyCanShowThatAResponseWasThrottled(t *testing.T) {
	body := read(t, "[aws-sdk-go] <Error><Code>Throttling</Code></Error>").(*Body)
	if got := body.AddTo(Received{Status: 400, ErrorType: "400"}); !got.Throttled || got.ErrorType != "Throttling" {
		t.Errorf("got %+v", got)
	}
}

func TestGathererUntanglesTwoProcessesDumps(t *testing.T) {
	const opening = "Google API Request Details:"
	var g Gatherer[string]
	ended := append(g.Open("first", Find(opening), opening), g.Open("second", Find(opening), opening)...)
	for _, line := range []string{"GET /a HTTP/1.1", dumpEnd, "GET /b HTTP/1.1"} {
		ended = append(ended, g.Add(line)...)
	}
	g.Clone().Add("Host: clone.example.com")
	ended = append(ended, g.Flush()...)
	if len(ended) != 2 || ended[0].Start != "first" || ended[0].Entry.(*Request).Path != "/a" || ended[1].Entry.(*Request).Path != "/b" || ended[1].Entry.(*Request).Host != "" {
		t.Errorf("got %+v", ended)
	}
}
