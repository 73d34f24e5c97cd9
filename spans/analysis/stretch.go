package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A stretch is a part of a job, or of the lag before it, that went to one mechanism.
type stretch struct {
	interval
	label
	place
	isLag bool
	line  int // the last log line known to come before it
	// cost is how much of it would go with its cause, and onPath how much of that
	// the run's path goes through.
	cost, onPath time.Duration
}

// A place is where in the run a stretch is.
type place struct {
	stage *stage
	job   *job        // nil for the tail of a stage
	span  *spans.Span // the innermost span in progress
	// These are the spans around it, or nil. A step may be a wait for the state lock.
	rpc, step, provider *spans.Span
	// borrowed says that the trace does not put span under the job.
	borrowed bool
	typeName string // of the request or the resource
}

func (p place) enter(s *spans.Span) place {
	p.span = s
	switch {
	case s.Kind == spans.RPC:
		p.rpc, p.typeName = s, cmp.Or(s.Attrs.Str(spans.KeyType), p.typeName)
	case s.Kind == spans.Resource:
		p.typeName = s.Attrs.Str(spans.KeyType)
	case s.Kind == spans.Provider:
		p.provider, p.step = s, nil
	case s.Kind == spans.Step || s.Kind == spans.Wait && CategoryOf(s) == Lock:
		p.step = s
	}
	return p
}

// resource returns the resource that the trace puts the place under, or nil.
func (p place) resource() *spans.Span {
	if p.job == nil || p.job.span.Kind != spans.Resource || p.borrowed {
		return nil
	}
	return p.job.span
}

// isHolder reports whether a job is divided before it is known which are lent.
func (j *job) isHolder() bool { return j.span.Kind == spans.Resource || j.span.Kind == spans.Step }

func (j *job) place() place { return place{stage: j.stage, job: j, provider: j.provider} }

// A divider cuts a run's jobs, and the time between them, into stretches.
type divider struct {
	classifier
	labels    labels
	stretches map[string][]*stretch // which it adds to, by code
}

// divideHolders divides the resources and steps, the first to end first, so that
// each borrows what fits it most closely.
func (v divider) divideHolders(st *stage) {
	strays := poolOf(st)
	byEnd := slices.Clone(st.jobs)
	slices.SortStableFunc(byEnd, jobEndOrder)
	for _, j := range byEnd {
		if j.isHolder() {
			v.divide(j.place().enter(j.span), j.interval, strays)
		}
	}
}

// divideRest divides the other jobs, and the time between jobs.
func (v divider) divideRest(st *stage) {
	between := v.codeBetween(st)
	for _, j := range st.jobs {
		if !j.isHolder() {
			v.divide(j.place().enter(j.span), j.interval, pool{})
		}
		lag := stretch{interval: j.lag, label: label{code: between}, place: place{stage: st, job: j, span: st.span, borrowed: true}, isLag: true}
		if j.blocker != nil && isSameCall(j.blocker.span, j.span) && isFault(v.labels.of[j.blocker.span].code) {
			lag.label, lag.provider, lag.line = v.labels.of[j.blocker.span], j.provider, j.blocker.span.Line
		}
		v.add(&lag)
	}
	v.add(&stretch{interval: st.tail, label: label{code: between}, place: place{stage: st, span: st.span}})
}

// A division is a span that is being divided, with what all its silences share.
type division struct {
	place
	label    label
	category Category
	strays   pool
	lenders  [2][]*job
}

// divide goes back through a span, each time into the child that ended last.
func (v divider) divide(at place, during interval, strays pool) {
	children := at.span.Children
	if at.span.Kind == spans.Provider {
		children = nil
	}
	byEnd := func(a, b *spans.Span) int { return a.End.Compare(b.End) }
	if !slices.IsSortedFunc(children, byEnd) {
		children = slices.SortedStableFunc(slices.Values(children), byEnd)
	}
	d := division{at, v.labels.at(at.span), v.categoryOf(&at), strays, strays.lenders(&at)}
	var next *spans.Span
	for _, child := range slices.Backward(children) {
		part := intervalSince(v.run.Start, child).within(during)
		if part.length() == 0 {
			continue
		}
		v.divideSilence(&d, interval{part.end, during.end}, child, next)
		v.divide(at.enter(child), part, strays)
		during.end, next = part.start, child
	}
	v.divideSilence(&d, during, nil, next)
}

// divideSilence takes a span's own time between two children, which may be nil.
func (v divider) divideSilence(d *division, silence interval, before, next *spans.Span) {
	for silence.length() > 0 {
		stray := take(d.lenders, silence)
		if stray == nil {
			break
		}
		part := stray.within(silence)
		v.addSilence(d, interval{part.end, silence.end}, stray.span, next)
		// A call with no request may be another type's.
		inside := d.place
		inside.borrowed, inside.typeName = true, ""
		v.divide(inside.enter(stray.span), part, d.strays)
		silence.end, next = part.start, stray.span
	}
	v.addSilence(d, silence, before, next)
}

func (v divider) addSilence(d *division, silence interval, before, next *spans.Span) {
	if silence.length() <= 0 {
		return
	}
	s := stretch{interval: silence, place: d.place, label: d.label, line: cmp.Or(before, d.span).Line}
	if isSameCall(before, next) && isFault(v.labels.at(before).code) {
		s.label = v.labels.at(before)
	}
	s.code = v.codeOf(&s, d.category)
	if spent := s.job.spent; spent != nil {
		category := d.category
		switch {
		case s.code == codeProvisioner:
			category = Provisioner
		case isFault(s.code) && category != API:
			category = Backoff
		}
		spent[category.index()] += s.length()
	}
	v.add(&s)
}

// add keeps a copy of a stretch, if it could be a part of a cause.
func (v divider) add(s *stretch) {
	if s.code == "" {
		return
	}
	s.cost, s.line = s.length(), cmp.Or(s.line, s.span.Line)
	if s.code == codeSlowAPI {
		s.cost -= min(s.cost, v.labels.usual)
	}
	if s.cost <= 0 {
		return
	}
	// Terraform's slivers of work around one resource's requests are kept as one.
	all := v.stretches[s.code]
	if last := len(all) - 1; s.code == codeSlowCore && last >= 0 && all[last].place == s.place && !s.isLag && !all[last].isLag {
		all[last].start, all[last].cost = all[last].start-s.cost, all[last].cost+s.cost
		return
	}
	v.stretches[s.code] = append(all, new(*s))
}
