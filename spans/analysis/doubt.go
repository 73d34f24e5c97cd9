package analysis

import (
	"github.com/tfspan/tfspan/spans"
)

// isInterleaved reports whether a span stands for several runs that shared a log.
func isInterleaved(run *spans.Span) bool { return run.Attrs.Int(spans.KeyInterleavedRuns) > 0 }

// doubt returns a sentence on the guess that most of a candidate's time rests
// on, if there is one, and another on what would settle it.
func (n *narrator) doubt(c candidate) (doubt, remedy string) {
	remedy = "Terraform's own output, given with --ui, often settles that."
	if !n.detail.isTrace() {
		remedy = "A log at TF_LOG=TRACE, with Terraform's own output given with --ui, would be surer."
	}
	isAboutCalls := isFault(c.code) || c.code == codeSlowAPI || c.code == codePolling
	switch {
	case c.code == codeSlowProvider && n.run.Attrs.Int(spans.KeyPrunedSpans) > 0:
		return "That is a guess: the trace was pruned, so it may have made short calls.", "The log itself would show them."
	case c.code == codeProvisioner && c.isMostly(func(s *stretch) bool { return s.step == nil }):
		return "That is a guess, from its silence while a provisioner's process was alive.", "Newer versions of Terraform log when a provisioner starts."
	case c.code == codeSlowProvider && c.isMostly(n.besideStrayCalls()):
		return "That is a guess: the provider made calls meanwhile that could not be tied to a resource.", remedy
	case c.code == codeSlowProvider && !n.detail.isTrace() && c.isMostly(mayBeProvisioning):
		return "That is a guess: at this level a provisioner would look the same.", "A log at TF_LOG=TRACE tells them apart."
	case !isAboutCalls && c.scope == byResource && c.isMostly((*stretch).hasGuessedOwner):
		return "That this request was its own is a guess.", remedy
	case c.scope == byResource && c.isMostly((*stretch).hasGuessedOwner):
		return "That these calls were its own is a guess.", remedy
	case isAboutCalls && c.scope == byType && c.isMostly((*stretch).hasGuessedOwner):
		return "Which resource made which call is a guess.", remedy
	case isAboutCalls && c.isMostly(func(s *stretch) bool { return s.call != nil && s.call.Attrs.Bool(spans.KeyResponseGuessed) }):
		return "Which response answered which call is a guess.", "At -parallelism=1 there would be no doubt."
	case c.code == codeSlowAPI && c.isMostly(hasInferredTime):
		return "The log has only one end of such a call, so its time is inferred and may hold other work.", ""
	case !isAboutCalls && c.code != codeProvisioner && c.isMostly(hasInferredTime) && !n.detail.isTrace():
		return "Its time is inferred from nearby lines.", "A log at TF_LOG=TRACE would be surer."
	}
	return "", ""
}

func mayBeProvisioning(s *stretch) bool {
	return s.span.Kind == spans.Resource && s.stage.span.Name == spans.PhaseApply && s.end == s.job.end
}

func hasInferredTime(s *stretch) bool {
	return s.span.Timing == spans.Inferred && s.span.Kind != spans.Phase
}

// hasGuessedOwner reports whether the way from a stretch up to its resource has
// a guess in it.
func (s *stretch) hasGuessedOwner() bool {
	return s.borrowed || s.call != nil && s.call.Attrs.Bool(spans.KeyParentGuessed) || s.rpc != nil && isGuessedRequest(s.rpc)
}

// isGuessedRequest goes by an RPC's own evidence, as it is also marked as a guess
// when any one of its calls is.
func isGuessedRequest(s *spans.Span) bool {
	evidence := s.Attrs.Str(spans.KeyEvidence)
	return s.Kind == spans.RPC && s.Match == spans.Guess && (evidence == "" || evidence == spans.EvidenceFit)
}

// besideStrayCalls returns a test of whether a stretch's provider made calls
// meanwhile that have no resource.
func (n *narrator) besideStrayCalls() func(*stretch) bool {
	calling := map[*spans.Span][]interval{nil: nil}
	return func(s *stretch) bool {
		if _, known := calling[s.provider]; !known {
			var calls []interval
			for _, child := range s.provider.Children {
				if child.Kind == spans.HTTP {
					calls = append(calls, intervalSince(n.run.Start, child))
				}
			}
			calling[s.provider] = union(calls)
		}
		return overlap(calling[s.provider], intervalSince(n.run.Start, s.span)) > 0
	}
}
