package scrub

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/record"
)

// A Line is what is kept of a record. All its text is safe.
type Line struct {
	Number int    // the line of the log on which the record starts
	Order  uint16 // as in [record.Record]
	Time   int64  // as in [record.Record]; 0 for output that follows no record
	Level  record.Level
	Logger string
	// Message is empty if only the record's time is kept.
	Message string
	Fields  record.Fields
	// Output is the lines of Terraform's own output that follow it.
	Output []string
	// PartOf is the Number of the request or response whose headers or body it holds, or 0.
	PartOf int

	moved        int64
	zone         int32
	coarse, json bool
	cut          bool
	own          int64           // the time at which a plugin wrote it, or 0
	flawed       record.FlawKind // that it tells of, if that is not the zero one
	object       string          // all of a line of -json output but its header

	movesOn bool // it is core's, and shows that work with no end line is over
	needed  bool // the trace would change without it, even if it has no message
	open    bool // what it says depends on records to come
}

// leftOut is the message of a record of which only the time is kept.
const leftOut = "(left out)"

// IsCall reports whether the line is a request or a response.
func (l *Line) IsCall() bool {
	return l.Message == httplog.RequestMessage || l.Message == httplog.ResponseMessage
}

// Text returns the line's message and fields for a person, who does not need
// those by which a call is tied to its response and its RPC.
func (l *Line) Text() string {
	short := *l
	if l.IsCall() {
		short.Fields = slices.DeleteFunc(slices.Clone(l.Fields), func(f record.Field) bool {
			return httplog.IsBookkeeping(f.Key) || strings.HasPrefix(f.Key, "tf_")
		})
	}
	return string(short.appendText(nil))
}

func (l *Line) message() string {
	if l.Message == "" {
		return leftOut
	}
	return l.Message
}

func (l *Line) appendText(b []byte) []byte {
	b = append(b, l.message()...)
	for i, f := range l.Fields {
		if i == 0 {
			b = append(b, ':')
		}
		b = append(append(append(b, ' '), f.Key...), '=')
		if strings.ContainsAny(f.Value, ` "`) {
			b = append(append(append(b, '"'), strings.ReplaceAll(f.Value, `"`, `\"`)...), '"')
		} else {
			b = append(b, f.Value...)
		}
	}
	return b
}

// clock returns a time as the log had it, so that a repair of it is made again
// and is reported again.
func (l *Line) clock(nanos int64) time.Time {
	return time.Unix(0, nanos-l.moved).In(time.FixedZone("", int(l.zone)))
}

const (
	textTime   = "2006-01-02T15:04:05.000Z0700"
	jsonTime   = "2006-01-02T15:04:05.000000Z07:00"
	coarseTime = "2006/01/02 15:04:05"
)

// appendRecord appends the record in the syntax that it had, with no newline.
func (l *Line) appendRecord(b []byte) []byte {
	if l.json {
		return l.appendJSON(b)
	}
	if l.coarse {
		b = time.Unix(0, l.Time-l.moved).UTC().AppendFormat(b, coarseTime)
	} else {
		b = l.clock(l.Time).AppendFormat(b, textTime)
	}
	b = append(b, ' ')
	if name := l.Level.String(); name != "" {
		b = append(append(append(b, '['), name...), "]  "[:len("TRACE] ")-len(name)]...)
	}
	if l.Logger != "" {
		b = append(append(b, l.Logger...), ": "...)
	}
	b = l.appendText(b)
	if l.own != 0 {
		if len(l.Fields) == 0 {
			b = append(b, ':')
		}
		b = l.clock(l.own).AppendFormat(append(b, " timestamp="...), ownTime(l.own))
	}
	return b
}

func ownTime(nanos int64) string {
	if nanos%int64(time.Millisecond) != 0 {
		return jsonTime
	}
	return textTime
}

func (l *Line) appendJSON(b []byte) []byte {
	add := func(key, value string) {
		b = append(strconv.AppendQuote(append(b, ','), key), ':')
		b = append(b, quoteJSON(value)...)
	}
	b = append(append(append(b, `{"@level":"`...), strings.ToLower(l.Level.String())...), '"')
	add("@message", l.message())
	if l.Logger != "" {
		add("@module", l.Logger)
	}
	add("@timestamp", l.clock(l.Time).Format(jsonTime))
	for _, f := range l.Fields {
		add(f.Key, f.Value)
	}
	if l.own != 0 {
		add("timestamp", l.clock(l.own).Format(ownTime(l.own)))
	}
	return append(append(b, l.object...), '}')
}

func quoteJSON(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always can be
	return quoted
}
