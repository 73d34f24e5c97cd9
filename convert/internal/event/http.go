package event

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A dialect is one way in which providers log their HTTP calls.
type dialect struct {
	// opens reports whether a message is the dialect's. It sees the whole text
	// of a structured message, but only the first line of a plain one.
	opens func(text string) bool
	// read emits the message's events.
	read func(d *Decoder, m message)
	// inFields is set for a dialect whose message is always one record.
	inFields bool
}

var dialects = []dialect{
	awsFields, awsDumpV1, awsDumpV2, transactionID, apiDetails, azureRM, azureAD, azapi, cloudflare, databricks,
}

// A message is a dialect's text, whole, however many records it took. Its
// fields, if it has any, are the current record's.
type message struct {
	Pos
	Origin
	text string
}

// httpMessage reports whether text opens a dialect's message. It reads a whole
// message now, and a plain one when the rest of its lines have come.
func (d *Decoder) httpMessage(origin Origin, text string, whole bool) bool {
	for i := range dialects {
		if !dialects[i].opens(text) {
			continue
		}
		m := message{d.pos, origin, text}
		if !whole && !dialects[i].inFields {
			d.openDump(&dialects[i], m)
			return true
		}
		if fields := len(d.rec.Text) - len(d.rec.Message()); fields < len(text) {
			m.text = text[:len(text)-fields]
		}
		dialects[i].read(d, m)
		return true
	}
	return false
}

var httpMethods = []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "CONNECT", "TRACE", "MERGE", "LIST", "LOCK", "UNLOCK"}

// 192.0.2.145:8006, [::1]:4566, management.azure.com
var hostShape = regexp.MustCompile(`^(?:[A-Za-z0-9_.-]{1,253}|\[[0-9A-Fa-f:.]+\])(?::\d{1,5})?$`)

// newRequest describes a REST call at the current position. The target is a
// whole URL, or a path and query on host.
func (d *Decoder) newRequest(origin Origin, method, host, target, body string) *Request {
	r := &Request{Pos: d.pos, Origin: origin, Name: "HTTP"}
	if i := slices.Index(httpMethods, method); i >= 0 {
		r.Method, r.Name = httpMethods[i], httpMethods[i]
	} else if method != "" {
		r.Method = "_OTHER" // as OpenTelemetry's conventions have it
	}
	scheme := "https" // a dump does not say
	if s, rest, absolute := strings.Cut(target, "://"); absolute && (s == "http" || s == "https") {
		authority := rest[:strings.IndexAny(rest+"/", "/?#")]
		scheme, host, target = s, authority[strings.LastIndexByte(authority, '@')+1:], rest[len(authority):]
	}
	r.Tokens, r.Fingerprint = d.tokens(maxRequestTokens, method, scheme, host, target, body)
	path := d.restPath(target[:strings.IndexAny(target+"?", "?#")])
	if path.template != "" {
		r.Name = d.keep(r.Name + " " + path.template)
	}
	if _, known := d.strings[scheme+"://"+host]; host != "" && (known || hostShape.MatchString(host)) {
		r.URL = d.keep(d.keep(scheme+"://"+host) + path.scrubbed)
		if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
			host = host[:colon]
		}
		r.Host = d.keep(strings.Trim(host, "[]"))
	}
	return r
}

// newResponse describes a response. The detail is its body and any header that
// names an error; only a code from the lists below is taken from it.
func (d *Decoder) newResponse(m message, status int, detail string) *Response {
	r := &Response{Pos: m.Pos, Origin: m.Origin, Request: unknownRequest}
	if status < 100 || status > 599 {
		return r
	}
	if r.Status = status; status < 400 {
		return r
	}
	detail = detail[:min(len(detail), 4096)]
	contains := func(code string) bool { return strings.Contains(detail, code) }
	r.ErrorType = d.keep(strconv.Itoa(status))
	r.Throttled = status == 429
	r.NotFound = status == 404 || status == 410 || status == 400 && slices.ContainsFunc(notFoundCodes, contains)
	if i := slices.IndexFunc(throttleCodes, contains); i >= 0 {
		r.ErrorType, r.Throttled, r.NotFound = throttleCodes[i], true, false
	} else if status == 403 && (contains("rate limit") || contains("Rate Limit")) {
		r.Throttled = true
	}
	return r
}

var unknownRequest = &Request{Name: "HTTP"}

// NoResponse is the ErrorType of an attempt that got no response.
const NoResponse = "no_response"

// throttleCodes are the clouds' names for "slow down". Where one holds
// another, the longer comes first.
var throttleCodes = []string{
	"ThrottlingException", "RequestThrottledException", "EC2ThrottledException", "ThrottledException", "RequestThrottled", "Throttling",
	"TooManyRequestsException", "TooManyRequests", "ProvisionedThroughputExceededException", "RequestLimitExceeded",
	"BandwidthLimitExceeded", "SlowDown", "PriorRequestNotComplete",
	"userRateLimitExceeded", "rateLimitExceeded", "RATE_LIMIT_EXCEEDED", "REQUEST_LIMIT_EXCEEDED",
}

// notFoundCodes mark the answers that AWS gives with status 400 in place of 404.
var notFoundCodes = []string{"NotFound", "NoSuch", "NonExistent", "DoesNotExist"}

// responseTokens returns the first words of a body, which may show whose
// response it is.
func (d *Decoder) responseTokens(body string) Tokens {
	tokens, _ := d.tokens(maxResponseTokens, body)
	return tokens
}
