package job

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/child"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/shim"
	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

// asCommand makes the test binary a command that logs the files it is given and
// exits 3.
const asCommand = "as-command"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == asCommand {
		var log []byte
		for _, name := range os.Args[2:] {
			content, _ := os.ReadFile("../../../../testdata/runs/" + name)
			log = append(log, content...)
		}
		_ = os.WriteFile(os.Getenv("TF_LOG_PATH"), log, 0o600)
		os.Exit(3)
	}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "TF_") {
			os.Unsetenv(name)
		}
	}
	os.Exit(m.Run())
}

// newJob also checks, once the test is over, that no capture is left.
func newJob(t *testing.T, args ...string) Job {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	t.Cleanup(func() {
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
	return Job{Args: args, Streams: files.Streams{Out: io.Discard, Err: io.Discard}, Console: console.New(io.Discard, 0), Aside: child.NewAside(io.Discard)}
}

func runLogging(t *testing.T, logs ...string) *Result {
	t.Helper()
	result, err := newJob(t, append([]string{os.Args[0], asCommand}, logs...)...).Run()
	if err != nil || result.ExitCode != 3 || !result.Failed {
		t.Fatalf("got %+v, %v", result, err)
	}
	return result
}

func TestOneRunTakesTheCommandsTimesAndStatus(t *testing.T) {
	result := runLogging(t, "init.log")
	result.Start, result.End = time.Date(2025, 3, 4, 9, 59, 0, 0, time.UTC), time.Date(2025, 3, 4, 10, 5, 0, 0, time.UTC)
	runs, err := result.TakeRuns()
	if err != nil || len(runs) != 1 {
		t.Fatalf("got %d runs and %v", len(runs), err)
	}
	if root := runs[0].Trace.Root; !root.Start.Equal(result.Start) || !root.End.Equal(result.End) || !root.Failed || root.Attrs.Int(spans.KeyExitCode) != 3 {
		t.Errorf("got:\n%s", runs[0].Trace.Dump())
	}
}

func TestOfAScriptsRunsNoneTakesItsStatusAndTheLastItsInterrupt(t *testing.T) {
	result := runLogging(t, "init.log", "destroy-plan.log")
	result.live.noteSignal()
	runs, err := result.TakeRuns()
	if err != nil || len(runs) != 2 {
		t.Fatalf("got %d runs and %v", len(runs), err)
	}
	for i, run := range runs {
		if attrs := run.Trace.Root.Attrs; attrs.Get(spans.KeyExitCode) != nil || attrs.Bool(spans.KeyInterrupted) != (i == 1) {
			t.Errorf("run %d has %v", run.Number, attrs)
		}
	}
}

func TestACommandThatLogsNothing(t *testing.T) {
	if runs, err := runLogging(t).TakeRuns(); runs != nil || !errors.Is(err, errNoLog) {
		t.Errorf("got %v and %v", runs, err)
	}
}

func TestACommandThatCannotStart(t *testing.T) {
	for name, missing := range map[string]bool{"no-such-terraform": true, "./job.go": false} {
		_, err := newJob(t, name).Run()
		if startErr, ok := errors.AsType[*StartError](err); !ok || startErr.NotFound() != missing {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestIsFailure(t *testing.T) {
	for _, test := range []struct {
		status   int
		arg, env string
		want     bool
	}{
		{0, "", "", false},
		{2, "", "", true},
		{2, "-detailed-exitcode", "", false},
		{1, "-detailed-exitcode", "", true},
		{2, "--detailed-exitcode=true", "", false},
		{2, "-detailed-exitcode=false", "", true},
		{2, "terraform plan '-detailed-exitcode';", "", false},
		{2, "", "-input=false -detailed-exitcode", false},
	} {
		t.Setenv("TF_CLI_ARGS_plan", test.env)
		if got := processOf(time.Time{}, time.Time{}, test.status, shim.HasDetailedExitCode([]string{"terraform", test.arg})).Failed; got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestARunThatStopsShortInAScriptIsKept(t *testing.T) {
	const (
		banner = "2025-03-04T%[1]d:00:00.000Z [INFO]  Terraform version: 1.15.0\n2025-03-04T%[1]d:00:00.001Z [INFO]  CLI command args: []string{%[2]q}\n"
		walk   = "2025-03-04T%d:00:01.000Z [DEBUG] Starting graph walk: walkPlan\n"
	)
	first, killed, last := fmt.Sprintf(banner, 10, "version"), fmt.Sprintf(banner, 11, "plan")+fmt.Sprintf(walk, 11), fmt.Sprintf(banner, 12, "output")
	for log, want := range map[string]string{killed + last: "plan output", first + killed + last: "version plan output"} {
		f := newFeed(func(time.Time) io.Reader { return strings.NewReader("") }, func(*spans.Trace) {})
		_, _ = io.WriteString(f, log)
		runs, err := f.finish(&convert.Process{Start: time.Now(), End: time.Now(), ExitCode: 3})
		var commands []string
		for _, run := range runs {
			commands = append(commands, run.Trace.Root.Attrs.Str(spans.KeyCommand))
		}
		if strings.Join(commands, " ") != want || err != nil || runs[len(runs)-1].Trace.Root.Attrs.Get(spans.KeyExitCode) != nil {
			t.Errorf("got %s and %v, want %s with no exit code", commands, err, want)
		}
	}
}

func TestStartsAreCountedAcrossChunks(t *testing.T) {
	var counter startCounter
	for _, b := range []byte(startMarker + "\n" + startMarker + startMarker[:9]) {
		_, _ = counter.Write([]byte{b})
	}
	if counter.Load() != 2 {
		t.Errorf("counted %d", counter.Load())
	}
}
