//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// startAction runs the GitHub Action's last step as a runner would. In command,
// $terraform is fakeTerraform. The runner's files are in the working directory.
func startAction(t *testing.T, command string) *process {
	_, script, _ := strings.Cut(readFile(t, "../../deploy/github/action.yml"), "run: |\n")
	inJob(t)
	dir, err := os.Getwd()
	check(t, err)
	check(t, os.Mkdir("tfspan-bin", 0o700))
	check(t, os.WriteFile("tfspan-bin/tfspan", []byte("#!/bin/sh\nexec \"$SELF\" "+asTfspan+" \"$@\"\n"), 0o700))
	cmd := exec.CommandContext(t.Context(), "bash", "-eo", "pipefail", "-c", script)
	cmd.Env = append(os.Environ(), "SELF="+self(t), "RUNNER_TEMP="+dir,
		"GITHUB_OUTPUT="+filepath.Join(dir, "outputs"), "GITHUB_STEP_SUMMARY="+filepath.Join(dir, "summary"),
		"TFSPAN_ENDPOINT=", "TFSPAN_SLOWER_THAN=0s", "TFSPAN_REDACT=false",
		"TFSPAN_COMMAND="+strings.ReplaceAll(command, "$terraform", `"$SELF" `+asTerraform))
	return startProcess(t, false, cmd)
}

func TestActionStopsAtAFailure(t *testing.T) {
	startAction(t, "$terraform exit=3 | cat\necho carried on\n").wantStatus(t, 3)
	trace, html, _ := strings.Cut(strings.TrimPrefix(readFile(t, "outputs"), "trace="), "\nhtml=")
	if !savedRoot(t, trace).Failed || !strings.Contains(readFile(t, strings.TrimSpace(html)), "<html") || !strings.Contains(readFile(t, "summary"), "terraform apply failed") {
		t.Error("the trace, the page or the summary is wrong")
	}
}

func TestActionPassesACancellationOn(t *testing.T) {
	j := startAction(t, "$terraform signal exit=1")
	j.await(t, " ready")
	check(t, j.Process.Signal(syscall.SIGINT))
	j.await(t, "got interrupt")
	j.wantStatus(t, 1)
}

func TestActionJoinsAndKeepsToABudget(t *testing.T) {
	t.Setenv("TFSPAN_JOIN", "my deploy")
	t.Setenv("TFSPAN_MAX_DURATION", "1ns")
	j := startAction(t, "$terraform")
	j.wantStatus(t, 3)
	j.await(t, "over budget: my deploy took")
}
