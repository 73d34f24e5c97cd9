package event

import (
	"regexp"
	"strings"
	"time"
)

// awsFields is how the AWS providers and the S3 backend have logged since 2023.
//
//	HTTP Request Sent: http.method=POST http.url=https://iam.amazonaws.com/ rpc.method=IAM/CreateRole tf_req_id=…
//	HTTP Response Received: http.status_code=200 http.duration=98 rpc.method=IAM/CreateRole tf_req_id=…
var awsFields = dialect{
	inFields: true,
	opens: func(text string) bool {
		return isMessage(text, "HTTP Request Sent") || isMessage(text, "HTTP Response Received")
	},
	read: func(d *Decoder, m message) {
		name := d.awsFieldsOperation()
		pairing := Pairing{Key: hash("aws", name)}
		region := d.region(d.field("aws.region"))
		if strings.HasPrefix(m.text, "HTTP Response") {
			status := number(d.field("http.status_code"))
			detail := ""
			if status >= 400 {
				detail = d.field("http.response.header.x_amzn_errortype") + d.field("http.response.header.x_amzn_query_error") + d.field("http.response.body")
			}
			r := d.newResponse(m, status, detail)
			r.Pairing, r.Duration = pairing, time.Duration(number(d.field("http.duration")))*time.Millisecond
			r.AWSID = awsRequestID(d.field("http.response.header.x_amzn_requestid"), d.field("http.response.header.x_amz_request_id"))
			r.Request = d.awsOperationOnly(name)
			d.emit(r)
			return
		}
		// Newer providers say which resource a call is for.
		body := d.field("http.request.body")
		if id := d.field("tf_aws.resource_attribute.id"); id != "" {
			body = id + " " + body
		}
		r := d.newRequest(m.Origin, d.field("http.method"), "", d.field("http.url"), body)
		r.nameAWS(name)
		r.Pairing, r.Region = pairing, region
		r.Attempt = max(awsAttempt(d.field("http.request.header.amz_sdk_request")), number(d.field("http.resend_count")))
		d.emit(r)
	},
}

// awsFieldsOperation reads the three generations of fields that name a call:
//
//	aws.service="CloudWatch Logs" aws.operation=DescribeLogGroups
//	rpc.service="CloudWatch Logs" rpc.method=DescribeLogGroups
//	rpc.method="CloudWatch Logs/DescribeLogGroups"
func (d *Decoder) awsFieldsOperation() string {
	operation := d.field("rpc.method")
	if service, operation, joined := strings.Cut(operation, "/"); joined {
		return d.awsOperation(service, operation)
	}
	if operation != "" {
		return d.awsOperation(d.field("rpc.service"), operation)
	}
	return d.awsOperation(d.field("aws.service"), d.field("aws.operation"))
}

// awsOperation returns "Service.Operation", or "" if either is missing.
func (d *Decoder) awsOperation(service, operation string) string {
	if service == "" || operation == "" {
		return ""
	}
	return d.name(strings.ReplaceAll(service, " ", "") + "." + operation)
}

// nameAWS gives the request its operation's name, if it has one.
func (r *Request) nameAWS(name string) {
	if name != "" {
		r.Name, r.Fingerprint = name, r.Fingerprint^hash(name)
	}
}

// awsOperationOnly returns a request of which only the operation is known.
func (d *Decoder) awsOperationOnly(name string) *Request {
	if name == "" {
		return unknownRequest
	}
	if d.operations[name] == nil {
		d.operations[name] = &Request{Name: name}
	}
	return d.operations[name]
}

// attempt=2; max=25
func awsAttempt(header string) int {
	_, attempt, _ := strings.Cut(header, "attempt=")
	attempt, _, _ = strings.Cut(attempt, ";")
	return number(attempt)
}

// awsRequestID returns the first of ids that is shaped like one.
func awsRequestID(ids ...string) string {
	for _, id := range ids {
		if id != "" && len(id) <= 64 && !strings.ContainsFunc(id, isOutsideName) {
			return strings.Clone(id)
		}
	}
	return ""
}

// us-gov-west-1
var regionShape = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]{2,12}){1,3}-\d{1,2}$`)

func (d *Decoder) region(s string) string {
	if d.lastRegion != s && regionShape.MatchString(s) {
		d.lastRegion = d.keep(s)
	}
	if d.lastRegion == s {
		return d.lastRegion
	}
	return ""
}
