package attribute

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// splitAttempts takes the sleeps out of calls. A client that retries below the
// level at which it logs shows one request and one response, and between them
// says only that it will sleep. It returns every attempt, in order, and the
// pauses that lie in no call.
func splitAttempts(run *outline.Run, calls []*Call) (attempts []*Call, between []*event.Pause) {
	if len(run.Facts.Pauses) == 0 {
		return calls, nil
	}
	s := splitter{run: run, calls: calls}
	for _, p := range run.Facts.Pauses {
		if p.Retries != nil {
			s.retry(p)
		} else if p.Kind < event.RateLimited || !s.hold(p) {
			between = append(between, p)
		}
	}
	attempts = slices.DeleteFunc(slices.Concat(calls, s.added), func(c *Call) bool {
		return c.Resends > 0 && c.Response == nil && c.Start.Time > run.Facts.End.Latest() // the log ends in the sleep
	})
	slices.SortStableFunc(attempts, func(a, b *Call) int { return cmp.Compare(a.Start.Line, b.Start.Line) })
	return attempts, between
}

// A splitter follows the pauses in order. A call stands for its latest attempt.
type splitter struct {
	run   *outline.Run
	calls []*Call
	added []*Call

	open *sweep // over calls
	// unlogged has the calls that only their retries tell of.
	unlogged map[target]*Call
	byTarget map[target][]*Call
}

// A target is what a request has in common with a line that names it.
type target struct {
	plugin, method, host string
	path                 uint64
}

func targetOf(origin event.Origin, r *event.Request) target {
	return target{origin.Plugin, r.Method, r.Host, r.Object.Path.Hash()}
}

func (c *Call) openAt(line int32) bool {
	return c.Start.Line < line && (c.Timing == spans.Unfinished || c.End.Line >= line)
}

// retry ends the attempt that a pause names.
func (s *splitter) retry(p *event.Pause) {
	if s.byTarget == nil {
		s.byTarget, s.unlogged = map[target][]*Call{}, map[target]*Call{}
		for _, c := range s.calls {
			key := targetOf(c.Origin, c.Request)
			s.byTarget[key] = append(s.byTarget[key], c)
		}
	}
	key := targetOf(p.Origin, p.Retries)
	same := s.byTarget[key]
	begun := sort.Search(len(same), func(i int) bool { return same[i].Request.Line > p.Line })
	var open []*Call
	for _, c := range same[max(0, begun-maxRivals):begun] {
		switch {
		case c.openAt(p.Line) && c.Start.Time <= p.Time:
			open = append(open, c)
		case c.failed() && c.Then == nil && c.Response.Status == p.Status && c.End.Line < p.Line && p.Time-c.End.Time < int64(RelayLag):
			c.Then = p // the client logs each attempt itself
			return
		}
	}
	if len(open) > 0 {
		i := max(0, slices.IndexFunc(open, func(c *Call) bool { return c.outlasts(p) }))
		s.split(open[i], p, httplog.WithStatus(p.Status)).ResponseGuessed = len(open) > 1
		return
	}
	c := s.unlogged[key]
	if c == nil || c.Start.Time > p.Time || p.Time-c.Start.Time > int64(maxLag) {
		request := *p.Retries
		request.Unanswered = true
		c = &Call{Request: &request, Origin: p.Origin, Start: p.Pos, End: p.Pos, Timing: spans.Inferred}
		s.unlogged[key], s.added = c, append(s.added, c)
	}
	if failed := s.split(c, p, httplog.WithStatus(p.Status)); failed.Resends == 0 {
		failed.Timing = spans.Inferred
	}
}

func (c *Call) outlasts(p *event.Pause) bool {
	return c.Timing == spans.Unfinished || c.End.Time+int64(RelayLag) >= p.End().Time
}

// split returns the attempt that failed at a pause, and makes c the next.
func (s *splitter) split(c *Call, p *event.Pause, answer httplog.Received) (failed *Call) {
	failed = new(*c)
	failed.End, failed.Timing, failed.ResponseGuessed, failed.Then = p.Pos, spans.Logged, false, p
	failed.Response = &event.Response{Pos: p.Pos, Origin: p.Origin, Received: answer, Request: c.Request}
	s.added = append(s.added, failed)

	c.Start, c.Resends, c.HeldUntil = p.End(), c.Resends+1, event.Pos{}
	if c.Response != nil {
		c.Start.Time = min(c.Start.Time, max(c.End.Time, p.Time))
	} else if c.End.Time < c.Start.Time {
		c.End.Time, c.End.Line = c.Start.Time, max(c.End.Line, p.Line)
	}
	return failed
}

// hold reports whether a sleep for a rate limit lay inside calls. The provider
// sleeps with a lock that all its calls need, so none of them was on its way.
func (s *splitter) hold(p *event.Pause) bool {
	if s.open == nil {
		intervals := make([]interval, len(s.calls))
		for i, c := range s.calls {
			intervals[i] = interval{int64(c.Request.Line), int64(c.End.Line), i}
			if c.Timing == spans.Unfinished {
				intervals[i].to = math.MaxInt32
			}
		}
		s.open = newSweep(intervals)
	}
	var held []*Call
	s.open.at(int64(p.Line), func(i int) {
		if c := s.calls[i]; c.Origin.Plugin == p.Plugin && c.openAt(p.Line) && c.outlasts(p) {
			held = append(held, c)
		}
	})
	if len(held) == 0 {
		return false
	}
	// The sleeper is the first to be answered, or else the first to have asked.
	slices.Reverse(held)
	sleeper := slices.MinFunc(held, func(a, b *Call) int { return cmp.Compare(a.answerLine(), b.answerLine()) })
	for _, c := range held {
		if c == sleeper && p.Kind == event.RateLimited {
			refusal := httplog.Received{ErrorType: httplog.RateLimited, Throttled: true}
			s.split(c, p, refusal).ResponseGuessed = len(held) > 1
		} else {
			c.HeldUntil = p.End()
		}
	}
	return true
}

func (c *Call) answerLine() int32 {
	if c.Response == nil {
		return math.MaxInt32
	}
	return c.End.Line
}
