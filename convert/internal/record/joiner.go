package record

import "strings"

// A joiner puts lines together into records. It copies their text, which may
// be borrowed.
type joiner struct {
	open  Record // the record whose lines are being collected
	lines int    // how many it has
	bytes int64  // that they took in the file
	form  form   // of the last header
	texts arena
	// skipped counts the records after it that were left out, for [Record.Order].
	skipped uint16
}

// add adds a line to the open record, or begins the next with it.
func (j *joiner) add(p *pipeline, e *entry) {
	if e.mended {
		p.note(&e.line, Mended, 1)
	}
	if !e.isHeader && j.lines > 0 {
		j.open.Text, j.open.To, j.open.Cut = j.texts.addLine(j.open.Text, e.text), e.to, e.cut
		j.lines++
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
		j.open.Text, j.lines = j.texts.copy(j.open.Text), 1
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
	n = max(0, min(n, j.lines-1))
	for range n {
		j.open.Text = j.open.Text[:strings.LastIndexByte(j.open.Text, '\n')]
	}
	j.lines -= n
	return n
}

// close ends the open record, if there is one.
func (j *joiner) close(p *pipeline) {
	j.bytes = 0
	if j.lines == 0 {
		return
	}
	j.open.OneLine, j.lines = j.lines == 1, 0
	if j.form&wholeSeconds != 0 {
		p.terragrunt.sharpen(&j.open)
	}
	p.finish(&j.open, false)
	p.order, j.skipped = p.order+j.skipped, 0
}
