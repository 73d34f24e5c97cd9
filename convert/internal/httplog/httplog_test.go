package httplog

import (
	"strings"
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
	ociDebug     = "DEBUG 2026/03/04 10:00:00.776320 client.go:790: "
	ociInfo      = "INFO 2026/03/04 10:00:00.976320 client.go:553: "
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
		{"[056b4dea-33c1-4219-902f-7f4d6658047c] Vault API Request Details:\n" + requestDump, "[056b4dea-33c1-4219-902f-7f4d6658047c] Vault API Response Details:\n" + responseDump, ""},
		{"OpenStack Request URL: PUT https://example.com/things/a", "Openstack Response Code: 429", ""},
		{ociDebug + "Dump Request " + requestDump, ociInfo + "Dump Response " + responseDump, ""},
		{requestDump, responseDump, ""},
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

// gatherRequests passes a binary's text through a Gatherer line by line.
func gatherRequests(text string) (paths []string) {
	var g Gatherer[int]
	var ended []Gathered[int]
	for i, line := range strings.Split(text, "\n") {
		if dialect := Find(line); dialect != nil {
			ended = append(ended, g.Open(i, dialect, line)...)
		} else if g.IsOpen() {
			ended = append(ended, g.Add(line)...)
		}
	}
	for _, dump := range append(ended, g.Flush()...) {
		if r, ok := dump.Entry.(*Request); ok {
			paths = append(paths, r.Path)
		}
	}
	return paths
}

func TestEachRequestIsReadOnce(t *testing.T) {
	failure := ociInfo + "Dump Request " + requestDump + "\n" + ociInfo + "Dump Request Body:\n{}\n" + ociInfo + "Dump Response " + responseDump
	for name, text := range map[string]string{
		"a failure alone":             failure,
		"a request, then its failure": ociDebug + "Dump Request " + requestDump + "\n" + failure,
		"a bare dump":                 requestDump + "\n" + responseDump,
		"a batch of requests":         "Google API Request Details:\n" + requestDump + "\nGET /inner HTTP/1.1\n" + dumpEnd,
		"a line after a dump":         "Google API Request Details:\n" + requestDump + "\n" + dumpEnd + "\nGET /stray HTTP/1.1",
	} {
		if got := gatherRequests(text); len(got) != 1 || got[0] != "/things/a" {
			t.Errorf("%s gave %q", name, got)
		}
	}
}

func TestOnlyKeycloaksSendingRequestIsACall(t *testing.T) {
	const line = "Sending request: method=PUT path=/things/a tf_provider_addr="
	if r, _ := read(t, line+"example.com/keycloak/keycloak").(*Request); r == nil || r.Path != "/things/a" {
		t.Errorf("got %+v", r)
	}
	if entry := read(t, line+"example.com/acme/restapi"); entry != nil {
		t.Errorf("got %+v", entry)
	}
}
