package assemble

import (
	"sort"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/spans"
)

// A work is something that Terraform did itself: a step, or the wait for a lock.
type work struct {
	step, name string
	start, end event.Pos
	timing     spans.Timing
	calls      []*call
}

// workLog collects a run's work. Terraform does one such thing at a time.
type workLog struct {
	all   []*work
	open  *event.Work
	ticks []event.Pos // the lines that ended work or calls with no end of their own
	// routine is the last quick save of the state, which is kept only if no other follows.
	routine *work
}

// minRoutineWork is the least that work done after every resource must take to get a span.
const minRoutineWork = 50 * time.Millisecond

func (l *workLog) add(e *event.Work) {
	if l.open != nil && l.open.Name == e.Name && !e.Routine {
		return // the same work, told by another layer
	}
	if n := len(l.all); l.open == nil && n > 0 && e.Step == spans.StepInstallProvider && l.all[n-1].name == e.Name {
		e.Pos, l.all = l.all[n-1].start, l.all[:n-1] // it only paused to look in the cache
	}
	timing := spans.Inferred
	if l.open != nil && !l.open.Brief && (l.open.Step == spans.WaitLock || l.open.Step == spans.StepReadState || l.open.Step == spans.StepInstallModule && e.Step == "") {
		timing = spans.Logged
	}
	if l.close(e.Pos, timing); e.Step != "" {
		l.open = e
	}
}

func (l *workLog) tick(at event.Pos) {
	if l.open == nil || !l.open.Routine {
		l.ticks = append(l.ticks, at)
	}
	if l.open != nil && l.open.Brief {
		l.close(at, spans.Inferred)
	}
}

func (l *workLog) close(at event.Pos, timing spans.Timing) {
	e := l.open
	if l.open = nil; e == nil {
		return
	}
	if e.Routine && at.Time-e.Time < int64(minRoutineWork) {
		l.routine = &work{step: e.Step, name: e.Name, start: e.Pos, end: at, timing: timing}
		return
	}
	if e.Routine {
		l.routine = nil
	}
	l.record(e.Step, e.Name, e.Pos, at, timing)
}

func (l *workLog) record(step, name string, start, end event.Pos, timing spans.Timing) *work {
	w := &work{step: step, name: name, start: start, end: end, timing: timing}
	l.all = append(l.all, w)
	return w
}

// finish ends the open work with the run, and orders the list.
func (l *workLog) finish(at event.Pos, cut bool) {
	if cut {
		l.close(at, spans.Unfinished)
	}
	if l.close(at, spans.Inferred); l.routine != nil {
		l.all = append(l.all, l.routine)
	}
	sort.SliceStable(l.all, func(i, j int) bool { return l.all[i].start.Line < l.all[j].start.Line })
}

// tickAfter returns core's next line after a call that has no response line.
func (l *workLog) tickAfter(line int32) (event.Pos, bool) {
	i := sort.Search(len(l.ticks), func(i int) bool { return l.ticks[i].Line > line })
	if i == len(l.ticks) {
		return event.Pos{}, false
	}
	return l.ticks[i], true
}

// maxStateCallGap is how long after the last sign of work on the state a call
// still counts as part of it. Other resources' lines can seem to end it early.
const maxStateCallGap = time.Second

// place hangs core's calls, which are in order, under the work that made them,
// and returns the rest.
func (l *workLog) place(calls []*call) (rest []*call) {
	logged := l.all
	var implied *work
	for _, c := range calls {
		var w *work
		if i := sort.Search(len(logged), func(i int) bool { return logged[i].start.Line > c.start.Line }); i > 0 {
			w = logged[i-1]
		}
		step, name := stateWorkOf(c)
		continues := func(w *work) bool {
			return w != nil && w.step == step && c.start.Time-w.end.Time < int64(maxStateCallGap)
		}
		switch {
		case w != nil && w.holds(c), continues(w):
		case step == "":
			rest, implied = append(rest, c), nil
			continue
		case continues(implied):
			w = implied
		default:
			implied = l.record(step, name, c.start, c.end, spans.Inferred)
			w = implied
		}
		w.calls, w.end.Time = append(w.calls, c), max(w.end.Time, c.end.Time)
	}
	return rest
}

func (w *work) holds(c *call) bool {
	calling := w.step != spans.StepBuildGraph && w.step != spans.StepEvaluate
	return calling && (c.start.Line < w.end.Line || c.start.Line == w.start.Line || w.timing == spans.Unfinished)
}

// stateWorkOf says what a call of the S3 backend's was for, as OpenTofu logs
// nothing around them.
func stateWorkOf(c *call) (step, name string) {
	switch c.request.Name {
	case "S3.ListObjectsV2", "S3.ListObjects", "S3.HeadObject", "S3.GetObject", "DynamoDB.GetItem":
		return spans.StepReadState, "read state"
	case "S3.PutObject":
		if strings.HasSuffix(c.request.URL, ".tflock") {
			return spans.WaitLock, "lock state"
		}
		return spans.StepSaveState, "save state"
	}
	return "", ""
}
