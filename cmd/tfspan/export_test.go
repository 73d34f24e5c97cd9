package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// okBackend accepts OTLP over HTTP and counts the requests.
func okBackend(t *testing.T) (url string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		requests.Add(1)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

// freeAddress returns a loopback address on which nothing listens.
func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func TestExportPrintsEachTrace(t *testing.T) {
	url, requests := okBackend(t)
	quick, slow, failed := keyedTrace("quick", time.Second), keyedTrace("slow\x1b[2J", time.Hour), keyedTrace("short", time.Second)
	failed.Root.Failed = true
	got := tfspan("export", savedFile(t, quick, slow, failed), "--endpoint", url, "--slower-than", "5m", "--trace-url", "https://ui.test/{trace_id}?x").
		want(t, 0, "run 1: not sent", "--shift-to-now")
	want := slow.ID.String() + `  slow\x1b[2J  1h0m0s  2 spans  https://ui.test/` + slow.ID.String() + "?x\n" +
		failed.ID.String() + "  short  1s  2 spans  failed  https://ui.test/" + failed.ID.String() + "?x\n"
	if got.stdout != want || requests.Load() != 2 {
		t.Errorf("after %d requests:\n%swant:\n%s", requests.Load(), got.stdout, want)
	}
}

func TestExportJoinsAndSplits(t *testing.T) {
	url, requests := okBackend(t)
	dir := t.TempDir()
	for i, name := range []string{"app.log", "network.log"} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(shortLog("plan", logStart.Add(time.Duration(i)*time.Minute), time.Second)), 0o600))
	}
	group := parseTraces(t, tfspan("convert", dir, "--join", "deploy").want(t, 0).stdout)[0]
	whole := tfspan("export", dir, "--join", "deploy", "--endpoint", url).want(t, 0).stdout
	if want := fmt.Sprintf("%s  deploy  1m1s  %d spans\n", group.ID, group.Len()); whole != want || requests.Load() != 1 {
		t.Errorf("after %d requests got %q, want %q", requests.Load(), whole, want)
	}
	split := tfspan("export", savedFile(t, group), "--split-units", "--endpoint", url).want(t, 0, "sent 2 units").stdout
	lines := regexp.MustCompile(`^\w{32}  deploy: app.log  1s .*\n\w{32}  deploy: network.log  1s .*\n\w{32}  deploy  1m1s  3 spans\n$`)
	if !lines.MatchString(split) {
		t.Errorf("got:\n%s", split)
	}
	run := keyedTrace("a", time.Second)
	if got := tfspan("export", savedFile(t, run), "--split-units", "--endpoint", url).want(t, 0).stdout; got[:32] != run.ID.String() {
		t.Errorf("a single run gave %q", got)
	}
}

func TestExportWarnsOfTemposLimit(t *testing.T) {
	url, _ := okBackend(t)
	unit := func(name string) *spans.Trace { // of 3 MB
		trace := keyedTrace("large", time.Second)
		trace.Root.Attrs.SetStr(spans.KeyUnit, name)
		resource := *trace.Root.Children[0]
		resource.Name = strings.Repeat("x", 2000)
		for range 1400 {
			trace.Root.Children = append(trace.Root.Children, new(resource))
		}
		return trace
	}
	saved := savedFile(t, spans.Join("deploy", unit("a"), unit("b")))
	tfspan("export", saved, "--endpoint", url).want(t, 0, "max_bytes_per_trace", "--split-units")
	if got := tfspan("export", saved, "--endpoint", url, "--split-units").want(t, 0); strings.Contains(got.stderr, "max_bytes_per_trace") {
		t.Errorf("units under the limit gave:\n%s", got.stderr)
	}
}

func TestServerTextStaysText(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "\x1b]0;title\a\n::error::"+r.Header.Get("X-Key"), http.StatusForbidden)
	}))
	defer server.Close()
	got := tfspan("export", savedFile(t, keyedTrace("a", time.Second)), "--endpoint", server.URL, "--header", "X-Key=CANARY").
		want(t, 1, server.URL, `\x1b]0;title\a ::error::REDACTED`, "credentials")
	if got.stdout != "" {
		t.Errorf("standard output has %q", got.stdout)
	}
}
