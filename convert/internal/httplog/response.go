package httplog

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/token"
)

// A Response ends an attempt.
type Response struct {
	Received
	// Request and Operation are what it says of its request, for use when that
	// was not logged.
	Request   *Request
	Operation string
	// IsWholeCall marks a dialect that logs no request and no duration.
	IsWholeCall bool
	// BodyFollows is set when the next [Body] is this response's.
	BodyFollows bool
}

// Received is the part of a response that is safe to keep.
type Received struct {
	Pairing
	Status     int // 0 if there was none, as when the network failed
	Duration   time.Duration
	AWSID      string
	ErrorType  string // set when the attempt failed
	Throttled  bool
	NotFound   bool
	RetryAfter time.Duration // how long the server asked to be left alone, or 0
	Tokens     token.Set
	Names      []token.Path // of the object that its body describes
	Starts     uint64       // the last segment of the operation that it announces or reports on, or 0
}

// NoResponse is the ErrorType of an attempt that got no response.
const NoResponse = "no_response"

// A Body is a response's body, logged as a message of its own.
type Body struct{ text string }

// AddTo returns what is known of a response with this body.
func (b *Body) AddTo(r Received) Received {
	r.Tokens = bodyTokens(b.text)
	if more := newResponse(r.Pairing, r.Status, b.text); more.Throttled || more.NotFound {
		r.ErrorType, r.Throttled, r.NotFound = more.ErrorType, more.Throttled, more.NotFound
	}
	return r
}

const (
	maxDetailBytes    = 4096
	maxResponseTokens = 48
)

// newResponse describes a response. The detail is its body and any header that
// names an error; only a code from the lists below is taken from it.
func newResponse(pairing Pairing, status int, detail string) *Response {
	r := &Response{Received: Received{Pairing: pairing}}
	if status < 100 || status > 599 {
		return r
	}
	r.Status = status
	if status < 400 {
		return r
	}
	detail = detail[:min(len(detail), maxDetailBytes)]
	contains := func(code string) bool { return strings.Contains(detail, code) }
	r.ErrorType = strconv.Itoa(status)
	r.Throttled = status == 429
	r.NotFound = status == 404 || status == 410 || status == 400 && slices.ContainsFunc(notFoundCodes, contains)
	if i := slices.IndexFunc(throttleCodes, contains); i >= 0 {
		r.ErrorType, r.Throttled, r.NotFound = throttleCodes[i], true, false
	} else if status == 403 && (contains("rate limit") || contains("Rate Limit")) {
		r.Throttled = true
	}
	return r
}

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

// bodyTokens returns the first words of a body, which may show whose response it is.
func bodyTokens(body string) token.Set {
	tokens, _ := token.NewSet(maxResponseTokens, body)
	return tokens
}
