package analysis

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A stretch is a part of a job, or of the lag before it, that went to one mechanism.
type stretch struct {
	interval
	label
	place
	isLag bool
	// cost is how much of it would go with its cause.
	cost time.Duration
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
}

func (p place) enter(s *spans.Span) place {
	p.span = s
	switch {
	case s.Kind == spans.RPC:
		p.rpc = s
	case s.Kind == spans.Provider:
		p.provider, p.step = s, nil
	case s.Kind == spans.Step || CategoryOf(s) == Lock:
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

// A pool holds the jobs that may really be a part of another, in order of end.
type (
	pool    map[poolKey][]*job
	poolKey struct {
		provider *spans.Span // nil for the starts of providers
		typeName string
	}
)

func poolOf(st *stage) pool {
	p := pool{}
	for _, j := range st.jobs {
		if j.span.Kind == spans.Provider {
			p[poolKey{}] = append(p[poolKey{}], j)
		} else if j.provider != nil && isStray(j.span, j.provider) {
			key := poolKey{j.provider, j.span.Attrs.Str(spans.KeyType)}
			p[key] = append(p[key], j)
		}
	}
	for _, jobs := range p {
		slices.SortStableFunc(jobs, jobEndOrder)
	}
	return p
}

func jobEndOrder(a, b *job) int { return cmp.Compare(a.end, b.end) }

// take lends out the job that ended last within a silence, or returns nil.
func (p pool) take(silence interval, keys []poolKey) (found *job) {
	for _, key := range keys {
		jobs := p[key]
		for _, j := range slices.Backward(jobs[:endedBy(jobs, silence.end+handover)]) {
			if j.end <= silence.start {
				break
			}
			if !j.lent && j.start >= silence.start-handover && j.start < silence.end {
				if found == nil || j.end > found.end {
					found = j
				}
				break
			}
		}
	}
	if found != nil {
		found.lent = true
	}
	return found
}

// lenders returns whose work may explain a silence at a place: a resource's by
// requests and calls that have no resource, a graph's by a provider's start.
func (p place) lenders() []poolKey {
	switch {
	case p.span.Attrs.Str(spans.KeyStep) == spans.StepBuildGraph:
		return []poolKey{{}}
	case p.provider == nil:
		return nil
	case p.span.Kind == spans.Resource:
		return []poolKey{{p.provider, p.span.Attrs.Str(spans.KeyType)}, {p.provider, ""}}
	case p.span.Kind == spans.RPC:
		return []poolKey{{p.provider, ""}}
	}
	return nil
}

// isHolder reports whether a job is divided before it is known which are lent.
func (j *job) isHolder() bool { return j.span.Kind == spans.Resource || j.span.Kind == spans.Step }

func (j *job) place() place { return place{stage: j.stage, job: j, provider: j.provider} }

// divideHolders divides the resources and steps, the first to end first, so that
// each borrows what fits it most closely.
func (n *network) divideHolders(st *stage) {
	strays := poolOf(st)
	for _, j := range slices.SortedStableFunc(slices.Values(st.jobs), jobEndOrder) {
		if j.isHolder() {
			n.divide(j.place().enter(j.span), j.interval, strays)
		}
	}
}

// divideRest divides the other jobs, and the time between jobs.
func (n *network) divideRest(st *stage) {
	between := n.codeBetween(st)
	for _, j := range st.jobs {
		if !j.isHolder() {
			n.divide(j.place().enter(j.span), j.interval, nil)
		}
		lag := stretch{interval: j.lag, label: label{code: between}, place: place{stage: st, job: j, span: st.span, borrowed: true}, isLag: true}
		if j.blocker != nil && isSameCall(j.blocker.span, j.span) && isFault(n.labels.of[j.blocker.span].code) {
			lag.label, lag.provider = n.labels.of[j.blocker.span], j.provider
		}
		n.add(lag)
	}
	n.add(stretch{interval: st.tail, label: label{code: between}, place: place{stage: st, span: st.span}})
}

func (n *network) codeBetween(st *stage) string {
	return categoryCodes[n.categoryBetween(st)]
}

// categoryBetween is that of a stage's time outside its jobs.
func (n *network) categoryBetween(st *stage) Category {
	if st.span.Kind == spans.Phase {
		return phaseCategory(st.span, n.detail)
	}
	return cmp.Or(CategoryOf(st.span), Unexplained)
}

// divide goes back through a span, each time into the child that ended last.
func (n *network) divide(at place, during interval, strays pool) {
	children := at.span.Children
	if at.span.Kind == spans.Provider {
		children = nil
	}
	byEnd := func(a, b *spans.Span) int { return a.End.Compare(b.End) }
	if !slices.IsSortedFunc(children, byEnd) {
		children = slices.SortedStableFunc(slices.Values(children), byEnd)
	}
	var next *spans.Span
	for _, child := range slices.Backward(children) {
		part := n.intervalOf(child).within(during)
		if part.length() == 0 {
			continue
		}
		n.divideSilence(at, interval{part.end, during.end}, child, next, strays)
		n.divide(at.enter(child), part, strays)
		during.end, next = part.start, child
	}
	n.divideSilence(at, during, nil, next, strays)
}

// divideSilence takes a span's own time between two children, which may be nil.
func (n *network) divideSilence(at place, silence interval, before, next *spans.Span, strays pool) {
	for len(strays) > 0 && silence.length() > 0 {
		stray := strays.take(silence, at.lenders())
		if stray == nil {
			break
		}
		part := stray.within(silence)
		n.addSilence(at, interval{part.end, silence.end}, stray.span, next)
		inside := at.enter(stray.span)
		inside.borrowed = true
		n.divide(inside, part, strays)
		silence.end, next = part.start, stray.span
	}
	n.addSilence(at, silence, before, next)
}

func (n *network) addSilence(at place, silence interval, before, next *spans.Span) {
	if silence.length() <= 0 {
		return
	}
	s := stretch{interval: silence, place: at, label: n.labels.of[at.span]}
	if fault := n.labels.of[before]; isFault(fault.code) && isSameCall(before, next) {
		s.label = fault
	}
	s.code = n.codeOf(&s)
	n.add(s)
}

// codeOf returns a stretch's mechanism, given its label's. It is "" for
// ordinary work, and for what the log does not show.
func (n *network) codeOf(s *stretch) string {
	category := CategoryOf(s.span)
	switch {
	case s.step != nil && CategoryOf(s.step) == Lock:
		return codeLockWait
	case isFault(s.code):
		return s.code
	case s.job.span.Timing == spans.Unfinished && s.job.span.Kind != spans.Provider && s.step == nil && n.isCutOff(),
		s.job.span.Timing == spans.Unfinished && s.job.span.Kind == spans.Resource && n.isCutOff():
		return codeHung
	case s.step != nil:
		return categoryCodes[CategoryOf(s.step)]
	case s.span.Kind == spans.Provider:
		return codePluginStarts
	case s.span.Kind == spans.Resource:
		category = resourceCategory(s.span)
	}
	switch {
	case category == Provider && (s.length() < slowCall || !n.showsSilence(s)):
		return ""
	case category == API || category == Backoff || category == Poll:
		return s.code
	}
	return categoryCodes[category]
}

func (n *network) isCutOff() bool { return n.run.Timing == spans.Unfinished && !n.run.Failed }

// showsSilence reports whether a provider's silence is known to be work on the
// resource, and not just the room that the log leaves for it.
func (n *network) showsSilence(s *stretch) bool {
	if n.detail.wholeSeconds && s.length() < 2*time.Second {
		return false
	}
	return !n.detail.isBelowDebug() || s.span.Timing == spans.Logged
}

func (n *network) add(s stretch) {
	s.cost = s.length()
	if s.code == codeSlowAPI {
		s.cost -= min(s.cost, n.labels.usual)
	}
	if s.code != "" && s.cost > 0 {
		n.stretches[s.code] = append(n.stretches[s.code], new(s))
	}
}

// timeOnPath returns how much of a stretch the run's path goes through.
func (s *stretch) timeOnPath() time.Duration {
	switch {
	case s.job == nil:
		return s.cost
	case s.job.onPath.length() == 0, s.isLag && s.job.waitedFor == Slot:
		return 0
	case s.isLag:
		return s.cost
	}
	return min(s.cost, s.within(s.job.onPath).length())
}

// overlap returns how much of an interval the stretches cover. They are in order of start.
func overlap(stretches []*stretch, during interval) (covered time.Duration) {
	for _, s := range stretches[:sort.Search(len(stretches), func(i int) bool { return stretches[i].start >= during.end })] {
		if part := s.within(during); part.length() > 0 {
			covered, during.start = covered+part.length(), part.end
		}
	}
	return covered
}
