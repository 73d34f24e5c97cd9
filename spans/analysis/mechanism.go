package analysis

import (
	"cmp"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// This file says which mechanism a stretch of time went to.

// codeOf returns a stretch's mechanism, given its label's. It is "" for
// ordinary work, and for what the log does not show.
func (n *network) codeOf(s *stretch, category Category) string {
	code := s.code
	switch {
	case s.step != nil && CategoryOf(s.step) == Lock:
		return codeLockWait
	case s.code == codeNotFound && n.isDeleting(s):
		code = codePolling // the provider is making sure that it has gone
	case isFault(s.code):
		return s.code
	}
	switch {
	case n.isHung(s.job):
		return codeHung
	case s.step != nil:
		return categoryCodes[CategoryOf(s.step)]
	case category == Provider && !n.isLongSilence(s):
		return ""
	case category == Provider && n.isBesideProvisioner(s):
		return codeProvisioner
	case category == API || category == Backoff || category == Poll:
		return code
	}
	return categoryCodes[category]
}

// categoryOf returns what a span's own time at a place counts as on the path. Below DEBUG no call is
// logged, so a provider's silence says nothing.
func (n *network) categoryOf(s *place) Category {
	category := CategoryOf(s.span)
	switch s.span.Kind {
	case spans.Run, spans.Phase:
		return n.categoryBetween(s.stage)
	case spans.Provider:
		return Plugins
	case spans.Resource:
		category = resourceCategory(s.span)
	}
	if category == Provider && n.detail.isBelowDebug() {
		return Unexplained
	}
	return category
}

// isHung reports whether the log ends inside a resource, a request or a call.
// Terraform's own steps keep their own codes.
func (n *network) isHung(j *job) bool {
	switch j.span.Kind {
	case spans.Resource, spans.RPC, spans.HTTP:
		return j.span.Timing == spans.Unfinished && n.run.Timing == spans.Unfinished && !n.run.Failed
	default:
		return false
	}
}

func (n *network) isDeleting(s *stretch) bool {
	return s.stage.span.Name == spans.PhaseApply &&
		(s.job != nil && s.job.span.Attrs.Str(spans.KeyAction) == "delete" || n.run.Attrs.Str(spans.KeyCommand) == "destroy")
}

// isLongSilence reports whether a provider's silence is more than ordinary work.
func (n *network) isLongSilence(s *stretch) bool {
	return s.length() >= slowCall && (!n.detail.wholeSeconds || s.length() >= 2*time.Second)
}

// codeBetween is that of a stage's time outside its jobs.
func (n *network) codeBetween(st *stage) string {
	if n.isAllStartUp() {
		return ""
	}
	return categoryCodes[n.categoryBetween(st)]
}

// isAllStartUp reports whether the log shows no phase after start-up, as for a
// command that walks no graph. Its silence may then be anything.
func (n *network) isAllStartUp() bool {
	return len(n.stages) == 1 && n.stages[0].span.Name == spans.PhaseStartUp
}

// categoryBetween is that of a stage's time outside its jobs.
func (n *network) categoryBetween(st *stage) Category {
	if st.span.Kind == spans.Phase {
		return phaseCategory(st.span, n.detail)
	}
	return cmp.Or(CategoryOf(st.span), Unexplained)
}

// isBesideProvisioner reports whether a resource ends in silence while a
// provisioner's process is alive that the log ties to no resource.
func (n *network) isBesideProvisioner(s *stretch) bool {
	if s.span.Kind != spans.Resource || s.end != s.job.end || s.stage.span.Name != spans.PhaseApply {
		return false
	}
	return overlap(s.stage.provisioners, n.intervalOf(s.span)) > 0
}

func (n *network) idleProvisioners(st *stage) (alive []interval) {
	for _, holder := range []*spans.Span{n.run, st.span} {
		for _, s := range holder.Children {
			if s.Kind == spans.Step && isIdleProvisioner(s, n.run) {
				alive = append(alive, n.intervalOf(s))
			}
		}
	}
	return union(alive)
}
