package analysis

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A Category is a kind of thing that time is spent on.
type Category string

// The categories. Later releases may add to them.
const (
	StartUp      Category = "startup"       // before Terraform starts a provider or builds a graph
	Plugins      Category = "plugins"       // starting providers and loading their schemas
	Core         Category = "core"          // Terraform's own work
	State        Category = "state"         // reading and saving state
	Install      Category = "install"       // installing providers and modules
	Provider     Category = "provider"      // in a provider, with no call or wait logged
	Provisioner  Category = "provisioner"   // in a provisioner
	API          Category = "api"           // waiting for an HTTP response
	Backoff      Category = "backoff"       // sleeping before a retry
	Poll         Category = "poll"          // sleeping between a waiter's calls
	Lock         Category = "lock"          // getting the state lock
	ProviderLock Category = "provider_lock" // queued behind another resource inside the provider
	Approval     Category = "approval"      // at the prompt
	Between      Category = "between_runs"  // in a group, outside its runs
	Unexplained  Category = "unexplained"   // in Terraform or a provider: the log does not say which
)

var categories = [...]Category{StartUp, Plugins, Core, State, Install, Provider, Provisioner, API, Backoff, Poll, Lock, ProviderLock, Approval, Between, Unexplained}

// A Part is one category's share of a stretch of time.
type Part struct {
	Category Category
	Time     time.Duration
}

// A tally holds a time for each of [categories].
type tally [len(categories)]time.Duration

func (c Category) index() int { return slices.Index(categories[:], c) }

func (t tally) parts() []Part {
	var parts []Part
	for i, spent := range t {
		if spent > 0 {
			parts = append(parts, Part{categories[i], spent})
		}
	}
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(b.Time, a.Time) })
	return parts
}

func tallyOf(parts []Part) (t tally) {
	for _, part := range parts {
		t[part.Category.index()] += part.Time
	}
	return t
}

// addScaled adds exactly d, in the proportions of another tally.
func (t *tally) addScaled(other tally, d time.Duration) {
	var left time.Duration
	for _, spent := range other {
		left += spent
	}
	if left == 0 {
		t[Unexplained.index()] += d
	}
	for i, spent := range other {
		if spent > 0 {
			part := d
			if spent < left {
				part = time.Duration(float64(d) * float64(spent) / float64(left))
			}
			t[i] += part
			d, left = d-part, left-spent
		}
	}
}

func timeIn(parts []Part, c Category) time.Duration {
	if i := slices.IndexFunc(parts, func(p Part) bool { return p.Category == c }); i >= 0 {
		return parts[i].Time
	}
	return 0
}

// A claim is how a stretch of time asks for a share.
type claim int8

// From starting on, a claim counts only while none above it is open.
const (
	working  claim = iota // shares with all else that is working
	holding               // a resource with no child in progress: works, unless a stray call stands for it
	stray                 // a call that has no resource: takes no share, its own parts do
	starting              // a provider not yet asked anything
	building              // a graph, which may itself be waiting for a provider's schema
	backdrop              // a phase
	claims
)

// An edge is the start (+1) or the end (-1) of a stretch.
type edge struct {
	at       time.Duration
	claim    claim
	category int8
	change   int8
}

// A timeline is what a span and all under it were doing, in order of time.
type timeline struct {
	origin time.Time
	edges  []edge
}

// newTimeline takes a run, a resource or an RPC.
func newTimeline(top *spans.Span, detail logDetail) *timeline {
	t := &timeline{origin: top.Start}
	for s, parent := range top.All() {
		switch s.Kind {
		case spans.Run:
		case spans.Phase:
			t.add(s.Start, s.End, backdrop, phaseCategory(s, detail))
		case spans.Provider:
			t.add(s.Start, StartedBy(s, parent), starting, Plugins)
		case spans.Resource:
			t.addOwnTime(s, holding, resourceCategory(s))
		default:
			if s.Attrs.Str(spans.KeyStep) == spans.StepBuildGraph {
				t.addOwnTime(s, building, Core)
			} else if !isIdleProvisioner(s, parent) {
				t.addOwnTime(s, working, CategoryOf(s))
			}
			if isStray(s, parent) {
				t.add(s.Start, s.End, stray, CategoryOf(s))
			}
		}
	}
	slices.SortFunc(t.edges, func(a, b edge) int { return cmp.Compare(a.at, b.at) })
	return t
}

func (t *timeline) add(start, end time.Time, claim claim, category Category) {
	if end.After(start) {
		i := int8(category.index())
		t.edges = append(t.edges, edge{start.Sub(t.origin), claim, i, 1}, edge{end.Sub(t.origin), claim, i, -1})
	}
}

// addOwnTime adds the stretches of s that no child covers.
func (t *timeline) addOwnTime(s *spans.Span, claim claim, category Category) {
	from := s.Start
	for _, child := range s.Children {
		t.add(from, child.Start, claim, category)
		if child.End.After(from) {
			from = child.End
		}
	}
	t.add(from, s.End, claim, category)
}

// share divides the time between two instants among the categories.
func (t *timeline) share(start, end time.Time) tally {
	var (
		total tally
		open  openClaims
	)
	now, stop := start.Sub(t.origin), end.Sub(t.origin)
	for _, e := range t.edges {
		if until := min(e.at, stop); until > now {
			total.divide(until-now, open.weights())
			now = until
		}
		open[e.claim][e.category] += int(e.change)
	}
	total.divide(stop-now, weights{})
	return total
}

type (
	weights    [len(categories)]int
	openClaims [claims]weights
)

func (w *weights) sum() (n int) {
	for _, count := range w {
		n += count
	}
	return n
}

func (open *openClaims) weights() weights {
	w, strays := open[working], open[stray].sum()
	// A stray call or wait explains a silent request before a silent resource.
	provider := Provider.index()
	requests := min(w[provider], strays-open[stray][provider])
	w[provider], strays = w[provider]-requests, strays-requests
	for i, holders := range slices.Backward(open[holding][:]) {
		explained := min(holders, strays)
		w[i] += holders - explained
		strays -= explained
	}
	for claim := starting; claim < claims && w.sum() == 0; claim++ {
		w = open[claim]
	}
	return w
}

// divide adds exactly d.
func (t *tally) divide(d time.Duration, w weights) {
	left := w.sum()
	if left == 0 {
		t[Unexplained.index()] += d
	}
	for i, count := range w {
		if count > 0 {
			part := d
			if count < left {
				part = d / time.Duration(left) * time.Duration(count)
			}
			t[i] += part
			d, left = d-part, left-count
		}
	}
}

func phaseCategory(phase *spans.Span, detail logDetail) Category {
	switch {
	case phase.Name == spans.PhaseStartUp:
		return StartUp
	case phase.Name == spans.PhaseLoadSchemas:
		return Plugins
	case !detail.showsAllWork() && (callsProviders(phase.Name) || phase.Name == spans.PhaseInit):
		return Unexplained
	}
	return Core
}

// callsProviders reports whether a phase asks providers to reach their APIs.
func callsProviders(phase string) bool {
	return phase == spans.PhasePlan || phase == spans.PhaseApply || phase == spans.PhaseRefresh || phase == spans.PhaseImport
}

// StartedBy returns when a provider was first seen at work. The handshake is
// much sooner: a large provider takes seconds more to answer its first request.
func StartedBy(provider, parent *spans.Span) time.Time {
	for _, child := range provider.Children {
		if CategoryOf(child) != Plugins {
			return child.Start
		}
	}
	if parent.Kind == spans.Phase && !callsProviders(parent.Name) {
		return provider.End
	}
	return provider.Start
}

// resourceCategory is that of a resource's time outside its children. It is
// known to be core's only where the log marks both ends of the requests.
func resourceCategory(resource *spans.Span) Category {
	if slices.ContainsFunc(resource.Children, func(s *spans.Span) bool { return s.Kind == spans.RPC && s.Timing == spans.Logged }) {
		return Core
	}
	return Provider
}

var (
	waitCategories = map[string]Category{
		spans.WaitBackoff: Backoff, spans.WaitPoll: Poll, spans.WaitLock: Lock, spans.WaitProviderLock: ProviderLock, spans.WaitApproval: Approval,
	}
	stepCategories = map[string]Category{
		spans.StepReadState: State, spans.StepSaveState: State, spans.StepProvisioner: Provisioner,
		spans.StepInstallProvider: Install, spans.StepInstallModule: Install,
	}
)

// CategoryOf returns what a span's time outside its children counts as. It is
// empty for a group, a run, a phase, a provider and a resource, which only hold work.
func CategoryOf(s *spans.Span) Category {
	switch s.Kind {
	case spans.HTTP:
		return API
	case spans.PluginStart:
		return Plugins
	case spans.Wait:
		return cmp.Or(waitCategories[s.Attrs.Str(spans.KeyWaitReason)], Unexplained)
	case spans.Step:
		return cmp.Or(stepCategories[s.Attrs.Str(spans.KeyStep)], Core)
	case spans.RPC:
		// A provider builds its schemas for its first request: GetProviderSchema
		// and its kin or, when core has them cached, ValidateProviderConfig.
		if method := s.Attrs.Str(spans.KeyRPCMethod); strings.HasPrefix(method, "Get") || method == "ValidateProviderConfig" {
			return Plugins
		}
		return Provider
	default:
		return ""
	}
}

// isStray reports whether s is work for a resource that the log did not name.
func isStray(s, parent *spans.Span) bool {
	if parent == nil || parent.Kind != spans.Provider {
		return false
	}
	return s.Kind == spans.HTTP || s.Kind == spans.Wait || s.Kind == spans.RPC && s.Attrs.Str(spans.KeyType) != ""
}

// isIdleProvisioner reports whether s is the life of a provisioner's process,
// which lasts for a whole walk whether or not it is used.
func isIdleProvisioner(s, parent *spans.Span) bool {
	return s.Attrs.Str(spans.KeyStep) == spans.StepProvisioner && parent.Kind != spans.Resource
}

func breakdownOf(s *spans.Span, detail logDetail) []Part {
	return newTimeline(s, detail).share(s.Start, s.End).parts()
}
