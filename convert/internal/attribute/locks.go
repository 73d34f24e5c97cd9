package attribute

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// A LockWait is time spent queued behind a lock inside a provider.
type LockWait struct {
	Start, End event.Pos
	Timing     spans.Timing
}

// A HostedLockWait is one of which no more is known than its process, if that.
type HostedLockWait struct {
	LockWait
	Process *outline.Process
}

// A gap is a stretch in which an RPC or a resource had no call under way.
type gap struct {
	from, to event.Pos
	plugin   string
	waits    *[]LockWait // its owner's
}

// placeLockWaits gives each wait for a provider's lock to an RPC or a resource.
// The lines do not say who wrote them, but whoever asks for a lock has just come
// from a call or begun, and whoever gets it goes straight on to a call.
func placeLockWaits(run *outline.Run, p *Phase) {
	all := run.Facts.Locks
	at := func(line int32) int { return sort.Search(len(all), func(i int) bool { return all[i].Line > line }) }
	gaps := sync.OnceValue(func() *gapIndex { return newGapIndex(p) })
	type lockKey struct {
		plugin string
		key    uint64
	}
	pending, order := map[lockKey][]event.Pos{}, []lockKey(nil)
	settle := func(k lockKey, got event.Pos, timing spans.Timing) {
		asked := pending[k]
		i, owner := 0, (*gap)(nil)
		if got.Time-asked[0].Time >= int64(MinIdle) {
			i, owner = gaps().likeliest(k.plugin, asked, got)
		}
		wait := LockWait{asked[i], got, timing}
		pending[k] = slices.Delete(asked, i, i+1)
		switch {
		case wait.End.Time-wait.Start.Time < int64(MinIdle):
		case owner != nil:
			*owner.waits, owner.from = append(*owner.waits, wait), got
		default:
			writers := run.ProvidersIn(p.Phase).Writers(wait.Start.Line, k.plugin, "")
			p.LockWaits = append(p.LockWaits, HostedLockWait{wait, cmp.Or(writers...)})
		}
	}
	for _, e := range all[at(p.Start.Line-1):at(p.End.Line)] {
		switch k := (lockKey{e.Plugin, e.Key}); {
		case !e.Got && len(pending[k]) < maxRivals:
			if pending[k] == nil {
				order = append(order, k)
			}
			pending[k] = append(pending[k], e.Pos)
		case e.Got && len(pending[k]) == 1:
			settle(k, e.Pos, spans.Logged)
		case e.Got && len(pending[k]) > 1:
			settle(k, e.Pos, spans.Inferred) // which of them got it is not logged
		}
	}
	for _, k := range order {
		for len(pending[k]) > 0 && run.LeftOpen && p.Phase == run.Last() {
			settle(k, run.Facts.End.Pos, spans.Unfinished)
		}
	}
}

// A gapIndex finds the gaps around lines, for lines in rising order.
type gapIndex struct {
	gaps []gap
	open *sweep
}

func newGapIndex(p *Phase) *gapIndex {
	var gaps []gap
	add := func(plugin string, from, to event.Pos, calls []*Call, waits *[]LockWait) {
		for _, c := range calls {
			gaps, from = append(gaps, gap{from, c.Start, plugin, waits}), c.End
			if c.Timing == spans.Unfinished {
				return
			}
		}
		gaps = append(gaps, gap{from, to, plugin, waits})
	}
	for _, c := range p.RPCs {
		if c.Received && !c.Served {
			add(c.Plugin, c.Start, p.End, c.Calls, &c.LockWaits)
		} else if c.MayCall() {
			add(c.Plugin, c.Start, c.End, c.Calls, &c.LockWaits)
		}
	}
	for _, r := range p.Resources {
		if c := resourceCandidate(p.Phase, r.Resource); len(r.RPCs) == 0 && (c.firstDue.Known() || len(r.Calls) > 0) {
			add(p.PluginOf(r.Resource), c.from, c.to, r.Calls, &r.LockWaits)
		}
	}
	intervals := make([]interval, len(gaps))
	for i, g := range gaps {
		intervals[i] = interval{int64(g.from.Line), int64(g.to.Line), i}
	}
	return &gapIndex{gaps, newSweep(intervals)}
}

// likeliest returns the one of the requests for a lock that got it, and the gap
// that holds both, or the oldest request and nil.
func (x *gapIndex) likeliest(plugin string, asked []event.Pos, got event.Pos) (index int, owner *gap) {
	least := math.Inf(1)
	x.open.at(int64(got.Line), func(k int) {
		g := &x.gaps[k]
		i := slices.IndexFunc(asked, func(at event.Pos) bool { return at.Line >= g.from.Line })
		if i < 0 || g.plugin != plugin && g.plugin != "" && plugin != "" {
			return
		}
		if cost := lag(g.from, asked[i]) + lag(got, g.to); cost < least {
			index, owner, least = i, g, cost
		}
	})
	return index, owner
}
