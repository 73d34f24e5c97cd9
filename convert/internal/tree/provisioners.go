package tree

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/attribute"
	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/convert/internal/shape"
	"github.com/tfspan/tfspan/spans"
)

// addCreationProvisioner adds what human output names and a DEBUG log does not
// time. It takes what is left of the resource after the provider's last sign.
func addCreationProvisioner(s *spans.Span, x *extent) {
	if x.Printed.Untimed == nil || x.Deletes {
		return
	}
	// With no sign of the provider the time could as well be its own, unless it has nothing to do.
	if len(x.RPCs)+len(x.Calls) == 0 && !x.Has(event.Returned) && x.Node.Type != event.BuiltInType && x.Node.Type != "null_resource" {
		return
	}
	start := x.start
	for _, child := range s.Children {
		start.Time = max(start.Time, child.End.UnixNano())
	}
	if i := x.FirstStep(event.Returned); i >= 0 {
		start = x.Steps[i].Pos
	}
	w := outline.ProvisionerWork(x.Printed.Untimed.Name, start, x.end)
	if x.timing == spans.Unfinished {
		w.Timing = spans.Unfinished
	}
	if w.End.Time > w.Start.Time || w.Timing == spans.Unfinished {
		workSpan(s, w)
	}
}

const (
	// minProvisioner is the least silence that is taken for a provisioner.
	minProvisioner = time.Second
	// maxRelease is how soon after another's end a resource begins that waited for it.
	maxRelease = 250 * time.Millisecond
)

// addDeletionProvisioners moves the start of deletions back over their
// provisioners, which at DEBUG run before a resource's first line.
//
// A deletion had one if the output says so, or if it began well after everything
// that it can have waited for. The spans must have their links.
func (b *builder) addDeletionProvisioners(p *attribute.Phase, resources spanByResource, early map[*spans.Span]bool) {
	run := b.run.Facts
	if p.Name != spans.PhaseApply || p.Traced || !p.Walk.Known() || p.Walk.Coarse || run.MixedAt != 0 ||
		!slices.ContainsFunc(p.Resources, func(r *attribute.Resource) bool { return r.Deletes }) {
		return
	}
	w, guessed := b.newWalk(p, resources), 0
	for _, r := range w.deletions {
		s, known := resources[r.Resource], knownProvisioner(r)
		unblocked := later(w.unblocked(s), w.hostStarted(r))
		free := later(unblocked, w.slotFree(s))
		switch {
		case known != nil && known.Elapsed >= 0:
			w.prepend(s, known.Name, startBy(s.End.Add(-known.Elapsed), unblocked, free))
		case known != nil:
			w.prepend(s, known.Name, free)
		case b.run.Output.Present || run.End.Level < event.Debug || !p.Built.Known() || r.Printed.Start.Known() || !r.Applied() || r.Node.Deposed:
		case early[s] || w.followsRelease(s) || len(p.ChangesDone) == 0 && (len(s.Links) > 0 || len(resources) > w.slots):
		case s.Start.Sub(later(free, w.hostReady(r))) >= minProvisioner:
			w.prepend(s, "", later(free, w.hostReady(r)))
			guessed = cmp.Or(guessed, s.Line)
		}
	}
	if guessed != 0 {
		b.root.Warn(spans.Warning{Line: guessed, Message: "a deletion that began well after it could have is guessed to have run " +
			"a destroy-time provisioner, which DEBUG does not log; --ui or TF_LOG=TRACE would tell"})
	}
}

// knownProvisioner returns the one that a deletion's output or error names, or nil.
func knownProvisioner(r *attribute.Resource) *outline.UntimedProvisioner {
	if r.Failure != nil && !r.Applied() && r.Printed.Untimed == nil && !r.Printed.Start.Known() {
		// local-exec provisioner error
		if name, ok := strings.CutSuffix(r.Failure.Summary, " provisioner error"); ok && shape.IsIdentifier(name) {
			return &outline.UntimedProvisioner{Name: name, Elapsed: -1}
		}
	}
	return r.Printed.Untimed
}

// startBy corrects a start that is taken from a duration in whole seconds.
func startBy(printed, unblocked, free time.Time) time.Time {
	if printed.Sub(free).Abs() < time.Second {
		return free
	}
	return later(printed, unblocked)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// A walk has the times at which an apply could let a resource begin.
type walk struct {
	*builder
	phase     *attribute.Phase
	slots     int
	deletions []*attribute.Resource // in the order of their first lines
	releases  []time.Time           // sorted: when a resource or a step ended
	unfilled  []time.Time           // sorted: when every slot had been taken, and one came free
	silent    []time.Time           // sorted: the last ends of the deletions that have a provisioner
	firstWork map[*outline.Process]time.Time
}

func (b *builder) newWalk(p *attribute.Phase, resources spanByResource) *walk {
	w := &walk{builder: b, phase: p, slots: b.run.Facts.Parallelism(), firstWork: map[*outline.Process]time.Time{}}
	var starts []time.Time
	for _, r := range p.Resources {
		s := resources[r.Resource]
		if s == nil {
			continue
		}
		starts, w.releases = append(starts, s.Start), append(w.releases, s.End)
		if first, known := w.firstWork[r.Host.Process]; !known || s.Start.Before(first) {
			w.firstWork[r.Host.Process] = s.Start
		}
		if r.Deletes {
			w.deletions = append(w.deletions, r)
		}
	}
	slices.SortStableFunc(w.deletions, func(a, b *attribute.Resource) int {
		return resources[a.Resource].Start.Compare(resources[b.Resource].Start)
	})
	slices.SortFunc(starts, time.Time.Compare)
	slices.SortFunc(w.releases, time.Time.Compare)
	for ended, at := range w.releases {
		if countBefore(starts, at)-ended >= w.slots {
			w.unfilled = append(w.unfilled, at)
		}
	}
	for _, step := range b.run.Steps {
		w.releases = append(w.releases, time.Unix(0, step.End.Time))
	}
	slices.SortFunc(w.releases, time.Time.Compare)
	return w
}

// countBefore returns how many of the sorted times are not after one.
func countBefore(times []time.Time, at time.Time) int {
	return sort.Search(len(times), func(i int) bool { return times[i].After(at) })
}

// unblocked returns when a resource's dependencies were done.
func (w *walk) unblocked(s *spans.Span) time.Time {
	at := later(time.Unix(0, w.phase.Walk.Time), w.phases[w.phase.Index].Start)
	if len(s.Links) > 0 {
		return later(at, s.Links[0].End)
	}
	return at
}

// slotFree returns since when a slot had been free for a resource.
func (w *walk) slotFree(s *spans.Span) (at time.Time) {
	if n := countBefore(w.unfilled, s.Start); n > 0 {
		at = w.unfilled[n-1]
	}
	if len(w.silent) == w.slots {
		return later(at, w.silent[0])
	}
	return at
}

// followsRelease reports whether a resource began just as something else ended.
func (w *walk) followsRelease(s *spans.Span) bool {
	writes := w.phase.ChangesDone
	n := sort.Search(len(writes), func(i int) bool { return int(writes[i].Line) > s.Line })
	if n > 0 && s.Start.UnixNano()-writes[n-1].Time < int64(maxRelease) {
		return true
	}
	n = countBefore(w.releases, s.Start)
	return n > 0 && s.Start.Sub(w.releases[n-1]) < maxRelease
}

// hostStarted returns the last sign of a resource's provider getting ready.
func (w *walk) hostStarted(r *attribute.Resource) (at time.Time) {
	host := w.processes[r.Host.Process]
	if host == nil {
		return at
	}
	at = host.Start
	for _, s := range host.Children {
		if s.Kind == spans.Resource {
			break // they are added last
		}
		if (s.Kind == spans.PluginStart || s.Attrs.Str(spans.KeyRPCMethod) == facts.ConfigureProvider) && s.End.Before(w.firstWork[r.Host.Process]) {
			at = later(at, s.End)
		}
	}
	return at
}

// hostReady returns a time by which a resource's provider was ready. One can be
// silent for long as it starts, but hardly for twice as long as it lived in the plan.
func (w *walk) hostReady(r *attribute.Resource) time.Time {
	process := r.Host.Process
	first := w.firstWork[process]
	if process == nil {
		if r.Node.Type == event.BuiltInType {
			return time.Time{}
		}
		return first
	}
	var lived time.Duration
	for _, earlier := range w.run.ProvidersIn(w.run.Phases[max(0, w.phase.Index-1)].Phase).Named(process.Name) {
		if earlier.End.Line < w.phase.Start.Line {
			lived = max(lived, time.Duration(earlier.End.Time-earlier.Start.Time))
		}
	}
	if bound := w.hostStarted(r).Add(2 * lived); lived > 0 && bound.Before(first) {
		return bound
	}
	return first
}

// prepend puts a provisioner between a new start and a resource's first line.
func (w *walk) prepend(s *spans.Span, name string, start time.Time) {
	from := event.Pos{Time: start.UnixNano(), Line: int32(s.Line)}
	work := outline.ProvisionerWork(name, from, event.Pos{Time: s.Start.UnixNano()})
	if s.Timing != spans.Unfinished {
		s.Timing = spans.Inferred
	} else if s.Duration() <= spans.MinDuration {
		work.Timing, work.End.Time = spans.Unfinished, s.End.UnixNano()
	}
	if work.End.Time > from.Time {
		s.Start = workSpan(s, work).Start
		w.silent = slices.Insert(w.silent, countBefore(w.silent, s.End), s.End)
		w.silent = w.silent[max(0, len(w.silent)-w.slots):]
	}
}
