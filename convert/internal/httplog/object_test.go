package httplog

import (
	"testing"
	"time"

	"github.com/tfspan/tfspan/convert/internal/token"
)

func TestRequestsAboutOneObject(t *testing.T) {
	const topic = "/v1/projects/lab/topics/app"
	for other, same := range map[string]bool{
		"/v1beta1/projects/lab/topics/app?alt=json": true,
		topic + ":publish":                          true,
		topic + ":getIamPolicy":                     false,
		topic + "-2":                                false,
	} {
		if a, b := NewRequest("GET", "", topic, ""), NewRequest("POST", "", other, "{}"); (a.Object.Key() == b.Object.Key()) != same {
			t.Errorf("%s: want the same object to be %v", other, same)
		}
	}
}

func TestResponsesAnnounceOperations(t *testing.T) {
	poll := NewRequest("GET", "", "/v1/projects/lab/operations/op-7?alt=json", "").Object
	if !poll.IsOperation {
		t.Error("the poll is not for an operation")
	}
	for _, dump := range []string{
		"HTTP/1.1 201 Created\nAzure-Asyncoperation: https://example.com/operations/op-7?api-version=1\n\n{}",
		"HTTP/1.1 202 Accepted\nLocation: https://example.com/operationResults/op-7\n\n",
		"HTTP/1.1 200 OK\nServer: x\n\n" + `{"name": "op-7", "selfLink": "https://example.com/v1/projects/lab/operations/op-7"}`,
	} {
		if w := parseWire(dump); w.response(Pairing{}).Starts != poll.Path.Last() {
			t.Errorf("no operation in %q", dump)
		}
	}
}

func TestResponsesNameTheirObject(t *testing.T) {
	w := parseWire("HTTP/1.1 200 OK\nRetry-After: 3\n\n" + `{"labels": {"name": "other"}, "name": "projects/lab/topics/app"}` + "\n" + dumpEnd + "\nPlan: 1 to add")
	r := w.response(Pairing{})
	if len(r.Names) != 1 || !r.Names[0].SameEnd(token.NewPath("topics/app")) || r.Starts != 0 || r.RetryAfter != 3*time.Second || r.Tokens.Has(token.Parts("Plan")[0]) {
		t.Errorf("got %+v", r.Received)
	}
}
