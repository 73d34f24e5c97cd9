package outline

import (
	"slices"
	"sort"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
)

// printedRounding is how far off a printed duration can be.
const printedRounding = int64(time.Second)

// A gap is the time between two of the log's lines, with the output printed in it.
type gap struct {
	from, to int64
	lines    []*event.UILine
}

// withRoughTimes returns the output that was mixed into the log, each line of
// human output with the time at which it was most likely printed. It gives no
// such times if Terraform's own lines say more, or if the output is out of step
// with the log, as when it was held back until the end.
func withRoughTimes(run *facts.Run) []*event.UILine {
	if !slices.ContainsFunc(run.UILines, func(line *event.UILine) bool { return line.Follows }) ||
		!slices.ContainsFunc(run.Phases, func(p *facts.Phase) bool {
			return !p.Traced && len(p.Declared) == 0 && (p.HasGraph || run.Banner == nil)
		}) {
		return run.UILines
	}
	lines, inStep := make([]*event.UILine, len(run.UILines)), true
	for i, line := range run.UILines {
		lines[i] = new(*line)
	}
	starts := map[string]begun{}
	for _, g := range gapsOf(lines, run) {
		inStep = g.spread(starts) && inStep
	}
	for _, line := range lines {
		// What began after the log's last line has no time at all.
		if line.Follows && (!inStep || !line.End && !line.Still && line.Line >= run.End.Line) {
			line.Time, line.Follows = 0, false
		}
	}
	return lines
}

func gapsOf(lines []*event.UILine, run *facts.Run) (gaps []gap) {
	for _, line := range lines {
		n := len(gaps)
		switch {
		case !line.Follows:
			continue
		case n > 0 && gaps[n-1].lines[0].Line == line.Line:
			gaps[n-1].lines = append(gaps[n-1].lines, line)
			continue
		case n > 0:
			gaps[n-1].to = max(gaps[n-1].from, min(gaps[n-1].to, line.Time))
		}
		to := run.End.Time
		if i := sort.Search(len(run.Resumed), func(i int) bool { return run.Resumed[i].Line > line.Line }); i < len(run.Resumed) {
			to = run.Resumed[i].Time
		}
		gaps = append(gaps, gap{line.Time, max(line.Time, to), []*event.UILine{line}})
	}
	return gaps
}

// begun is when a change began: most likely, and at the earliest.
type begun struct{ at, earliest int64 }

// shortGap is one in which it hardly matters where a line goes. An end goes last
// in it, since a provider's lines can be relayed after the end was printed.
const shortGap = int64(100 * time.Millisecond)

// spread times a gap's lines, and reports whether their printed durations fit.
// Time is known to pass only with a duration, and with the lines that come every
// ten seconds to say that a change is still going on.
func (g gap) spread(starts map[string]begun) (fit bool) {
	fit = true
	var ticks, passed int64
	for _, line := range g.lines {
		if line.Still {
			ticks++
		}
	}
	now := g.from
	for _, line := range g.lines {
		start, started := starts[line.Node.Address]
		switch {
		case line.Still:
			passed++
			now = max(now, g.from+(g.to-g.from)/ticks*passed-int64(10*time.Second))
		case line.End && started && line.Elapsed >= 0:
			fit = fit && start.earliest+int64(line.Elapsed)-2*printedRounding <= g.to
			now = max(now, min(g.to, start.at+int64(line.Elapsed)))
		case line.End && ticks > 0:
			now = max(now, g.from+(g.to-g.from)/ticks*passed)
		case !line.End && line.Action != event.UIProvision:
			starts[line.Node.Address] = begun{now, g.from}
		}
		line.Time = now
		if line.End && g.to-now < shortGap {
			line.Time = g.to
		}
	}
	return fit
}
