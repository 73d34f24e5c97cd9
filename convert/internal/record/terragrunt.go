package record

import (
	"errors"
	"slices"
	"strings"
)

// OneLogPerUnit is the advice for logs in which runs are mixed.
const OneLogPerUnit = "to keep them apart, start the command with `tfspan run --`, or give each run its own TF_LOG_PATH and read those with --join " +
	"(under Terragrunt a relative path, such as TF_LOG_PATH=terraform.log, lands in each unit's working directory)"

// ErrManyUnits is the error for units that ran at the same time, on a console
// that was not dealt out by unit.
var ErrManyUnits = errors.New("this is Terragrunt's console output for several units, which can be told apart only in a finished file " +
	"that has no other run before them; cut the log at Terragrunt's first line and give it to `tfspan report`")

// terragrunt takes Terraform's lines out of Terragrunt's log, and leaves out
// Terragrunt's own. It passes any other line as it is.
type terragrunt struct {
	active   bool   // it has relayed a line
	unit     string // whose run is being read
	hasRun   bool
	mixed    bool    // another unit has written during that run
	pieces   []piece // of the JSON format
	mender   mender
	calendar calendar
	inserted int32 // see [Record.Inserted]
	number   int   // in the file, of the last line that was handed on
	stamped  bool  // it has made a header
	clock    int64 // of the last one
	sharpest int64 // the latest time that [terragrunt.sharpen] gave
}

// A piece is the start of a line whose rest is in a stream's next message.
type piece struct {
	line
	unit   string
	stderr bool
}

// headerMark follows the time and the level that Terragrunt took from a header.
const headerMark = "TF_LOG: "

func (t terragrunt) clone() terragrunt {
	t.pieces, t.calendar.held = slices.Clone(t.pieces), slices.Clone(t.calendar.held)
	t.mender.held = slices.Clone(t.mender.held)
	return t
}

func (t *terragrunt) add(p *pipeline, l *line) {
	m, ok := t.find(p, l.text)
	if len(t.mender.held) > 0 && (!ok || !m.Relayed || m.IsChunk) {
		t.mender.flush(p)
	}
	switch {
	case !ok, !m.Relayed && !t.active && !strings.Contains(m.Text, echoMark):
		t.pass(p, l)
	case !m.Relayed:
		if at := strings.Index(m.Text, echoMark); at >= 0 {
			for text := range strings.SplitSeq("* "+m.Text[at:], "\n") {
				l.text = text
				t.pass(p, l)
			}
		}
	case m.IsChunk:
		t.active = true
		t.addChunk(p, l, &m)
	default:
		t.active = true
		t.mender.add(p, l, &m)
	}
}

// find looks for a message behind a CI system's stamp and, unless the log has
// shown itself to be Terraform's own, behind any prefix.
func (t *terragrunt) find(p *pipeline, text string) (Message, bool) {
	const zoneAt = len("2006-01-02T15:04:05.000")
	if len(text) > zoneAt && text[4] == '-' && !isDigit(text[zoneAt]) {
		return Message{}, false // nearly every line of a plain log
	}
	if !t.active && p.order > 0 {
		return parseTerragrunt(stripCIStamp(text))
	}
	return FindMessage(text)
}

func (t *terragrunt) addConsole(p *pipeline, l *line, m *Message) {
	text, isHeader := strings.CutPrefix(m.Text, headerMark)
	var whole Record // a header that Terragrunt did not know
	switch {
	case isHeader:
		t.follow(p, m.Unit, text)
	case parseHeader(text, &whole):
		t.follow(p, m.Unit, whole.Text)
	}
	if t.mixed {
		p.err = ErrManyUnits
		return
	}
	if isHeader {
		t.addHeader(p, *l, m, "["+m.Level+"] "+text)
		return
	}
	// Without DEBUG lines, only the time of its output shows how long a run went on.
	if t.stamped && !t.mender.verbose && (m.Level == "STDOUT" || m.Level == "INFO") && m.Clock != t.clock {
		tick := *l
		tick.cut = false
		t.addHeader(p, tick, m, "[INFO] printed:")
	}
	l.text = text
	t.pass(p, l)
}

// addHeader hands on a record that lacks only its time, which is the message's.
func (t *terragrunt) addHeader(p *pipeline, l line, m *Message, text string) {
	l.text, l.form = text, m.form
	t.stamped, t.clock = true, m.Clock
	t.renumber(&l)
	t.calendar.addHeader(p, &l, m.Clock)
}

// follow notes whose record this is.
func (t *terragrunt) follow(p *pipeline, unit, text string) {
	switch {
	case p.runs.Starts(text), !t.hasRun:
		t.unit, t.hasRun, t.mixed, t.calendar.dated = unit, true, false, false
	case unit != t.unit && !p.runs.Opens(text):
		t.mixed = true
	}
}

// addChunk takes what Terragrunt read from a pipe at once: any number of lines,
// the last of which may go on.
func (t *terragrunt) addChunk(p *pipeline, l *line, m *Message) {
	next := piece{*l, m.Unit, m.Level == "STDERR" || m.Level == "ERROR"}
	next.text = ""
	if i := slices.IndexFunc(t.pieces, func(old piece) bool { return old.unit == next.unit && old.stderr == next.stderr }); i >= 0 {
		start := t.pieces[i]
		t.pieces = slices.Delete(t.pieces, i, i+1)
		// A plugin's message can have a coarse header of its own inside it.
		if r := new(Record); parseHeader(m.Text, r) && !r.Coarse {
			t.passPiece(p, &start)
		} else {
			next.text = start.text
		}
	}
	for text := range strings.Lines(m.Text) {
		next.text += text
		if strings.HasSuffix(text, "\n") {
			next.cut = false
			t.passPiece(p, &next)
			next.text = ""
		}
	}
	if next.text != "" {
		next.cut = l.cut
		t.pieces = append(t.pieces, next)
		p.limit(len(next.text) > MaxRecordBytes || len(t.pieces) > maxHeldLines)
	}
}

func (t *terragrunt) passPiece(p *pipeline, whole *piece) {
	l := whole.line
	l.text = strings.TrimRight(l.text, "\r\n")
	var r Record
	wasMixed := t.mixed
	if parseHeader(l.text, &r) {
		t.follow(p, whole.unit, r.Text)
	}
	t.pass(p, &l)
	if t.mixed && !wasMixed {
		t.renumber(&l)
		p.note(&l, ManyUnits, 0)
	}
}

// pass hands on a line that needs no header made.
func (t *terragrunt) pass(p *pipeline, l *line) {
	if t.inserted == 0 && l.number > t.number {
		t.number = l.number
		t.calendar.add(p, l)
		return
	}
	numbered := *l
	t.renumber(&numbered)
	t.calendar.add(p, &numbered)
}

// renumber keeps the numbers of lines rising where several are on one of the file's.
func (t *terragrunt) renumber(l *line) {
	if l.number <= t.number {
		t.inserted++
	}
	t.number = max(t.number, l.number)
	l.number, l.inserted = t.number+int(t.inserted), t.inserted
}

func (t *terragrunt) flush(p *pipeline) {
	t.mender.flush(p)
	for i := range t.pieces {
		t.passPiece(p, &t.pieces[i])
	}
	t.pieces = nil
	t.calendar.flush(p)
}

// sharpen gives a record of whole seconds the plugin's own time, or else the
// earliest that the records before it allow.
func (t *terragrunt) sharpen(r *Record) {
	if own, ok := r.OwnTime(); ok && own-r.Time < maxLag {
		t.sharpest = max(t.sharpest, own)
	}
	if t.sharpest-r.Time < maxLag {
		r.Time = max(r.Time, t.sharpest)
	}
}
