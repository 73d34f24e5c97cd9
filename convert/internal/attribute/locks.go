package attribute

import (
	"math"
	"slices"
	"sync"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// placeLockWaits gives each wait for a provider's lock to an RPC or a resource.
// Whoever asks for a lock has just come from a call or begun, and whoever gets it
// goes straight on to a call.
func placeLockWaits(run *outline.Run, p *Phase) {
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
			i, owner = likeliestHolder(gaps().around(got.Line, event.Origin{Plugin: k.plugin}), asked, got)
		}
		wait := Wait{Reason: spans.WaitProviderLock, Start: asked[i], End: got, Timing: timing}
		pending[k] = slices.Delete(asked, i, i+1)
		switch {
		case wait.End.Time-wait.Start.Time < int64(MinIdle):
		case owner != nil:
			*owner.waits, owner.from = append(*owner.waits, wait), got
		default:
			p.host(run, k.plugin, wait)
		}
	}
	for _, e := range inPhase(run.Facts.Locks, p) {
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

// likeliestHolder returns the one of the requests for a lock that got it, and the
// gap that holds both, or the oldest request and nil.
func likeliestHolder(gaps []*gap, asked []event.Pos, got event.Pos) (index int, owner *gap) {
	least := math.Inf(1)
	for _, g := range gaps {
		i := slices.IndexFunc(asked, func(at event.Pos) bool { return at.Line >= g.from.Line })
		if i < 0 {
			continue
		}
		if cost := lag(g.from, asked[i]) + lag(got, g.to); cost < least {
			index, owner, least = i, g, cost
		}
	}
	return index, owner
}
