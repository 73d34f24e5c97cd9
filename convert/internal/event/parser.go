package event

import (
	"regexp"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/record"
)

// A Parser reads records one at a time. The zero value is ready. It carries
// nothing from one record to the next but the names that it has seen, so it can
// run ahead of a [Decoder] on another goroutine.
type Parser struct {
	names names
	line  line
}

// A Parsed is what one record says by itself. It may hold secrets, so only a
// [Decoder] can look inside.
type Parsed struct {
	pos    Pos
	zone   int32
	level  record.Level
	writer writer
	cut    bool // the input ends inside it

	// endsWork is set for a line of core's that shows it to have moved on.
	endsWork bool
	// terragrunt is set for text with no header that Terragrunt wrote.
	terragrunt bool
	event      Event   // may be nil
	output     []Event // of Terraform's own output, in or after the record
}

type writer uint8

const (
	byLogger writer = iota // core, a backend or a plugin
	byUI                   // Terraform's own output, or whatever else is around a log
)

// A line is the record that is being parsed.
type line struct {
	Pos
	*names
	rec    *record.Record
	fields record.Fields
}

// StartsRun reports whether a record's text is the first line of a run.
//
//	Terraform version: 0.5.0 33e11f0eba1b+CHANGES
//	OpenTofu version: 1.10.6
func StartsRun(text string) bool {
	return strings.HasPrefix(text, "Terraform version: ") || strings.HasPrefix(text, "OpenTofu version: ")
}

// Parse reads a record, whose Text it may shorten.
func (p *Parser) Parse(rec *record.Record) Parsed {
	l := p.begin(rec)
	parsed := Parsed{pos: l.Pos, zone: rec.Zone, level: rec.Level, cut: rec.Cut}
	isCore := rec.Logger == "" && !isOldPluginLine(rec)
	switch {
	case rec.Time == 0:
		parsed.writer, parsed.output = byUI, appendOutput(nil, l, rec.Text, true)
		parsed.terragrunt = terragruntLine.MatchString(rec.Text)
		return parsed
	case strings.HasSuffix(rec.Logger, ".ui"):
		parsed.writer, parsed.event = byUI, jsonOutput(l)
		return parsed
	case isCore && StartsRun(rec.Text):
		p.names = names{} // those of the last run are of no more use
		tool, rest, _ := strings.Cut(rec.Head(), " version: ")
		parsed.event = &RunStart{Pos: l.Pos, OpenTofu: tool == "OpenTofu", Version: strings.Clone(versionAt(rest))}
		return parsed
	}

	// Terminal output is taken out first, so that it cannot pass for a field.
	if rec.JSON == "" {
		var output []string
		rec.Text, output = splitOutput(rec.Text)
		for _, text := range output {
			parsed.output = appendOutput(parsed.output, l, text, isCore || !strings.Contains(rec.Logger, "."))
		}
	}
	switch {
	case isCore:
		parsed.event, parsed.endsWork = coreLine(l), !isCoreHTTP(rec.Text)
	case strings.HasPrefix(rec.Logger, "backend"):
		parsed.event = backendLine(l)
	default:
		parsed.event = pluginLine(l)
	}
	return parsed
}

func (p *Parser) begin(rec *record.Record) *line {
	p.line = line{Pos{Time: rec.Time, Line: int32(rec.Line), Order: rec.Order, Coarse: rec.Coarse}, &p.names, rec, p.line.fields[:0]}
	return &p.line
}

// 14:02:31.118 DEBUG  [network] tofu: TF_LOG: Starting graph walk: walkPlan
// time=2025-03-01T14:02:31Z level=debug prefix=network tf-path=tofu msg=TF_LOG: …
// {"time":"2025-03-01T14:02:31Z", "level":"debug", "tf-path":"tofu", "msg":"…"}
var terragruntLine = regexp.MustCompile(`(?m)^\d\d:\d\d:\d\d\.\d{3} +[A-Z]+ +(\[[^\]\n]*\] +)?\S*(terraform|tofu)\S*: |^(time=|\{"time":).*\btf-path\b`)

// allFields parses the record's fields on first use.
func (l *line) allFields() record.Fields {
	if len(l.fields) == 0 {
		l.fields = l.rec.AppendFields(l.fields)
	}
	return l.fields
}

func (l *line) field(key string) string { return l.allFields().Get(key) }

// endsInCut reports whether a name at the end of the record's first line may be
// only the start of the name.
func (l *line) endsInCut() bool {
	return l.rec.Cut && l.rec.JSON == "" && !strings.Contains(l.rec.Text, "\n")
}

// readHTTP reads a dialect's message that is all in this record, from text on.
func (l *line) readHTTP(dialect *httplog.Dialect, text string) httplog.Entry {
	m := httplog.Message{Text: text}
	if dialect.InFields {
		m.Fields = l.allFields()
	} else if fields := len(l.rec.Text) - len(l.rec.Message()); fields < len(text) {
		m.Text = text[:len(text)-fields]
	}
	return dialect.Read(m)
}
