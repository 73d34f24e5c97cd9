package record

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// A Message is one line of Terragrunt's log.
type Message struct {
	Text    string
	Unit    string // as Terragrunt wrote it: a relative path, an absolute one or none
	Level   string // in upper case
	Relayed bool   // the text is Terraform's and not Terragrunt's own
	IsChunk bool   // the text is a piece of a stream, with its newlines
	// Clock is in nanoseconds: a time of day if [Message.Undated], or else a time in
	// whole seconds. The bare format has none.
	Clock int64
	form  form // what the format takes from a header
}

// Undated reports whether the message has only a time of day.
func (m *Message) Undated() bool { return m.form&undated != 0 }

// IsLogged reports whether a relayed line had a header, which Terragrunt took apart.
func (m *Message) IsLogged() bool { return strings.HasPrefix(m.Text, headerMark) }

// FindMessage reads a clean line of Terragrunt's log, behind any prefix.
func FindMessage(text string) (Message, bool) {
	for at := range min(len(text), maxPrefix) {
		if at == 0 || text[at-1] == ' ' || text[at-1] == '\t' {
			if m, ok := parseTerragrunt(text[at:]); ok {
				return m, true
			}
		}
	}
	return Message{}, false
}

// form says what Terragrunt did to a header.
type form uint8

const (
	console form = 1 << iota
	undated
	wholeSeconds
)

func (f form) report(p *pipeline, at *line) {
	for i, kind := range [...]FlawKind{Console, Undated, WholeSeconds} {
		if f&(1<<i) != 0 {
			p.note(at, kind, 0)
		}
	}
}

// parseTerragrunt reads a line in one of Terragrunt's four formats.
func parseTerragrunt(s string) (m Message, ok bool) {
	switch {
	case len(s) < len("INFO[0000] "):
		return m, false
	case s[2] == ':' && s[8] == '.':
		return parsePretty(s)
	case strings.HasPrefix(s, `{"time":`) || strings.HasPrefix(s, `{"level":`) || strings.HasPrefix(s, `{"executedCommandArgs":`):
		return parseTerragruntJSON(s)
	case strings.HasPrefix(s, "time="):
		return parseKeyValue(s)
	case s[4] == '[' && s[9] == ']' && bareLine.MatchString(s):
		return Message{Text: s[len("INFO[0000] "):]}, true
	}
	return m, false
}

// ERRO[0002] error occurred:
var bareLine = regexp.MustCompile(`^(?:TRAC|DEBU|INFO|WARN|ERRO)\[\d{4}\] `)

var terragruntLevels = []string{"TRACE", "DEBUG", "INFO", "WARN", "ERROR", "STDOUT", "STDERR"}

// 14:02:31.118 DEBUG  [network] tofu: TF_LOG: Starting graph walk: walkPlan
// 14:02:31.118 STDOUT terraform: aws_vpc.main: Creating...
func parsePretty(s string) (Message, bool) {
	const layout = "15:04:05.000 "
	if len(s) < len(layout) {
		return Message{}, false
	}
	hours, minutes, seconds, millis := twoDigits(s, 0), twoDigits(s, 3), twoDigits(s, 6), twoDigits(s, 9)*10+int(s[11]-'0')
	if hours > 23 || minutes > 59 || seconds > 59 || millis > 999 || !isDigit(s[11]) || s[5] != ':' || s[12] != ' ' {
		return Message{}, false
	}
	clock := time.Duration(((hours*60+minutes)*60+seconds)*1000+millis) * time.Millisecond
	level, text, _ := strings.Cut(s[len(layout):], " ")
	if !slices.Contains(terragruntLevels, level) {
		return Message{}, false
	}
	m := Message{Text: skipSpaces(text), Level: level, Clock: int64(clock), form: console | undated}
	if bracketed, ok := strings.CutPrefix(m.Text, "["); ok {
		if unit, rest, ok := strings.Cut(bracketed, "] "); ok && !strings.Contains(unit, "]") {
			m.Unit, m.Text = unit, rest
		}
	}
	word, rest, _ := strings.Cut(m.Text, " ")
	if program, ok := strings.CutSuffix(word, ":"); ok && program != "" && !strings.Contains(program, ":") {
		m.Relayed = strings.HasPrefix(level, "STD") || strings.HasPrefix(rest, headerMark) ||
			strings.Contains(program, "terraform") || strings.Contains(program, "tofu")
		if m.Relayed {
			m.Text = rest
		}
	}
	return m, true
}

// time=2025-03-01T14:02:31Z level=debug prefix=network tf-path=tofu msg=TF_LOG: Starting graph walk: walkPlan
func parseKeyValue(s string) (Message, bool) {
	head, text, hasText := strings.Cut(s[len("time="):], " msg=")
	stamp, fields, hasLevel := strings.Cut(head, " level=")
	if !hasText || !hasLevel {
		return Message{}, false
	}
	m := Message{Text: text, Clock: parseTerragruntTime(stamp), form: console | wholeSeconds}
	for _, key := range [...]string{" tf-path=", " tfpath=", " binary="} {
		before, _, found := strings.Cut(fields, key)
		fields, m.Relayed = before, m.Relayed || found
	}
	level, unit, _ := strings.Cut(fields, " prefix=")
	m.Level, m.Unit = strings.ToUpper(level), unit
	return m, m.Clock != 0 && !strings.Contains(level, " ")
}

// parseTerragruntTime returns 0 for what is no time. Some releases write the
// zone's name in place of the T.
//
//	2025-03-01T14:02:31Z
//	2025-03-01CET14:02:31+01:00
func parseTerragruntTime(s string) int64 {
	const date = len("2006-01-02")
	clock := strings.IndexByte(s, ':') - len("15")
	if clock < date {
		return 0
	}
	stamp, _ := parseTime(s[:date] + "T" + s[clock:])
	return stamp.nanos
}

// {"time":"2025-03-01T14:02:31Z", "level":"stderr", "working-dir":"/live/network", "tf-path":"tofu", "msg":"2025-03-01T14:02:31.118Z [INFO]  …\n"}
func parseTerragruntJSON(s string) (m Message, hasMessage bool) {
	m.IsChunk = true
	// The message comes last and is nearly all of the line.
	if head, rest, ok := strings.Cut(s, `"msg":"`); ok {
		if text, after, ok := cutJSONString(rest); ok && after == "}" {
			s, m.Text, hasMessage = head, text, true
		}
	}
	gjson.Parse(s).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "msg":
			m.Text, hasMessage = value.Str, true
		case "time":
			m.Clock = parseTerragruntTime(value.Str)
		case "level":
			m.Level = strings.ToUpper(value.Str)
		case "working-dir", "workingDir":
			m.Unit = value.Str
		case "tf-path", "tfpath", "tfBinary", "executedCommandArgs":
			m.Relayed = true
		}
		return true
	})
	m.Text = Clean(m.Text)
	return m, hasMessage
}
