package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A Group is a resource, a module or a resource type. Its Total adds up times
// that may overlap, so it can be longer than the run.
type Group struct {
	Name string
	// Count is a resource's visits, or the resources of a module or a type.
	Count int
	Total time.Duration
	// Slowest is its longest span.
	Slowest spans.SpanID
	Max     time.Duration
}

// An Operation is every attempt at one API call, such as IAM.CreateRole. Its
// Count is of attempts.
type Operation struct {
	Group
	Throttled, Retries int
	Backoff            time.Duration // spent sleeping before the retries
}

// RootModule is the name of the [Group] of resources outside any module.
const RootModule = "(root module)"

func (g *Group) add(id spans.SpanID, length time.Duration, count int) {
	g.Count += count
	g.Total += length
	if length > g.Max {
		g.Slowest, g.Max = id, length
	}
}

func largestFirst(a, b Group) int {
	return cmp.Or(cmp.Compare(b.Total, a.Total), cmp.Compare(a.Name, b.Name))
}

// A ledger holds totals by name. Only calls use more than the [Group].
type ledger map[string]*Operation

func (l ledger) at(name string) *Operation {
	if l[name] == nil {
		l[name] = &Operation{Group: Group{Name: name}}
	}
	return l[name]
}

func (l ledger) groups() (groups []Group) {
	for _, entry := range l {
		groups = append(groups, entry.Group)
	}
	slices.SortFunc(groups, largestFirst)
	return groups
}

// totals holds the ledgers of a run or a group.
type totals struct {
	Options
	resources, modules, types, operations ledger
	unit                                  string // what the names of resources start with
}

// add takes a span and all under it. isChosen says that its calls count.
func (t *totals) add(s, parent *spans.Span, isChosen bool) {
	phase := s.Attrs.Str(spans.KeyPhase)
	isSelected := t.selects(s)
	switch {
	case s.Kind == spans.Run && parent != nil:
		t.unit = s.Attrs.Str(spans.KeyUnit) + ": "
	case phase == spans.PhaseValidate || phase == spans.PhaseInput:
		// These visit a block once, under an address that no instance may have.
	case isSelected:
		t.addResource(s)
	case s.Kind == spans.RPC && isChosen && isStray(s, parent):
		t.types.at(s.Attrs.Str(spans.KeyType)).add(s.ID, s.Duration(), 0)
	}
	if isChosen || isSelected {
		t.operations.addCalls(s.Children)
	}
	for _, child := range s.Children {
		t.add(child, s, isChosen || isSelected)
	}
}

func (t *totals) addResource(s *spans.Span) {
	own, firstVisit := t.resources.at(t.unit+s.Name), 0
	if own.Count == 0 {
		firstVisit = 1
	}
	own.add(s.ID, s.Duration(), 1)
	modules := modulesOf(s.Name)
	if len(modules) == 0 {
		modules = []string{RootModule}
	} else if !t.ChildModules {
		modules = modules[len(modules)-1:]
	}
	for _, module := range modules {
		t.modules.at(module).add(s.ID, s.Duration(), firstVisit)
	}
	if typeName := s.Attrs.Str(spans.KeyType); typeName != "" {
		t.types.at(typeName).add(s.ID, s.Duration(), firstVisit)
	}
}

func (r *Report) addTotals(root *spans.Span, o Options) {
	t := totals{Options: o, resources: ledger{}, modules: ledger{}, types: ledger{}, operations: ledger{}}
	t.add(root, nil, o.Only == "")
	r.Resources, r.Types = t.resources.groups(), t.types.groups()
	if len(t.modules) > 1 || t.modules[RootModule] == nil {
		r.Modules = t.modules.groups()
	}
	for _, group := range t.operations.groups() {
		op := *t.operations[group.Name]
		r.Operations = append(r.Operations, op)
		r.Calls += op.Count
		r.ThrottledCalls += op.Throttled
	}
}

// addCalls counts the calls among siblings. A backoff belongs to the call that
// ended as it began.
func (l ledger) addCalls(siblings []*spans.Span) {
	var latest *spans.Span
	var failedAt map[int64]*spans.Span
	for _, s := range siblings {
		switch {
		case s.Kind == spans.HTTP:
			latest = s
			op := l.at(s.Name)
			op.add(s.ID, s.Duration(), 1)
			if s.Attrs.Bool(spans.KeyThrottled) {
				op.Throttled++
			}
			if s.Attrs.Int(spans.KeyResendCount) > 0 {
				op.Retries++
			}
			if s.Failed {
				if failedAt == nil {
					failedAt = map[int64]*spans.Span{}
				}
				failedAt[s.End.UnixNano()] = s
			}
		case latest != nil && s.Attrs.Str(spans.KeyWaitReason) == spans.WaitBackoff:
			l.at(cmp.Or(failedAt[s.Start.UnixNano()], latest).Name).Backoff += s.Duration()
		}
	}
}
