package attribute

import (
	"cmp"
	"sort"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// A gap is a stretch in which an RPC or a resource had no call under way. A line
// that tells of a wait does not say who wrote it, but it lies in a gap of theirs.
type gap struct {
	from, to event.Pos
	event.Origin
	loose bool    // its owner may have ended long before to
	waits *[]Wait // its owner's
}

func (g *gap) isOf(origin event.Origin) bool {
	agree := func(a, b string) bool { return a == b || a == "" || b == "" }
	return agree(g.Plugin, origin.Plugin) && agree(g.RequestID, origin.RequestID)
}

// A gapIndex finds the gaps around lines, for lines in rising order.
type gapIndex struct {
	gaps []gap
	open *sweep
}

func newGapIndex(p *Phase) *gapIndex {
	var gaps []gap
	add := func(whole gap, calls []*Call) {
		for _, c := range calls {
			gaps, whole.from = append(gaps, gap{whole.from, c.Start, whole.Origin, false, whole.waits}), c.End
			if c.Timing == spans.Unfinished {
				return
			}
		}
		gaps = append(gaps, whole)
	}
	for _, c := range p.RPCs {
		whole := gap{c.Start, c.End, event.Origin{Plugin: c.Plugin, RequestID: c.ID}, false, &c.Waits}
		if !c.Served {
			whole.to, whole.loose = p.End, !c.Received
		}
		if c.MayCall() {
			add(whole, c.Calls)
		}
	}
	for _, r := range p.Resources {
		if c := resourceCandidate(p.Phase, r.Resource); len(r.RPCs) == 0 && (c.firstDue.Known() || len(r.Calls) > 0) {
			add(gap{c.from, c.to, event.Origin{Plugin: p.PluginOf(r.Resource)}, !c.lastDue.Known() && !r.Ready.Known(), &r.Waits}, r.Calls)
		}
	}
	intervals := make([]interval, len(gaps))
	for i, g := range gaps {
		intervals[i] = interval{int64(g.from.Line), int64(g.to.Line), i}
	}
	return &gapIndex{gaps, newSweep(intervals)}
}

// around returns the gaps that can hold a line.
func (x *gapIndex) around(line int32, origin event.Origin) (gaps []*gap) {
	x.open.at(int64(line), func(i int) {
		if x.gaps[i].isOf(origin) {
			gaps = append(gaps, &x.gaps[i])
		}
	})
	return gaps
}

// inPhase returns those of a run's events, which are in order, that a phase holds.
func inPhase[E event.Event](all []E, p *Phase) []E {
	after := func(line int32) int {
		return sort.Search(len(all), func(i int) bool { return all[i].At().Line > line })
	}
	return all[after(p.Start.Line-1):after(p.End.Line)]
}

// host leaves a wait with its plugin's process.
func (p *Phase) host(run *outline.Run, plugin string, w Wait) {
	writers := run.ProvidersIn(p.Phase).Writers(w.Start.Line, plugin, "")
	p.Waits = append(p.Waits, HostedWait{w, cmp.Or(writers...)})
}
