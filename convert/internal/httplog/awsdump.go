package httplog

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/token"
)

const (
	awsV1Prefix = "[aws-sdk-go] "
	awsV2Prefix = "[aws-sdk-go-v2] "
)

// awsDumpV1 is the logging of aws-sdk-go, in AWS providers up to 4.x.
//
//	[aws-sdk-go] DEBUG: Request iam/CreateRole Details:
//	[aws-sdk-go] DEBUG: Response iam/CreateRole Details:
//	[aws-sdk-go] <CreateRoleResponse xmlns="…">
//	[aws-sdk-go] DEBUG: Send Request iam/CreateRole failed, attempt 0/25, error RequestError: …
//	[aws-sdk-go] DEBUG: Retrying Request iam/CreateRole, attempt 1
var awsDumpV1 = Dialect{opens: opensAWSDumpV1, Read: readAWSDumpV1}

func opensAWSDumpV1(text string) bool { return strings.HasPrefix(text, awsV1Prefix) }

func readAWSDumpV1(m Message) Entry {
	text, isNote := strings.CutPrefix(m.Text[min(len(m.Text), len(awsV1Prefix)):], "DEBUG: ")
	if !isNote {
		return &Body{text}
	}
	verb, call := cutAWSNote(text)
	service, action, _ := strings.Cut(call, "/")
	pairing := Pairing{Key: token.Hash("aws-sdk-go", call)}
	switch verb {
	case "Request ":
		w := parseWire(text)
		return w.awsRequest(pairing, awsOperation(awsServiceID(service, w.body), action))
	case "Response ":
		w := parseWire(text)
		r := w.awsResponse(pairing)
		r.Operation, r.BodyFollows = awsOperation(awsServiceID(service, ""), action), true
		return r
	case "Send Request ":
		return &Response{Received: Received{Pairing: pairing, ErrorType: NoResponse}, Operation: awsOperation(awsServiceID(service, ""), action)}
	case "Retrying Request ":
		_, retries, _ := strings.Cut(firstLine(text), ", attempt ")
		return &Retry{Pairing: pairing, Attempt: shape.Number(strings.TrimSpace(retries)) + 1}
	}
	return nil
}

// cutAWSNote splits "Request iam/CreateRole Details:" into "Request " and "iam/CreateRole".
func cutAWSNote(text string) (verb, call string) {
	for _, verb := range []string{"Request ", "Response ", "Send Request ", "Retrying Request "} {
		if rest, ok := strings.CutPrefix(firstLine(text), verb); ok {
			slash := strings.IndexByte(rest, '/') + 1
			return verb, rest[:slash+strings.IndexAny(rest[slash:]+" ", " ,")]
		}
	}
	return "", ""
}

// awsDumpV2 is the logging of aws-sdk-go-v2 in AWS provider 4.x, before it had
// fields. Only the request says which call it is.
//
//	[aws-sdk-go-v2] Request
//	[aws-sdk-go-v2] Response
var awsDumpV2 = Dialect{opens: opensAWSDumpV2, Read: readAWSDumpV2}

func opensAWSDumpV2(text string) bool {
	return strings.HasPrefix(text, awsV2Prefix+"Request") || strings.HasPrefix(text, awsV2Prefix+"Response")
}

func readAWSDumpV2(m Message) Entry {
	w, pairing := parseWire(m.Text), Pairing{Key: token.Hash("aws-sdk-go-v2")}
	if w.status != 0 {
		return w.awsResponse(pairing)
	}
	if w.method == "" {
		return nil
	}
	// X-Amz-Target: DynamoDB_20120810.CreateTable
	// Action=GetCallerIdentity&Version=2011-06-15
	target := w.header("X-Amz-Target")
	action := target[strings.LastIndexByte(target, '.')+1:]
	if form, ok := strings.CutPrefix(w.body, "Action="); ok {
		action = form[:strings.IndexAny(form+"&", "&\r\n")]
	}
	_, service := w.credentialScope()
	r := w.awsRequest(pairing, awsOperation(awsServiceID(service, w.body), action))
	r.Attempt = awsAttempt(w.header("Amz-Sdk-Request"))
	return r
}

func (w *wire) awsRequest(pairing Pairing, operation string) *Request {
	r := w.request(pairing)
	r.nameAWS(operation, w.body)
	r.Region, _ = w.credentialScope()
	return r
}

func (w *wire) awsResponse(pairing Pairing) *Response {
	r := w.response(pairing)
	r.AWSID = awsRequestID(w.header("X-Amzn-Requestid"), w.header("X-Amz-Request-Id"))
	return r
}

// Authorization: AWS4-HMAC-SHA256 Credential=KEY/20261225/us-east-1/iam/aws4_request, …
func (w *wire) credentialScope() (region, service string) {
	scope, _, ok := strings.Cut(w.header("Authorization"), "/aws4_request")
	if parts := strings.Split(scope, "/"); ok && len(parts) >= 4 {
		return parts[len(parts)-2], parts[len(parts)-1]
	}
	return "", ""
}
