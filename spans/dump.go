package spans

import (
	"fmt"
	"strings"
	"time"
)

// Dump returns the tree as text, a span to a line, for golden files and for
// reading beside a log. It leaves out the ids and the warnings. The layout may
// change between releases.
func (t *Trace) Dump() string {
	var out strings.Builder
	fmt.Fprintf(&out, "start %s\n", t.Root.Start.Format(time.RFC3339Nano))
	t.dump(&out, t.Root, Service{}, 0)
	return out.String()
}

func (t *Trace) dump(out *strings.Builder, s *Span, outer Service, depth int) {
	fmt.Fprintf(out, "%8.3f %8.3f  %s%s %s  (%s, line %d)",
		s.Start.Sub(t.Root.Start).Seconds(), s.Duration().Seconds(), strings.Repeat("  ", depth),
		s.Kind, s.Name, strings.TrimSpace(string(s.Timing)+" "+string(s.Match)), s.Line)
	if s.Service != outer {
		fmt.Fprintf(out, " [%s]", strings.TrimSpace(s.Service.Name+" "+s.Service.Version))
	}
	if s.Failed {
		fmt.Fprintf(out, " FAILED %q", s.Error)
	}
	for _, attr := range s.Attrs {
		if attr.Value != any(s.Name) && attr.Key != KeyWarnings {
			fmt.Fprintf(out, " %s=%v", attr.Key, attr.Value)
		}
	}
	for _, link := range s.Links {
		fmt.Fprintf(out, " after:%s", link.Name)
	}
	out.WriteByte('\n')
	for _, child := range s.Children {
		t.dump(out, child, s.Service, depth+1)
	}
}
