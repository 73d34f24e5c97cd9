//go:build unix

package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/tfspan/tfspan/spans"
)

// A process is tfspan running in a session of its own.
type process struct {
	*exec.Cmd
	terminal *os.File // nil under a CI runner
	mu       sync.Mutex
	printed  strings.Builder
}

func (j *process) Write(data []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.printed.Write(data)
}

func (j *process) output() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.printed.String()
}

func startJob(t *testing.T, onTerminal bool, args ...string) *process {
	return startProcess(t, onTerminal, tfspanProcess(t, args...))
}

func startProcess(t *testing.T, onTerminal bool, cmd *exec.Cmd) *process {
	j := &process{Cmd: cmd}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the job printed:\n%.4000s", j.output())
		}
	})
	j.Cancel = func() error { return syscall.Kill(-j.Process.Pid, syscall.SIGKILL) }
	if !onTerminal {
		j.Stdout, j.Stderr, j.SysProcAttr = j, j, &syscall.SysProcAttr{Setsid: true}
		check(t, j.Start())
		return j
	}
	var err error
	j.terminal, err = pty.StartWithSize(j.Cmd, &pty.Winsize{Rows: 40, Cols: 123})
	check(t, err)
	t.Cleanup(func() { j.terminal.Close() })
	go func() { _, _ = io.Copy(j, j.terminal) }()
	return j
}

func (j *process) await(t *testing.T, text string) {
	t.Helper()
	eventually(t, strconv.Quote(text), func() bool { return strings.Contains(j.output(), text) })
}

func (j *process) press(t *testing.T, keys string) {
	_, err := j.terminal.WriteString(keys)
	check(t, err)
}

func (j *process) wantStatus(t *testing.T, status int) {
	t.Helper()
	_ = j.Wait()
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
	check(t, silent.(*net.TCPListener).SetDeadline(time.Now().Add(time.Minute)))
	conn, err := silent.Accept()
	check(t, err)
	defer conn.Close()
	check(t, j.Process.Signal(syscall.SIGINT))
	j.wantStatus(t, 3)
	if saved, _ := filepath.Glob("tfspan-*.jsonl"); len(saved) != 1 {
		t.Errorf("saved %v", saved)
	}
}
