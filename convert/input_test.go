package convert_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text) // a Buffer cannot fail
	_ = w.Close()
	return out.String()
}

// endless repeats a text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestNotALog(t *testing.T) {
	for name, text := range map[string]string{
		"empty":           "",
		"prose":           "It hangs after a while.\n",
		"plan output":     "aws_instance.web: Creating...\n\nApply complete! Resources: 1 added, 0 changed, 0 destroyed.\n",
		"-json output":    fixture(t, "apply.out"),
		"another program": "2025-03-04T10:00:00.000Z [INFO]  agent: started\n2025/03/04 10:00:01 listening on :8080\n",
		"binary":          "PK\x03\x04\x00\xff\xfe\x1b[",
	} {
		if err := failure(strings.NewReader(text), convert.Options{}); !errors.Is(err, convert.ErrNotALog) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	log := fixture(t, "runs/level-change.log")
	damaged := []byte(gzipped(log))
	damaged[len(damaged)-6]++
	for _, c := range []struct {
		name string
		log  io.Reader
		run  int
		want string
	}{
		{"units after another run", strings.NewReader(log + fixture(t, "terragrunt/many-units.txt")), 0, "Terragrunt's console output"},
		{"no such run", strings.NewReader(log), 3, "no run 3: the log has 2"},
		{"damaged gzip", bytes.NewReader(damaged), 0, "gzip"},
		{"failed read", io.MultiReader(strings.NewReader(log), iotest.ErrReader(errors.New("disk on fire"))), 0, "disk on fire"},
		{"endless line", &endless{text: strings.Repeat("CANARY", 1<<12)}, 0, "64 MiB"},
		{"endless record", io.MultiReader(strings.NewReader(log), &endless{text: strings.Repeat("CANARY", 1<<12) + "\n"}), 0, "64 MiB"},
	} {
		err := failure(c.log, convert.Options{Name: "ci.log", Run: c.run})
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.HasPrefix(err.Error(), "ci.log:") || hasSecret(err.Error()) {
			t.Errorf("%s: got %.200v, want the file's name and %q", c.name, err, c.want)
		}
	}
}

func TestTooManySpans(t *testing.T) {
	phases := strings.Repeat("2025-03-04T10:00:00.000Z [DEBUG] Starting graph walk: walkEval\n", 100)
	if err := failure(&endless{text: phases}, convert.Options{}); err == nil || !strings.Contains(err.Error(), "2,000,000 spans") {
		t.Errorf("got %v", err)
	}
}

func TestGzip(t *testing.T) {
	log := fixture(t, "dialects/azuread.log")
	packed := gzipped(log)
	if got, want := convertOne(t, packed, "").Trace, convertOne(t, log, "").Trace; got.ID != want.ID {
		t.Errorf("gzip changed the trace:\n%s", got.Dump())
	}
	run := convertOne(t, packed[:len(packed)-200], "")
	if run.Trace.Root.Timing != spans.Unfinished || !strings.Contains(fmt.Sprint(run.Warnings), "gzip data is cut off") {
		t.Errorf("a cut file gave:\n%s", dump([]*convert.Run{run}))
	}
}

func TestLongLines(t *testing.T) {
	log := fixture(t, "dialects/aws-rpc-method.log")
	long := strings.ReplaceAll(log, "<Role/>", strings.Repeat("<Tag>x</Tag>", 200_000))
	if got, want := convertOne(t, long, "").Trace, convertOne(t, log, "").Trace; got.ID != want.ID {
		t.Errorf("a 2 MB line changed the trace:\n%s", got.Dump())
	}
}

func TestPickingARun(t *testing.T) {
	one := fixture(t, "dialects/azuread.log")
	var log strings.Builder
	day := func(n int) string { return time.Date(2025, 1, n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }
	for n := 1; n <= 300; n++ {
		log.WriteString(strings.ReplaceAll(one, "2025-03-04", day(n)))
	}
	for pick, want := range map[int][]int{0: {1, 300}, 1: {1, 1}, 117: {117, 117}, convert.LastRun: {300, 300}} {
		runs := convertAll(t, log.String(), convert.Options{Run: pick})
		if len(runs) != want[1]-want[0]+1 {
			t.Fatalf("run %d: got %d runs", pick, len(runs))
		}
		for i, run := range runs {
			if root := run.Trace.Root; run.Number != want[0]+i || root.Start.Format(time.DateOnly) != day(run.Number) || root.Duration() != 934*time.Millisecond {
				t.Fatalf("run %d: got number %d:\n%s", pick, run.Number, run.Trace.Dump())
			}
		}
	}
}

func TestZones(t *testing.T) {
	tokyo := time.FixedZone("", 9*60*60)
	for _, c := range []struct {
		log     string
		zone    *time.Location
		start   string
		assumed bool
	}{
		{"runs/tf0.9-built-in.log", nil, "10:00", true},
		{"runs/tf0.9-built-in.log", tokyo, "01:00", false},
		{"dialects/aws-sdk-go.log", nil, "08:00", false},
		{"dialects/aws-sdk-go.log", tokyo, "08:00", false}, // the plugin's lines win
	} {
		run := convertAll(t, fixture(t, c.log), convert.Options{Timezone: c.zone})[0]
		if got := run.Trace.Root.Start.Format("15:04"); got != c.start || strings.Contains(fmt.Sprint(run.Warnings), "taken as UTC") != c.assumed {
			t.Errorf("%s in %v: starts at %s with %v", c.log, c.zone, got, run.Warnings)
		}
	}
}

func TestProcessGivesTheRunItsEndsAndOutcome(t *testing.T) {
	logged := convertOne(t, fixture(t, "dialects/azuread.log"), "").Trace.Root
	for _, failed := range []bool{false, true} {
		process := &convert.Process{Start: logged.Start.Add(-time.Second), End: logged.End.Add(time.Second), ExitCode: 2, Failed: failed}
		root := convertAll(t, fixture(t, "dialects/azuread.log"), convert.Options{Process: process})[0].Trace.Root
		if !root.Start.Equal(process.Start) || !root.End.Equal(process.End) || root.Failed != failed || root.Attrs.Int(spans.KeyExitCode) != 2 {
			t.Errorf("for %+v got %+v", process, root)
		}
	}
}

func TestDeclinedApprovalIsNamedAsTheFailure(t *testing.T) {
	log, _, _ := strings.Cut(fixture(t, "runs/approval-and-lock.log"), "2025-03-04T10:00:17")
	logged := convertOne(t, log, "").Trace.Root
	process := &convert.Process{Start: logged.Start, End: logged.End.Add(time.Second), ExitCode: 1, Failed: true}
	if root := convertAll(t, log, convert.Options{Process: process})[0].Trace.Root; !root.Failed || root.Error != "the plan was not approved" {
		t.Errorf("got %+v", root)
	}
}

func TestOutputOfAnotherRunAddsNothing(t *testing.T) {
	log := fixture(t, "recorded/lifecycle-opentofu-debug.log.gz")
	run := convertOne(t, log, fixture(t, "apply.out"))
	if run.Trace.ID != convertOne(t, log, "").Trace.ID || !strings.Contains(fmt.Sprint(run.Warnings), "not of this run") {
		t.Errorf("got:\n%s", dump([]*convert.Run{run}))
	}
}

// dumpAt logs a request or a response that has no id of any kind.
func dumpAt(log *strings.Builder, ms int, kind, first string) {
	at := time.UnixMilli(1741082400000 + int64(ms)).UTC().Format("2006-01-02T15:04:05.000Z")
	fmt.Fprintf(log, "%s [INFO]  provider.terraform-provider-okta_v4.9.0: Okta API %s Details:\n%s\nHost: example.com\n\n-----: timestamp=%s\n", at, kind, first, at)
}

func TestPollsAmongCallsWithNoResource(t *testing.T) {
	for _, c := range []struct{ calls, everyMS, polls int }{{4, 15_000, 3}, {2, 15_000, 0}, {4, 500, 0}} {
		var log strings.Builder
		log.WriteString("2025-03-04T09:59:59.000Z [DEBUG] provider: plugin started: path=terraform-provider-okta_v4.9.0 pid=7\n")
		for n := range c.calls {
			dumpAt(&log, n*c.everyMS, "Request", "GET /api/v1/apps/7 HTTP/1.1")
			dumpAt(&log, n*c.everyMS+100, "Response", "HTTP/2.0 200 OK")
		}
		treeOf(convertOne(t, log.String(), "")).expect(t, spans.Wait, "poll", c.polls)
	}
}

// Nothing pairs these requests with their responses, and the third gets none.
func TestLostRequestShiftsNoLaterPair(t *testing.T) {
	var log strings.Builder
	for n := range 20 {
		dumpAt(&log, 1000*n, "Request", fmt.Sprintf("GET /api/v1/users/%d HTTP/1.1", n))
		if n != 2 {
			dumpAt(&log, 1000*n+100+n, "Response", "HTTP/2.0 200 OK")
		}
	}
	calls := treeOf(convertOne(t, log.String(), "")).find(spans.HTTP, "GET /api/v1/users/{id}")
	for n, call := range calls {
		if n == 2 && call.Timing != spans.Unfinished || n != 2 && call.Duration() != time.Duration(100+n)*time.Millisecond || n > 2 && call.Match != spans.Guess {
			t.Errorf("call %d took %v and is %s and %s", n, call.Duration(), call.Timing, call.Match)
		}
	}
	if len(calls) != 20 {
		t.Errorf("got %d calls", len(calls))
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestLeavingTheLoopStopsTheReading(t *testing.T) {
	log := &endless{text: fixture(t, "dialects/azuread.log")}
	var left atomic.Bool
	before := runtime.NumGoroutine()
	for run, err := range convert.Runs(readerFunc(func(p []byte) (int, error) {
		if left.Load() {
			t.Error("the log was read after the loop")
		}
		return log.Read(p)
	}), convert.Options{}) {
		if err != nil {
			t.Fatal(err)
		}
		if run.Number == 3 {
			break
		}
	}
	left.Store(true)
	for runtime.NumGoroutine() > before {
		runtime.Gosched() // a reader that never ends fails the test by its timeout
	}
}

func TestPanicInAReadReachesTheCaller(t *testing.T) {
	defer func() {
		if got := recover(); got != "broken reader" {
			t.Errorf("recovered %v", got)
		}
	}()
	_ = failure(readerFunc(func([]byte) (int, error) { panic("broken reader") }), convert.Options{})
}
