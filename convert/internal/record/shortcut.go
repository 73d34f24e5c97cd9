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
	ignored := e.isHeader && p.runs.Ignores != nil && isSameDay(e.text, after) && p.runs.Ignores(&e.header)
	// Core writes many idle lines twice, and a stretch of copies shows on the others.
	if p.seeksCopies(e) || !ignored && mayBeDoubled(p.doubles.last, e.text, after) {
		e.text = c.copies.copy(e.text)
		e.header.Text = e.text[len(e.text)-len(e.header.Text):]
		p.doubles.add(p, e)
		return
	}
	p.doubles.last = ""
	p.repeats.see(e, hashLine(e))
	if ignored {
		e.header.Text = ""
	}
	if ignored && p.addsNothing(e, after) {
		p.joiner.skipped++
	} else {
		p.joiner.add(p, e)
	}
}

// addsNothing reports whether a record with no text is like the one before it,
// and is not the last of its millisecond.
func (p *pipeline) addsNothing(e *entry, after string) bool {
	open := &p.joiner.open
	stamp := e.text[:len("2006-01-02T15:04:05.000")]
	return p.joiner.lines == 1 && open.Text == "" && open.Time == e.header.Time && open.Level == e.header.Level &&
		open.Logger == e.header.Logger && strings.HasPrefix(after, stamp) && len(p.timeline.held) == 0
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

// seeksCopies reports whether a line is in a stretch that may be a copy, or goes
// back in time as the first of one does.
func (p *pipeline) seeksCopies(e *entry) bool {
	return p.doubles.copies > 0 || len(p.repeats.origins) > 0 || e.isHeader && e.header.Time < *p.repeats.lastLike(e)
}

func mayBeDoubled(before, line, after string) bool {
	return line == before || after == "" || after[0] == '\n' || after[0] == '\r' || strings.HasPrefix(after, line)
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
