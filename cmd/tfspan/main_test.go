package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/exporter"
	"github.com/tfspan/tfspan/spans"
)

func TestMain(m *testing.M) {
	actIfAsked()
	// The tests may themselves be running in a traced CI job.
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		for _, prefix := range []string{"OTEL_", "TRACEPARENT", "TF_", "GITHUB_", "GITLAB_", "CI_"} {
			if strings.HasPrefix(name, prefix) {
				os.Unsetenv(name)
			}
		}
	}
	os.Setenv("GORACE", "atexit_sleep_ms=0") // for the processes that tests start
	os.Exit(m.Run())
}

// A result is what a command line did.
type result struct {
	stdout, stderr string
	status         int
}

// tfspan runs a command line in process, with empty standard input.
func tfspan(args ...string) result { return tfspanWithInput("", args...) }

func tfspanWithInput(stdin string, args ...string) result {
	var stdout, stderr bytes.Buffer
	status := execute(args, strings.NewReader(stdin), &stdout, &stderr)
	return result{stdout.String(), stderr.String(), status}
}

// want checks the exit status, and that standard error holds each phrase.
func (r result) want(t *testing.T, status int, phrases ...string) result {
	t.Helper()
	if r.status != status {
		t.Fatalf("exit status %d, want %d; standard error:\n%s", r.status, status, r.stderr)
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.stderr, phrase) {
			t.Errorf("standard error lacks %q:\n%s", phrase, r.stderr)
		}
	}
	return r
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fromEnv returns a TFSPAN_TEST_ variable, and skips the test if it is unset.
func fromEnv(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Skipf("%s is not set", name)
	}
	return value
}

// sharedFile returns the path of a file such as "logs/lab/large-apply.log.gz".
func sharedFile(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(fromEnv(t, "TFSPAN_TEST_SHARED"), name)
}

// tempFile writes a file in a new temporary directory and returns its path.
func tempFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// savedFile saves traces, which must have ids, as a file that serves as a LOG.
func savedFile(t testing.TB, traces ...*spans.Trace) string {
	t.Helper()
	var content strings.Builder
	for _, trace := range traces {
		if err := exporter.Write(&content, trace); err != nil {
			t.Fatal(err)
		}
	}
	return tempFile(t, "saved.jsonl", content.String())
}

// parseTraces reads what convert wrote.
func parseTraces(t testing.TB, saved string) []*spans.Trace {
	t.Helper()
	var traces []*spans.Trace
	for trace, err := range exporter.Read(strings.NewReader(saved)) {
		if err != nil {
			t.Fatal(err)
		}
		traces = append(traces, trace)
	}
	return traces
}
