//go:build unix

package main

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestOutputNeverOverwritesAnInput(t *testing.T) {
	content := shortLog("plan", logStart, time.Second)
	log, ui := tempFile(t, "plan.log", content), tempFile(t, "plan.out", "No changes.")
	check(t, os.Symlink(log, log+".soft"))
	check(t, os.Link(log, log+".hard"))
	for _, out := range []string{log, log + ".soft", log + ".hard", ui} {
		tfspan("convert", log, "--ui", ui, "-o", out).want(t, 1, "will not overwrite the input")
	}
	file, err := os.OpenFile(log, os.O_RDWR|os.O_APPEND, 0)
	check(t, err)
	defer file.Close()
	asStdin := execute([]string{"convert", "-", "-o", log}, file, io.Discard, io.Discard)
	asStdout := execute([]string{"convert", log}, nil, file, io.Discard)
	if asStdin != 1 || asStdout != 1 {
		t.Error("a redirection hid that the output is the input")
	}
	if readFile(t, log) != content {
		t.Error("the log changed")
	}
}

func TestOutputGoesThroughLinks(t *testing.T) {
	saved, dir := savedFile(t, keyedTrace("a", time.Second)), t.TempDir()
	check(t, os.Symlink("target", filepath.Join(dir, "link")))
	tfspan("convert", saved, "-o", filepath.Join(dir, "link")).want(t, 0)
	if readFile(t, filepath.Join(dir, "target")) != readFile(t, saved) {
		t.Error("the link's target was not written")
	}

	file, err := os.OpenFile(tempFile(t, "all.jsonl", "before\n"), os.O_WRONLY|os.O_APPEND, 0)
	check(t, err)
	defer file.Close()
	cmd := tfspanProcess(t, "convert", saved, "-o", "/dev/stdout")
	cmd.Stdout = file
	check(t, cmd.Run())
	if readFile(t, file.Name()) != "before\n"+readFile(t, saved) {
		t.Error("-o /dev/stdout did not append")
	}
}

func TestInterruptLeavesNoOutput(t *testing.T) {
	dir := t.TempDir()
	cmd := tfspanProcess(t, "convert", "-", "-o", filepath.Join(dir, "out.jsonl"))
	_, err := cmd.StdinPipe()
	check(t, err)
	check(t, cmd.Start())
	eventually(t, "a temporary file", func() bool { files, _ := os.ReadDir(dir); return len(files) > 0 })
	check(t, cmd.Process.Signal(syscall.SIGINT))
	_ = cmd.Wait()
	if files, _ := os.ReadDir(dir); len(files) > 0 || cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("%s, leaving %v", cmd.ProcessState, files)
	}
}
