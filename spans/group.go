package spans

import (
	"slices"
	"time"
)

// Join returns one trace that holds the runs of all the traces, of which there
// must be one at least, under a [Group] called name. It takes over their spans
// and gives them new ids. A run without [KeyUnit] gets name as its unit.
//
// The group is as long as its runs, has failed if one of them has, and is
// unfinished if one is. It keeps the parent and the resource attributes that
// all the traces share. Any other resource attribute moves to its trace's runs.
func Join(name string, traces ...*Trace) *Trace {
	first := traces[0]
	group := &Span{
		Name: name, Kind: Group, Service: Service{Name: "tfspan"},
		Start: first.Root.Start, End: first.Root.End, Timing: Inferred, Line: 1,
	}
	group.Attrs.SetInt(KeyFormatVersion, GroupFormatVersion)
	joined := &Trace{ID: first.ID, Parent: first.Parent, Resource: sharedResource(traces), Root: group}
	for _, t := range traces {
		if t.ID != first.ID || t.Parent != first.Parent {
			joined.Parent = SpanID{}
		}
		group.widen(t.Root.Start, t.Root.End)
		if t.Root.Kind == Group {
			group.inherit(t.Root)
			for _, w := range t.Root.Warnings() {
				group.Warn(w)
			}
		}
		for _, run := range t.Runs() {
			for _, attr := range t.Resource {
				if joined.Resource.Get(attr.Key) == nil && run.Root.Attrs.Get(attr.Key) == nil {
					run.Root.Attrs = append(run.Root.Attrs, attr)
				}
			}
			group.adopt(run.Root)
		}
	}
	sortSpans(group.Children)
	joined.Identify()
	return joined
}

func sharedResource(traces []*Trace) Attrs {
	shared := slices.Clone(traces[0].Resource)
	for _, t := range traces[1:] {
		shared = slices.DeleteFunc(shared, func(a Attr) bool { return t.Resource.Get(a.Key) != a.Value })
	}
	return shared
}

func (s *Span) adopt(run *Span) {
	if run.Attrs.Str(KeyUnit) == "" {
		run.Attrs.SetStr(KeyUnit, s.Name)
	}
	if launcher := run.Attrs.Str(KeyLauncher); launcher != "" {
		s.Service.Name = launcher
	}
	s.inherit(run)
	s.Children = append(s.Children, run)
}

func (s *Span) inherit(part *Span) {
	s.Failed = s.Failed || part.Failed
	if part.Timing == Unfinished {
		s.Timing = Unfinished
	}
}

func (s *Span) widen(start, end time.Time) {
	if start.Before(s.Start) {
		s.Start = start.UTC()
	}
	if end.After(s.End) {
		s.End = end.UTC()
	}
}

// Cover widens a group to the times at which whatever started its runs was seen
// to start and to end, which makes it [Logged]. It renews the ids.
func (t *Trace) Cover(start, end time.Time) {
	t.Root.widen(start, end)
	t.Root.Timing = Logged
	t.Identify()
}

// Runs returns a trace for each run of a group, in order of start, or else the
// trace itself. They share their spans and ids with the group.
func (t *Trace) Runs() []*Trace {
	if t.Root.Kind != Group {
		return []*Trace{t}
	}
	runs := make([]*Trace, len(t.Root.Children))
	for i, run := range t.Root.Children {
		runs[i] = &Trace{ID: t.ID, Parent: t.Root.ID, Resource: t.Resource, Root: run}
	}
	return runs
}
