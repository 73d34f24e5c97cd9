package event

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/secret"
)

// A callReader turns the dialects' entries into requests and responses. The zero
// value is ready.
type callReader struct {
	dumps    map[string]*httplog.Gatherer[messageStart] // by logger
	retrying map[retryKey]int                           // the attempt that was announced
	lastOwn  map[Origin]int64                           // the time of the last line from each
	bodiless *Response                                  // a copy of the last response whose body follows it
	describer
}

// A messageStart is the first line of a dialect's message.
type messageStart struct {
	Pos
	Origin
	previous int64 // the time of the line before it from its origin
}

type retryKey struct {
	plugin  string
	pairing uint64
}

func (c callReader) clone() callReader {
	c.dumps, c.retrying, c.lastOwn = maps.Clone(c.dumps), maps.Clone(c.retrying), maps.Clone(c.lastOwn)
	for logger, gatherer := range c.dumps {
		c.dumps[logger] = gatherer.Clone()
	}
	return c
}

// addRelayed takes a plugin's line, and reports whether it was inside a dump.
func (c *callReader) addRelayed(events []Event, r *relayed, secrets *secret.Scrubber) (_ []Event, inDump bool) {
	start := messageStart{r.Pos, r.Origin, c.lastOwn[r.Origin]}
	remember(&c.lastOwn, r.Origin, r.Time)
	var ended []httplog.Gathered[messageStart]
	switch dumps := c.dumps[r.logger]; {
	case r.entry != nil:
		return c.add(events, start, r.entry, secrets), false
	case r.opens != nil && r.text != "":
		if dumps == nil {
			dumps = remember(&c.dumps, strings.Clone(r.logger), new(httplog.Gatherer[messageStart]))
		}
		ended = dumps.Open(start, r.opens, r.text)
	case !r.plain || dumps == nil || !dumps.IsOpen():
	case r.startsMessage:
		ended = dumps.Interrupt()
	default:
		ended, inDump = dumps.Add(r.text), true
	}
	for _, dump := range ended {
		events = c.add(events, dump.Start, dump.Entry, secrets)
	}
	return events, inDump
}

// seeBoundary takes a line that begins or ends a request.
func (c *callReader) seeBoundary(e *RPC) {
	if e.Stage == RPCServed {
		delete(c.lastOwn, e.Origin)
		return
	}
	remember(&c.lastOwn, e.Origin, e.Time)
	if e.Stage == RPCReceived { // the request's calls may be logged without its id
		c.lastOwn[Origin{Plugin: e.Plugin}] = e.Time
	}
}

// flush reads every open dump, since no more of it can come.
func (c *callReader) flush(events []Event, secrets *secret.Scrubber) []Event {
	for _, logger := range slices.Sorted(maps.Keys(c.dumps)) {
		for _, dump := range c.dumps[logger].Flush() {
			events = c.add(events, dump.Start, dump.Entry, secrets)
		}
	}
	return events
}

func (c *callReader) add(events []Event, start messageStart, entry httplog.Entry, secrets *secret.Scrubber) []Event {
	switch entry := entry.(type) {
	case *httplog.Retry:
		remember(&c.retrying, retryKey{start.Plugin, entry.Key}, entry.Attempt)
	case *httplog.Request:
		e, key := c.request(entry, secrets), retryKey{start.Plugin, entry.Key}
		e.Pos, e.Origin, e.Attempt = start.Pos, start.Origin, cmp.Or(e.Attempt, c.retrying[key])
		delete(c.retrying, key)
		return append(events, e)
	case *httplog.Response:
		e := &Response{Pos: start.Pos, Origin: start.Origin, Received: entry.Received, Request: c.requestOf(entry, secrets)}
		if entry.IsWholeCall {
			e.NotBefore = start.previous
		}
		if entry.BodyFollows {
			c.bodiless = new(*e)
		}
		return append(events, e)
	case *httplog.Body:
		if last := c.bodiless; last != nil && last.Origin == start.Origin {
			c.bodiless = nil
			return append(events, &ResponseBody{start.Pos, last.Line, entry.AddTo(last.Received)})
		}
	}
	return events
}
