package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// inJob gives a test its own working and temporary directories, and checks
// afterwards that no capture is left.
func inJob(t *testing.T) (temp string) {
	temp = t.TempDir()
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	t.Cleanup(func() {
		if left, _ := filepath.Glob(filepath.Join(temp, "tfspan-*")); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
	return temp
}

// runLine is the command line for running fakeTerraform. Every caller gives -o
// or --endpoint, so nothing goes to the default endpoint.
func runLine(t *testing.T, flags, steps string) []string {
	return append(append(strings.Fields("run "+flags), "--", self(t), asTerraform), strings.Fields(steps)...)
}

func savedRoot(t *testing.T, path string) *spans.Span {
	t.Helper()
	traces := parseTraces(t, readFile(t, path))
	if len(traces) != 1 {
		t.Fatalf("%s holds %s", path, rootNames(traces))
	}
	return traces[0].Root
}

func TestRunPassesStreamsOn(t *testing.T) {
	inJob(t)
	before := time.Now()
	got := tfspanWithInput("yes\n", runLine(t, "-o t.jsonl", "ask bytes")...).want(t, 0, "saved the trace to t.jsonl")
	if got.stdout != "Enter a value: got \"yes\\n\"\n"+everyByte {
		t.Errorf("standard output differs: %.60q", got.stdout)
	}
	if root := savedRoot(t, "t.jsonl"); root.Start.Before(before.Add(-time.Millisecond)) || root.End.After(time.Now()) || root.Timing != spans.Logged {
		t.Errorf("the run is %s from %s to %s", root.Timing, root.Start, root.End)
	}
}

func TestRunKeepsTheExitStatus(t *testing.T) {
	for steps, want := range map[string]struct {
		status int
		failed bool
	}{
		"exit=0": {0, false}, "exit=1": {1, true}, "exit=2": {2, true},
		"-detailed-exitcode exit=2": {2, false}, "-detailed-exitcode=false exit=2": {2, true}, "-detailed-exitcode exit=1": {1, true},
	} {
		t.Run(steps, func(t *testing.T) {
			inJob(t)
			url, requests := okBackend(t)
			tfspan(runLine(t, "--strict -o t.jsonl --slower-than 1h --endpoint "+url, steps)...).want(t, want.status)
			root := savedRoot(t, "t.jsonl")
			if root.Failed != want.failed || root.Attrs.Get(spans.KeyExitCode) != int64(want.status) || (requests.Load() > 0) != want.failed {
				t.Errorf("failed: %v, %v, %d requests", root.Failed, root.Attrs, requests.Load())
			}
		})
	}
}

func TestRunSavesWhatItCannotSend(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	defer server.Close()
	strict := "--strict --endpoint " + server.URL
	for _, test := range []struct {
		flags, steps string
		status       int
		want         string
	}{
		{"--endpoint " + freeAddress(t), "", 0, "refused"},
		{strict, "", 1, "credentials"},
		{strict, "exit=3", 3, "credentials"},
		{"--endpoint ftp://h", "", 0, "not of the form"},
		{"-o missing/t.jsonl", "", 0, "cannot save the trace"},
	} {
		t.Run(test.want, func(t *testing.T) {
			inJob(t)
			got := tfspan(runLine(t, test.flags, test.steps)...).want(t, test.status, test.want)
			_, path, _ := strings.Cut(got.stderr, "to send it later: tfspan export ")
			url, requests := okBackend(t)
			tfspan("export", strings.TrimSpace(path), "--endpoint", url).want(t, 0)
			if requests.Load() != 1 {
				t.Errorf("%d requests", requests.Load())
			}
		})
	}
}

func TestRunWithoutATrace(t *testing.T) {
	temp := inJob(t)
	tfspan("run", "-o", "t.jsonl", "--", "no-such-terraform").want(t, 127, "cannot run no-such-terraform")
	if got := tfspan(runLine(t, "--strict --endpoint ftp://h", "bytes")...).want(t, 1, "not of the form"); got.stdout != "" {
		t.Error("--strict ran the command though nothing could be sent")
	}
	t.Setenv("TF_LOG", "off")
	tfspan(runLine(t, "-o t.jsonl", "")...).want(t, 0, "no trace")
	tfspan(runLine(t, "-o t.jsonl --strict", "")...).want(t, 1, "no trace")
	t.Setenv("TMPDIR", filepath.Join(temp, "missing"))
	t.Setenv("TMP", filepath.Join(temp, "missing"))
	tfspan(runLine(t, "-o t.jsonl", "exit=4")...).want(t, 4, "running without a trace")
}

func TestRunLogsLightlyAndPrivately(t *testing.T) {
	temp := inJob(t)
	t.Setenv("TF_LOG_SDK_MUX", "INFO")
	got := tfspan(runLine(t, "-o t.jsonl --keep-log", "env=TF_LOG env=TF_LOG_SDK env=TF_LOG_SDK_PROTO env=TF_LOG_SDK_MUX mode")...).want(t, 0, "hold secrets")
	want := "TF_LOG=TRACE\nTF_LOG_SDK=WARN\nTF_LOG_SDK_PROTO=TRACE\nTF_LOG_SDK_MUX=INFO\n"
	if runtime.GOOS != "windows" {
		want += "drwx------\n"
	}
	if !strings.HasPrefix(got.stdout, want) {
		t.Errorf("the command saw:\n%s", got.stdout)
	}
	kept, _ := filepath.Glob(filepath.Join(temp, "*", "terraform.log"))
	if len(kept) != 1 || !strings.Contains(got.stderr, kept[0]) || !strings.Contains(readFile(t, kept[0]), "Terraform version") {
		t.Fatalf("kept %v", kept)
	}
	os.RemoveAll(filepath.Dir(kept[0]))
}

func TestRunRespectsTheUsersLogging(t *testing.T) {
	inJob(t)
	t.Setenv("TF_LOG", "DEBUG")
	got := tfspan(runLine(t, "-o t.jsonl", "env=TF_LOG env=TF_LOG_SDK env=TF_LOG_PATH")...).want(t, 0, "Terraform version: 1.15.0")
	if got.stdout != "TF_LOG=DEBUG\nTF_LOG_SDK=\nTF_LOG_PATH=\n" || savedRoot(t, "t.jsonl").Name != "terraform apply" {
		t.Errorf("with the log on standard error, the command saw:\n%s", got.stdout)
	}

	earlier := shortLog("init", logStart, time.Second)
	log := tempFile(t, "all.log", earlier)
	t.Setenv("TF_LOG_PATH", log)
	tfspan(runLine(t, "-o u.jsonl", "")...).want(t, 0)
	tfspan(runLine(t, "-o "+log, "")...).want(t, 0, "will not overwrite")
	if content := readFile(t, log); savedRoot(t, "u.jsonl").Name != "terraform apply" || !strings.HasPrefix(content, earlier) || content == earlier {
		t.Errorf("the user's log holds:\n%s", content)
	}
}

func TestRunOfAScriptGivesEachRunItsOwnTimes(t *testing.T) {
	inJob(t)
	tfspan(runLine(t, "-o t.jsonl", "again exit=1")...).want(t, 1)
	traces := parseTraces(t, readFile(t, "t.jsonl"))
	if rootNames(traces) != "terraform apply, terraform output" || traces[1].Root.Start.Before(traces[0].Root.Start) {
		t.Errorf("got %s", rootNames(traces))
	}
}

func TestRunDescribesThePipeline(t *testing.T) {
	for name, test := range map[string]struct{ env, want string }{
		"GitHub": {
			"GITHUB_ACTIONS=true GITHUB_SERVER_URL=https://git.test GITHUB_REPOSITORY=o/r GITHUB_RUN_ID=7 GITHUB_REF=refs/pull/42/merge GITHUB_REF_NAME=42/merge GITHUB_HEAD_REF=fix GITHUB_TOKEN=CANARY",
			"cicd.pipeline.run.id=7 cicd.pipeline.run.url.full=https://git.test/o/r/actions/runs/7 vcs.change.id=42 vcs.ref.head.name=fix vcs.repository.url.full=https://git.test/o/r",
		},
		"GitLab": {
			"GITLAB_CI=true CI_PIPELINE_ID=7 CI_JOB_NAME=plan CI_COMMIT_SHA=abc CI_REPOSITORY_URL=https://t:CANARY@git.test OTEL_RESOURCE_ATTRIBUTES=cicd.pipeline.task.name=mine",
			"cicd.pipeline.run.id=7 cicd.pipeline.task.name=mine vcs.ref.head.revision=abc",
		},
	} {
		t.Run(name, func(t *testing.T) {
			inJob(t)
			for entry := range strings.FieldsSeq(test.env) {
				name, value, _ := strings.Cut(entry, "=")
				t.Setenv(name, value)
			}
			tfspan(runLine(t, "-o t.jsonl", "")...).want(t, 0)
			var got []string
			for _, attr := range parseTraces(t, readFile(t, "t.jsonl"))[0].Resource {
				got = append(got, attr.Key+"="+attr.Value.(string))
			}
			if strings.Join(got, " ") != test.want {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestRunWritesTheSummaryAndThePage(t *testing.T) {
	inJob(t)
	summary := tempFile(t, "summary.md", "earlier step")
	got := tfspan(runLine(t, "-o t.jsonl --html t.html --summary "+summary, "")...).want(t, 0, "tfspan: terraform apply took")
	if text := readFile(t, summary); !strings.HasPrefix(text, "earlier step\n#") || !strings.Contains(text, "terraform apply took") || got.stdout != "" {
		t.Errorf("the summary is:\n%s", text)
	}
	if saved := readFile(t, "t.jsonl"); !strings.Contains(saved, "tfspan.on_path") {
		t.Error("the saved trace has no path")
	}
	if page := readFile(t, "t.html"); !strings.Contains(page, "<html") || !strings.Contains(page, "terraform apply") {
		t.Errorf("the page is:\n%.300s", page)
	}
	tfspan(runLine(t, "-o u.jsonl --html missing/t.html --summary missing/s.md", "")...).want(t, 0, "t.html: ", "s.md: ", "saved the trace")
}

func TestRunRefusesOneFileForTwoOutputs(t *testing.T) {
	inJob(t)
	check(t, os.WriteFile("s.md", []byte("earlier step"), 0o600))
	for _, flags := range []string{"-o t --html ./t", "-o s.md --summary s.md"} {
		if got := tfspan(runLine(t, flags, "bytes")...).want(t, 2, "given twice"); got.stdout != "" || readFile(t, "s.md") != "earlier step" {
			t.Errorf("with %s the command ran", flags)
		}
	}
	tfspan(runLine(t, "-o "+os.DevNull+" --html "+os.DevNull, "")...).want(t, 0)
}

func TestRunKeepsToABudget(t *testing.T) {
	for _, test := range []struct {
		flags, steps string
		status       int
		want         string
	}{
		{"--max-duration 1h", "", 0, "within budget"},
		{"--max-duration 1h", "-detailed-exitcode exit=2", 2, "within budget"},
		{"--max-duration 1ns --min-duration 1h", "", 3, "over budget"},
		{"--max-duration 1ns", "-detailed-exitcode exit=2", 3, "over budget"},
		{"--max-duration 1ns", "exit=7", 7, "saved the trace"},
		{"--max-duration 1h", "hang", 1, "cannot tell"},
		{"--fail-on no_such_cause", "", 2, "there is no code"},
	} {
		inJob(t)
		tfspan(runLine(t, "-o t.jsonl "+test.flags, test.steps)...).want(t, test.status, test.want)
	}
	t.Setenv("TF_LOG", "off")
	tfspan(runLine(t, "-o t.jsonl --fail-on throttling", "")...).want(t, 1, "no run was logged")
}

func TestRunSendsNothingWhenTheSDKIsDisabled(t *testing.T) {
	inJob(t)
	url, requests := okBackend(t)
	t.Setenv("OTEL_SDK_DISABLED", "True")
	tfspan(runLine(t, "--strict --endpoint "+url, "")...).want(t, 0, "OTEL_SDK_DISABLED")
	tfspan(runLine(t, "--strict -o t.jsonl --endpoint "+url, "")...).want(t, 0, "OTEL_SDK_DISABLED", "saved the trace")
	if left, _ := filepath.Glob("*"); requests.Load() != 0 || len(left) != 1 {
		t.Errorf("%d requests, and the files are %v", requests.Load(), left)
	}
	t.Setenv("OTEL_SDK_DISABLED", "1") // which the specification takes for false
	tfspan(runLine(t, "--strict --endpoint "+url, "")...).want(t, 0, "tfspan: sent ")
}

func TestRunLimitsSendingUnlessATimeoutIsSet(t *testing.T) {
	for value, want := range map[string]time.Duration{"": sendLimit, "0": 0, "120000": 0} {
		t.Setenv("OTEL_EXPORTER_OTLP_TIMEOUT", value)
		if got := new(runFlags).sendLimit(); got != want {
			t.Errorf("with %q the limit is %s", value, got)
		}
	}
}
