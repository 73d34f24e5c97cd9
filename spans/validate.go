package spans

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// Validate returns the first way in which the trace breaks the model's rules,
// or nil. Every trace that package convert builds passes.
func (t *Trace) Validate() error {
	if t.Root == nil || t.Root.Kind != Run && t.Root.Kind != Group {
		return errors.New("the trace has no run span")
	}
	if t.ID == (TraceID{}) {
		return errors.New("the trace has no id")
	}
	byID := map[SpanID]*Span{}
	for s, parent := range t.Root.All() {
		if s.ID == (SpanID{}) || byID[s.ID] != nil {
			return s.fault("has no id of its own")
		}
		byID[s.ID] = s
		if problem := s.problem(parent); problem != "" {
			return s.fault(problem)
		}
	}
	for s := range t.Root.All() {
		if slices.ContainsFunc(s.Links, func(link *Span) bool { return link == s || byID[link.ID] != link }) {
			return s.fault("links to itself or to a span outside the trace")
		}
	}
	for _, run := range t.Runs() {
		if err := run.validateCover(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Span) fault(problem string) error {
	return fmt.Errorf("%s span %s (log line %d) %s", s.Kind, s.ID, s.Line, problem)
}

func (s *Span) problem(parent *Span) string {
	matched := s.Kind == Resource || s.Kind == RPC || s.Kind == HTTP
	switch {
	case !slices.Contains([]Kind{Group, Run, Phase, Step, Provider, PluginStart, Resource, RPC, HTTP, Wait}, s.Kind):
		return "is of an unknown kind"
	case s.Timing != Logged && s.Timing != Inferred && s.Timing != Unfinished:
		return "has an unknown timing"
	case matched != (s.Match == Certain || s.Match == Guess):
		return "has a match that does not suit its kind"
	case s.Name == "" || s.Service.Name == "":
		return "has no name or no service"
	case !s.End.After(s.Start):
		return "does not end after it starts"
	case parent != nil && parent.Kind == Group && s.Kind != Run:
		return "is in a group and is not a run"
	case parent != nil && parent.Kind != Group && (s.Kind == Run || s.Kind == Group):
		return "is inside another run"
	case parent != nil && (s.Start.Before(parent.Start) || s.End.After(parent.End)):
		return "lies outside its parent"
	case !s.isUTF8():
		return "holds text that is not UTF-8"
	}
	return ""
}

func (s *Span) isUTF8() bool {
	for _, attr := range s.Attrs {
		if text, _ := attr.Value.(string); !utf8.ValidString(text) {
			return false
		}
	}
	return utf8.ValidString(s.Name) && utf8.ValidString(s.Error) &&
		utf8.ValidString(s.Service.Name) && utf8.ValidString(s.Service.Version)
}

// validateCover checks that the phases and the approval, if the run has any,
// leave no part of it without a name.
func (t *Trace) validateCover() error {
	covered, found := t.Root.Start, false
	for _, s := range t.Root.Children {
		if !s.isPartOfRun() {
			continue
		}
		if s.Start.After(covered) {
			return s.fault("starts after a gap in the run")
		}
		found = true
		if s.End.After(covered) {
			covered = s.End
		}
	}
	if found && covered.Before(t.Root.End) {
		return t.Root.fault("goes on after its last phase")
	}
	return nil
}
