package event

import "strings"

const (
	awsDumpPrefix = "[aws-sdk-go"
	awsV1Prefix   = "[aws-sdk-go] "
	awsV2Prefix   = "[aws-sdk-go-v2] "
)

// awsDumpV1 is the logging of aws-sdk-go, in AWS providers up to 4.x.
//
//	[aws-sdk-go] DEBUG: Request iam/CreateRole Details:
//	[aws-sdk-go] DEBUG: Response iam/CreateRole Details:
//	[aws-sdk-go] <CreateRoleResponse xmlns="…">
//	[aws-sdk-go] DEBUG: Send Request iam/CreateRole failed, attempt 0/25, error RequestError: …
//	[aws-sdk-go] DEBUG: Retrying Request iam/CreateRole, attempt 1
var awsDumpV1 = dialect{
	opens: func(text string) bool { return strings.HasPrefix(text, awsV1Prefix) },
	read: func(d *Decoder, m message) {
		text, isNote := strings.CutPrefix(m.text[min(len(m.text), len(awsV1Prefix)):], "DEBUG: ")
		if !isNote {
			d.awsResponseBody(m, text)
			return
		}
		verb, call := cutAWSNote(text)
		service, operation, _ := strings.Cut(call, "/")
		pairing := Pairing{Key: hash("aws-sdk-go", call)}
		switch verb {
		case "Request ":
			w := parseWire(text)
			r := d.awsDumpRequest(m, w, d.awsOperation(awsServiceID(service, w.body), operation))
			r.Pairing, r.Attempt = pairing, d.takeAttempt(pairing.Key)
			d.emit(r)
		case "Response ":
			r := d.awsDumpResponse(m, parseWire(text))
			r.Pairing, r.Request = pairing, d.awsOperationOnly(d.awsOperation(awsServiceID(service, ""), operation))
			d.lastDumped = r
			d.emit(r)
		case "Send Request ":
			request := d.awsOperationOnly(d.awsOperation(awsServiceID(service, ""), operation))
			d.emit(&Response{Pos: m.Pos, Origin: m.Origin, Pairing: pairing, ErrorType: NoResponse, Request: request})
		case "Retrying Request ":
			_, retries, _ := strings.Cut(firstLine(text), ", attempt ")
			d.retrying[pairing.Key] = number(strings.TrimSpace(retries)) + 1
		}
	},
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

// awsResponseBody passes on what a body adds to the response logged before it.
func (d *Decoder) awsResponseBody(m message, body string) {
	if last := d.lastDumped; last != nil && last.Origin == m.Origin {
		more := d.newResponse(m, last.Status, body)
		more.Tokens, more.Amends = d.responseTokens(body), last
		d.lastDumped = nil
		d.emit(more)
	}
}

// takeAttempt returns the number announced for the next request with this key, or 0.
func (d *Decoder) takeAttempt(key uint64) int {
	attempt := d.retrying[key]
	delete(d.retrying, key)
	return attempt
}

// awsDumpV2 is the logging of aws-sdk-go-v2 in AWS provider 4.x, before it had
// fields. Only the request says which call it is.
//
//	[aws-sdk-go-v2] Request
//	[aws-sdk-go-v2] Response
var awsDumpV2 = dialect{
	opens: func(text string) bool {
		return strings.HasPrefix(text, awsV2Prefix+"Request") || strings.HasPrefix(text, awsV2Prefix+"Response")
	},
	read: func(d *Decoder, m message) {
		pairing := Pairing{Key: hash("aws-sdk-go-v2")}
		w := parseWire(m.text)
		if w.status != 0 {
			r := d.awsDumpResponse(m, w)
			r.Pairing = pairing
			d.emit(r)
			return
		}
		if w.method == "" {
			return
		}
		// X-Amz-Target: DynamoDB_20120810.CreateTable
		// Action=GetCallerIdentity&Version=2011-06-15
		target := w.header("X-Amz-Target")
		operation := target[strings.LastIndexByte(target, '.')+1:]
		if action, ok := strings.CutPrefix(w.body, "Action="); ok {
			operation = action[:strings.IndexAny(action+"&", "&\r\n")]
		}
		_, service := credentialScope(w)
		r := d.awsDumpRequest(m, w, d.awsOperation(awsServiceID(service, w.body), operation))
		r.Pairing, r.Attempt = pairing, awsAttempt(w.header("Amz-Sdk-Request"))
		d.emit(r)
	},
}

func (d *Decoder) awsDumpRequest(m message, w wire, name string) *Request {
	r := d.wireRequest(m, w)
	r.nameAWS(name)
	region, _ := credentialScope(w)
	r.Region = d.region(region)
	return r
}

func (d *Decoder) awsDumpResponse(m message, w wire) *Response {
	r := d.wireResponse(m, w)
	r.AWSID = awsRequestID(w.header("X-Amzn-Requestid"), w.header("X-Amz-Request-Id"))
	return r
}

// Authorization: AWS4-HMAC-SHA256 Credential=KEY/20261225/us-east-1/iam/aws4_request, …
func credentialScope(w wire) (region, service string) {
	scope, _, ok := strings.Cut(w.header("Authorization"), "/aws4_request")
	if parts := strings.Split(scope, "/"); ok && len(parts) >= 4 {
		return parts[len(parts)-2], parts[len(parts)-1]
	}
	return "", ""
}
