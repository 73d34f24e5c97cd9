package convert_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
	"github.com/tfspan/tfspan/spans/analysis"
)

var scrubKey = []byte("a key for the tests")

// scrubLog scrubs a log with its output, which may be empty.
func scrubLog(t testing.TB, log, output string, opts convert.ScrubOptions) string {
	t.Helper()
	if output != "" {
		opts.UI = strings.NewReader(output)
	}
	var out strings.Builder
	if _, err := convert.Scrub(&out, strings.NewReader(log), opts); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(out.String()) {
		if hasSecret(line) {
			t.Fatalf("a secret is in the scrubbed log: %s", line)
		}
	}
	return out.String()
}

// A likeness is what scrubbing must not change.
type likeness struct {
	Spans       []string // without their names and parents
	Causes      []string
	UnderTheirs int // the calls under a resource
}

func likenessOf(runs []*convert.Run) likeness {
	var l likeness
	tr := treeOf(runs...)
	for _, s := range tr.all {
		text := fmt.Sprint(s.Kind, " failed=", s.Failed, " ", s.Attrs.Int(spans.KeyHTTPStatus), s.Attrs.Bool(spans.KeyThrottled), " ",
			s.Attrs.Str(spans.KeyType), s.Attrs.Str(spans.KeyAction), s.Attrs.Str(spans.KeyStep), s.Attrs.Str(spans.KeyWaitReason), s.Attrs.Str(spans.KeyErrorType))
		text += fmt.Sprint(" ", len(strings.Fields(s.Attrs.Str(spans.KeyDependsOn))), s.Attrs.Bool(spans.KeyOrderKnown))
		if s.Kind == spans.Group || s.Kind == spans.Run || s.Kind == spans.Phase || s.Kind == spans.RPC || s.Kind == spans.Provider {
			text += " " + s.Name
		}
		l.Spans = append(l.Spans, fmt.Sprint(s.Start.Format(time.RFC3339Nano), " ", s.Duration(), " ", s.Timing, " ", text))
		if s.Kind == spans.HTTP && tr.above(s, spans.Resource) != nil {
			l.UnderTheirs++
		}
	}
	slices.Sort(l.Spans)
	for _, run := range runs {
		for _, view := range run.Trace.Runs() {
			for _, cause := range analysis.Analyze(view).Causes {
				l.Causes = append(l.Causes, fmt.Sprint(cause.Code, " ", cause.Saving.Round(100*time.Millisecond)))
			}
		}
	}
	return l
}

// diff lists what only one of the two has.
func (l likeness) diff(other likeness) string {
	count := map[string]int{}
	for sign, side := range map[int]likeness{-1: l, 1: other} {
		for _, text := range slices.Concat(side.Spans, side.Causes, []string{fmt.Sprint(side.UnderTheirs, " calls under resources")}) {
			count[text] += sign
		}
	}
	var out strings.Builder
	for _, text := range slices.Sorted(maps.Keys(count)) {
		if count[text] != 0 {
			fmt.Fprintf(&out, "%+d %s\n", count[text], text)
		}
	}
	return out.String()
}

// checkScrubbed compares a log's traces with those of the scrubbed log, without
// its output and, if there is a file of that, with it.
func checkScrubbed(t *testing.T, path string) {
	log, outputs := readFile(t, path), []string{""}
	if at := strings.LastIndex(path, ".log"); at >= 0 {
		found, _ := filepath.Glob(path[:at] + ".out*")
		for _, file := range found {
			outputs = append(outputs, readFile(t, file))
		}
	}
	for _, output := range outputs {
		var opts convert.Options
		if output != "" {
			opts.UI = strings.NewReader(output)
		}
		want := likenessOf(convertAll(t, log, opts))
		scrubbed := scrubLog(t, log, output, convert.ScrubOptions{Key: scrubKey})
		if diff := want.diff(likenessOf(convertAll(t, scrubbed, convert.Options{}))); diff != "" {
			t.Errorf("with %d bytes of output (-log +scrubbed):\n%s", len(output), diff)
		}
	}
}

func TestScrubbedLogGivesTheSameTrace(t *testing.T) {
	for _, name := range fixtures(t, ".", "dialects", "runs", "recorded", "forms", "estate") {
		t.Run(name, func(t *testing.T) { checkScrubbed(t, filepath.Join("..", "testdata", name)) })
	}
}

func TestScrubbedSharedLogGivesTheSameTrace(t *testing.T) {
	for _, path := range slices.Concat(shared(t, "*/*.log*"), shared(t, "seeds/*")) {
		t.Run(filepath.Base(path), func(t *testing.T) { checkScrubbed(t, path) })
	}
}

// parentsOf lists each call's start with the address of its resource.
func parentsOf(runs []*convert.Run) (list []string) {
	tr := treeOf(runs...)
	for _, call := range tr.find(spans.HTTP, "") {
		if resource := tr.above(call, spans.Resource); resource != nil {
			list = append(list, fmt.Sprint(call.Start, resource.Name, call.Match))
		}
	}
	slices.Sort(list)
	return list
}

func TestScrubbedCallsStayUnderTheirOwnResources(t *testing.T) {
	for _, name := range fixtures(t, "dialects", "recorded") {
		log := fixture(t, name)
		want := parentsOf(convertAll(t, log, convert.Options{}))
		scrubbed := scrubLog(t, log, "", convert.ScrubOptions{Key: scrubKey, KeepNames: true})
		if got := parentsOf(convertAll(t, scrubbed, convert.Options{})); !slices.Equal(got, want) {
			t.Errorf("%s: got\n%s\nwant\n%s", name, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}

func TestScrubbedCutLogStaysCut(t *testing.T) {
	log := fixture(t, "dialects/azurerm-per-line.log")
	for end := len(log) / 4; end < len(log); end += 331 {
		want := likenessOf(convertAll(t, log[:end], convert.Options{}))
		if diff := want.diff(likenessOf(convertAll(t, scrubLog(t, log[:end], "", convert.ScrubOptions{}), convert.Options{}))); diff != "" {
			t.Errorf("cut after %q:\n%s", log[end-40:end], diff)
		}
	}
}

func TestOnlyAKeyMakesPseudonymsAgain(t *testing.T) {
	log := fixture(t, "dialects/azurerm.log")
	with := func(key string) string { return scrubLog(t, log, "", convert.ScrubOptions{Key: []byte(key)}) }
	first, unkeyed := with("first"), with("")
	if first != with("first") || first == with("second") || unkeyed == with("") {
		t.Error("the pseudonyms do not follow the key")
	}
}
