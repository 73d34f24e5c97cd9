package scrub

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/record"
)

// calls makes one line of each request and response, however many records it took.
type calls struct {
	with     httplog.Pseudonyms
	dumps    map[string]*httplog.Gatherer[*callStart] // by logger
	retrying map[retryKey]int                         // the attempt that was announced
	bodiless *callStart                               // the last response whose body follows it
}

// A callStart is the first line of a dialect's message.
type callStart struct {
	*Line
	plugin, requestID string
	response          *httplog.Response
}

type retryKey struct {
	plugin  string
	pairing uint64
}

func newCalls(with httplog.Pseudonyms) calls {
	return calls{with: with, dumps: map[string]*httplog.Gatherer[*callStart]{}, retrying: map[retryKey]int{}}
}

// read takes a message that is all in one record, from text on.
func (c *calls) read(start *callStart, dialect *httplog.Dialect, rec *record.Record, text string, fields record.Fields) {
	if n := len(rec.Text) - len(rec.Message()); !dialect.InFields && n < len(text) {
		text = text[:len(text)-n]
	}
	c.add(start, dialect.Read(httplog.Message{Text: text, Fields: fields}))
}

// open takes the first record of a message whose later lines are records too.
func (c *calls) open(start *callStart, dialect *httplog.Dialect, logger, text string) {
	if c.dumps[logger] == nil {
		c.dumps[strings.Clone(logger)] = new(httplog.Gatherer[*callStart])
	}
	dumps := c.dumps[logger]
	c.addAll(dumps.Open(start, dialect, text))
	// What looks like the start of a dump may be a line of the open one.
	start.open = dumps.Newest() == start
}

// gather takes a plugin's plain line, and returns the start of the message that
// it is part of, or nil.
func (c *calls) gather(logger, text string, startsMessage bool) *callStart {
	dumps := c.dumps[logger]
	switch {
	case dumps == nil || !dumps.IsOpen():
		return nil
	case startsMessage:
		c.addAll(dumps.Interrupt())
		return nil
	}
	start := dumps.Newest()
	c.addAll(dumps.Add(text))
	return start
}

// flush ends every open message.
func (c *calls) flush() {
	for _, logger := range slices.Sorted(maps.Keys(c.dumps)) {
		c.addAll(c.dumps[logger].Flush())
	}
	c.endResponse()
}

func (c *calls) addAll(ended []httplog.Gathered[*callStart]) {
	for _, dump := range ended {
		dump.Start.open = false
		c.add(dump.Start, dump.Entry)
	}
}

func (c *calls) add(start *callStart, entry httplog.Entry) {
	switch entry := entry.(type) {
	case *httplog.Retry:
		c.retrying[retryKey{start.plugin, entry.Key}] = entry.Attempt
	case *httplog.Request:
		key := retryKey{start.plugin, entry.Key}
		entry.Attempt = cmp.Or(entry.Attempt, c.retrying[key])
		delete(c.retrying, key)
		start.Message, start.Fields = httplog.RequestMessage, append(entry.Scrubbed(c.with), start.Fields...)
	case *httplog.Response:
		if entry.BodyFollows {
			c.endResponse()
			entry.Body, entry.Links, entry.OperationLink = "", nil, "" // it outlives its record
			c.bodiless, start.response, start.open = start, entry, true
			return
		}
		c.respond(start, entry)
	case *httplog.Body:
		if last := c.bodiless; last != nil && last.plugin == start.plugin && last.requestID == start.requestID {
			last.response.Received, last.response.Body = entry.AddTo(last.response.Received), entry.Text
			start.PartOf = last.Number
			c.endResponse()
		}
	}
}

func (c *calls) endResponse() {
	if last := c.bodiless; last != nil {
		c.respond(last, last.response)
		c.bodiless, last.open = nil, false
	}
}

func (c *calls) respond(start *callStart, r *httplog.Response) {
	start.Message, start.Fields = httplog.ResponseMessage, append(r.Scrubbed(c.with), start.Fields...)
}
