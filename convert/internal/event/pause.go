package event

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/shape"
)

// A Pause is a sleep that its sleeper announces as it begins.
type Pause struct {
	Pos
	Origin
	Kind PauseKind
	For  time.Duration // 0 if it lasts until something is done
	// Retries is the request that failed and will be sent again, where the line
	// names it, and Status is the answer that it got, or 0 for none.
	Retries *Request
	Status  int
}

// PauseKind says what a sleep is for.
type PauseKind uint8

// The kinds.
const (
	ToRetry     PauseKind = iota // after a failure
	ToPoll                       // before asking again whether something is done
	RateLimited                  // after being told to slow down
	Paced                        // to stay under a rate limit
)

// End returns when the sleep is due to end.
func (p *Pause) End() Pos {
	end := p.Pos
	end.Time += int64(p.For)
	return end
}

// sleeps are the messages that announce one. The first Go duration after the
// marker is its length.
var sleeps = []struct {
	prefix, marker string
	kind           PauseKind
}{
	// Waiting 10s before next try
	{"Waiting ", " before next try", ToPoll},
	// Retry Transport: Waiting 1.5s before trying request again
	{"Retry Transport: Waiting ", "", ToRetry},
	// Rate limit 5000 reached, sleeping for 14m2.3s (until …) before retrying
	{"Rate limit ", " reached, sleeping for ", RateLimited},
	// Abuse detection mechanism triggered, sleeping for 1m0s before retrying
	{"Abuse detection mechanism triggered", "", RateLimited},
	// Sleeping 1s between operations
	{"Sleeping ", " between ", Paced},
	// Sleeping 2s before retry attempt number 2 for request GET /zones
	{"Sleeping ", " before retry", ToRetry},
	// Will retry Heroku API request in 1.5s, because Heroku API rate limited: 429 Too Many Requests
	{"Will retry ", " rate limited", RateLimited},
	// DEBUG 2026/01/05 08:23:13.675 retry.go:901: waiting 1.89s before retrying operation
	{"DEBUG ", " before retrying operation", ToRetry},
}

// maxPause is more than any rate limit asks for.
const maxPause = 24 * time.Hour

// announcedPause reads the first line of a message, and returns nil if it tells of no sleep.
func announcedPause(at Pos, origin Origin, message string) Event {
	// Waiting for state to become: [available]
	// The SDK's retry helper waits for "success", which mostly comes at once.
	if target, ok := strings.CutPrefix(message, "Waiting for state to become: "); ok && !strings.HasPrefix(target, "[success]") {
		return &Pause{Pos: at, Origin: origin, Kind: ToPoll}
	}
	for _, s := range sleeps {
		if rest, ok := strings.CutPrefix(message, s.prefix); ok && strings.Contains(rest, s.marker) {
			if length := firstDuration(rest); length > 0 {
				return &Pause{Pos: at, Origin: origin, Kind: s.kind, For: length}
			}
		}
	}
	return nil
}

func firstDuration(text string) time.Duration {
	for word := range strings.FieldsSeq(text) {
		if d, err := time.ParseDuration(strings.TrimRight(word, ",:")); err == nil && d > 0 {
			return min(d, maxPause)
		}
	}
	return 0
}

// A retryNotice is a Pause whose request is still the log's own text.
type retryNotice struct {
	Pause
	method, url string
}

// The lines of go-retryablehttp, with a plain logger and with a structured one.
//
//	GET https://example.com/state (status: 429): retrying in 20s (2 left)
//	GET https://example.com/state: retrying in 1s (9 left)
//	retrying request: request="GET https://example.com/state (status: 429)" timeout="1e+09" remaining=2
var (
	plainRetry     = regexp.MustCompile(`^([A-Z]+) (https?://\S+?)(?: \(status: (\d+)\))?: retrying in (\S+) \(\d+ left\)`)
	retriedRequest = regexp.MustCompile(`^([A-Z]+) (https?://\S+)(?: \(status: (\d+)\))?$`)
)

// announcedRetry returns nil if a message is no such line.
func announcedRetry(l *line, origin Origin, message string) Event {
	var m []string
	var length time.Duration
	switch {
	case strings.HasPrefix(message, "retrying request"):
		m = retriedRequest.FindStringSubmatch(l.allFields().Get("request"))
		timeout := l.allFields().Get("timeout")
		nanoseconds, _ := strconv.ParseFloat(timeout, 64) // as a duration is after passing through JSON
		length = max(firstDuration(timeout), time.Duration(min(nanoseconds, float64(maxPause))))
	case strings.Contains(message, ": retrying in "):
		m = plainRetry.FindStringSubmatch(message)
		if m != nil {
			length = firstDuration(m[4])
		}
	}
	if m == nil {
		return nil
	}
	notice := &retryNotice{Pause{Pos: l.Pos, Origin: origin, For: length, Status: shape.Number(m[3])}, m[1], m[2]}
	if httplog.WithStatus(notice.Status).Throttled {
		notice.Kind = RateLimited
	}
	return notice
}
