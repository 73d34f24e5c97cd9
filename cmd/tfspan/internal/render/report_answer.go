package render

import (
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/spans/analysis"
)

// A point is one thing that a report has to say.
type point struct {
	subject, message, advice string // the message may start with the subject
	evidence                 []string
	style                    Style
}

// noCause is the answer for a run that has none.
const noCause = "No one cause stands out: none would save a second and a tenth of the run."

// pointsOf returns what to say of a run, in order: a failure, the causes, and
// the findings that the causes do not cover. What the log does not show goes
// before the causes that are smaller than it.
func pointsOf(r *analysis.Report) (points []point) {
	add := func(code string, applies func(analysis.Finding) bool) {
		if f := findingOf(r, code); f != nil && applies(*f) {
			points = append(points, point{message: f.Message, advice: f.Advice})
			if code == string(r.Outcome) {
				points[len(points)-1].style = Red
			}
		}
	}
	always := func(analysis.Finding) bool { return true }
	leads := func(f analysis.Finding) bool { return len(r.Causes) == 0 || f.AtStake > r.Causes[0].Saving }

	add("failed", always)
	if len(r.Causes) == 0 {
		add("interrupted", always)
		add("cut_off", always)
	}
	add("unexplained", leads)
	for i, c := range r.Causes {
		points = append(points, point{subject: c.Subject, message: c.Message, advice: c.Advice, evidence: c.Evidence})
		if i == 0 {
			add("cut_off", func(analysis.Finding) bool { return c.Code != "hung" })
			add("unexplained", func(f analysis.Finding) bool { return !leads(f) })
		}
	}
	if len(r.Causes) == 0 && r.Outcome != analysis.Failed && findingOf(r, "unexplained") == nil {
		points = append(points, largestFinding(r, len(points) == 0)...)
	}
	// Throttling that cost little is worth knowing of, but not yet worth a remedy.
	if f := findingOf(r, "throttling"); f != nil && !slices.ContainsFunc(r.Causes, func(c analysis.Cause) bool { return c.Code == f.Code }) &&
		!slices.ContainsFunc(points, func(p point) bool { return strings.HasSuffix(p.message, f.Message) }) {
		points = append(points, point{message: f.Message})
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
func largestFinding(r *analysis.Report, isAlone bool) []point {
	for _, f := range r.Findings {
		if f.AtStake > 0 && !slices.Contains([]string{"cut_off", "interrupted"}, f.Code) {
			return []point{{message: noCause + " " + f.Message, advice: f.Advice}}
		}
	}
	if isAlone && r.Duration >= time.Second {
		return []point{{message: noCause}}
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

func (pt point) phrases(style Style) []Phrase {
	if rest, ok := strings.CutPrefix(pt.message, pt.subject+" "); ok && !strings.Contains(pt.subject, " ") {
		return []Phrase{(Code | style).Of(pt.subject), (pt.style | style).Of(" " + rest)}
	}
	return []Phrase{(pt.style | style).Of(pt.message)}
}

// answer writes the points up to the first cause in full, and the rest in brief.
func (p *Page) answer(r *analysis.Report, top int) {
	points := pointsOf(r)
	opening := min(len(points), 1+max(0, slices.IndexFunc(points, func(pt point) bool { return pt.subject != "" })))
	for i, pt := range points[:opening] {
		if i > 0 {
			p.Gap()
		}
		p.Paragraph(pt.phrases(Bold)...)
		p.details(pt)
	}
	rest := points[opening:]
	if len(rest) == 0 {
		return
	}
	p.Heading("Also")
	shown := rest[:min(len(rest), top)]
	advised := map[string]bool{"": true}
	for _, pt := range points[:opening] {
		advised[pt.advice] = true
	}
	for _, pt := range shown {
		phrases := pt.phrases(0)
		if top > DefaultTop && len(pt.evidence) > 0 {
			phrases = append(phrases, Plain(" "+strings.Join(pt.evidence, " ")))
		}
		if !advised[pt.advice] {
			phrases = append(phrases, Faint.Of(" → "+pt.advice))
		}
		advised[pt.advice] = true
		p.Item(phrases...)
	}
	p.more(len(rest) - len(shown))
}

func (p *Page) details(pt point) {
	for _, line := range pt.evidence {
		p.Item(Plain(line))
	}
	if pt.advice != "" {
		p.Paragraph(Green.Of("→ " + pt.advice))
	}
}

// Brief returns a report in at most four lines of unescaped text: the headline,
// and the first things that the report says.
func Brief(r *analysis.Report) []string {
	lines := []string{Headline(r) + ": " + mainParts(r.Breakdown, r.Duration, 3)}
	for i, pt := range pointsOf(r) {
		lines = append(lines, pt.message)
		if i == 0 && pt.subject != "" {
			lines = append(lines, "→ "+pt.advice)
		}
	}
	return lines[:min(len(lines), 4)]
}
