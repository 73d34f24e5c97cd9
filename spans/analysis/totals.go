package analysis

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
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

func (r *Report) addTotals(run *spans.Span) {
	resources, modules, types, operations := ledger{}, ledger{}, ledger{}, ledger{}
	unit := ""
	for s, parent := range run.All() {
		typeName := s.Attrs.Str(spans.KeyType)
		switch {
		case s.Kind == spans.Run && parent != nil:
			unit = s.Attrs.Str(spans.KeyUnit) + ": "
		case s.Attrs.Str(spans.KeyPhase) == spans.PhaseValidate || s.Attrs.Str(spans.KeyPhase) == spans.PhaseInput:
			// These visit a block once, under an address that no instance may have.
		case s.Kind == spans.Resource:
			firstVisit := 0
			if resources[unit+s.Name] == nil {
				firstVisit = 1
			}
			resources.at(unit+s.Name).add(s.ID, s.Duration(), 1)
			modules.at(moduleOf(s.Name)).add(s.ID, s.Duration(), firstVisit)
			if typeName != "" {
				types.at(typeName).add(s.ID, s.Duration(), firstVisit)
			}
		case s.Kind == spans.RPC && isStray(s, parent):
			types.at(typeName).add(s.ID, s.Duration(), 0)
		}
		operations.addCalls(s.Children)
	}
	r.Resources, r.Types = resources.groups(), types.groups()
	if len(modules) > 1 || modules[RootModule] == nil {
		r.Modules = modules.groups()
	}
	for _, group := range operations.groups() {
		op := *operations[group.Name]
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

// module.app["a.b"].
var moduleCall = regexp.MustCompile(`^(module\.[^.\[]+)(?:\[(?:"(?:[^"\\]|\\.)*"|[^\]]*)\])?\.`)

// moduleOf returns an address's module without instance keys, so that every
// instance of one module block is in one group.
func moduleOf(address string) string {
	var calls []string
	for {
		match := moduleCall.FindStringSubmatch(address)
		if match == nil {
			return cmp.Or(strings.Join(calls, "."), RootModule)
		}
		calls, address = append(calls, match[1]), address[len(match[0]):]
	}
}
