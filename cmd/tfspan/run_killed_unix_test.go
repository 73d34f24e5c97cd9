//go:build unix

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tfspan/tfspan/spans"
)

// The command ignores the first signal, as Terraform seems to in a long call.
func TestACancelledJobKeepsItsTrace(t *testing.T) {
	temp := inJob(t)
	url, requests := okBackend(t)
	j := startJob(t, false, runLine(t, "-o t.jsonl --html t.html --summary s.md --endpoint "+url, "hang signal ignore")...)
	j.await(t, " ready")
	signalled := time.Now()
	check(t, syscall.Kill(-j.Process.Pid, syscall.SIGTERM))
	j.await(t, "  interrupted\n")
	eventually(t, "the page, which is written last", func() bool { return fileExists("t.html") })
	check(t, syscall.Kill(-j.Process.Pid, syscall.SIGKILL))
	_ = j.Wait()

	traces := parseTraces(t, readFile(t, "t.jsonl"))
	root := traces[len(traces)-1].Root
	hung := findSpan(root, func(s *spans.Span) bool { return s.Name == hungAddress })
	if hung == nil || hung.Timing != spans.Unfinished || hung.End.Before(signalled) || !root.Attrs.Bool(spans.KeyInterrupted) {
		t.Errorf("saved:\n%s", (&spans.Trace{Root: root}).Dump())
	}
	if !strings.Contains(readFile(t, "s.md"), hungAddress) || !strings.Contains(readFile(t, "t.html"), hungAddress) || requests.Load() != 2 {
		t.Errorf("%d requests, and the summary is:\n%s", requests.Load(), readFile(t, "s.md"))
	}
	awaitCleanUp(t, temp)
}

func TestTheCommandOutlivesAKilledTfspan(t *testing.T) {
	temp := inJob(t)
	cmd := tfspanProcess(t, runLine(t, "-o t.jsonl", "ask chatter bytes")...)
	input, answer, err := os.Pipe()
	check(t, err)
	defer input.Close()
	defer answer.Close()
	cmd.Stdin = input
	j := startProcess(t, false, cmd)
	j.await(t, "Enter a value: ")
	check(t, filepath.WalkDir(temp, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			t.Errorf("%s is on disk", path)
		}
		return err
	}))

	check(t, j.Process.Kill())
	_ = j.Wait()
	_, err = answer.WriteString("yes\n")
	check(t, err)
	j.await(t, everyByte)
	if j.output() != "Enter a value: got \"yes\\n\"\n"+everyByte {
		t.Error("the command did not finish, or its output was lost")
	}
	awaitCleanUp(t, temp)
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// awaitCleanUp polls, since the standby that deletes the directory is no child
// of the test.
func awaitCleanUp(t *testing.T, temp string) {
	t.Helper()
	eventually(t, "the capture to go", func() bool {
		left, _ := filepath.Glob(filepath.Join(temp, "tfspan-*"))
		return len(left) == 0
	})
}
