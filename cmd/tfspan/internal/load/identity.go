package load

import (
	"time"

	"github.com/tfspan/tfspan/spans"
)

// An Identity is the same for a log and its saved traces, whatever attributes
// they were given.
type Identity struct {
	name       string
	start, end time.Time
	spans      int
	total      time.Duration
	service    spans.Service // of the last span
}

// IdentityOf returns the identity of a trace.
func IdentityOf(t *spans.Trace) Identity {
	id := Identity{name: t.Root.Name, start: t.Root.Start.UTC(), end: t.Root.End.UTC()}
	for s := range t.Root.All() {
		id.spans, id.total, id.service = id.spans+1, id.total+s.Duration(), s.Service
	}
	return id
}
