package record

import (
	"regexp"
	"strings"
)

// A mender joins the lines that Terragrunt's console breaks. It reads standard
// error 32 KiB at a time and logs the two parts of a line as if each were whole,
// so only their shapes tell the rest of a line from a record's next.
//
//	10:30:25.847 TRACE  tofu: TF_LOG: provider.terraform-provider-time: Served request: tf_rpc=Validat
//	10:30:25.878 STDERR tofu: eResourceTypeConfig timestamp="2026-12-26T10:30:25.834+0100"
type mender struct {
	held []consoleLine // the last line of standard error, and the output since

	// These describe the record that the line belongs to.
	logger    string
	isPlugins bool
	isOneLine bool // it ends in its logger, or follows a plain line of its plugin, whose lines are each a record
	hasFields bool
	freeForm  bool // it goes on in lines that are not indented

	verbose  bool // DEBUG lines are shown
	filtered bool // parts of lines are shown whose starts were not
}

type consoleLine struct {
	line
	message Message
}

// 2026-12-26T10:30:25.866+0
// 2026-12-26T10:30:25.866+0100 [TRA
var headerStub = regexp.MustCompile(`^2(?:0(?:\d(?:\d(?:-[-\dT:.+Z]*(?: (?:\[[A-Z]*\]? *)?)?)?)?)?)?$`)

// timestamp="2026-12-26T10:30:25.834+0100"
var lastField = regexp.MustCompile(`timestamp="?[-\dT:.]{23}(?:Z|[-+]\d{4})"? *$`)

func (d *mender) add(p *pipeline, l *line, m *Message) {
	isStderr := m.Level == "STDERR" || m.Level == "ERROR" || strings.HasPrefix(m.Text, headerMark)
	switch {
	case !isStderr && len(d.held) > 0 && len(d.held) < lookAhead:
		d.held = append(d.held, consoleLine{*l, *m})
	case !isStderr:
		d.flush(p)
		p.terragrunt.addConsole(p, l, m)
	case len(d.held) > 0 && d.held[0].message.Unit == m.Unit && d.isRest(d.held[0].message.Text, m.Text):
		start := &d.held[0]
		start.message.Text, start.to, start.cut, start.mended = start.message.Text+m.Text, l.to, l.cut, true
		p.limit(len(start.message.Text) > MaxRecordBytes)
		d.see(&start.message)
		d.isOneLine = false // a line is seldom broken twice
	default:
		d.flush(p)
		d.held = append(d.held, consoleLine{*l, *m})
		d.see(m)
	}
}

// see notes what a line shows of its record.
func (d *mender) see(m *Message) {
	var header Record
	text, isHeader := strings.CutPrefix(m.Text, headerMark)
	switch {
	case isHeader:
		header.Logger, header.Text = cutLogger(text)
		d.verbose = d.verbose || m.Level == "DEBUG" || m.Level == "TRACE"
	case !parseHeader(text, &header):
		d.filtered = d.filtered || !d.isPlugins && namesRequest(text)
		d.hasFields = d.hasFields || !d.freeForm && strings.HasPrefix(text, "  ") && keyLength(skipSpaces(text)) > 0
		d.freeForm = d.freeForm || !strings.HasPrefix(text, "  ")
		return
	}
	d.isOneLine = header.Text == "" && !strings.HasSuffix(strings.TrimRight(text, " "), ":") || header.Logger == d.logger && !d.hasFields && !d.freeForm
	d.logger = header.Logger
	d.isPlugins = strings.Contains(header.Logger, ".") || strings.HasPrefix(header.Logger, "backend")
	d.hasFields, d.freeForm = firstField(header.Text) >= 0, false
}

func namesRequest(text string) bool {
	return strings.Contains(text, " "+timestampKey) || strings.Contains(text, "tf_req_id=") || strings.Contains(text, "@module=")
}

// isRest reports whether next is the rest of the line before it.
func (d *mender) isRest(before, next string) bool {
	switch {
	case strings.HasPrefix(next, headerMark), strings.HasPrefix(next, `{"@`), parseHeader(next, new(Record)):
		return false
	case headerStub.MatchString(before), strings.HasPrefix(before, `{"@`) && !strings.HasSuffix(before, "}"):
		return true
	case !d.verbose, d.freeForm, strings.HasPrefix(next, "  "), isDiagnostic(next), lastField.MatchString(before[max(0, len(before)-64):]):
		return false
	case headerStub.MatchString(next):
		return strings.HasSuffix(before, timestampKey)
	case d.isPlugins:
		return d.isOneLine || d.hasFields || namesRequest(next) || firstField(next) >= 0 || strings.HasSuffix(strings.TrimRight(next, " "), ":")
	case namesRequest(next):
		return strings.Contains(next[:min(len(next), 28)], ".terraform-provider-") // the break is in the logger's first word
	}
	return !d.filtered && !strings.HasSuffix(strings.TrimRight(before, " "), ":")
}

// isDiagnostic reports whether a line is of an error that Terraform printed.
func isDiagnostic(text string) bool {
	for _, start := range [...]string{"╷", "│", "╵", "Error", "Warning: ", "panic: ", "!!!", "Stack trace", "Interrupt"} {
		if strings.HasPrefix(text, start) {
			return true
		}
	}
	return text == ""
}

func (d *mender) flush(p *pipeline) {
	for i := range d.held {
		p.terragrunt.addConsole(p, &d.held[i].line, &d.held[i].message)
	}
	d.held = d.held[:0]
}
