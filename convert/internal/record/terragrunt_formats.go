package record

import (
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// A terragruntMessage is one line of Terragrunt's log.
type terragruntMessage struct {
	text    string
	unit    string
	level   string // in upper case
	relayed bool   // the text is Terraform's and not Terragrunt's own
	isJSON  bool   // the text is a piece of a stream, with its newlines
	form    form   // what the format takes from a header
	clock   int64  // a time of day or, for wholeSeconds, a whole time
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
func parseTerragrunt(s string) (m terragruntMessage, ok bool) {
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
		return terragruntMessage{text: s[len("INFO[0000] "):]}, true
	}
	return m, false
}

// ERRO[0002] error occurred:
var bareLine = regexp.MustCompile(`^(?:TRAC|DEBU|INFO|WARN|ERRO)\[\d{4}\] `)

// 14:02:31.118 DEBUG  [network] tofu: TF_LOG: Starting graph walk: walkPlan
// 14:02:31.118 STDOUT terraform: aws_vpc.main: Creating...
var prettyLine = regexp.MustCompile(`^(\d\d:\d\d:\d\d\.\d{3}) (TRACE|DEBUG|INFO|WARN|ERROR|STDOUT|STDERR) +(?:\[([^\]]*)\] )?(?:([^\s:]+):(?: |$))?`)

func parsePretty(s string) (terragruntMessage, bool) {
	match := prettyLine.FindStringSubmatch(s[:min(len(s), 2*maxPrefix)])
	if match == nil {
		return terragruntMessage{}, false
	}
	clock, err := time.Parse("15:04:05.000", match[1])
	m := terragruntMessage{text: s[len(match[0]):], level: match[2], unit: match[3], form: console | undated}
	m.clock = int64(clock.Sub(clock.Truncate(24 * time.Hour)))
	program := match[4]
	m.relayed = program != "" && (strings.HasPrefix(m.level, "STD") || strings.HasPrefix(m.text, headerMark)) ||
		strings.Contains(program, "terraform") || strings.Contains(program, "tofu")
	return m, err == nil
}

// time=2025-03-01T14:02:31Z level=debug prefix=network tf-path=tofu msg=TF_LOG: Starting graph walk: walkPlan
// time=2025-03-01CET14:02:31+01:00 level=info msg=Downloading Terraform configurations
var keyValueLine = regexp.MustCompile(`^time=(\d{4}-\d\d-\d\d)\S*?(\d\d:\d\d:\d\d\S+) level=([a-z]+) (?:prefix=(.*?) )?((?:tf-path|tfpath|binary)=\S+ )?msg=`)

func parseKeyValue(s string) (terragruntMessage, bool) {
	match := keyValueLine.FindStringSubmatch(s[:min(len(s), 2*maxPrefix)])
	if match == nil {
		return terragruntMessage{}, false
	}
	stamp, n := parseTime(match[1] + "T" + match[2])
	return terragruntMessage{
		text: s[len(match[0]):], level: strings.ToUpper(match[3]), unit: match[4], relayed: match[5] != "",
		form: console | wholeSeconds, clock: stamp.nanos,
	}, n > 0
}

// {"time":"2025-03-01T14:02:31Z", "level":"stderr", "working-dir":"/live/network", "tf-path":"tofu", "msg":"2025-03-01T14:02:31.118Z [INFO]  …\n"}
func parseTerragruntJSON(s string) (m terragruntMessage, hasMessage bool) {
	m.isJSON = true
	gjson.Parse(s).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "msg":
			m.text, hasMessage = value.Str, true
		case "level":
			m.level = strings.ToUpper(value.Str)
		case "working-dir", "workingDir":
			m.unit = value.Str
		case "tf-path", "tfpath", "tfBinary", "executedCommandArgs":
			m.relayed = true
		}
		return true
	})
	if isDirty(m.text) {
		m.text = clean(m.text)
	}
	return m, hasMessage
}
