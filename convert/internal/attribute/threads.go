package attribute

import (
	"maps"
	"slices"
	"sync"

	"github.com/tfspan/tfspan/convert/internal/assign"
	"github.com/tfspan/tfspan/convert/internal/outline"
	"github.com/tfspan/tfspan/spans"
)

// matchCalls ties the calls that no id accounts for to RPCs or resources.
//
// An RPC or a resource works on one object above all, so the threads of calls on
// each object and the candidates are matched as a whole, one to one. What is
// left are calls on other objects, which are fitted into the candidates' idle
// time. With no evidence, a call gets no owner.
func matchCalls(run *outline.Run, p *outline.Phase, names func() *directory, rpcs []*RPC, calls []*Call) map[*Call]callOwner {
	providers := run.ProvidersIn(p)
	byPlugin := map[string][]*Call{}
	for _, c := range calls {
		name := c.Origin.Plugin
		if writers := providers.Writers(c.Start.Line, name, ""); len(writers) > 0 && len(writers.Named(writers[0].Name)) == len(writers) {
			name = writers[0].Name
		}
		byPlugin[name] = append(byPlugin[name], c)
	}
	byTimeAlone := sync.OnceValue(func() []rpcOwner { return matchRPCs(run, p, names, rpcs) })
	owners := make(map[*Call]callOwner, len(calls))
	for plugin, calls := range byPlugin {
		m := newThreadMatcher(newField(run, p, plugin, rpcs, byTimeAlone), names(), calls)
		threads := threadsOf(calls)
		for round := 0; round < maxRounds && len(threads) > 0; round++ {
			threads = m.seat(threads)
		}
		m.fitTheRest(calls)
		for c, t := range m.ties {
			owners[c] = m.owner(c, t)
		}
	}
	return owners
}

// maxRounds bounds how many candidates in turn can have one object for their own.
const maxRounds = 8

// A threadMatcher matches one provider's calls in one phase.
type threadMatcher struct {
	field
	names      *directory
	kin        kinship
	present    map[*Call]presence
	byResource map[*outline.Resource][]int32 // the candidates that can be each

	ties map[*Call]tie
	own  []thread // by candidate: the calls on its own object
	// undecided has the calls that could as well be another candidate's.
	undecided map[*Call]bool
}

// A tie is a call's candidate and what decided on it.
type tie struct {
	candidate int
	evidence  string
	proven    bool
	margin    float64
}

func newThreadMatcher(f field, names *directory, calls []*Call) *threadMatcher {
	m := &threadMatcher{
		field: f, names: names, kin: newKinship(f.candidates), present: f.presences(calls), byResource: map[*outline.Resource][]int32{},
		ties: map[*Call]tie{}, own: make([]thread, len(f.candidates)), undecided: map[*Call]bool{},
	}
	for i, c := range f.candidates {
		for _, r := range c.possible {
			m.byResource[r] = append(m.byResource[r], int32(i))
		}
	}
	return m
}

// seat gives each free candidate at most one thread, or the part of one that it
// can hold, and returns the parts that are left over.
func (m *threadMatcher) seat(threads []thread) (rest []thread) {
	rows, claims := make([]assign.Row, len(threads)), make([]map[int]claim, len(threads))
	for i, t := range threads {
		claims[i] = m.claimsOn(t)
		for _, column := range slices.Sorted(maps.Keys(claims[i])) {
			rows[i].Options = append(rows[i].Options, assign.Option{Column: int32(column), Cost: claims[i][column].cost})
		}
		// A thread need not be anyone's own.
		rows[i].Options = append(rows[i].Options, assign.Option{Column: int32(len(m.candidates) + i)})
	}
	seats := assign.Solve(rows, len(m.candidates)+len(threads))
	margins := assign.Margins(rows, seats)
	var misfits []float64
	for i, seat := range seats {
		if c, ok := claims[i][seat.Column]; ok {
			misfits = append(misfits, c.misfit)
		}
	}
	// RPCs that cannot be told apart are of one type, and are weighed again when
	// they are matched with resources.
	least := 0.0
	if !m.byLine {
		least = leastMargin(misfits)
	}
	for i, t := range threads {
		column := seats[i].Column
		if column < 0 || column >= len(m.candidates) {
			continue
		}
		c := claims[i][column]
		m.own[column] = t[c.from:c.to]
		m.tieOwn(column, c, margins[i], least)
		for _, part := range []thread{t[:c.from], t[c.to:]} {
			if len(part) > 0 {
				rest = append(rest, part)
			}
		}
	}
	return rest
}

// tieOwn ties a candidate to the calls on its own object.
func (m *threadMatcher) tieOwn(column int, c claim, margin, least float64) {
	calls := m.own[column]
	for _, call := range calls {
		switch {
		case c.basis == byID:
			// Any resource may read an object, but its own must, and only that one changes it.
			only := call.subject.Object == &call.Request.Object && (!call.Request.Reads || len(calls) == 1)
			m.ties[call] = tie{column, spans.EvidenceIdentity, only && m.isOnlyOneNamed(column, c.resource, call), margin}
		case margin < least:
			m.undecided[call] = true
		case c.weight > 0:
			m.ties[call] = tie{column, c.basis.evidence(), false, margin}
		default:
			m.ties[call] = tie{column, spans.EvidenceFit, false, margin}
		}
	}
}

// isOnlyOneNamed reports whether every other candidate that was running is known
// to have an id that has nothing to do with a call.
func (m *threadMatcher) isOnlyOneNamed(column int, r *outline.Resource, c *Call) bool {
	present, namings := m.present[c], m.names.namedByID(c)
	mayOwn := func(other *outline.Resource) bool {
		weight, _ := weigh(namings, other)
		return weight > 0 || !hasUsableID(other)
	}
	return m.complete && present.all && hasUsableID(r) && !slices.ContainsFunc(present.running, func(i int32) bool {
		possible := m.candidates[i].possible
		return int(i) != column && (len(possible) == 0 || slices.ContainsFunc(possible, mayOwn))
	})
}

func (m *threadMatcher) owner(c *Call, t tie) callOwner {
	// With one candidate running, nothing else needs to be believed.
	if running := m.present[c].running; m.complete && len(running) == 1 && int(running[0]) == t.candidate && !t.proven {
		t.evidence, t.proven = spans.EvidenceElimination, true
	}
	placed := m.within(t.candidate, *c)
	placed.Evidence, placed.ParentGuessed, placed.margin = t.evidence, !t.proven, t.margin
	return callOwner{m.candidates[t.candidate].rpc, m.candidates[t.candidate].resource, placed, len(m.own[t.candidate]) > 0 && m.own[t.candidate][0] == c}
}
