package plots

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/trend"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/compare"
)

// WriteTrend writes the answer, and each group's time through the history.
func WriteTrend(w io.Writer, t render.Trend) error {
	changed, _ := t.Shown()
	first := section{Digest: render.Digest{
		Title: "By " + t.By,
		Note:  fmt.Sprintf("A dot is one run, and over %d are thinned evenly. The line joins their medians. A dashed line stands before the first point with a change.", maxDots),
	}, Plots: []plot{history(t, t.Walls())}}
	first.Plots[0].Caption = "the median of each point's runs, as measured"
	operations, others := section{Digest: render.Digest{Title: "Other API operations"}}, section{Digest: render.Digest{Title: "Other work"}}
	for _, track := range changed {
		first.Plots = append(first.Plots, history(t, track))
	}
	hidden := 0
	for _, track := range t.Tracks {
		s := &others
		if track.Kind == spans.HTTP {
			s = &operations
		}
		switch isSlight := s == &others && track.Medians(len(t.Points), 1)[0] < t.Options.MinAbsolute; {
		case slices.Contains(changed, track):
		case t.All || !isSlight && len(s.Plots) < maxOthers:
			s.Plots = append(s.Plots, history(t, track))
		default:
			hidden++
		}
	}
	points := section{Digest: render.Digest{Title: "Points"}, Head: []string{t.By, "runs", "wall time"}}
	for _, p := range t.Points {
		points.Rows = append(points.Rows, []render.Phrase{render.Plain(p.Label), render.Plain(words.Number(p.Runs)), render.Plain(words.Duration(p.Wall))})
	}
	if hidden > 0 {
		points.Note = fmt.Sprintf("Not plotted: %s. --all plots them.", words.Count(hidden, "lesser group"))
	}
	sections := slices.DeleteFunc([]section{first, operations, others}, func(s section) bool { return s.Plots == nil })
	return page{t.Answer(), slices.Concat(t.Cautions(), t.Unread), append(sections, points)}.write(w)
}

// A frame places points and times in a plot.
type frame struct {
	points int
	top    time.Duration
}

const frameLeft, frameRight, frameTop, frameBottom = 50, width - 8, 22, 150

// x takes whole numbers to the left edges of the points' bands.
func (f frame) x(point float64) float64 {
	return frameLeft + (frameRight-frameLeft)*point/float64(f.points)
}

func (f frame) y(d time.Duration) float64 {
	return frameBottom - (frameBottom-frameTop)*float64(d)/float64(f.top)
}

func history(t render.Trend, track *trend.Track) plot {
	samples := thinned(track.Samples)
	cells := min(len(t.Points), maxDots/2)
	medians := track.Medians(len(t.Points), cells)
	top := slices.Max(medians)
	for _, s := range samples {
		top = max(top, s.Time)
	}
	ticks := linearTicks(top)
	f := frame{len(t.Points), ticks[len(ticks)-1]}

	p := plot{Name: t.TrackName(track), Height: frameBottom + 22, Labels: f.pointLabels(t)}
	for _, tick := range ticks {
		p.Lines = append(p.Lines, segment("grid", frameLeft, f.y(tick), frameRight, f.y(tick)))
		p.Labels = append(p.Labels, label{point{frameLeft - 6, f.y(tick) + 4}, "end", tickName(tick)})
	}
	joined := line{Class: "joined"}
	for i, d := range medians {
		if d > 0 {
			joined.Points = append(joined.Points, point{f.x((float64(i) + 0.5) * float64(f.points) / float64(cells)), f.y(d)})
		}
	}
	p.Lines = append(p.Lines, joined)
	for _, s := range samples {
		p.Dots = append(p.Dots, dot{point{f.x(float64(s.Point) + 0.5), f.y(s.Time)}, "new", t.Points[s.Point].Label + ": " + words.Duration(s.Time)})
	}
	for _, c := range t.Changes {
		if c.Track == track {
			p.mark(f.x(float64(c.At)), c, t.Points[c.At].Label)
		}
	}
	return p
}

func (p *plot) mark(x float64, c trend.Change, at string) {
	class := "bad"
	if c.Verdict == compare.Faster || c.Verdict == compare.Removed {
		class = "good"
	}
	p.Marks = append(p.Marks, segment("change "+class, x, frameTop-4, x, frameBottom))
	p.Labels = append(p.Labels, label{point{min(x, frameRight-30), frameTop - 9}, "middle bold " + class, render.ChangeMark(c)})
	if p.Caption != "" {
		p.Caption += "; "
	}
	p.Caption += render.ChangeMark(c) + " at " + at
}

// pointLabels names as many points as there is room for.
func (f frame) pointLabels(t render.Trend) (labels []label) {
	const letterWidth, maxLetters = 6.4, 24
	names, longest := make([]string, f.points), 0
	shared, _, _ := strings.Cut(t.Points[0].Label, " ") // "aws", of "aws 6.46.0"
	if slices.ContainsFunc(t.Points, func(p trend.Point) bool { return !strings.HasPrefix(p.Label, shared+" ") }) {
		shared = ""
	}
	for i, p := range t.Points {
		name := []rune(strings.TrimPrefix(p.Label, shared+" "))
		if t.By == trend.ByTime {
			name = []rune(p.Start.UTC().Format("Jan 2 15:04"))
		} else if len(name) > maxLetters {
			name = append(name[:maxLetters-1], '…')
		}
		names[i], longest = string(name), max(longest, len(name))
	}
	room := letterWidth*float64(longest) + 4
	for i, free := 0, 0.0; i < f.points; i++ {
		if x := f.x(float64(i) + 0.5); x-room/2 >= free && x+room/2 <= width {
			labels, free = append(labels, label{point{x, frameBottom + 17}, "middle", names[i]}), x+room/2
		}
	}
	return labels
}
