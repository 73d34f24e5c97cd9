package analysis

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// defaultSlots is Terraform's -parallelism when none is given.
const defaultSlots = 10

// A schedule is one walk as it ran. Its times count from its first resource.
type schedule struct {
	run      *spans.Span
	detail   logDetail
	phase    string
	scope    *spans.Span // the phase's span, or the run if there is none
	origin   time.Time
	duration time.Duration
	slots    int
	tasks    []*task // in order of start
	byEnd    []*task
	full     []interval // when no slot was free, in order and apart

	// These are filled by [schedule.replay].
	turns   []turn
	order   *order
	replays map[int]time.Duration // by slots
}

// A task is a resource's turn in a walk.
type task struct {
	interval
	span, parent *spans.Span
	index        int
	deps         []*task // all earlier in the schedule, so there is no cycle
	lastDep      *task
	job          *job // its place in the [network], or nil
	// queued is the logged wait for a slot; see [schedule.readyAt].
	queued time.Duration
	// released is when its provider could serve it, if that does not depend on
	// another resource.
	released time.Duration
}

// walksOf returns every plan, apply, refresh and import that has resources.
func walksOf(run *spans.Span, detail logDetail) (list []*schedule) {
	var phases []*spans.Span
	for _, s := range run.Children {
		if s.Kind == spans.Phase {
			phases = append(phases, s)
		}
	}
	type walkID struct {
		phase string
		scope *spans.Span
	}
	walks := map[walkID]*schedule{}
	for _, top := range run.Children {
		eachResource(top, nil, func(s, parent *spans.Span) {
			name := s.Attrs.Str(spans.KeyPhase)
			if !callsProviders(name) {
				return
			}
			id := walkID{name, top}
			if top.Kind != spans.Phase {
				id.scope = cmp.Or(phaseAt(phases, name, s.Start), run)
			}
			w := walks[id]
			if w == nil {
				w = &schedule{run: run, detail: detail, phase: name, scope: id.scope}
				walks[id], list = w, append(list, w)
			}
			w.tasks = append(w.tasks, &task{span: s, parent: parent})
		})
	}
	for _, w := range list {
		w.measure()
	}
	return list
}

// eachResource visits the resources under a span without going into them, where
// most of a trace is.
func eachResource(s, parent *spans.Span, visit func(s, parent *spans.Span)) {
	if s.Kind == spans.Resource {
		visit(s, parent)
		return
	}
	for _, child := range s.Children {
		eachResource(child, s, visit)
	}
}

// lastWalk returns the last plan or apply, failing that the last refresh or
// import, or nil.
func lastWalk(walks []*schedule) (last *schedule) {
	for _, w := range walks {
		if last == nil || w.outranks(last) {
			last = w
		}
	}
	return last
}

// phaseAt finds the phase of a resource whose provider hangs under the run.
func phaseAt(phases []*spans.Span, name string, at time.Time) (found *spans.Span) {
	for _, phase := range phases {
		if phase.Name == name && (found == nil || !phase.Start.After(at)) {
			found = phase
		}
	}
	return found
}

func (w *schedule) outranks(other *schedule) bool {
	rank := map[string]int{spans.PhasePlan: 1, spans.PhaseApply: 2}
	return cmp.Or(rank[w.phase]-rank[other.phase], w.scope.Start.Compare(other.scope.Start), w.scope.Line-other.scope.Line) > 0
}

func (w *schedule) measure() {
	slices.SortStableFunc(w.tasks, func(a, b *task) int {
		return cmp.Or(a.span.Start.Compare(b.span.Start), a.span.Line-b.span.Line)
	})
	w.origin = w.tasks[0].span.Start
	w.slots = cmp.Or(int(max(0, w.run.Attrs.Int(spans.KeyParallelism))), defaultSlots)
	earlier := make(map[*spans.Span]*task, len(w.tasks))
	for i, t := range w.tasks {
		t.index, t.interval = i, w.intervalOf(t.span)
		t.queued = time.Duration(max(0, t.span.Attrs.Int(spans.KeyQueuedMS))) * time.Millisecond
		t.deps = make([]*task, 0, len(t.span.Links))
		for _, link := range t.span.Links {
			if dep := earlier[link]; dep != nil {
				t.deps = append(t.deps, dep)
				if t.lastDep == nil || endOrder(dep, t.lastDep) > 0 {
					t.lastDep = dep
				}
			}
		}
		earlier[t.span] = t
		w.duration = max(w.duration, t.end)
	}
	w.byEnd = slices.Clone(w.tasks)
	slices.SortFunc(w.byEnd, endOrder)
	w.findReleases()
	w.findFull()
}

func (w *schedule) intervalOf(s *spans.Span) interval {
	return intervalSince(w.origin, s)
}

func endOrder(a, b *task) int { return cmp.Or(cmp.Compare(a.end, b.end), a.index-b.index) }

// findReleases notes when each provider was ready: when it was configured, or
// else when its first resource was. A provider that was started only after
// that resource's dependencies ended was itself waiting for them.
func (w *schedule) findReleases() {
	released := map[*spans.Span]time.Duration{}
	for _, t := range w.tasks {
		if t.parent == nil || t.parent.Kind != spans.Provider {
			continue
		}
		at, known := released[t.parent]
		if !known {
			at = w.releaseOf(t)
			released[t.parent] = at
		}
		if at <= t.start { // forgetting a data source needs no provider
			t.released = at
		}
	}
}

func (w *schedule) releaseOf(first *task) time.Duration {
	launched := w.intervalOf(first.parent).start
	if slices.ContainsFunc(first.deps, func(dep *task) bool { return dep.end <= launched }) {
		return 0
	}
	for _, s := range first.parent.Children {
		if s.Attrs.Str(spans.KeyRPCMethod) == "ConfigureProvider" {
			return max(0, w.intervalOf(s).end-handover)
		}
	}
	if first.lastDep != nil {
		return 0
	}
	return max(0, min(first.start-first.queued, launched+startUpOf(first.parent)))
}

// startUpOf returns the length of a provider's handshake.
func startUpOf(provider *spans.Span) time.Duration {
	if len(provider.Children) > 0 && provider.Children[0].Kind == spans.PluginStart {
		return provider.Children[0].Duration()
	}
	return 0
}

// minQueued is the shortest logged wait that is taken to mean no slot was free.
// Shorter ones are the time that Terraform takes to write the lines.
const minQueued = 10 * time.Millisecond

// findFull finds when the resources held every slot or one of them was queued.
// The latter catches slots held by what has no span, such as a local value.
func (w *schedule) findFull() {
	var full []interval
	extend := func(i interval) {
		last := len(full) - 1
		for ; last >= 0 && full[last].end >= i.start; last-- {
			i = interval{min(i.start, full[last].start), max(i.end, full[last].end)}
		}
		full = append(full[:last+1], i)
	}
	for i, t := range w.tasks {
		if t.queued >= minQueued {
			extend(interval{t.start - t.queued, t.start})
		}
		// With i+1 started, the next slot is free once i+2-slots have ended.
		if last := i + 1 - w.slots; last >= 0 && w.byEnd[last].end > t.start {
			extend(interval{t.start, w.byEnd[last].end})
		}
	}
	w.full = full
}

// unblockedAt returns when a task's provider and dependencies were done.
func (t *task) unblockedAt() time.Duration {
	if t.lastDep == nil {
		return t.released
	}
	return min(t.start, max(t.released, t.lastDep.end))
}

// readyAt returns when a task began to wait for nothing but a slot. Once it is
// unblocked, any delay counts as such a wait from the moment the slots fill,
// because what it still needs, such as its count, is queued as well.
func (w *schedule) readyAt(t *task) time.Duration {
	unblocked := t.unblockedAt()
	i := sort.Search(len(w.full), func(i int) bool { return w.full[i].end > unblocked })
	if i == len(w.full) {
		return t.start
	}
	return max(unblocked, min(w.full[i].start, t.start))
}
