package convert_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/spans"
)

// A trueCall is the server's record of a call.
type trueCall struct {
	ID              string `json:"request_id"`
	Action, Address string
	Method, Path    string
	Status          int64
	Start, End      float64
}

func (c *trueCall) isInside(s *spans.Span) bool {
	const slack = 0.003 // the log's times are cut to milliseconds
	return float64(s.Start.UnixMicro())/1e6 <= c.Start+slack && float64(s.End.UnixMicro())/1e6 >= c.End-slack
}

// scoreAWS requires a span for every call, with its name and status. With
// request ids it must also hold the server's interval and be under an RPC.
func (tr tree) scoreAWS(t *testing.T, calls []trueCall, requestIDs bool) score {
	t.Helper()
	tr.expect(t, spans.HTTP, "", len(calls))
	byID := map[string]*spans.Span{}
	for _, s := range tr.find(spans.HTTP, "") {
		byID[s.Attrs.Str(spans.KeyAWSRequestID)] = s
	}
	truth := map[string]string{}
	for _, call := range calls {
		truth[call.ID] = call.Address
		switch s := byID[call.ID]; {
		case s == nil || !strings.HasSuffix(s.Name, "."+call.Action) || s.Attrs.Int(spans.KeyHTTPStatus) != call.Status:
			t.Errorf("%+v has the span %+v", call, s)
		case !requestIDs:
		case !call.isInside(s):
			t.Errorf("%+v is outside its span %+v", call, s)
		case tr.above(s, spans.RPC) == nil || tr.above(s, spans.Provider) == nil:
			t.Errorf("%+v has no RPC or no provider", call)
		}
	}
	return tr.score(truth)
}

// checkOncePerProcess requires that no process has two of an RPC that core sends once.
func (tr tree) checkOncePerProcess(t *testing.T) {
	t.Helper()
	for _, method := range []string{"ConfigureProvider", "ValidateProviderConfig"} {
		seen := map[*spans.Span]bool{}
		for _, rpc := range tr.find(spans.RPC, method) {
			if seen[tr.parents[rpc]] {
				t.Errorf("the %s at line %d is its process's second", method, rpc.Line)
			}
			seen[tr.parents[rpc]] = true
		}
	}
}

// A tally is what is measured of a group of recordings.
type tally struct {
	alone, withOutput score
	found, timed      int // of the REST calls that were made for a resource
}

// joinREST returns the span of each of the server's calls. They share no id, so
// it takes the spans of one method and path in order. Calls that are under way
// at once on one path cannot be told apart that way, and are left out.
func (tr tree) joinREST(t *testing.T, calls []trueCall) map[*trueCall]*spans.Span {
	t.Helper()
	made, traced := map[string][]*trueCall{}, map[string][]*spans.Span{}
	for i := range calls {
		key := calls[i].Method + " " + calls[i].Path
		made[key] = append(made[key], &calls[i])
	}
	for _, s := range tr.find(spans.HTTP, "") {
		if u, err := url.Parse(s.Attrs.Str(spans.KeyURL)); err == nil {
			key := s.Attrs.Str(spans.KeyHTTPMethod) + " " + u.Path
			traced[key] = append(traced[key], s)
		}
	}
	joined := map[*trueCall]*spans.Span{}
	for key, same := range made {
		if !slices.ContainsFunc(same, func(c *trueCall) bool { return c.Address != "" }) {
			continue
		}
		if len(traced[key]) != len(same) {
			t.Errorf("%s was called %d times and has %d spans", key, len(same), len(traced[key]))
			continue
		}
		slices.SortFunc(same, func(a, b *trueCall) int { return cmp.Compare(a.Start, b.Start) })
		slices.SortFunc(traced[key], func(a, b *spans.Span) int { return a.Start.Compare(b.Start) })
		for i, c := range same {
			overlaps := func(other *trueCall) bool { return other != c && other.Start < c.End && c.Start < other.End }
			if c.Address != "" && !slices.ContainsFunc(same, overlaps) {
				joined[c] = traced[key][i]
			}
		}
	}
	return joined
}

// scoreREST also counts the calls that have the server's status and hold its interval.
func (tr tree) scoreREST(t *testing.T, calls []trueCall, total *tally) (n score) {
	t.Helper()
	for call, s := range tr.joinREST(t, calls) {
		n.add(tr.scoreCall(s, call.Address))
		total.found++
		if s.Attrs.Int(spans.KeyHTTPStatus) == call.Status && call.isInside(s) {
			total.timed++
		}
	}
	return n
}

// targets are the least percentages of calls under the right resource: from the
// log alone, of those certain, and with Terraform's output.
var targets = map[string]struct{ alone, certain, withOutput float64 }{
	"AWS TRACE and JSON": {95, 90, 99}, "AWS DEBUG apply": {95, 85, 99}, "AWS DEBUG plan": {95, 80, 99}, "AWS DEBUG destroy": {85, 60, 99},
	"AWS 0.13":    {75, 0, 90},
	"TRACE apply": {90, 0, 99}, "TRACE destroy": {90, 0, 99}, "TRACE plan": {80, 0, 99},
	"DEBUG apply": {80, 0, 99}, "DEBUG destroy": {70, 0, 99}, "DEBUG plan": {60, 0, 99},
}

// With -v this prints the table in docs/log-levels.md.
func TestAccuracy(t *testing.T) {
	tallies := map[string]*tally{}
	for _, path := range slices.Concat(shared(t, "lab/*.log.gz"), shared(t, "rest/*.log.gz")) {
		var recording struct {
			Level, Command string
			Calls          []trueCall
		}
		if err := json.Unmarshal([]byte(readFile(t, stem(path)+".truth.json")), &recording); err != nil {
			t.Fatal(err)
		}
		name, isAWS := filepath.Base(stem(path)), filepath.Base(filepath.Dir(path)) == "lab"
		group := groupOf(name, isAWS, recording.Level, recording.Command)
		tallies[group] = cmp.Or(tallies[group], &tally{})
		t.Run(name, func(t *testing.T) {
			log, total := readFile(t, path), tallies[group]
			for output, n := range map[string]*score{"": &total.alone, readFile(t, stem(path)+".out"): &total.withOutput} {
				tr := treeOf(convertOne(t, log, output))
				tr.checkOncePerProcess(t)
				if isAWS {
					n.add(tr.scoreAWS(t, recording.Calls, group != "AWS 0.13"))
				} else {
					n.add(tr.scoreREST(t, recording.Calls, total))
				}
			}
		})
	}
	found, timed := 0, 0
	for _, group := range slices.Sorted(maps.Keys(tallies)) {
		tallies[group].check(t, group)
		found, timed = found+tallies[group].found, timed+tallies[group].timed
	}
	t.Logf("%d of %d REST calls are paired and timed right", timed, found)
	if timed*100 < found*95 {
		t.Error("want 95%")
	}
}

func groupOf(name string, isAWS bool, level, command string) string {
	cloud, _, _ := strings.Cut(name, "-")
	switch {
	case !isAWS:
		return strings.Join([]string{cloud, level, command}, " ")
	case strings.HasPrefix(name, "tf0.13"):
		return "AWS 0.13"
	case level == "DEBUG":
		return "AWS DEBUG " + command
	}
	return "AWS TRACE and JSON"
}

func (total *tally) check(t *testing.T, group string) {
	t.Helper()
	a, w := total.alone, total.withOutput
	t.Logf("| %s | %d | %.1f%% | %.1f%% | %.1f%% |", group, a.calls, a.percent(a.right), a.percent(a.wrong), w.percent(w.right))
	least, isAWS := targets[group]
	if !isAWS {
		_, kind, _ := strings.Cut(group, " ")
		least = targets[kind]
	}
	if a.percent(a.right) < least.alone || a.percent(a.certainRight) < least.certain || w.percent(w.right) < least.withOutput || least.alone == 0 {
		t.Errorf("%s: got %+v alone and %+v with the output, want at least %+v percent", group, a, w, least)
	}
	if a.certainWrong+w.certainWrong > 0 || !isAWS && a.percent(a.wrong) >= 5 {
		t.Errorf("%s: too many are wrong: %+v alone and %+v with the output", group, a, w)
	}
}
