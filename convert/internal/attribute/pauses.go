package attribute

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// WaitFor returns the wait that a pause announces, as far as the log goes.
func WaitFor(run *outline.Run, p *event.Pause) Wait {
	w := Wait{Reason: spans.WaitBackoff, Start: p.Pos, End: p.End(), Timing: spans.Logged, Announced: p.For, Throttled: p.Kind >= event.RateLimited}
	if p.Kind == event.ToPoll {
		w.Reason = spans.WaitPoll
	}
	switch end := run.Facts.End; {
	case p.For == 0:
		w.End, w.Timing = event.Pos{}, spans.Inferred
	case w.End.Time > end.Latest() && run.LeftOpen:
		w.End, w.Timing = end.Pos, spans.Unfinished
	case w.End.Time > end.Latest():
		w.End, w.Timing = end.Pos, spans.Inferred
	}
	return w
}

// placePauses gives each sleep between calls to the RPCs or resources that it held up.
func placePauses(run *outline.Run, p *Phase, all []*event.Pause) {
	index := sync.OnceValue(func() *gapIndex { return newGapIndex(p) })
	callers := sync.OnceValue(func() map[string]bool { return pluginsThatLogCalls(run) })
	waiting := map[*gap]bool{} // for a state to be reached
	for _, pause := range inPhase(all, p) {
		w := WaitFor(run, pause)
		gaps := slices.DeleteFunc(index().around(pause.Line, pause.Origin), func(g *gap) bool {
			asleep := g.from.Time > pause.Time+int64(RelayLag) || pause.For == 0 && waiting[g]
			return asleep || g.to.Latest()+int64(RelayLag) < w.End.Time
		})
		sleepers := sleepersAmong(gaps, pause, callers()[pause.Plugin])
		if len(sleepers) == 0 && pause.For > 0 {
			p.host(run, pause.Plugin, w)
		}
		for _, g := range sleepers {
			w.Guessed = len(gaps) > 1 && pause.RequestID == ""
			waiting[g] = waiting[g] || pause.For == 0
			if pause.For > 0 {
				g.from.Time = w.End.Time
			} else if !g.loose && g.to.Line < run.Facts.End.Line {
				w.End = g.to
			}
			*g.waits = append(*g.waits, w)
		}
	}
}

func pluginsThatLogCalls(run *outline.Run) map[string]bool {
	plugins := map[string]bool{}
	for _, e := range run.Facts.Responses {
		plugins[e.Plugin] = true
	}
	return plugins
}

// sleepersAmong chooses from the gaps that can hold a pause. Whoever sleeps has
// just had an answer, and goes on when the sleep is over.
func sleepersAmong(gaps []*gap, p *event.Pause, logsCalls bool) []*gap {
	if len(gaps) == 0 {
		return nil
	}
	// A rate limit is the whole provider's.
	if running := slices.DeleteFunc(slices.Clone(gaps), func(g *gap) bool { return g.loose }); p.Kind >= event.RateLimited && len(running) > 0 {
		return running
	}
	cost := func(g *gap) float64 {
		if p.For == 0 || !logsCalls {
			return lag(g.from, p.Pos)
		}
		return lag(g.from, p.Pos) + min(lag(p.End(), g.to), longLag)
	}
	best := slices.MinFunc(gaps, func(a, b *gap) int { return cmp.Compare(cost(a), cost(b)) })
	follows := time.Duration(p.Time-best.from.Time) <= RelayLag
	if follows || p.RequestID != "" || !logsCalls && (p.For > 0 || len(gaps) == 1) || p.Kind >= event.RateLimited {
		return []*gap{best}
	}
	return nil
}
