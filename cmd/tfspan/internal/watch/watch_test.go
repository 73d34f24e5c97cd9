package watch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/activity"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inBubble leaves room before the present, since no log is older than a bubble's
// first day.
func inBubble(t *testing.T, test func(*testing.T)) {
	synctest.Test(t, func(t *testing.T) {
		pass(10_000 * time.Hour)
		test(t)
	})
}

// pass lets a synctest bubble's time go by.
func pass(length time.Duration) {
	<-time.After(length)
	synctest.Wait()
}

func stamped(at time.Time, lines ...string) (log string) {
	for _, line := range lines {
		log += at.Format("2006-01-02T15:04:05.000Z0700 ") + line + "\n"
	}
	return log
}

func begins(at time.Time, address string) string {
	return stamped(at, "[INFO]  Terraform version: 1.15.0", `[INFO]  CLI args: []string{"terraform", "apply"}`,
		"[INFO]  backend/local: apply calling Apply", "[DEBUG] Starting graph walk: walkApply",
		fmt.Sprintf("[TRACE] vertex %q: starting visit (*terraform.NodeApplyableResourceInstance)", address),
		"[INFO]  Starting apply for "+address, "[DEBUG] "+address+": applying the planned Create change")
}

func ends(at time.Time, address string) string {
	return stamped(at, fmt.Sprintf("[TRACE] vertex %q: visit complete", address), "[TRACE] statemgr.Filesystem: unlocking terraform.tfstate using fcntl flock")
}

// A watched is a watch going on in a synctest bubble, and its display.
type watched struct {
	*testing.T
	path string
	stop func()

	mu      sync.Mutex
	summary string
	shows   int
	result  *convert.Run
}

func startWatch(t *testing.T, content string, options LogOptions, interval time.Duration) *watched {
	ctx, stop := context.WithCancel(t.Context())
	w := &watched{T: t, path: filepath.Join(t.TempDir(), "log"), stop: stop}
	if content != "" {
		w.write(os.O_TRUNC, content)
		check(t, os.Chtimes(w.path, time.Now(), time.Now()))
	}
	go func() {
		log := OpenLog(w.path, options)
		defer log.Close()
		run, err := Watch{Log: log, Display: w, Interval: interval}.Run(ctx)
		w.mu.Lock()
		defer w.mu.Unlock()
		w.result, w.summary = run, fmt.Sprint("over, with error ", err)
	}()
	synctest.Wait()
	return w
}

func (w *watched) Wait() error { return w.set("waiting") }

func (w *watched) Show(s activity.Status) error {
	summary := fmt.Sprint(s.Done, " done")
	for _, task := range s.Running {
		summary += ", " + task.Name + " " + activity.Seconds(task.Elapsed.Round(time.Millisecond))
	}
	return w.set(summary)
}

func (w *watched) set(summary string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.summary, w.shows = summary, w.shows+1
	return nil
}

func (w *watched) write(flag int, text string) {
	file, err := os.OpenFile(w.path, os.O_WRONLY|os.O_CREATE|flag, 0o600)
	check(w, err)
	defer file.Close()
	_, err = file.WriteString(text)
	check(w, err)
}

func (w *watched) wantAfter(length time.Duration, summary string) {
	w.Helper()
	pass(length)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.summary != summary {
		w.Fatalf("got %q, want %q", w.summary, summary)
	}
}

const over = "over, with error <nil>"

func TestARunFromBeforeItsFileToItsEnd(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		w := startWatch(t, "", LogOptions{}, 0)
		w.wantAfter(time.Minute, "waiting")
		w.write(os.O_APPEND, begins(time.Now(), "a.b"))
		w.wantAfter(time.Second, "0 done, a.b 1s")
		w.wantAfter(39*time.Second, "0 done, a.b 40s")

		half, rest, _ := strings.Cut(ends(time.Now(), "a.b"), "complete")
		w.write(os.O_APPEND, half)
		w.wantAfter(5*time.Second, "0 done, a.b 45s")
		w.write(os.O_APPEND, "complete"+rest)
		w.wantAfter(time.Second, "1 done")
		w.wantAfter(settle, over)
		if got := w.result.Trace.Root.Duration().Round(time.Second); got != 40*time.Second {
			t.Errorf("the run took %s", got)
		}
	})
}

func TestStoppingDrawsTheRunToThePresent(t *testing.T) {
	for name, skew := range map[string]time.Duration{"our clock": 0, "a replay": -1000 * time.Hour, "a clock ahead": time.Minute} {
		inBubble(t, func(t *testing.T) {
			w := startWatch(t, begins(time.Now().Add(skew), "a.b"), LogOptions{}, 0)
			w.wantAfter(30*time.Second+tick, "0 done, a.b 30s")
			w.stop()
			w.wantAfter(0, over)
			if got := w.result.Trace.Root.Duration(); got.Round(time.Second) != 30*time.Second || w.result.Trace.Validate() != nil {
				t.Errorf("with %s:\n%s", name, w.result.Trace.Dump())
			}
		})
	}
}

func TestOnlyTheLastRunIsShown(t *testing.T) {
	for name, flag := range map[string]int{"appended": os.O_APPEND, "truncated": os.O_TRUNC} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T) {
				earlier := time.Now().Add(-time.Minute)
				w := startWatch(t, begins(earlier, "a.old")+ends(earlier, "a.old")+begins(earlier, "a.killed"), LogOptions{}, 0)
				w.wantAfter(time.Second, "0 done, a.killed 1m01s")
				w.write(flag, begins(time.Now(), "a.new"))
				w.wantAfter(time.Second, "0 done, a.new 1s")
			})
		})
	}
}

func TestALogWhoseRunHasEnded(t *testing.T) {
	for next, want := range map[bool]string{false: over, true: "waiting"} {
		inBubble(t, func(t *testing.T) {
			w := startWatch(t, begins(time.Now(), "a.old")+ends(time.Now(), "a.old"), LogOptions{Next: next}, 0)
			w.wantAfter(time.Minute, want)
			if next {
				w.write(os.O_APPEND, begins(time.Now(), "a.new"))
				w.wantAfter(time.Second, "0 done, a.new 1s")
			}
		})
	}
}

func TestTheIntervalIsKept(t *testing.T) {
	for _, interval := range []time.Duration{50 * time.Millisecond, 250 * time.Millisecond, 5 * time.Second} {
		inBubble(t, func(t *testing.T) {
			w := startWatch(t, begins(time.Now(), "a.b"), LogOptions{}, interval)
			w.wantAfter(10*time.Second, "0 done, a.b 10s")
			if want := int(10*time.Second/interval) + 1; w.shows != want {
				t.Errorf("every %s gives %d lines, want %d", interval, w.shows, want)
			}
		})
	}
}

// relayed is a log as Terragrunt's console shows it for a unit.
func relayed(unit, log string) (console string) {
	for line := range strings.Lines(log) {
		stamp, rest, _ := strings.Cut(line, " [")
		level, message, _ := strings.Cut(rest, "] ")
		console += fmt.Sprintf("%s %-6s [%s] terraform: TF_LOG: %s", stamp[11:23], level, unit, strings.TrimLeft(message, " "))
	}
	return console
}

func TestTerragruntsConsoleIsShownByUnit(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		vpcBegins, vpcGoesOn, _ := strings.Cut(relayed("vpc", begins(time.Now(), "a.b")), "walkApply\n")
		w := startWatch(t, vpcBegins+"walkApply\n"+relayed("db", begins(time.Now(), "c.d"))+vpcGoesOn, LogOptions{}, 0)
		w.wantAfter(10*time.Second, "0 done, db: c.d 10s, vpc: a.b 10s")
		w.write(os.O_APPEND, relayed("vpc", ends(time.Now(), "a.b")))
		w.wantAfter(10*time.Second+tick, "1 done, db: c.d 20s")
		w.stop()
		w.wantAfter(0, over)
		group := w.result.Trace
		if db := group.Root.Children[slices.IndexFunc(group.Root.Children, func(run *spans.Span) bool { return run.Timing == spans.Unfinished })]; db.Duration() < 20*time.Second || group.Validate() != nil {
			t.Errorf("got:\n%s", group.Dump())
		}
	})
}

func TestInterleavedRunsAreNotShownAsIdle(t *testing.T) {
	root := &spans.Span{Name: "tofu (2 interleaved runs)", Kind: spans.Run}
	root.Attrs.SetInt(spans.KeyInterleavedRuns, 2)
	var out strings.Builder
	check(t, (&Lines{Out: &out}).Show(activity.At(&spans.Trace{Root: root}, time.Now())))
	if !strings.Contains(out.String(), "cannot show") || strings.Contains(out.String(), "0 resources") {
		t.Errorf("got %s", &out)
	}
}
