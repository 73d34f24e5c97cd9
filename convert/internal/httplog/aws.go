package httplog

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/token"
)

// awsFields is how the AWS providers and the S3 backend have logged since 2023.
//
//	HTTP Request Sent: http.method=POST http.url=https://iam.amazonaws.com/ rpc.method=IAM/CreateRole tf_req_id=…
//	HTTP Response Received: http.status_code=200 http.duration=98 rpc.method=IAM/CreateRole tf_req_id=…
var awsFields = Dialect{opens: opensAWSFields, Read: readAWSFields, InFields: true}

func opensAWSFields(text string) bool {
	return record.IsMessage(text, "HTTP Request Sent") || record.IsMessage(text, "HTTP Response Received")
}

func readAWSFields(m Message) Entry {
	field := m.Fields.Get
	if isScrubbed(m.Fields) {
		return readScrubbed(m)
	}
	operation := awsFieldsOperation(m.Fields)
	pairing := Pairing{Key: token.Hash("aws", operation)}
	if strings.HasPrefix(m.Text, "HTTP Response") {
		status, errorHeader, body := shape.Number(field("http.status_code")), "", ""
		if status >= 400 {
			errorHeader = cmp.Or(field("http.response.header.x_amzn_query_error"), field("http.response.header.x_amzn_errortype"))
			body = field("http.response.body")
		}
		r := newResponse(pairing, status, errorHeader, body)
		r.Duration = time.Duration(shape.Number(field("http.duration"))) * time.Millisecond
		r.AWSID = awsRequestID(field("http.response.header.x_amzn_requestid"), field("http.response.header.x_amz_request_id"))
		r.Operation = operation
		return r
	}
	// Newer providers say which resource a call is for.
	body := field("http.request.body")
	words := body
	if id := field("tf_aws.resource_attribute.id"); id != "" {
		words = id + " " + body
	}
	r := NewRequest(field("http.method"), "", field("http.url"), words)
	r.nameAWS(operation, body)
	r.Pairing, r.Region = pairing, field("aws.region")
	r.Attempt = max(awsAttempt(field("http.request.header.amz_sdk_request")), shape.Number(field("http.resend_count")))
	return r
}

// awsFieldsOperation reads the three generations of fields that name a call:
//
//	aws.service="CloudWatch Logs" aws.operation=DescribeLogGroups
//	rpc.service="CloudWatch Logs" rpc.method=DescribeLogGroups
//	rpc.method="CloudWatch Logs/DescribeLogGroups"
func awsFieldsOperation(fields record.Fields) string {
	operation := fields.Get("rpc.method")
	if service, operation, joined := strings.Cut(operation, "/"); joined {
		return awsOperation(service, operation)
	}
	if operation != "" {
		return awsOperation(fields.Get("rpc.service"), operation)
	}
	return awsOperation(fields.Get("aws.service"), fields.Get("aws.operation"))
}

// awsOperation returns "Service.Operation", or "" if either is missing or odd.
func awsOperation(service, operation string) string {
	name := strings.ReplaceAll(service, " ", "") + "." + operation
	if service == "" || operation == "" || !shape.IsIdentifier(name) {
		return ""
	}
	return name
}

var awsReadVerbs = []string{"Get", "Describe", "List", "Head", "Query", "Scan", "Search", "Lookup", "BatchGet", "Check"}

// nameAWS gives the request its operation, if it has one.
func (r *Request) nameAWS(operation, body string) {
	if operation == "" {
		return
	}
	service, action, _ := strings.Cut(operation, ".")
	// An API that names its object in the path keeps that.
	if len(r.Object.Path) == 0 || strings.HasPrefix(body, "Action=") {
		r.ObjectName = awsObjectName(action, body)
		r.Object = awsNamed(service, r.ObjectName)
	}
	r.Operation, r.Fingerprint = operation, r.Fingerprint^token.Hash(operation)
	r.Reads = slices.ContainsFunc(awsReadVerbs, func(verb string) bool { return strings.HasPrefix(action, verb) })
}

// attempt=2; max=25
func awsAttempt(header string) int {
	_, attempt, _ := strings.Cut(header, "attempt=")
	attempt, _, _ = strings.Cut(attempt, ";")
	return shape.Number(attempt)
}

// awsRequestID returns the first of ids that is shaped like one.
func awsRequestID(ids ...string) string {
	for _, id := range ids {
		if id != "" && len(id) <= 64 && !strings.ContainsFunc(id, shape.IsOutsideName) {
			return strings.Clone(id)
		}
	}
	return ""
}
