package record

import "strings"

// A shortCut takes the place of the stages that repair a log, for a line that
// none of them would touch. That is nearly every line of a clean one.
//
// Lines come to it borrowed from the source. The stages that it stands in for
// get copies, and the joiner makes its own.
type shortCut struct {
	clock  headerClock
	logger string // a copy of the last one
	copies arena
}

// add takes a line, and the text after it if that is known.
func (c *shortCut) add(p *pipeline, l *line, after string) {
	e := &p.entry
	e.line, e.header.Text, e.startsRun = *l, "", false
	e.text = trimPadding(l.text)
	e.isHeader = c.clock.parseModern(e.text, &e.header)
	if !p.isAtRest() || !p.isPlain(e) {
		l.text, e.header = c.copies.copy(l.text), Record{}
		p.add(l)
		return
	}
	if header := &e.header; e.isHeader {
		p.splitter.before, p.echo.latest = wallTime(header), max(p.echo.latest, header.Time)
		if header.Logger != "" && header.Logger != c.logger {
			c.logger = c.copies.copy(header.Logger)
		}
		header.Logger = c.logger[:len(header.Logger)]
	}
	if p.mayBeCopy(e, after) {
		e.text = c.copies.copy(e.text)
		e.header.Text = e.text[len(e.text)-len(e.header.Text):]
		p.doubles.add(p, e)
		return
	}
	if e.isHeader && p.runs.Ignores != nil && isSameDay(e.text, after) && p.runs.Ignores(&e.header) {
		e.header.Text = ""
	}
	p.doubles.last = ""
	p.repeats.pass(p, e, hashLine(e))
}

// isAtRest reports whether the log is plain so far, and no stage that unwraps
// or splits lines holds one.
func (p *pipeline) isAtRest() bool {
	return p.runs != nil && p.order > 0 && len(p.gitLab) == 0 && !p.terragrunt.active && p.wrapper.plain && p.wrapper.prefix == "" &&
		p.splitter.at == 0 && !p.echo.announced && !p.echo.skipping
}

// isPlain reports whether those stages would hand on a line as it is.
func (p *pipeline) isPlain(e *entry) bool {
	if e.isHeader && p.runs.Starts(e.header.Text) || !e.isHeader && !isIndentedBody(e.text) {
		return false
	}
	return findOpening(p.runs, e, &p.splitter.found) == 0
}

// mayBeCopy reports whether the stages that leave out copies need to see a line.
func (p *pipeline) mayBeCopy(e *entry, after string) bool {
	return p.doubles.copies > 0 || len(p.repeats.origins) > 0 || e.isHeader && e.header.Time < *p.repeats.lastLike(e) ||
		e.text == p.doubles.last || after == "" || after[0] == '\n' || after[0] == '\r' || strings.HasPrefix(after, e.text)
}

// isIndentedBody reports whether a line is plainly the rest of a record.
//
//	··http.request.body=
//	··| {"Name":"app"}
func isIndentedBody(line string) bool {
	text := skipSpaces(line)
	return text != "" && len(text) < len(line) && (text[0] == '|' || isKeyByte[text[0]] && text[0] != '2' && text[0] != prompt[0])
}

// isSameDay reports whether a header is followed by another, so that its record
// has one line.
func isSameDay(header, after string) bool {
	const date = len("2006-01-02T")
	return len(after) >= date && after[:date] == header[:date]
}
