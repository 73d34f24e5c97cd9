package attribute

import (
	"cmp"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/outline"
)

// withoutRelayLag moves back the times of calls that a plugin logged as plain
// text, which have only the time at which core got round to relaying them. An
// RPC's lines come down the same pipe with the plugin's own time, and whatever
// is before such a line was written before that time.
func withoutRelayLag(run *outline.Run) func(origin event.Origin, at event.Pos) event.Pos {
	marks := sync.OnceValue(func() map[string][]event.Pos {
		byPlugin := map[string][]event.Pos{}
		for _, c := range run.Facts.RPCs {
			if c.Received && c.Served {
				byPlugin[c.Plugin] = append(byPlugin[c.Plugin], c.First, c.Last)
			}
		}
		for _, lines := range byPlugin {
			slices.SortFunc(lines, func(a, b event.Pos) int { return cmp.Compare(a.Line, b.Line) })
		}
		return byPlugin
	})
	return func(origin event.Origin, at event.Pos) event.Pos {
		if origin.RequestID != "" || origin.Core {
			return at
		}
		lines := marks()[origin.Plugin]
		// Two processes of a plugin have a pipe each, so a bound that is far off is not believed.
		next := sort.Search(len(lines), func(i int) bool { return lines[i].Line > at.Line })
		if next < len(lines) && at.Time > lines[next].Latest() && at.Time-lines[next].Time < int64(maxRelayLag) {
			at.Time = lines[next].Time + int64(time.Millisecond)
		}
		return at
	}
}

const maxRelayLag = 4 * RelayLag
