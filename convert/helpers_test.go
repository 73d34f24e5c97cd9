package convert_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

// convertAll converts a log. Every test comes through here, so every trace is
// validated and searched for planted secrets.
func convertAll(t testing.TB, log string, opts convert.Options) []*convert.Run {
	t.Helper()
	var runs []*convert.Run
	for run, err := range convert.Runs(strings.NewReader(log), opts) {
		if err != nil {
			t.Fatal(err)
		}
		if err := run.Trace.Validate(); err != nil {
			t.Fatalf("run %d: %v\n%s", run.Number, err, run.Trace.Dump())
		}
		runs = append(runs, run)
	}
	for line := range strings.Lines(dump(runs)) {
		if hasSecret(line) {
			t.Fatalf("a secret left the log: %s", line)
		}
	}
	return runs
}

func hasSecret(text string) bool { return strings.Contains(strings.ToUpper(text), "CANARY") }

// convertOne converts a log of one run. The output may be empty.
func convertOne(t testing.TB, log, output string) *convert.Run {
	t.Helper()
	opts := convert.Options{}
	if output != "" {
		opts.UI = strings.NewReader(output)
	}
	runs := convertAll(t, log, opts)
	if len(runs) != 1 {
		t.Fatalf("got %d runs, want 1:\n%s", len(runs), dump(runs))
	}
	return runs[0]
}

func failure(log io.Reader, opts convert.Options) error {
	for _, err := range convert.Runs(log, opts) {
		if err != nil {
			return err
		}
	}
	return nil
}

func dump(runs []*convert.Run) string {
	var out strings.Builder
	for _, run := range runs {
		out.WriteString(run.Trace.Dump())
		for _, warning := range run.Warnings {
			out.WriteString("warning: " + warning.String() + "\n")
		}
	}
	return out.String()
}

// readFile returns a file's text, unpacked if it is gzipped.
func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil && strings.HasSuffix(path, ".gz") {
		var unzipped io.Reader
		unzipped, err = gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			data, err = io.ReadAll(unzipped)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	return readFile(t, filepath.Join("..", "testdata", name))
}

// shared returns the paths that match a pattern among the logs that are kept
// outside the project.
func shared(t testing.TB, pattern string) []string {
	t.Helper()
	dir := os.Getenv("TFSPAN_TEST_SHARED")
	if dir == "" {
		t.Skip("TFSPAN_TEST_SHARED is not set")
	}
	paths, err := filepath.Glob(filepath.Join(dir, "logs", pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s in %s: %v", pattern, dir, err)
	}
	return paths
}

// A tree answers questions about where spans are.
type tree struct {
	all     []*spans.Span
	parents map[*spans.Span]*spans.Span
}

func treeOf(runs ...*convert.Run) tree {
	tr := tree{parents: map[*spans.Span]*spans.Span{}}
	for _, run := range runs {
		for s, parent := range run.Trace.Root.All() {
			tr.all, tr.parents[s] = append(tr.all, s), parent
		}
	}
	return tr
}

// find returns the spans of a kind whose names start with prefix.
func (tr tree) find(kind spans.Kind, prefix string) []*spans.Span {
	var found []*spans.Span
	for _, s := range tr.all {
		if s.Kind == kind && strings.HasPrefix(s.Name, prefix) {
			found = append(found, s)
		}
	}
	return found
}

// above returns the nearest ancestor of a kind, or nil.
func (tr tree) above(s *spans.Span, kind spans.Kind) *spans.Span {
	for s = tr.parents[s]; s != nil && s.Kind != kind; {
		s = tr.parents[s]
	}
	return s
}

// A score counts the calls whose resource is known.
type score struct{ calls, right, wrong, certainRight, certainWrong int }

// score checks each call's resource against the truth, which is by
// aws.request_id or by host.
func (tr tree) score(truth map[string]string) score {
	var n score
	for _, call := range tr.find(spans.HTTP, "") {
		n.add(tr.scoreCall(call, cmp.Or(truth[call.Attrs.Str(spans.KeyAWSRequestID)], truth[call.Attrs.Str(spans.KeyServerAddress)])))
	}
	return n
}

// scoreCall scores a call that the resource at address made, if there is one.
func (tr tree) scoreCall(call *spans.Span, address string) score {
	resource, rpc := tr.above(call, spans.Resource), tr.above(call, spans.RPC)
	certain := 0
	if !call.Attrs.Bool(spans.KeyParentGuessed) && (rpc == nil || rpc.Match == spans.Certain) {
		certain = 1
	}
	switch {
	case address == "":
		return score{}
	case resource == nil:
		return score{calls: 1}
	case resource.Name == address:
		return score{calls: 1, right: 1, certainRight: certain}
	}
	return score{calls: 1, wrong: 1, certainWrong: certain}
}

func (n *score) add(m score) {
	*n = score{n.calls + m.calls, n.right + m.right, n.wrong + m.wrong, n.certainRight + m.certainRight, n.certainWrong + m.certainWrong}
}

func (n score) percent(count int) float64 { return 100 * float64(count) / float64(n.calls) }
