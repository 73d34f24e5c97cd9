package record

import (
	"strings"
	"time"
)

// parseHeader fills r from a line that starts a record, and reports whether
// the line does.
func parseHeader(line string, r *Record) bool {
	if len(line) < len("2006/01/02 15:04:05") {
		return false
	}
	switch {
	case line[0] == '{':
		return parseJSON(line, r)
	case line[4] == '-':
		return new(headerClock).parseModern(line, r)
	case line[4] == '/':
		return parseCoarse(line, r)
	}
	return false
}

// A headerClock spares the reading of a time that the last header had too, as
// most do.
type headerClock struct {
	text   [len("2006-01-02T15:04:05.000+07:00 ")]byte
	length int // with the space after it; 0 at first
	stamp  instant
}

// 2024-02-13T02:52:18.733Z [DEBUG] provider: plugin started: pid=7
func (c *headerClock) parseModern(line string, r *Record) bool {
	n := c.length - 1
	if n < 0 || len(line) <= n || line[:n+1] != string(c.text[:n+1]) {
		stamp, length := parseTime(line)
		// CI systems stamp lines in the same layout, but with more digits.
		if length == 0 || stamp.digits != 3 {
			return false
		}
		n, c.stamp, c.length = length, stamp, 0
		if len(line) > n {
			c.length = copy(c.text[:n+1], line)
		}
	}
	level, text := cutLevel(line[n:])
	if level == NoLevel {
		return false
	}
	logger, text := cutLogger(text)
	*r = Record{Time: c.stamp.nanos, Zone: c.stamp.offset, Level: level, Logger: logger, Text: text}
	return true
}

// 2017/09/05 13:52:36 [INFO] Terraform version: 0.9.11
func parseCoarse(line string, r *Record) bool {
	const length = len("2006/01/02 15:04:05")
	seconds, ok := parseClock(line, '/', ' ')
	if !ok || len(line) > length && line[length] != ' ' {
		return false
	}
	level, text := cutLevel(line[length:])
	*r = Record{Time: seconds * int64(time.Second), Coarse: true, Level: level}
	r.Logger, r.Text = cutLogger(text)
	return true
}

// StripStdPrefix removes the date and level that Go's standard logger puts
// before a plugin's message, and reports whether there was either.
//
//	2021/04/02 17:59:14 [DEBUG] Waiting for state to become: [success]
func StripStdPrefix(text string) (string, bool) {
	const length = len("2006/01/02 15:04:05")
	_, dated := parseClock(text, '/', ' ')
	if dated {
		text = text[length:]
	} else if !strings.HasPrefix(text, "[") {
		return text, false
	}
	level, rest := cutLevel(text)
	return rest, dated || level != NoLevel
}

// cutLevel splits " [INFO]  text" into its level and its text.
func cutLevel(s string) (Level, string) {
	s = skipSpaces(s)
	var level Level
	switch {
	case strings.HasPrefix(s, "[TRACE]"):
		level = Trace
	case strings.HasPrefix(s, "[DEBUG]"):
		level = Debug
	case strings.HasPrefix(s, "[INFO]"):
		level = Info
	case strings.HasPrefix(s, "[WARN]"):
		level = Warn
	case strings.HasPrefix(s, "[ERROR]"):
		level = Error
	default:
		return NoLevel, s
	}
	return level, skipSpaces(s[len(levelNames[level])+len("[]"):])
}

func skipSpaces(s string) string {
	for s != "" && s[0] == ' ' {
		s = s[1:]
	}
	return s
}

// cutLogger splits "provider.terraform-provider-aws: text". Core's messages
// start with words and colons too, so only the names of real loggers count.
func cutLogger(s string) (logger, text string) {
	if !strings.HasPrefix(s, "provi") && !strings.HasPrefix(s, "plugin") &&
		!strings.HasPrefix(s, "backend-") && !strings.HasPrefix(s, "unmanaged.") {
		return "", s
	}
	word, text, _ := strings.Cut(s, " ")
	logger, colon := strings.CutSuffix(word, ":")
	known := strings.HasPrefix(logger, "provider.") || isLoggerFamily(logger)
	// An empty line of plugin output is logged as the name alone.
	if !known || !colon && text != "" {
		return "", s
	}
	return logger, text
}

func isLoggerFamily(logger string) bool {
	family, _, _ := strings.Cut(logger, ".")
	return family == "provider" || family == "provisioner" || family == "plugin" || family == "unmanaged" ||
		strings.HasPrefix(family, "backend-")
}

// An instant is a parsed RFC 3339 time.
type instant struct {
	nanos  int64
	offset int32
	digits int // how many digits the fraction of a second had
}

// parseTime reads the time at the start of s and returns its length, or 0. It
// runs on every line, where time.Parse would be a large part of the cost.
//
//	2024-02-13T02:52:18.733Z
//	2025-09-09T10:55:44.444028+03:00
func parseTime(s string) (instant, int) {
	seconds, ok := parseClock(s, '-', 'T')
	if !ok {
		return instant{}, 0
	}
	var t instant
	n := len("2006-01-02T15:04:05")
	if n < len(s) && s[n] == '.' {
		scale := int64(time.Second)
		for n++; n < len(s) && isDigit(s[n]); n++ {
			scale /= 10
			t.nanos += int64(s[n]-'0') * scale
			t.digits++
		}
	}
	offset, length := parseZone(s[n:])
	if length == 0 {
		return instant{}, 0
	}
	t.offset = offset
	t.nanos += (seconds - int64(offset)) * int64(time.Second)
	return t, n + length
}

// parseZone reads "Z", "+0700" or "-03:30" as seconds east of UTC.
func parseZone(s string) (offset int32, length int) {
	if strings.HasPrefix(s, "Z") {
		return 0, 1
	}
	length = len("+0700")
	if len(s) > length && s[3] == ':' {
		length++
	}
	if len(s) < length || s[0] != '+' && s[0] != '-' {
		return 0, 0
	}
	hours, minutes := twoDigits(s, 1), twoDigits(s, length-2)
	if hours > 23 || minutes > 59 {
		return 0, 0
	}
	offset = int32(hours*3600 + minutes*60)
	if s[0] == '-' {
		offset = -offset
	}
	return offset, length
}

// parseClock reads a date of this century and a time of day as if in UTC.
func parseClock(s string, dateMark, timeMark byte) (seconds int64, ok bool) {
	if len(s) < len("2006-01-02T15:04:05") || s[:2] != "20" ||
		s[4] != dateMark || s[7] != dateMark || s[10] != timeMark || s[13] != ':' || s[16] != ':' {
		return 0, false
	}
	year, month, day := twoDigits(s, 2), twoDigits(s, 5), twoDigits(s, 8)
	hour, minute, second := twoDigits(s, 11), twoDigits(s, 14), twoDigits(s, 17)
	if year > 99 || month < 1 || month > 12 || day < 1 || day > 31 || hour > 23 || minute > 59 || second > 60 {
		return 0, false
	}
	return monthStarts[year][month-1] + int64((((day-1)*24+hour)*60+minute)*60+second), true
}

// monthStarts saves a call of time.Date on every line.
var monthStarts = func() (starts [100][12]int64) {
	for year := range starts {
		for month := range starts[year] {
			starts[year][month] = time.Date(2000+year, time.Month(month+1), 1, 0, 0, 0, 0, time.UTC).Unix()
		}
	}
	return starts
}()

// twoDigits returns the number at s[i:i+2], or 100 if there is none.
func twoDigits(s string, i int) int {
	if !isDigit(s[i]) || !isDigit(s[i+1]) {
		return 100
	}
	return int(s[i]-'0')*10 + int(s[i+1]-'0')
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
