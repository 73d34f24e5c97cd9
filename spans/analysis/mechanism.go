package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A classifier says which mechanism a stretch of a run's time went to.
type classifier struct {
	run    *spans.Span
	detail logDetail
	stages []*stage
}

// codeOf returns a stretch's mechanism, given its label's. It is "" for
// ordinary work, and for what the log does not show.
func (k classifier) codeOf(s *stretch, category Category) string {
	code := s.code
	switch {
	case s.step != nil && CategoryOf(s.step) == Lock:
		return codeLockWait
	case s.code == codeNotFound && k.isDeleting(s):
		code = codePolling // the provider is making sure that it has gone
	case isFault(s.code):
		return s.code
	}
	switch {
	case k.isHung(s.job):
		return codeHung
	case s.step != nil:
		return categoryCodes[CategoryOf(s.step)]
	case category == Provider && !k.isLongSilence(s):
		return ""
	case category == Provider && k.isBesideProvisioner(s):
		return codeProvisioner
	case category == API || category == Backoff || category == Poll:
		return code
	}
	return categoryCodes[category]
}

// categoryOf returns what a span's own time at a place counts as on the path. Below DEBUG no call is
// logged, so a provider's silence says nothing.
func (k classifier) categoryOf(s *place) Category {
	category := CategoryOf(s.span)
	switch s.span.Kind {
	case spans.Run, spans.Phase:
		return k.categoryBetween(s.stage)
	case spans.Provider:
		return Plugins
	case spans.Resource:
		category = resourceCategory(s.span)
	}
	if category == Provider && k.detail.isBelowDebug() {
		return Unexplained
	}
	return category
}

// isHung reports whether the log ends inside a resource, a request or a call.
// Terraform's own steps keep their own codes.
func (k classifier) isHung(j *job) bool {
	switch j.span.Kind {
	case spans.Resource, spans.RPC, spans.HTTP:
		return j.span.Timing == spans.Unfinished && k.run.Timing == spans.Unfinished && !k.run.Failed
	default:
		return false
	}
}

func (k classifier) isDeleting(s *stretch) bool {
	return s.stage.span.Name == spans.PhaseApply &&
		(s.job != nil && s.job.span.Attrs.Str(spans.KeyAction) == "delete" || k.run.Attrs.Str(spans.KeyCommand) == "destroy")
}

// isLongSilence reports whether a provider's silence is more than ordinary work.
func (k classifier) isLongSilence(s *stretch) bool {
	return s.length() >= slowCall && (!k.detail.wholeSeconds || s.length() >= 2*time.Second)
}

// codeBetween is that of a stage's time outside its jobs.
func (k classifier) codeBetween(st *stage) string {
	if k.isAllStartUp() {
		return ""
	}
	return categoryCodes[k.categoryBetween(st)]
}

// isAllStartUp reports whether the log shows no phase after start-up, as for a
// command that walks no graph. Its silence may then be anything.
func (k classifier) isAllStartUp() bool {
	return len(k.stages) == 1 && k.stages[0].span.Name == spans.PhaseStartUp
}

// categoryBetween is that of a stage's time outside its jobs.
func (k classifier) categoryBetween(st *stage) Category {
	if st.span.Kind == spans.Phase {
		return phaseCategory(st.span, k.detail)
	}
	return cmp.Or(CategoryOf(st.span), Unexplained)
}

// isBesideProvisioner reports whether a resource ends in silence while a
// provisioner's process is alive that the log ties to no resource.
func (k classifier) isBesideProvisioner(s *stretch) bool {
	if s.span.Kind != spans.Resource || s.end != s.job.end || s.stage.span.Name != spans.PhaseApply {
		return false
	}
	return overlap(s.stage.provisioners, intervalSince(k.run.Start, s.span)) > 0
}

func (k classifier) idleProvisioners(st *stage) (alive []interval) {
	for _, holder := range []*spans.Span{k.run, st.span} {
		for _, s := range holder.Children {
			if s.Kind == spans.Step && isIdleProvisioner(s, k.run) {
				alive = append(alive, intervalSince(k.run.Start, s))
			}
		}
	}
	return union(alive)
}

// isRemote reports whether a backend did the run's work, so that its log can
// show no cause.
func (k classifier) isRemote() bool {
	isWait := func(s *spans.Span) bool { return s.Attrs.Str(spans.KeyWaitReason) == spans.WaitRemote }
	return slices.ContainsFunc(k.run.Children, func(s *spans.Span) bool { return isWait(s) || slices.ContainsFunc(s.Children, isWait) })
}
