package record

import "strings"

// gitLab joins the pieces in which GitLab's runner saved a line. It holds a
// stamped line and its sequels so far.
type gitLab []line

func (g *gitLab) add(p *pipeline, l *line) {
	sequel, isStamped, isSequel := cutGitLabStamp(l.text)
	if isSequel && len(*g) > 0 {
		l.text = sequel
	} else {
		g.flush(p)
	}
	if !isStamped {
		p.afterGitLab(l)
		return
	}
	*g = append(*g, *l)
	p.limit(l.to-(*g)[0].from > MaxRecordBytes)
}

func (g *gitLab) flush(p *pipeline) {
	pieces := *g
	if len(pieces) == 0 {
		return
	}
	var text strings.Builder
	for _, l := range pieces {
		text.WriteString(l.text)
	}
	whole, last := &pieces[0], pieces[len(pieces)-1]
	whole.text, whole.to, whole.cut = text.String(), last.to, last.cut
	*g = pieces[:0]
	p.afterGitLab(whole)
}

// cutGitLabStamp reports whether a line has GitLab's stamp, and whether that
// marks it as the rest of the line before.
//
//	2024-02-13T02:52:18.733123Z 01E text
//	2024-02-13T02:52:18.733123Z 01E+text
func cutGitLabStamp(line string) (text string, isStamped, isSequel bool) {
	const length = len("2006-01-02T15:04:05.000000Z 01E+")
	if len(line) < length || line[length-6:length-4] != "Z " || line[length-2] != 'O' && line[length-2] != 'E' {
		return line, false, false
	}
	_, n := parseTime(line)
	return line[length:], n > 0, n > 0 && line[length-1] == '+'
}
