//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestWatchOnATerminal(t *testing.T) {
	t.Setenv("TERM", "xterm-256color")
	log := filepath.Join(t.TempDir(), "apply.log")
	j := startJob(t, true, "watch", log)
	j.await(t, "Waiting")
	check(t, os.WriteFile(log, []byte(hungLog(time.Now())), 0o600))
	j.await(t, hungAddress)
	j.press(t, "\x03")
	j.wantStatus(t, 0)
	if _, after, _ := strings.Cut(j.output(), "\x1b[?1049l"); !strings.Contains(after, "-parallelism=10") {
		t.Errorf("after leaving the screen it printed %q", after)
	}
}

func TestWatchAsJSON(t *testing.T) {
	j := startJob(t, false, "watch", "--format", "json", "--interval", "10ms", tempFile(t, "apply.log", hungLog(time.Now().Add(-time.Minute))))
	j.await(t, "\n")
	check(t, j.Process.Signal(syscall.SIGINT))
	j.wantStatus(t, 0)
	var reports int
	for line := range strings.Lines(j.output()) {
		if strings.HasPrefix(line, "tfspan: ") {
			continue
		}
		var status struct {
			ElapsedMS int `json:"elapsed_ms"`
			Phase     string
			Running   []struct {
				Address string
				MS      int
			}
			Report struct{ Runs []any }
		}
		check(t, json.Unmarshal([]byte(line), &status))
		if status.ElapsedMS < 59_000 || status.Phase != "apply" || len(status.Running) != 1 || status.Running[0].Address != hungAddress || status.Running[0].MS < 59_000 {
			t.Errorf("got %s", line)
		}
		reports += len(status.Report.Runs)
	}
	if reports != 1 {
		t.Errorf("%d reports", reports)
	}
}

func TestWatchRefusesWhatItCannotFollow(t *testing.T) {
	tfspan("watch", "-").want(t, 2, "standard input is not one")
	tfspan("watch", t.TempDir()).want(t, 2, "is not one")
	tfspan("watch", "a.log", "--format", "markdown").want(t, 2, "text or json")
	tfspan("watch", "a.log", "--interval", "0").want(t, 2, "10ms or more")
}

func TestRunSaysWhatALongResourceIsDoing(t *testing.T) {
	inJob(t)
	j := startJob(t, false, runLine(t, "-o t.jsonl --status 10ms", "hang signal")...)
	j.await(t, " ready\n")
	j.await(t, "tfspan: "+hungAddress+" [")
	check(t, j.Process.Signal(syscall.SIGINT))
	j.wantStatus(t, 0)
}

func TestTofuStatus(t *testing.T) {
	j := startJob(t, false, "run", "-o", "t.jsonl", "--status", "100ms", initTofu(t, provisioned("echo $((6*7)) begun; exec sleep 60")), "apply", "-auto-approve")
	j.await(t, "42 begun")
	j.await(t, "]: in provisioner local-exec")
	check(t, j.Process.Signal(syscall.SIGINT))
	j.wantStatus(t, 1)
	for line := range strings.Lines(j.output()) {
		if before, _, found := strings.Cut(line, "tfspan: "); found && strings.ReplaceAll(before, "\x1b[0m", "") != "" {
			t.Errorf("a line was broken into: %q", line)
		}
	}
}
