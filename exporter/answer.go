package exporter

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

var (
	errWebPage = errors.New("the answer is a web page")
	errNotOTLP = errors.New("the answer is not OTLP")
)

// readAnswer judges a response whose status is a success, as that of a proxy's
// login page can be. The body must be an ExportTraceServiceResponse, in either
// encoding and under any content type but HTML. Unknown fields may stand beside
// its one known field, but alone they are some other message.
func readAnswer(response *http.Response, body []byte) (*collectorpb.ExportTracePartialSuccess, error) {
	var (
		answer collectorpb.ExportTraceServiceResponse
		fields map[string]json.RawMessage
	)
	switch {
	case isWebPage(response, body):
		return nil, errWebPage
	case len(bytes.TrimSpace(body)) == 0:
		return nil, nil
	case json.Unmarshal(body, &fields) == nil:
		isKnown := len(fields) == 0 || fields["partialSuccess"] != nil || fields["partial_success"] != nil
		if isKnown && (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(body, &answer) == nil {
			return answer.PartialSuccess, nil
		}
	case proto.Unmarshal(body, &answer) == nil && answer.PartialSuccess != nil:
		return answer.PartialSuccess, nil
	}
	return nil, fmt.Errorf("%w: %s", errNotOTLP, body)
}

// refusal describes a response whose status is not a success.
func refusal(response *http.Response, body []byte) string {
	fault := fmt.Sprintf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	if target, err := response.Location(); err == nil {
		return fault + " to " + target.Scheme + "://" + target.Host + target.Path
	}
	var status statuspb.Status
	switch {
	case response.Header.Get("Content-Type") == "application/x-protobuf" && proto.Unmarshal(body, &status) == nil:
		return fault + ": " + status.GetMessage()
	case len(body) > 0 && !isWebPage(response, body):
		return fault + ": " + string(body)
	}
	return fault
}

func isWebPage(response *http.Response, body []byte) bool {
	declared := strings.ToLower(response.Header.Get("Content-Type"))
	return strings.Contains(declared, "html") || strings.HasPrefix(http.DetectContentType(body), "text/html")
}
