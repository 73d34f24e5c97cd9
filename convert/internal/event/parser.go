package event

import (
	"io"
	"strings"
	"time"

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

// NewParser returns a parser that several goroutines may fork at once.
func NewParser() *Parser { return &Parser{names: names{nodes: new(nodeTable)}} }

// Fork returns a parser for other records of the same run, which can be used at
// the same time as p.
func (p *Parser) Fork() *Parser { return &Parser{names: names{nodes: p.names.nodeTable()}} }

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
	inserted int32   // as in [record.Record]
	event    Event   // may be nil
	output   []Event // of Terraform's own output, in or after the record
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

// opensRun reports whether a record's text is the banner or a line next to it.
func opensRun(text string) bool {
	for _, start := range [...]string{
		"OpenTelemetry: ",           // OpenTelemetry: OTEL_TRACES_EXPORTER not set, OTel tracing is not enabled
		"Adding temp file log sink", // Adding temp file log sink: /tmp/terraform-log513
		"using github.com/",         // using github.com/hashicorp/go-tfe v1.95.0
		"Go runtime version: ",      // Go runtime version: go1.26.0
		"CLI args: ",                // CLI args: []string{"terraform", "plan"}
		"Detected home directory",   // Detected home directory from env var: /home/me
	} {
		if strings.HasPrefix(text, start) {
			return true
		}
	}
	return StartsRun(text)
}

// NewReader returns a reader of a log's records. The zone is as for [NewDecoder].
func NewReader(log io.Reader, zone *time.Location) *record.Reader {
	return record.NewReader(log, &record.Runs{Starts: StartsRun, Opens: opensRun, Zone: zone})
}

// NewSkimmer is a quicker [NewReader] for a [Parser]. It leaves out the text of
// most records in which that would find nothing.
func NewSkimmer(log io.Reader, zone *time.Location) *record.Reader {
	return record.NewReader(log, &record.Runs{Starts: StartsRun, Opens: opensRun, Ignores: saysNothing, Zone: zone})
}

// saysNothing reports whether a one-line record is parsed as it would be without
// its text. Most of a TRACE log is core or a plugin's SDK talking to itself.
func saysNothing(rec *record.Record) bool {
	switch {
	case rec.Level != record.Trace:
		return false
	case rec.Logger == "":
		read, _ := findCorePattern(rec.Text)
		return read == nil && !isCoreHTTP(rec.Text)
	}
	return strings.HasPrefix(rec.Logger, "provider.") && isChatter(rec.Text)
}

// Parse reads a record, whose Text it may shorten.
func (p *Parser) Parse(rec *record.Record) Parsed {
	parsed := Parsed{pos: posOf(rec), zone: rec.Zone, level: rec.Level, cut: rec.Cut, inserted: rec.Inserted}
	if rec.Text == "" && rec.OneLine && rec.Level == record.Trace { // as a skimmer leaves most
		parsed.endsWork = rec.Logger == ""
		return parsed
	}
	l := p.begin(rec)
	isCore := rec.Logger == "" && !isOldPluginLine(rec)
	switch {
	case rec.Flaw != nil:
		parsed.writer, parsed.event = byUI, &Flaw{l.Pos, *rec.Flaw}
		return parsed
	case rec.Time == 0:
		parsed.writer, parsed.output = byUI, appendOutput(nil, l, rec.Text, true)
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
	if rec.JSON == "" && !rec.OneLine {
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
	p.line = line{posOf(rec), &p.names, rec, p.line.fields[:0]}
	return &p.line
}

func posOf(rec *record.Record) Pos {
	return Pos{Time: rec.Time, Line: int32(rec.Line), Order: rec.Order, Coarse: rec.Coarse}
}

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
