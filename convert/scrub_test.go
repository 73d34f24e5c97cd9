package convert_test

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/convert/internal/loggen"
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

// likenessOf takes byAddress for runs whose resources have their own names. A guess
// can change, since it counts the lines between two others.
func likenessOf(runs []*convert.Run, byAddress bool) likeness {
	var l likeness
	tr := treeOf(runs...)
	for _, s := range tr.all {
		text := fmt.Sprint(s.Kind, " failed=", s.Failed, " ", s.Attrs.Int(spans.KeyHTTPStatus), s.Attrs.Bool(spans.KeyThrottled), " ",
			s.Attrs.Str(spans.KeyType), s.Attrs.Str(spans.KeyAction), s.Attrs.Str(spans.KeyStep), s.Attrs.Str(spans.KeyWaitReason), s.Attrs.Str(spans.KeyErrorType))
		text += fmt.Sprint(" ", len(strings.Fields(s.Attrs.Str(spans.KeyDependsOn))), s.Attrs.Bool(spans.KeyOrderKnown))
		if s.Kind == spans.Group || s.Kind == spans.Run || s.Kind == spans.Phase || s.Kind == spans.RPC || s.Kind == spans.Provider {
			text += " " + s.Name
		}
		if resource := tr.above(s, spans.Resource); byAddress && s.Kind == spans.HTTP && resource != nil && tr.scoreCall(s, resource.Name).certainRight > 0 {
			text += " " + resource.Name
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
		runs := convertAll(t, log, opts)
		for _, keep := range []bool{false, true} {
			scrubbed := scrubLog(t, log, output, convert.ScrubOptions{Key: scrubKey, KeepNames: keep})
			if diff := likenessOf(runs, keep).diff(likenessOf(convertAll(t, scrubbed, convert.Options{}), keep)); diff != "" {
				t.Errorf("with %d bytes of output and KeepNames %v (-log +scrubbed):\n%s", len(output), keep, diff)
			}
		}
	}
}

func TestScrubbedLogGivesTheSameTrace(t *testing.T) {
	for _, name := range fixtures(t, ".", "dialects", "runs", "recorded", "estate") {
		t.Run(name, func(t *testing.T) { checkScrubbed(t, filepath.Join("..", "testdata", name)) })
	}
}

func TestScrubbedSharedLogGivesTheSameTrace(t *testing.T) {
	for _, path := range slices.Concat(shared(t, "*/*.log*"), shared(t, "seeds/*")) {
		t.Run(filepath.Base(path), func(t *testing.T) { checkScrubbed(t, path) })
	}
}

func TestScrubbedCutLogStaysCut(t *testing.T) {
	log := fixture(t, "dialects/azurerm-per-line.log")
	for end := len(log) / 4; end < len(log); end += 331 {
		want := likenessOf(convertAll(t, log[:end], convert.Options{}), false)
		if diff := want.diff(likenessOf(convertAll(t, scrubLog(t, log[:end], "", convert.ScrubOptions{Key: scrubKey}), convert.Options{}), false)); diff != "" {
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

func TestEverySavedFormIsScrubbedAlike(t *testing.T) {
	var want likeness
	for i, name := range fixtures(t, "forms") {
		got := likenessOf(convertAll(t, scrubLog(t, fixture(t, name), "", convert.ScrubOptions{Key: scrubKey}), convert.Options{}), false)
		if i == 0 {
			want = likenessOf(convertAll(t, fixture(t, name), convert.Options{}), false)
		}
		if diff := want.diff(got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func FuzzScrub(f *testing.F) {
	f.Add(userLog("a"))
	f.Add(fixture(f, "dialects/aws-sdk-go.log"))
	f.Fuzz(func(t *testing.T, log string) {
		var out strings.Builder
		if _, err := convert.Scrub(&out, strings.NewReader(log), convert.ScrubOptions{Key: scrubKey}); err != nil {
			return
		}
		if err := failure(strings.NewReader(out.String()), convert.Options{}); err != nil && !errors.Is(err, convert.ErrNotALog) {
			t.Errorf("%v:\n%s", err, &out)
		}
	})
}

// BenchmarkScrub shows that the cost grows about linearly with the log.
func BenchmarkScrub(b *testing.B) {
	for _, n := range []int{300, 3000} {
		for _, c := range []struct {
			name   string
			config loggen.Config
		}{
			{"resources", loggen.Config{Resources: n}},
			{"rest", loggen.Config{Resources: n, REST: true, Debug: true}},
			{"calls", loggen.Config{Resources: 10, Polls: 10 * n}},
		} {
			b.Run(fmt.Sprintf("%s/%d", c.name, n), func(b *testing.B) {
				log, output, _ := generate(b, c.config)
				b.SetBytes(int64(len(log)))
				for b.Loop() {
					if _, err := convert.Scrub(io.Discard, strings.NewReader(log), convert.ScrubOptions{UI: strings.NewReader(output)}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func TestScrubWritesBeforeTheLogEnds(t *testing.T) {
	log, _, _ := generate(t, loggen.Config{Resources: 100, REST: true, Debug: true})
	var out strings.Builder
	_, err := convert.Scrub(&out, io.MultiReader(strings.NewReader(log), iotest.ErrReader(io.ErrClosedPipe)), convert.ScrubOptions{})
	if whole := scrubLog(t, log, "", convert.ScrubOptions{}); !errors.Is(err, io.ErrClosedPipe) || out.Len() < len(whole)/2 {
		t.Errorf("wrote %d bytes of %d before: %v", out.Len(), len(whole), err)
	}
}

func TestOutputThatTerragruntWrappedIsScrubbedToo(t *testing.T) {
	var log, output strings.Builder
	for line := range strings.Lines(fixture(t, "estate/eight-units.log.gz")) {
		if strings.Contains(line, "STDOUT") {
			output.WriteString(line)
		} else {
			log.WriteString(line)
		}
	}
	want := likenessOf(convertAll(t, log.String(), convert.Options{UI: strings.NewReader(output.String())}), false)
	scrubbed := scrubLog(t, log.String(), output.String(), convert.ScrubOptions{Key: scrubKey})
	if diff := want.diff(likenessOf(convertAll(t, scrubbed, convert.Options{}), false)); diff != "" || strings.Contains(scrubbed, "network") {
		t.Errorf("%s\n%s", diff, scrubbed[:500])
	}
}

func TestScrubbedLogHasTheSameRepairs(t *testing.T) {
	log := fixture(t, "runs/approval-and-lock.log")
	half := strings.Index(log[len(log)/2:], "\n2025") + len(log)/2 + 1
	for name, damaged := range map[string]string{
		"set back":   log[:half] + strings.ReplaceAll(log[half:], "T10:00:", "T09:50:"),
		"repeated":   log[:half] + log[half/2:],
		"run in run": log[:half+60] + log,
	} {
		want := likenessOf(convertAll(t, damaged, convert.Options{}), false)
		if diff := want.diff(likenessOf(convertAll(t, scrubLog(t, damaged, "", convert.ScrubOptions{Key: scrubKey}), convert.Options{}), false)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestNameThatReadsLikeTheLogChangesNothing(t *testing.T) {
	log := fixture(t, "dialects/azurerm-per-line.log")
	log = log[:len(log)/4] // before a response can say what the change was
	want := likenessOf(convertAll(t, log, convert.Options{}), false)
	for _, name := range []string{"eval", "retrieval", "err", "error", "http", "vertex", "module", "data", "provider"} {
		renamed := strings.ReplaceAll(log, "azurerm_resource_group.east", "azurerm_resource_group."+name)
		scrubbed := scrubLog(t, renamed, "", convert.ScrubOptions{Key: scrubKey, KeepNames: true})
		for form, text := range map[string]string{"as written": renamed, "scrubbed": scrubbed} {
			if diff := want.diff(likenessOf(convertAll(t, text, convert.Options{}), false)); diff != "" {
				t.Errorf("%s, %s:\n%s", name, form, diff)
			}
		}
	}
}
