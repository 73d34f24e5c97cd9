package record

import "slices"

// A pipeline makes records of lines. Each of its stages, listed in order, hands
// on what it is given at once unless it needs later lines to judge it.
type pipeline struct {
	runs *Runs

	gitLab     gitLab
	terragrunt terragrunt
	wrapper    wrapper
	splitter   splitter
	echo       echo
	doubles    doubles
	repeats    repeats
	joiner     joiner
	fragments  fragments
	timeline   timeline

	line  line  // the one being added; a field so that it is not allocated
	entry entry // likewise
	order uint16
	whole []Record
	err   error
}

// An entry is a line as Terraform wrote it. It is never blank.
type entry struct {
	line
	header    Record // what it says, if isHeader
	isHeader  bool
	startsRun bool
}

// clone returns a pipeline that can be flushed without changing p.
func (p *pipeline) clone() *pipeline {
	c := *p
	c.whole, c.gitLab, c.terragrunt = nil, slices.Clone(p.gitLab), p.terragrunt.clone()
	c.doubles.held, c.repeats = slices.Clone(p.doubles.held), p.repeats.clone()
	c.joiner.texts, c.fragments, c.timeline.held = arena{}, p.fragments.clone(), slices.Clone(p.timeline.held)
	return &c
}

func (p *pipeline) add(l *line) { p.gitLab.add(p, l) }

func (p *pipeline) flush() {
	p.gitLab.flush(p)
	p.terragrunt.flush(p)
	p.splitter.flush(p)
	p.doubles.flush(p)
	p.repeats.flush(p)
	p.repeats = repeats{} // the run's trace is built next, and needs the memory
	p.joiner.close(p)
	p.timeline.flush(p)
}

func (p *pipeline) afterGitLab(l *line) {
	if p.runs == nil {
		p.unwrap(l)
	} else {
		p.terragrunt.add(p, l)
	}
}

func (p *pipeline) unwrap(l *line) {
	e := &p.entry
	e.line = *l
	e.text, e.isHeader = p.wrapper.unwrap(trimPadding(l.text), &e.header)
	e.startsRun = e.isHeader && p.runs != nil && p.runs.Starts(e.header.Text)
	switch {
	case !e.isHeader && skipSpaces(e.text) == "":
		p.joiner.skipBlank(p, l)
	case p.runs == nil:
		p.joiner.add(p, e)
	default:
		p.splitter.add(p, e)
	}
}

// trimPadding drops what a terminal adds. A fragment may end in a space of its own.
func trimPadding(text string) string {
	for text != "" && len(text) < minFragmentBytes && (text[len(text)-1] == ' ' || text[len(text)-1] == '\t') {
		text = text[:len(text)-1]
	}
	return text
}

// finish takes a record that has all its lines.
func (p *pipeline) finish(r *Record, startsRun bool) {
	if startsRun {
		p.fragments = fragments{} // a cut can leave some open
	}
	waiting := p.fragments.take(r)
	p.limit(p.fragments.tooLong)
	if waiting {
		return
	}
	if r.Time != 0 {
		p.order++
	}
	r.Order = p.order
	if p.runs == nil {
		p.whole = append(p.whole, *r)
	} else {
		p.timeline.add(p, r, startsRun)
	}
}

// note reports a flaw of the run that is being read.
func (p *pipeline) note(at *line, kind FlawKind, size int) {
	p.whole = append(p.whole, Record{Line: at.number, Inserted: at.inserted, Flaw: &Flaw{kind, int64(size)}})
}

// limit stops the reading if a stage holds too much of one record.
func (p *pipeline) limit(tooLong bool) {
	if tooLong {
		p.err = ErrRecordTooLong
	}
}
