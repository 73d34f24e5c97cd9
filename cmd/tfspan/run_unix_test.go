//go:build unix

package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/tfspan/tfspan/spans"
)

// A process is tfspan running in a session of its own.
type process struct {
	*exec.Cmd
	terminal *os.File // nil under a CI runner

	changed *sync.Cond // its lock guards what follows
	printed strings.Builder
	silent  bool // no more can be printed
}

// collect reads all that is printed.
func (j *process) collect(output io.Reader) {
	buf := make([]byte, 32<<10)
	for !j.silent {
		n, err := output.Read(buf)
		j.changed.L.Lock()
		j.printed.Write(buf[:n])
		j.silent = err != nil
		j.changed.L.Unlock()
		j.changed.Broadcast()
	}
}

func (j *process) output() string {
	j.changed.L.Lock()
	defer j.changed.L.Unlock()
	return j.printed.String()
}

func startJob(t *testing.T, onTerminal bool, args ...string) *process {
	return startProcess(t, onTerminal, tfspanProcess(t, args...))
}

func startProcess(t *testing.T, onTerminal bool, cmd *exec.Cmd) *process {
	j := &process{Cmd: cmd, changed: sync.NewCond(new(sync.Mutex))}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the job printed:\n%.4000s", j.output())
		}
	})
	j.Cancel = func() error { return syscall.Kill(-j.Process.Pid, syscall.SIGKILL) }
	var (
		output, end *os.File
		err         error
	)
	if onTerminal {
		output, err = pty.StartWithSize(j.Cmd, &pty.Winsize{Rows: 40, Cols: 123})
		j.terminal = output
	} else {
		output, end, err = os.Pipe()
		check(t, err)
		defer end.Close()
		j.Stdout, j.Stderr, j.SysProcAttr = end, end, &syscall.SysProcAttr{Setsid: true}
		err = j.Start()
	}
	check(t, err)
	t.Cleanup(func() { output.Close() })
	go j.collect(output)
	return j
}

// until waits for a condition on what was printed, or for the end of it.
func (j *process) until(holds func(printed string) bool) {
	j.changed.L.Lock()
	defer j.changed.L.Unlock()
	for !j.silent && !holds(j.printed.String()) {
		j.changed.Wait()
	}
}

func (j *process) await(t *testing.T, text string) {
	t.Helper()
	j.until(func(printed string) bool { return strings.Contains(printed, text) })
	if !strings.Contains(j.output(), text) {
		t.Fatalf("it never printed %.80q", text)
	}
}

func (j *process) press(t *testing.T, keys string) {
	_, err := j.terminal.WriteString(keys)
	check(t, err)
}

func (j *process) wantStatus(t *testing.T, status int) {
	t.Helper()
	_ = j.Wait()
	j.until(func(string) bool { return false })
	if j.ProcessState.ExitCode() != status {
		t.Errorf("%s, want exit status %d", j.ProcessState, status)
	}
}

// Package child tests the signals that reach the command without our help.
func TestRunPassesSignalsOnAndSavesTheTrace(t *testing.T) {
	for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(sent.String(), func(t *testing.T) {
			inJob(t)
			j := startJob(t, false, runLine(t, "-o t.jsonl", "signal exit=1")...)
			j.await(t, " ready")
			check(t, j.Process.Signal(sent))
			j.wantStatus(t, 1)
			if !strings.Contains(j.output(), "got "+sent.String()) || !savedRoot(t, "t.jsonl").Attrs.Bool(spans.KeyInterrupted) {
				t.Error("the signal did not arrive, or the trace does not say so")
			}
		})
	}
}

func TestRunOnATerminal(t *testing.T) {
	inJob(t)
	j := startJob(t, true, runLine(t, "-o t.jsonl", "width ask bytes")...)
	j.await(t, "width 123\r\nEnter a value: ")
	j.press(t, "yes\n")
	j.wantStatus(t, 0)
	j.await(t, "saved the trace")
	if !strings.Contains(j.output(), strings.ReplaceAll("got \"yes\\n\"\n"+everyByte, "\n", "\r\n")) {
		t.Error("the terminal did not get the command's bytes")
	}
}

func TestRunKeepsMergedStreamsInOrder(t *testing.T) {
	inJob(t)
	j := startJob(t, false, runLine(t, "-o t.jsonl", "both")...)
	j.wantStatus(t, 0)
	if !strings.HasPrefix(j.output(), strings.Repeat("0123456789", 50)) {
		t.Error("the streams were reordered")
	}
}

func TestRunAfterDeathBySignal(t *testing.T) {
	inJob(t)
	j := startJob(t, false, runLine(t, "-o t.jsonl", "signal")...)
	j.await(t, " ready")
	var pid int
	_, err := fmt.Sscanf(j.output(), "pid %d", &pid)
	check(t, err)
	check(t, syscall.Kill(pid, syscall.SIGKILL))
	j.wantStatus(t, 137)
	if !savedRoot(t, "t.jsonl").Failed {
		t.Error("the run did not fail")
	}
}

func TestRunIntoAClosedPipe(t *testing.T) {
	inJob(t)
	cmd := tfspanProcess(t, runLine(t, "-o t.jsonl", "flood")...)
	pipe, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	check(t, pipe.Close())
	_ = cmd.Wait()
	if want := 128 + int(syscall.SIGPIPE); cmd.ProcessState.ExitCode() != want || !savedRoot(t, "t.jsonl").Failed {
		t.Errorf("%s, want %d", cmd.ProcessState, want)
	}
}

func TestRunDoesNotWaitForWhatTheCommandLeavesBehind(t *testing.T) {
	inJob(t)
	j := startJob(t, false, "run", "-o", "t.jsonl", "sh", "-c", "sleep 3600 & echo started")
	defer func() { _ = j.Cancel() }()
	j.await(t, "started\ntfspan: no trace")
	j.wantStatus(t, 0)
}

func TestInterruptWhileSendingSavesTheTrace(t *testing.T) {
	inJob(t)
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer silent.Close()
	j := startJob(t, false, runLine(t, "--timeout 1h --endpoint "+silent.Addr().String(), "exit=3")...)
	conn, err := silent.Accept()
	check(t, err)
	defer conn.Close()
	check(t, j.Process.Signal(syscall.SIGINT))
	j.wantStatus(t, 3)
	if saved, _ := filepath.Glob("tfspan-*.jsonl"); len(saved) != 1 {
		t.Errorf("saved %v", saved)
	}
}

func TestRunRedactsWithAKeyAndKeepsIt(t *testing.T) {
	inJob(t)
	const key = "a key that is long enough to be one"
	check(t, os.WriteFile("key", []byte(key), 0o600))
	check(t, os.Mkdir(`x["blue"]`, 0o700))
	t.Chdir(`x["blue"]`)
	tfspan(runLine(t, "-o plain.jsonl --redact", "apply done")...).want(t, 0)
	tfspan(runLine(t, "-o keyed.jsonl --key-file ../key --html ../key", "apply done")...).want(t, 0, "will not overwrite")
	name := func(path string) string {
		return findSpan(savedRoot(t, path), func(s *spans.Span) bool { return s.Kind == spans.Resource }).Name
	}
	if keyed := name("keyed.jsonl"); keyed == name("plain.jsonl") || strings.Contains(keyed, "blue") || readFile(t, "../key") != key {
		t.Errorf("the resource is %s", keyed)
	}
}
