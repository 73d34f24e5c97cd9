package httplog

import (
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/token"
)

// A Request is an attempt at an API call. Its own strings are the log's text,
// which may hold secrets.
type Request struct {
	Sent
	Operation string // such as "IAM.CreateRole"; empty for a REST call
	Scheme    string
	Host      string // with any port
	Path      string // without the query
	Region    string
	Query     string
	Body      string // or whatever else names what it is about
	// ObjectName is the text of an Object that has a Service.
	ObjectName string
}

// Sent is the part of a request that is safe to keep.
type Sent struct {
	Pairing
	Method  string
	Reads   bool // it only asks
	Attempt int  // from 1; 0 if the log does not say
	// Fingerprint is equal for requests with the same method, URL and body.
	Fingerprint uint64
	Tokens      token.Set
	Object      Object
}

const maxRequestTokens = 256

var methods = []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "CONNECT", "TRACE", "MERGE", "LIST", "LOCK", "UNLOCK"}

// NewRequest describes a REST call. The target is a whole URL, or a path and
// query on host.
func NewRequest(method, host, target, body string) *Request {
	r := &Request{Scheme: "https", Host: host} // a dump does not give the scheme
	if i := slices.Index(methods, method); i >= 0 {
		r.Method = methods[i]
	} else if method != "" {
		r.Method = OtherMethod
	}
	r.Reads = method == "GET" || method == "HEAD"
	if r.Reads {
		body = "" // it has none, so this is whatever was printed next
	}
	if scheme, rest, absolute := strings.Cut(target, "://"); absolute && (scheme == "http" || scheme == "https") {
		authority := rest[:indexOrEnd(rest, "/?#")]
		r.Scheme, r.Host, target = scheme, authority[strings.LastIndexByte(authority, '@')+1:], rest[len(authority):]
	}
	r.Path = target[:indexOrEnd(target, "?#")]
	r.Query, r.Body = target[len(r.Path):], body
	r.Object = restObject(r.Path)
	r.Tokens, r.Fingerprint = token.NewSet(maxRequestTokens, method, r.Scheme, r.Host, target, body)
	return r
}

// OtherMethod stands for a method that is not a common one, as OpenTelemetry's
// conventions have it.
const OtherMethod = "_OTHER"

// indexOrEnd returns the index of the first of chars in s, or the length of s.
func indexOrEnd(s, chars string) int {
	if i := strings.IndexAny(s, chars); i >= 0 {
		return i
	}
	return len(s)
}
