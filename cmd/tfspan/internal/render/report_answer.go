package render

import (
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// A Point is one thing that a report has to say.
type Point struct {
	Code                     string // of its cause or finding
	Subject, Message, Advice string // only a cause has a subject, with which its message may start
	Evidence                 []string
	Span                     spans.SpanID // where to look, or zero
	style                    Style
	cause                    *analysis.Cause // nil for a finding
}

// noCause is the answer for a run that has none.
const noCause = "No one cause stands out: none would save a second and a tenth of the run."

// pointsOf returns what to say of a run, in order: a failure, the causes, and
// the findings that the causes do not cover. What the log does not show, and
// other work that it ends inside, go before the causes that are smaller.
func pointsOf(r *analysis.Report) (points []Point) {
	add := func(code string, applies func(analysis.Finding) bool) {
		if f := findingOf(r, code); f != nil && applies(*f) {
			points = append(points, Point{Code: code, Message: f.Message, Advice: f.Advice, Span: f.Span})
			if code == string(r.Outcome) {
				points[len(points)-1].style = Red
			}
		}
	}
	always := func(analysis.Finding) bool { return true }
	leads := func(f analysis.Finding) bool { return len(r.Causes) == 0 || f.AtStake > r.Causes[0].Saving }

	add("failed", always)
	if r.TimesUnreliable {
		add("times_unreliable", always)
		return points
	}
	if len(r.Causes) == 0 {
		add("interrupted", always)
	}
	endLeads := func(f analysis.Finding) bool {
		return len(r.Causes) == 0 || leads(f) && r.Causes[0].Code != "hung" && r.Causes[0].Span != f.Span
	}
	add("cut_off", endLeads)
	add("unexplained", leads)
	for i, c := range r.Causes {
		points = append(points, Point{Code: c.Code, Subject: c.Subject, Message: c.Message, Advice: c.Advice, Evidence: c.Evidence, Span: c.Span, cause: &r.Causes[i]})
		if i == 0 {
			add("cut_off", func(f analysis.Finding) bool { return !endLeads(f) && c.Code != "hung" })
			add("unexplained", func(f analysis.Finding) bool { return !leads(f) })
		}
	}
	if len(r.Causes) == 0 && r.Outcome != analysis.Failed && findingOf(r, "unexplained") == nil {
		points = append(points, largestFinding(r, len(points) == 0)...)
	}
	// Throttling that cost little is worth knowing of, but not yet worth a remedy.
	if f := findingOf(r, "throttling"); f != nil && !slices.ContainsFunc(r.Causes, func(c analysis.Cause) bool { return c.Code == f.Code }) &&
		!slices.ContainsFunc(points, func(p Point) bool { return strings.HasSuffix(p.Message, f.Message) }) {
		points = append(points, Point{Code: f.Code, Message: f.Message, Span: f.Span})
	}
	return points
}

func findingOf(r *analysis.Report, code string) *analysis.Finding {
	if i := slices.IndexFunc(r.Findings, func(f analysis.Finding) bool { return f.Code == code }); i >= 0 {
		return &r.Findings[i]
	}
	return nil
}

// largestFinding stands in for a cause. isAlone says that nothing else is said.
func largestFinding(r *analysis.Report, isAlone bool) []Point {
	for _, f := range r.Findings {
		if f.AtStake > 0 && !slices.Contains([]string{"cut_off", "interrupted"}, f.Code) {
			return []Point{{Message: noCause + " " + f.Message, Advice: f.Advice, Span: f.Span}}
		}
	}
	if isAlone && r.Duration >= time.Second {
		return []Point{{Message: noCause}}
	}
	return nil
}

// isExplained reports whether the causes come to half of the time not spent at the prompt.
func isExplained(r *analysis.Report) bool {
	length := r.Duration
	for _, part := range r.Breakdown {
		if part.Category == analysis.Approval {
			length -= part.Time
		}
	}
	var saving time.Duration
	for _, c := range r.Causes {
		saving += c.Saving
	}
	return saving >= length/2
}

func (pt Point) phrases(style Style) []Phrase {
	if rest, ok := strings.CutPrefix(pt.Message, pt.Subject+" "); ok && !strings.Contains(pt.Subject, " ") {
		return []Phrase{(Code | style).Of(pt.Subject), (pt.style | style).Of(" " + rest)}
	}
	return []Phrase{(pt.style | style).Of(pt.Message)}
}

// Answer returns what to say of a run: the points up to the first cause, and the rest.
func Answer(r *analysis.Report) (opening, rest []Point) {
	points := pointsOf(r)
	n := min(len(points), 1+max(0, slices.IndexFunc(points, func(pt Point) bool { return pt.Subject != "" })))
	return points[:n], points[n:]
}

// answer writes the opening points in full, and the rest in brief.
func (p reportPage) answer(r *analysis.Report) {
	opening, rest := Answer(r)
	for i, pt := range opening {
		if i > 0 {
			p.Gap()
		}
		p.Paragraph(pt.phrases(Bold)...)
		p.details(pt)
	}
	if len(rest) == 0 {
		return
	}
	p.Heading("Also")
	shown := rest[:min(len(rest), p.top)]
	advised := map[string]bool{"": true}
	for _, pt := range opening {
		advised[pt.Advice] = true
	}
	for _, pt := range shown {
		phrases := pt.phrases(0)
		if p.isFull() && len(pt.Evidence) > 0 {
			phrases = append(phrases, Plain(" "+strings.Join(pt.Evidence, " ")))
		}
		if !advised[pt.Advice] {
			phrases = append(phrases, Faint.Of(" → "+pt.Advice))
		}
		advised[pt.Advice] = true
		p.Item(phrases...)
		p.showLine(pt, indent)
	}
	p.more(len(rest) - len(shown))
}

func (p reportPage) details(pt Point) {
	for _, line := range pt.Evidence {
		p.Item(Plain(line))
	}
	if pt.Advice != "" {
		p.Paragraph(Green.Of("→ " + pt.Advice))
	}
	p.showLine(pt, "")
}

// showLine writes the command that backs a cause, whole on a line, so that it can be copied.
func (p reportPage) showLine(pt Point, inset string) {
	if pt.cause == nil {
		return
	}
	const label = "See its log lines: "
	switch command := p.command(*pt.cause); {
	case command == "":
	case p.markdown:
		p.line(inset + label + p.show(Code.Of(command)))
	default:
		p.line(indent + inset + p.show(Faint.Of(label+command)))
	}
}

// Brief returns a report in at most four lines of unescaped text: the headline,
// the first things that the report says and, of a group, its critical path.
func Brief(r *analysis.Report) []string {
	lines := []string{Headline(r) + ": " + mainParts(r.Breakdown, r.Duration, 3)}
	if r.TimesUnreliable {
		lines[0] = Headline(r)
	}
	for i, pt := range pointsOf(r) {
		lines = append(lines, pt.Message)
		if i == 0 && pt.Subject != "" {
			lines = append(lines, "→ "+pt.Advice)
		}
	}
	if r.Estate != nil && len(r.Estate.CriticalPath) > 1 {
		return append(lines[:min(len(lines), 3)], pathInBrief(r.Estate))
	}
	return lines[:min(len(lines), 4)]
}
