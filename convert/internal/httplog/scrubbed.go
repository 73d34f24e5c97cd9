package httplog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/convert/internal/token"
)

// A scrubbed log has every dialect's calls in the form of awsFields, with fields
// of its own for what headers and bodies said.
//
//	HTTP Request Sent: http.method=POST http.url=https://iam.amazonaws.com/ rpc.method=IAM/CreateRole object=bakotimelun digest=… pair=…
//	HTTP Response Received: http.status_code=400 error.type=Throttling failure=throttled pair=…
const (
	RequestMessage  = "HTTP Request Sent"
	ResponseMessage = "HTTP Response Received"

	keyPair       = "tfspan.pair" // equal for a response and the requests that it may answer
	keyCall       = "tfspan.call" // likewise, where that is only one
	keyDigest     = "digest"      // equal for equal requests
	keyAttempt    = "attempt"
	keyObject     = "object"
	keyIDs        = "ids"
	keyMoreIDs    = "more_ids"
	keyAnswerIDs  = "response.ids"
	keyNames      = "response.names"
	keyStarts     = "response.operation"
	keyRetryAfter = "retry_after"
	keyFailure    = "failure"
	keyWholeCall  = "whole_call"

	noObject = "none"
)

// IsBookkeeping reports whether a field of a scrubbed call says nothing to a person.
func IsBookkeeping(key string) bool {
	return key == keyPair || key == keyCall || key == keyDigest || key == keyMoreIDs || key == keyWholeCall
}

// Pseudonyms stand in for the texts of a call. What they return has no space,
// quote or comma.
type Pseudonyms interface {
	Hash(uint64) string
	// URL leaves out the query. The host may be empty.
	URL(r *Request) string
	// ID takes a name, an id, an ARN, a path or a URL.
	ID(string) string
	// IDs returns those in a body or a query that are among its words.
	IDs(text string, words token.Set) []string
}

type fieldList record.Fields

func (f *fieldList) add(key, value string) {
	if value != "" && value != "0" && value != "false" {
		*f = append(*f, record.Field{Key: key, Value: value})
	}
}

func (f *fieldList) addPairing(p Pairing, with Pseudonyms) {
	if p.Unique {
		f.add(keyCall, with.Hash(p.Key))
	} else {
		f.add(keyPair, with.Hash(p.Key))
	}
}

// Scrubbed returns the fields of a [RequestMessage] that says what r does.
func (r *Request) Scrubbed(with Pseudonyms) record.Fields {
	var f fieldList
	f.addRequest(r, with)
	f.addPairing(r.Pairing, with)
	return record.Fields(f)
}

func (f *fieldList) addRequest(r *Request, with Pseudonyms) {
	f.add("rpc.method", strings.Replace(r.Operation, ".", "/", 1))
	f.add("http.method", r.Method)
	f.add("http.url", with.URL(r))
	f.add(keyAttempt, strconv.Itoa(r.Attempt))
	if shape.Region.MatchString(r.Region) {
		f.add("aws.region", r.Region)
	}
	object := with.ID(r.ObjectName)
	if r.Object.Service != 0 {
		f.add(keyObject, cmp.Or(object, noObject))
	}
	ids := slices.Concat(with.IDs(r.Query, r.Tokens), with.IDs(r.Body, r.Tokens))
	f.add(keyIDs, strings.Join(slices.DeleteFunc(ids, func(id string) bool { return id == object }), ","))
	f.add(keyMoreIDs, strconv.FormatBool(r.Tokens.Partial))
	f.add(keyDigest, with.Hash(r.Fingerprint))
}

// Scrubbed returns the fields of a [ResponseMessage] that says what r does.
func (r *Response) Scrubbed(with Pseudonyms) record.Fields {
	var f fieldList
	f.add("rpc.method", strings.Replace(r.Operation, ".", "/", 1))
	f.add("http.status_code", strconv.Itoa(r.Status))
	f.add("http.duration", strconv.FormatFloat(float64(r.Duration)/float64(time.Millisecond), 'f', -1, 64))
	if r.ErrorType != strconv.Itoa(r.Status) {
		f.add("error.type", r.ErrorType)
	}
	if r.Throttled {
		f.add(keyFailure, "throttled")
	} else if r.NotFound {
		f.add(keyFailure, "not_found")
	}
	f.add(keyRetryAfter, strconv.Itoa(int(r.RetryAfter/time.Second)))
	if r.Request != nil {
		f.addRequest(r.Request, with)
	}
	f.add(keyWholeCall, strconv.FormatBool(r.IsWholeCall))
	var names []string
	for _, link := range r.Links {
		names = append(names, with.ID(link))
	}
	f.add(keyNames, strings.Join(names, ","))
	f.add(keyStarts, with.ID(r.OperationLink))
	f.add(keyAnswerIDs, strings.Join(with.IDs(r.Body, r.Tokens), ","))
	f.add("http.response.header.x_amzn_requestid", with.ID(r.AWSID))
	f.addPairing(r.Pairing, with)
	return record.Fields(f)
}

func isScrubbed(fields record.Fields) bool {
	return slices.ContainsFunc(fields, func(f record.Field) bool { return f.Key == keyPair || f.Key == keyCall })
}

func readScrubbed(m Message) Entry {
	field := m.Fields.Get
	pairing := Pairing{Key: token.Hash(field(keyPair), field(keyCall)), Unique: field(keyCall) != ""}
	if strings.HasPrefix(m.Text, RequestMessage) {
		return readScrubbedRequest(m.Fields, pairing)
	}
	r := newResponse(pairing, shape.Number(field("http.status_code")), "", field(keyAnswerIDs))
	r.Tokens, _ = token.NewSet(maxRequestTokens, r.Body)
	if code := field("error.type"); code == NoResponse || code == limitExceeded || slices.Contains(throttleCodes, code) {
		r.ErrorType = code
	}
	r.Throttled, r.NotFound = field(keyFailure) == "throttled", field(keyFailure) == "not_found"
	r.Duration, _ = time.ParseDuration(field("http.duration") + "ms")
	r.RetryAfter = time.Duration(shape.Number(field(keyRetryAfter))) * time.Second
	r.AWSID = awsRequestID(field("http.response.header.x_amzn_requestid"))
	r.Operation, r.IsWholeCall = awsFieldsOperation(m.Fields), field(keyWholeCall) != ""
	for link := range strings.SplitSeq(field(keyNames), ",") {
		r.addName(link)
	}
	r.announce(field(keyStarts))
	if field(keyDigest) != "" {
		r.Request = readScrubbedRequest(m.Fields, pairing)
	}
	return r
}

func readScrubbedRequest(fields record.Fields, pairing Pairing) *Request {
	field, operation := fields.Get, awsFieldsOperation(fields)
	r := NewRequest(field("http.method"), "", field("http.url")+"?"+field(keyObject)+","+field(keyIDs), "")
	r.nameAWS(operation, "")
	if name := field(keyObject); name != "" {
		service, _, _ := strings.Cut(operation, ".")
		if name != noObject {
			r.ObjectName = name
		}
		r.Object = awsNamed(service, r.ObjectName)
	}
	r.Pairing, r.Region, r.Attempt = pairing, field("aws.region"), shape.Number(field(keyAttempt))
	r.Fingerprint, r.Tokens.Partial = token.Hash(field(keyDigest)), field(keyMoreIDs) != ""
	return r
}
