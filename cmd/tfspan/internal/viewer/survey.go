package viewer

import (
	"cmp"
	"regexp"

	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

// A survey is what the summary needs of the spans and a report does not keep.
type survey struct {
	inferred map[spans.SpanID]bool
	// inferredTotals has the names under which a ranking counts an inferred span.
	inferredTotals map[string]bool
	// These hold the first such call of each name.
	throttled, failed map[string]spans.SpanID
}

// [0] · ["a.b"]
var instanceKey = regexp.MustCompile(`\[(?:"(?:[^"\\]|\\.)*"|[^\]]*)\]`)

func surveyOf(root *spans.Span) survey {
	v := survey{map[spans.SpanID]bool{}, map[string]bool{}, map[string]spans.SpanID{}, map[string]spans.SpanID{}}
	unit := ""
	for s, parent := range root.All() {
		if s.Kind == kindLane {
			unit = s.Name + ": "
		}
		if s.Kind == spans.HTTP && s.Failed {
			v.failed[s.Name] = cmp.Or(v.failed[s.Name], s.ID)
		}
		if s.Attrs.Bool(spans.KeyThrottled) {
			v.throttled[s.Name] = cmp.Or(v.throttled[s.Name], s.ID)
		}
		if s.Timing != spans.Inferred {
			continue
		}
		v.inferred[s.ID] = true
		switch {
		case s.Attrs.Str(spans.KeyPhase) == spans.PhaseValidate: // in no ranking
		case s.Kind == spans.Resource:
			module := cmp.Or(instanceKey.ReplaceAllString(s.Attrs.Str(spans.KeyModule), ""), analysis.RootModule)
			v.inferredTotals[unit+s.Name], v.inferredTotals[module], v.inferredTotals[s.Attrs.Str(spans.KeyType)] = true, true, true
		case s.Kind == spans.RPC && parent.Kind == spans.Provider:
			v.inferredTotals[s.Attrs.Str(spans.KeyType)] = true
		case s.Kind == spans.HTTP:
			v.inferredTotals[s.Name] = true
		}
	}
	return v
}
