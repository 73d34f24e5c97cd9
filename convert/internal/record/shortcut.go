package record

import "strings"

// A shortCut takes the place of the stages that repair a log, for a line that
// none of them would touch. That is nearly every line of a clean one.
//
// It is the only stage that sees a line while that is still in the source's
// buffer, and it hands on a copy, or no text at all.
type shortCut struct {
	copies strings.Builder
	logger string // of the last line whose text was dropped
}

const copiesBytes = 32 << 10

// add takes a borrowed line, and the lines after it as far as they are read.
func (c *shortCut) add(p *pipeline, l *line, after string) {
	e := &p.entry
	e.line, e.isHeader, e.startsRun = *l, true, false
	e.text = trimPadding(l.text)
	if !p.isAtRest() || !parseModern(e.text, &e.header) || !p.needsNoRepair(e) {
		l.text, *e = c.copy(l.text), entry{}
		p.add(l)
		return
	}
	hash, header := hashLine(e), &e.header
	if p.runs.Ignores != nil && standsAlone(e.text, after) && p.runs.Ignores(header) {
		if header.Logger != "" {
			if header.Logger != c.logger {
				c.logger = c.copy(header.Logger)
			}
			header.Logger = c.logger
		}
		e.text, header.Text = "", ""
	} else {
		e.text = c.copy(e.text)
		parseModern(e.text, header)
	}
	p.splitter.before, p.echo.latest = wallTime(header), max(p.echo.latest, header.Time)
	p.doubles.last, p.doubles.unpaired = e.text, true
	p.repeats.pass(p, e, hash)
}

// copy puts many lines in one allocation.
func (c *shortCut) copy(text string) string {
	if c.copies.Cap()-c.copies.Len() < len(text) {
		c.copies = strings.Builder{}
		c.copies.Grow(max(copiesBytes, len(text)))
	}
	from := c.copies.Len()
	c.copies.WriteString(text)
	return c.copies.String()[from:]
}

// isAtRest reports whether the log is plain so far, and no stage holds a line.
func (p *pipeline) isAtRest() bool {
	return p.runs != nil && len(p.gitLab) == 0 && !p.terragrunt.active && p.wrapper.plain && p.wrapper.prefix == "" &&
		p.splitter.at == 0 && !p.echo.announced && !p.echo.skipping && p.doubles.copies == 0 && len(p.repeats.origins) == 0
}

// needsNoRepair reports whether every stage would hand on a header at once.
func (p *pipeline) needsNoRepair(e *entry) bool {
	return e.text != p.doubles.last && e.header.Time >= *p.repeats.lastLike(e) && !p.runs.Starts(e.header.Text) &&
		findOpening(p.runs, e, &p.splitter.found) == 0
}

// standsAlone reports whether the line after a header is another, and no copy of it.
func standsAlone(line, after string) bool {
	const date = len("2006-01-02T")
	return len(after) >= date && after[:date] == line[:date] && !strings.HasPrefix(after, line)
}
