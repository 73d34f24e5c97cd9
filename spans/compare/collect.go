package compare

import (
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// Add adds a run, or a [spans.Group] as one. It neither changes the trace nor holds on to it.
func (r *Runs) Add(t *spans.Trace) {
	if t.Root.Kind == spans.Group {
		r.addEstate(t)
	} else {
		r.collect(t).bookPath(t)
	}
}

func (r *Runs) prepare() {
	if r.samples == nil {
		r.samples, r.callers, r.logged = map[key]*sample{}, map[caller]tally{}, map[key]bool{}
	}
}

// runOf returns what a root says of its run.
func runOf(root *spans.Span) run {
	return run{
		command:     root.Attrs.Str(spans.KeyCommand),
		level:       root.Attrs.Str(spans.KeyLogLevel),
		parallelism: int(root.Attrs.Int(spans.KeyParallelism)),
		core:        root.Service,
		providers:   map[spans.Service]bool{},
		census:      map[caller]int{},
		launched:    root.Attrs.Str(spans.KeyLauncher) != "",
		failed:      root.Failed,
		untimed:     root.Attrs.Bool(spans.KeyTimesUnreliable),
		cutShort:    root.Timing == spans.Unfinished || root.Attrs.Bool(spans.KeyInterrupted),
		headless:    root.Kind == spans.Run && root.Service.Version == "", // which is in a run's first line
		pruned:      root.Attrs.Int(spans.KeyPrunedSpans) > 0,
	}
}

func (r *Runs) collect(t *spans.Trace) *collector {
	r.prepare()
	root := t.Root
	c := &collector{Runs: r, instances: map[string]map[string]bool{}, run: runOf(root)}
	c.visit(root, place{})
	c.wall = root.Duration() - c.approval
	c.countResources()
	r.runs = append(r.runs, c.run)
	return c
}

// A collector walks one trace.
type collector struct {
	*Runs
	run
	instances map[string]map[string]bool // addresses, by type
	open      []*sample                  // the groups of the spans above the one in hand
}

// A place is what lies above a span.
type place struct {
	parent   *spans.Span
	group    *sample // the parent's, if it has one
	provider string
	action   string // of the resource
}

func (c *collector) visit(s *spans.Span, at place) {
	c.applies = c.applies || s.Attrs.Str(spans.KeyPhase) == spans.PhaseApply
	inside := place{parent: s, provider: at.provider, action: at.action}
	switch s.Kind {
	case spans.Provider:
		inside.provider = s.Service.Name
		c.providers[s.Service] = true
		c.census[caller{kind: spans.Provider, name: s.Service.Name}]++
	case spans.Resource:
		inside.action = s.Attrs.Str(spans.KeyAction)
		inside.group = c.resource(s, at)
	case spans.RPC:
		inside.group = c.rpc(s, at)
	case spans.Phase, spans.PluginStart, spans.Step:
		inside.group = c.observe(c.keyOf(s), s)
	}
	if inside.group != nil {
		c.open = append(c.open, inside.group)
		defer func() { c.open = c.open[:len(c.open)-1] }()
	}

	var calls, waits []*spans.Span
	for _, child := range s.Children {
		switch child.Kind {
		case spans.HTTP:
			calls = append(calls, child)
		case spans.Wait:
			waits = append(waits, child)
		default:
			c.visit(child, inside)
		}
	}
	before := c.assignWaits(waits, calls)
	made := 0
	for _, call := range calls {
		made += c.call(call, before[call], inside)
	}
	if (s.Kind == spans.Resource || s.Kind == spans.RPC) && isWhole(s) {
		sort := callerOf(s, inside.action)
		c.callers[sort] = c.callers[sort].with(made)
	}
}

// keyOf leaves core unnamed, so that Terraform compares with OpenTofu.
func (c *collector) keyOf(s *spans.Span) key {
	k := key{s.Service.Name, s.Kind, s.Name}
	if k.provider == c.core.Name {
		k.provider = ""
	}
	switch step := s.Attrs.Str(spans.KeyStep); {
	case step == spans.StepEvaluate || step == spans.StepProvisioner:
		k.name = step // their own names are as many as there are addresses
	case s.Kind == spans.Resource:
		k.name = strings.TrimSpace(s.Attrs.Str(spans.KeyPhase) + " " + s.Attrs.Str(spans.KeyType))
	}
	return k
}

// observe adds a span to its group.
func (c *collector) observe(k key, s *spans.Span) *sample {
	group := c.samples[k]
	if group == nil {
		group = new(sample)
		c.samples[k] = group
		c.logged[key{provider: k.provider, kind: k.kind}] = true
	}
	group.all = append(group.all, s.Duration())
	c.noteInside(k, s.Duration())
	switch {
	case s.Timing == spans.Unfinished:
		group.unfinished++
	case s.Attrs.Bool(spans.KeyThrottled):
		group.throttled++
	case s.Failed && s.Kind != spans.HTTP: // an API's "not found" is an answer
	default:
		group.timed = append(group.timed, observation{len(c.runs), s.Start.UnixNano(), s.End.UnixNano()})
		if s.Timing == spans.Inferred {
			group.inferred++
		}
	}
	return group
}

func (c *collector) noteInside(k key, spent time.Duration) {
	for _, holder := range c.open {
		add(&holder.inside, k, spent)
	}
}

func (c *collector) resource(s *spans.Span, at place) *sample {
	phase, typ, action := s.Attrs.Str(spans.KeyPhase), s.Attrs.Str(spans.KeyType), s.Attrs.Str(spans.KeyAction)
	if phase != spans.PhaseValidate { // which sees blocks, not instances
		if c.instances[typ] == nil {
			c.instances[typ] = map[string]bool{}
		}
		c.instances[typ][s.Name] = true
	}
	group := c.observe(key{at.provider, spans.Resource, c.keyOf(s).name}, s)
	if phase == spans.PhaseApply && action != "" {
		add(&group.actions, action, 1)
	}
	return group
}

func (c *collector) countResources() {
	for typ, addresses := range c.instances {
		c.census[caller{kind: spans.Resource, name: typ}] = len(addresses)
		c.resources += len(addresses)
	}
}

func (c *collector) rpc(s *spans.Span, at place) *sample {
	group := c.observe(c.keyOf(s), s)
	self := callerOf(s, at.action)
	if self.action != "" {
		add(&group.actions, self.action, 1)
	}
	switch {
	case at.parent.Kind == spans.Resource:
		at.group.hasRPCs = true
		if isWhole(at.parent) {
			add(&group.calls, callerOf(at.parent, at.action), 1)
		}
	case s.Attrs.Str(spans.KeyType) != "":
		group.strays++
	}
	return group
}

// assignWaits returns the backoff or poll that comes before each call. Any other
// wait is a group of its own, but for the approval, which is nobody's slowness.
func (c *collector) assignWaits(waits, calls []*spans.Span) map[*spans.Span]*spans.Span {
	if len(waits) == 0 {
		return nil
	}
	before := map[*spans.Span]*spans.Span{}
	for _, wait := range waits {
		i, _ := slices.BinarySearchFunc(calls, wait.End, startsAt)
		for i < len(calls) && before[calls[i]] != nil {
			i++
		}
		switch reason := wait.Attrs.Str(spans.KeyWaitReason); {
		case reason == spans.WaitApproval:
			c.approval += wait.Duration()
		case (reason == spans.WaitBackoff || reason == spans.WaitPoll) && i < len(calls):
			before[calls[i]] = wait
		default:
			c.observe(c.keyOf(wait), wait)
		}
	}
	return before
}

// call adds an HTTP call, with the wait before it or nil. It returns 1 if it is
// counted as a first attempt of its RPC, and else 0.
func (c *collector) call(s, wait *spans.Span, at place) int {
	group := c.observe(c.keyOf(s), s)
	c.redacted = c.redacted || isBareMethod(s.Name) && s.Attrs.Get(spans.KeyURL) == nil
	spent, reason := s.Duration(), ""
	if wait != nil {
		spent, reason = spent+wait.Duration(), wait.Attrs.Str(spans.KeyWaitReason)
		group.waited += wait.Duration()
		c.noteInside(c.keyOf(s), wait.Duration())
	}
	inRPC := at.parent.Kind == spans.RPC
	if inRPC {
		add(&at.group.operations, s.Name, spent)
	}
	switch {
	case reason == spans.WaitBackoff || s.Attrs.Int(spans.KeyResendCount) > 0:
		group.retries++
		group.retrying += spent
	case reason == spans.WaitPoll:
		group.polls++
		group.polling += spent
	case !inRPC || s.Attrs.Bool(spans.KeyParentGuessed):
		group.strays++
	case isWhole(at.parent):
		add(&group.calls, callerOf(at.parent, at.action), 1)
		return 1
	}
	return 0
}

// isWhole reports whether a span got to make all of its calls.
func isWhole(s *spans.Span) bool { return !s.Failed && s.Timing != spans.Unfinished }

// isBareMethod tells "GET" from "GET /v1/users/{id}" and "IAM.GetRole".
func isBareMethod(name string) bool { return !strings.ContainsAny(name, " .") }

func isREST(name string) bool { return isBareMethod(name) || strings.Contains(name, " ") }
