// Package record splits a saved log into records. It undoes what happened to
// the text on its way into the file (compression, encoding, colour, CI
// prefixes, table rows, Terragrunt, lost newlines, repeats, a clock that was
// set) and knows the syntax of a log line, but none of Terraform's messages.
package record

import "strings"

// Level is a record's severity. A greater level is more verbose.
type Level uint8

// The levels. Old releases wrote some lines with none.
const (
	NoLevel Level = iota
	Error
	Warn
	Info
	Debug
	Trace
)

var levelNames = [...]string{"", "ERROR", "WARN", "INFO", "DEBUG", "TRACE"}

func (l Level) String() string { return levelNames[l] }

// A Record is one log entry with the lines that continue it.
//
// Its strings share memory with a large block of input, so whoever keeps one
// must copy it.
type Record struct {
	// Line is the line on which it starts, from 1. Where one line of the file
	// holds several of the log, they count too, and Line less Inserted is the file's.
	Line     int
	Inserted int32
	// Order counts the records that have a header, and wraps around.
	Order uint16
	// From and To are its byte range in the file, once that is unpacked and in UTF-8.
	From, To int64

	// Time is in nanoseconds since 1970. It is zero for text that has no header
	// before it, such as prose above the log or the lines after a JSON record.
	Time int64
	// Moved is what a repair of the clock has added to Time.
	Moved int64
	// Zone is the one that the run's times were first written in, in seconds east of UTC.
	Zone int32
	// Coarse marks the header of Terraform 0.14 and older: whole seconds and no
	// zone. Time then reads the clock as if it were UTC.
	Coarse bool
	// Cut is set when the input, or its run, ends inside the record's last line.
	Cut bool
	// OneLine is set when Text is known to have no newline, which spares a search.
	OneLine bool
	Level   Level

	// Logger is the name of a plugin's or a backend's logger, or in JSON
	// whatever @module holds. It is empty on core's own lines.
	Logger string
	// Text is the message. In a text log it goes on with the fields and with
	// every later line that has no header, less the blank ones: nothing in the
	// syntax tells a multi-line message from terminal output that follows it.
	Text string
	// JSON is the whole object of a JSON record, or empty.
	JSON string

	// Flaw is set on a record that has no text, and only tells of that.
	Flaw *Flaw
}

// Head returns the first line of Text.
func (r *Record) Head() string {
	if r.OneLine {
		return r.Text
	}
	return r.Text[:lineLength(r.Text)]
}

const timestampKey = "timestamp="

// OwnTime returns the time at which a plugin wrote the record, which core adds
// as the last field when it relays structured output. It returns false for
// plain output.
func (r *Record) OwnTime() (int64, bool) {
	text, key := r.Text, timestampKey
	if r.JSON != "" {
		text, key = r.JSON, `"timestamp":`
	}
	// Try the usual place first: strings.LastIndex is slow on a long body.
	from := max(0, len(text)-64)
	at := strings.Index(text[from:], key)
	if at < 0 {
		if !strings.Contains(text, key) {
			return 0, false
		}
		from, at = 0, strings.LastIndex(text, key)
	}
	at += from
	if r.JSON == "" && (at == 0 || text[at-1] != ' ' && text[at-1] != '\n') {
		return 0, false
	}
	stamp, n := parseTime(strings.TrimLeft(text[at+len(key):], `" `))
	return stamp.nanos + r.Moved, n > 0
}
