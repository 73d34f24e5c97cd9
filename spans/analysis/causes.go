package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A Cause is one thing without which the run would have ended sooner.
type Cause struct {
	// Code names its mechanism, such as "throttling". docs/causes.md lists them.
	Code string
	// Subject is what to act on: an address, a type, an operation, a host, a
	// step, a phase, a provider or a value for -parallelism.
	Subject string
	// Saving is how much sooner a replay of the run ends without it. The savings
	// of two causes need not add up.
	Saving time.Duration
	// Message says what it cost and why, and whether that rests on a guess.
	// Evidence and Advice are further sentences.
	Message  string
	Evidence []string
	Advice   string
	// Span is where to look, and Address its name if it is a resource.
	Span    spans.SpanID
	Address string
	// Unit is that of Span, in a group.
	Unit string
}

// The codes of causes.
const (
	codeThrottling   = "throttling"
	codeRetries      = "retries"
	codeNoResponse   = "no_response"
	codeNotFound     = "not_found"
	codeSlowAPI      = "slow_api"
	codePolling      = "polling"
	codeHung         = "hung"
	codeProviderLock = "provider_lock"
	codeSlowProvider = "slow_provider"
	codeProvisioner  = "slow_provisioner"
	codeChain        = "dependency_chain"
	codeParallelism  = "raise_parallelism"
	codeSlowCore     = "slow_core"
	codePluginStarts = "plugin_starts"
	codeSlowStart    = "slow_start"
	codeSlowState    = "slow_state"
	codeSlowInstall  = "slow_install"
	codeLockWait     = "lock_wait"
)

// categoryCodes holds the mechanism of the categories that have only one.
var categoryCodes = map[Category]string{
	StartUp: codeSlowStart, Plugins: codePluginStarts, Core: codeSlowCore, State: codeSlowState, Install: codeSlowInstall,
	Provider: codeSlowProvider, Provisioner: codeProvisioner, Lock: codeLockWait, ProviderLock: codeProviderLock,
}

// A mechanism is a way to lose time.
type mechanism struct {
	code string
	// scopes are the ways to gather its stretches under a subject, narrowest first.
	scopes []scope
	// lastResort gathers what has nothing in common but the mechanism. It is
	// tried only when no narrower subject is a cause.
	lastResort bool
}

var mechanisms = []mechanism{
	{codeThrottling, []scope{byResource, byType, byOperation, byProvider}, false},
	{codeNoResponse, []scope{byResource, byType, byOperation, byHost}, true},
	{codeRetries, []scope{byResource, byType, byOperation, byProvider}, false},
	{codeNotFound, []scope{byResource, byType, byOperation}, true},
	{codeSlowAPI, []scope{byResource, byType, byOperation, byProvider}, false},
	{codePolling, []scope{byResource, byType, byStrayCall}, true},
	{codeHung, []scope{together}, false},
	{codeProviderLock, []scope{byType}, true},
	{codeSlowProvider, []scope{byResource, byBlock, byRequest}, true},
	{codeProvisioner, []scope{byResource, byBlock}, true},
	{codeLockWait, []scope{together}, false},
	{codeSlowState, []scope{byStep, together}, false},
	{codeSlowInstall, []scope{byStep, together}, false},
	{codePluginStarts, []scope{byProvider, together}, false},
	{codeSlowStart, []scope{together}, false},
	{codeSlowCore, []scope{byStep, byPhase, together}, false},
}

// A candidate is the stretches of one mechanism that share a subject.
type candidate struct {
	outlook
	code      string
	scope     scope
	key       string
	stretches []*stretch
}

// A search tries what a run would have taken without each of its slow parts.
type search struct {
	network *network
	words   *narrator
	least   time.Duration
	only    string // the address under which causes are looked for, or "" for everywhere
}

func newSearch(n *network, only string) *search { return &search{n, newNarrator(n), n.least(), only} }

// A verdict is a cause with the time that it is made of. It may save too little
// to be reported as a cause, because other work runs beside it.
type verdict struct {
	Cause
	stretches []*stretch
}

// verdicts returns them with the largest saving first.
func (q *search) verdicts() (all []verdict) {
	if q.words.isRemote() {
		return nil
	}
	for _, m := range mechanisms {
		for _, c := range q.candidates(m) {
			all = append(all, q.words.describe(c))
		}
	}
	for _, c := range append(q.chains(), q.moreSlots()...) {
		if c.Saving >= q.least && (q.only == "" || c.Code == codeChain && isUnder(c.Address, q.only)) {
			all = append(all, verdict{Cause: c})
		}
	}
	slices.SortStableFunc(all, func(a, b verdict) int { return cmp.Compare(b.Saving, a.Saving) })
	return all
}

func (q *search) causesAmong(verdicts []verdict) (causes []Cause) {
	for _, v := range verdicts {
		if v.Saving >= q.least {
			v.Unit = q.network.run.Attrs.Str(spans.KeyUnit)
			causes = append(causes, v.Cause)
		}
	}
	return causes
}

// maxSubjects bounds the replays for one mechanism.
const maxSubjects = 5

// candidates starts from the subject with most time on the run's path, widens it
// for as long as that explains more, and does the same with what is left.
func (q *search) candidates(m mechanism) (found []candidate) {
	all := q.network.stretches[m.code]
	if q.only != "" {
		all = keep(all, func(s *stretch) bool { return isUnder(nameOf(s.resource()), q.only) })
	}
	left := all
	for range maxSubjects {
		if sum(left, timeOnPath) < q.least/2 {
			break
		}
		c := q.widen(m, heaviest(m, left), left)
		if len(c.stretches) == 0 {
			break
		}
		if c.scope == byProvider && m.code != codePluginStarts {
			c = q.trim(c)
		}
		if max(c.saving, sum(c.stretches, timeOnPath)) >= q.least {
			found = append(found, c)
		}
		left = keep(left, func(s *stretch) bool { return c.scope.key(s) != c.key })
	}
	if !m.lastResort || sum(all, timeOnPath) < q.least/2 || slices.ContainsFunc(found, func(c candidate) bool { return c.saving >= q.least }) {
		return found
	}
	if c := q.gather(m.code, together, all[0], all); c.saving >= q.least {
		return []candidate{q.trim(c)}
	}
	return found
}

// heaviest returns a stretch of the subject that has most time on the path,
// chosen from the widest scope down.
func heaviest(m mechanism, stretches []*stretch) *stretch {
	named := keep(stretches, func(s *stretch) bool { return s.onPath > 0 })
	for _, sc := range m.scopes {
		if shares := rank(named, sc.key, timeOnPath); len(shares) > 0 {
			named = keep(named, func(s *stretch) bool { return sc.key(s) == shares[0].key })
		}
	}
	return named[0]
}

func (q *search) widen(m mechanism, seed *stretch, among []*stretch) (best candidate) {
	for _, sc := range m.scopes {
		if sc.key(seed) == "" {
			continue
		}
		wider := q.gather(m.code, sc, seed, among)
		if best.stretches == nil || wider.saving > best.saving && !q.isEnough(best, wider) {
			best = wider
		}
	}
	return best
}

func (q *search) gather(code string, sc scope, seed *stretch, among []*stretch) candidate {
	c := candidate{code: code, scope: sc, key: sc.key(seed), stretches: among}
	return q.replayed(c.only(sc, c.key))
}

func (q *search) replayed(c candidate) candidate {
	// What every resource in a queue for a lock does is the queue, not a cause of it.
	c.outlook = q.network.without(c.stretches, c.code != codeProviderLock && (c.scope == byResource || isFault(c.code)))
	return c
}

// trim cuts a candidate of mixed subjects down to the largest two or three, if
// they have most of its saving.
func (q *search) trim(c candidate) candidate {
	shares := rank(c.stretches, byAny.key, costOf)
	for count := 2; count <= 3 && count < len(shares); count++ {
		few := c
		few.stretches = slices.DeleteFunc(slices.Clone(c.stretches), func(s *stretch) bool {
			return !slices.ContainsFunc(shares[:count], func(large share) bool { return large.key == byAny.key(s) })
		})
		few = q.replayed(few)
		if few.saving >= max(c.saving*4/5, q.least) {
			return few
		}
	}
	return c
}

// isEnough reports whether a subject tells the story as well as a wider one:
// it has most of the saving, or a good part and is unlike the rest.
func (q *search) isEnough(narrow, wide candidate) bool {
	if narrow.saving < q.least {
		return false
	}
	var own, next time.Duration
	for _, share := range rank(wide.stretches, narrow.scope.key, costOf) {
		if share.key == narrow.key {
			own = share.time
		} else {
			next = max(next, share.time)
		}
	}
	return narrow.saving >= wide.saving*4/5 || narrow.saving >= wide.saving/2 && own >= 2*next
}
