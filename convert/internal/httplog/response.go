package httplog

import (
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
	// Body, Links and OperationLink are the log's text of Tokens, Names and Starts.
	Body, OperationLink string
	Links               []string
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

// Transient reports whether it is a failure that a client would try again.
func (r *Received) Transient() bool {
	return r.Throttled || r.Status >= 500 || r.Status == 0 && r.ErrorType != ""
}

// The ErrorTypes of attempts that have no status.
const (
	NoResponse  = "no_response"
	RateLimited = "rate_limited" // the provider says so, and does not log the response
)

// A Body is a response's body, logged as a message of its own.
type Body struct{ Text string }

// AddTo returns what is known of a response with this body.
func (b *Body) AddTo(r Received) Received {
	r.Tokens = bodyTokens(b.Text)
	if more := newResponse(r.Pairing, r.Status, "", b.Text); more.Throttled || more.NotFound {
		r.ErrorType, r.Throttled, r.NotFound = more.ErrorType, more.Throttled, more.NotFound
	}
	return r
}

const maxResponseTokens = 48

// newResponse describes a response. errorHeader is AWS's, and may be empty.
func newResponse(pairing Pairing, status int, errorHeader, body string) *Response {
	r := &Response{Received: Received{Pairing: pairing}, Body: body}
	if status >= 100 && status <= 599 {
		r.Status = status
	}
	if r.Status >= 400 {
		r.classify(errorHeader, body)
	}
	return r
}

// WithStatus describes a response of which only the status is known. That is 0
// if there was none.
func WithStatus(status int) Received {
	if status == 0 {
		return Received{ErrorType: NoResponse}
	}
	return newResponse(Pairing{}, status, "", "").Received
}

// bodyTokens returns the first words of a body, which may show whose response it is.
func bodyTokens(body string) token.Set {
	tokens, _ := token.NewSet(maxResponseTokens, body)
	return tokens
}
