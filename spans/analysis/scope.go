package analysis

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// A scope is a way to name what a stretch was spent on.
type scope int

const (
	byResource scope = iota
	byBlock          // all the instances of a resource
	byType
	byRequest // a request that is for no resource, such as ConfigureProvider
	byOperation
	byStrayCall // the operation of a call that has no type
	byHost
	byProvider
	byStep
	byPhase
	byAny // the most telling of the above that several stretches can share
	together
)

// [0] · ["a \"quoted\" key"]
var instanceKey = regexp.MustCompile(`\[(?:"(?:[^"\\]|\\.)*"|[0-9]+)\]`)

// key returns a stretch's subject in the scope, or "" if it has none.
func (sc scope) key(s *stretch) string {
	switch sc {
	case byResource:
		return nameOf(s.resource())
	case byBlock:
		if s.resource() == nil {
			return s.typeName
		}
		return instanceKey.ReplaceAllString(s.resource().Name, "")
	case byType:
		return s.typeName
	case byRequest:
		if s.typeName != "" {
			return ""
		}
		return nameOf(s.provider)
	case byOperation:
		return nameOf(s.call)
	case byStrayCall:
		if s.typeName != "" {
			return ""
		}
		return nameOf(s.call)
	case byHost:
		return attrOf(s.call, spans.KeyServerAddress)
	case byProvider:
		return cmp.Or(nameOf(s.provider), attrOf(s.call, spans.KeyServerAddress))
	case byStep:
		return nameOf(s.step)
	case byPhase:
		return s.stage.span.Name
	case byAny:
		return cmp.Or(byStep.key(s), byType.key(s), byOperation.key(s), byProvider.key(s), byPhase.key(s))
	default:
		return "all"
	}
}

func nameOf(s *spans.Span) string {
	if s == nil {
		return ""
	}
	return s.Name
}

func attrOf(s *spans.Span, key string) string {
	if s == nil {
		return ""
	}
	return s.Attrs.Str(key)
}

// A share is the time of one subject.
type share struct {
	key  string
	time time.Duration
}

// rank returns the subjects that have a name, most time first.
func rank(stretches []*stretch, key func(*stretch) string, weigh func(*stretch) time.Duration) (shares []share) {
	times := map[string]time.Duration{}
	for _, s := range stretches {
		if name := key(s); name != "" {
			times[name] += weigh(s)
		}
	}
	for key, spent := range times {
		shares = append(shares, share{key, spent})
	}
	slices.SortFunc(shares, func(a, b share) int { return cmp.Or(cmp.Compare(b.time, a.time), cmp.Compare(a.key, b.key)) })
	return shares
}

// keep returns the stretches that pass a test. If all do, it is the same list.
func keep(stretches []*stretch, test func(*stretch) bool) (kept []*stretch) {
	if !slices.ContainsFunc(stretches, func(s *stretch) bool { return !test(s) }) {
		return stretches
	}
	for _, s := range stretches {
		if test(s) {
			kept = append(kept, s)
		}
	}
	return kept
}

func costOf(s *stretch) time.Duration { return s.cost }

func timeOnPath(s *stretch) time.Duration { return s.onPath }

func sum(stretches []*stretch, weigh func(*stretch) time.Duration) (total time.Duration) {
	for _, s := range stretches {
		total += weigh(s)
	}
	return total
}
