package record

import "strings"

// A splitter finds a run that begins in the middle of a line, because the log
// or the output before it ended without a newline.
//
//	Deploying...2024-02-13T02:52:18.733Z [INFO]  Terraform version: 1.7.3
//
// A provisioner or a plugin that runs Terraform prints such lines too, so the
// next line must be the new run's from its first byte.
type splitter struct {
	held  entry
	at    int    // where in its text the run begins; 0 if nothing is held
	found Record // room for findOpening, so that it is not allocated
	// These are as [wallTime] gives them.
	opening, before int64 // the times of the run's first line and of the header before it
}

// The first line of a run is shorter than this in JSON, and from its level on in text.
const (
	maxOpeningJSON = 200
	maxOpeningText = 100
)

func (s *splitter) add(p *pipeline, e *entry) {
	if s.at > 0 && e.isHeader && s.goesOn(p.runs, &e.header) {
		s.split(p)
	}
	s.flush(p)
	if e.isHeader {
		s.before = wallTime(&e.header)
	}
	s.at = findOpening(p.runs, e, &s.found)
	if s.at > 0 {
		s.held, s.opening = *e, wallTime(&s.found)
	} else {
		p.echo.add(p, e)
	}
}

// goesOn reports whether a record follows from the held opening: it is more of
// the opening, or it is core's and nearer in time to that than the log before.
func (s *splitter) goesOn(runs *Runs, next *Record) bool {
	return runs.Opens(next.Text) ||
		next.Logger == "" && isNear(wallTime(next), s.opening, 2*maxLag) && !isNear(s.before, s.opening, 2*maxLag)
}

func (s *splitter) flush(p *pipeline) {
	if s.at > 0 {
		s.at = 0
		p.echo.add(p, &s.held)
	}
}

// split hands on the text before the run, and leaves the rest held.
func (s *splitter) split(p *pipeline) {
	before, rest := &entry{line: s.held.line}, &s.held
	before.text, before.cut, rest.text = rest.text[:s.at], true, rest.text[s.at:]
	for _, e := range []*entry{before, rest} {
		e.isHeader = parseHeader(e.text, &e.header)
		e.startsRun = e.isHeader && p.runs.Starts(e.header.Text)
	}
	p.echo.add(p, before)
}

// findOpening returns where, past its start, a line has a header and one of
// the opening lines of a run, or 0. It fills r with that record.
func findOpening(runs *Runs, e *entry, r *Record) int {
	text := e.text
	from := max(1, len(text)-maxOpeningJSON)
	if text[len(text)-1] == '}' {
		if at := strings.Index(text[from:], `{"@level"`); at >= 0 && parseHeader(text[from+at:], r) && runs.Opens(r.Text) {
			return from + at
		}
	}
	from = max(from, len(text)-maxOpeningText)
	if e.isHeader && e.header.JSON == "" {
		from = max(from, len(text)-len(e.header.Text)-len(e.header.Logger)-len(": "))
	}
	for {
		i := strings.IndexByte(text[from:], '[')
		if i < 0 {
			return 0
		}
		from += i + 1
		if text[from-2] != ' ' {
			continue
		}
		if level, message := cutLevel(text[from-1:]); level == NoLevel || !runs.Opens(message) {
			continue
		}
		for _, stamp := range [...]string{"2006-01-02T15:04:05.000Z [", "2006-01-02T15:04:05.000-0700 [", "2006/01/02 15:04:05 ["} {
			if at := from - len(stamp); at > 0 && parseHeader(text[at:], r) {
				return at
			}
		}
	}
}
