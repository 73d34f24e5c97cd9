package load

import (
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

// An Origin is where a span was before joining gave it a new id.
type Origin struct {
	Path    string
	Span    spans.SpanID
	InGroup bool
}

// Origins holds the origin of each span of a group that came from a log, by its new id.
type Origins map[spans.SpanID]Origin

// before returns the origins of the files' spans, unless o is nil.
func (o Origins) before(files []Entry, runs [][]*convert.Run) map[*spans.Span]Origin {
	if o == nil {
		return nil
	}
	origins := map[*spans.Span]Origin{}
	for i, file := range files {
		for _, run := range runs[i] {
			if run.Saved {
				continue
			}
			for _, each := range run.Trace.Runs() {
				for s := range each.Root.All() {
					origins[s] = Origin{file.Path, s.ID, each != run.Trace}
				}
			}
		}
	}
	return origins
}
