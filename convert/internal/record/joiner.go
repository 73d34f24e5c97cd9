package record

import "strings"

// A joiner puts lines together into records.
type joiner struct {
	open  Record   // the record whose lines are being collected
	lines []string // its lines
	bytes int64    // that they took in the file
	form  form     // of the last header
}

// add adds a line to the open record, or begins the next with it.
func (j *joiner) add(p *pipeline, e *entry) {
	if e.mended {
		p.note(&e.line, Mended, 1)
	}
	if !e.isHeader && len(j.lines) > 0 {
		j.lines, j.open.To, j.open.Cut = append(j.lines, e.text), e.to, e.cut
		j.grow(p, len(e.text))
		return
	}
	j.close(p)
	j.open = e.header
	if !e.isHeader {
		j.open = Record{Text: e.text}
	}
	j.open.Line, j.open.Inserted, j.open.From, j.open.To, j.open.Cut = e.number, e.inserted, e.from, e.to, e.cut
	if e.startsRun || j.open.JSON != "" {
		p.finish(&j.open, e.startsRun)
	} else {
		j.lines = append(j.lines, j.open.Text)
	}
	if e.isHeader && (e.startsRun || e.form != j.form) {
		j.form = e.form
		e.form.report(p, &e.line)
	}
}

func (j *joiner) skipBlank(p *pipeline, l *line) {
	j.open.Cut = l.cut
	j.grow(p, len(l.text))
}

func (j *joiner) grow(p *pipeline, lineBytes int) {
	j.bytes += int64(lineBytes) + 1
	p.limit(j.bytes > MaxRecordBytes)
}

// takeBack removes up to n lines from the end of the open record, but not its
// first, and returns how many.
func (j *joiner) takeBack(n int) int {
	n = max(0, min(n, len(j.lines)-1))
	j.lines = j.lines[:len(j.lines)-n]
	return n
}

// close ends the open record, if there is one.
func (j *joiner) close(p *pipeline) {
	j.bytes = 0
	if len(j.lines) == 0 {
		return
	}
	j.open.OneLine = len(j.lines) == 1
	if !j.open.OneLine {
		j.open.Text = strings.Join(j.lines, "\n")
	}
	clear(j.lines)
	j.lines = j.lines[:0]
	if j.form&wholeSeconds != 0 {
		p.terragrunt.sharpen(&j.open)
	}
	p.finish(&j.open, false)
}
