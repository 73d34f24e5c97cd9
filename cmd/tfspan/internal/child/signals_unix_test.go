//go:build unix

package child

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"testing"

	"github.com/creack/pty"
)

// The test binary stands in for tfspan and for its command. Both write what
// happens to them, a line each, to eventsFD.
const (
	asParent, asCommand = "as-parent", "as-command"
	eventsFD, resumeFD  = 3, 4
)

// marker is sent to the command to learn that it has seen every earlier signal.
// Of pending signals, those with lower numbers are delivered first.
const marker = syscall.SIGVTALRM

func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case asParent:
		actAsParent(os.NewFile(eventsFD, "events"), os.NewFile(resumeFD, "resume"))
	case asCommand:
		actAsCommand(os.NewFile(eventsFD, "events"))
	default:
		os.Exit(m.Run())
	}
}

// actAsParent lets a signal settle until the test says so, not for settleTime.
func actAsParent(events io.Writer, resume io.Reader) {
	notified, _ := Notify()
	signals := make(chan os.Signal, 8)
	go func() {
		for received := range notified {
			signals <- received
			fmt.Fprintln(events, "queued")
		}
	}()
	f := newForwarder()
	f.settle = func() {
		fmt.Fprintln(events, "settling")
		_, _ = resume.Read(make([]byte, 1))
	}
	f.handled = func() { fmt.Fprintln(events, "handled") }
	c := Command{
		Args: []string{os.Args[0], asCommand}, Signals: signals, Signalled: func() { fmt.Fprintln(events, "signalled") }, Aside: NewAside(os.Stderr),
		Stdout: os.Stdout, Stderr: os.Stderr, StdoutCopy: io.Discard, StderrCopy: io.Discard,
	}
	result, err := c.run(f)
	fmt.Fprintln(events, "ended", result.Status, err)
}

func actAsCommand(events io.Writer) {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, marker)
	fmt.Fprintln(events, os.Getpid())
	for received := range signals {
		fmt.Fprintln(events, received)
	}
}

// A parent is a process that runs a command, in a process group of their own.
type parent struct {
	*testing.T
	pid, commandPID  int
	terminal, resume *os.File // terminal is nil under a CI runner
	events           *bufio.Scanner
	seen             map[string]int
}

func startParent(t *testing.T, onTerminal bool) *parent {
	p := &parent{T: t, seen: map[string]int{}}
	events, eventsEnd := p.pipe()
	resumeEnd, resume := p.pipe()
	p.events, p.resume = bufio.NewScanner(events), resume

	cmd := exec.CommandContext(t.Context(), os.Args[0], asParent)
	cmd.ExtraFiles = []*os.File{eventsEnd, resumeEnd}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if onTerminal {
		terminal, err := pty.Start(cmd)
		p.check(err)
		p.terminal = terminal
		t.Cleanup(func() { terminal.Close() })
	} else {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		p.check(cmd.Start())
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	commandPID, err := strconv.Atoi(p.next())
	p.check(err)
	p.pid, p.commandPID = cmd.Process.Pid, commandPID
	return p
}

func (p *parent) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *parent) pipe() (r, w *os.File) {
	r, w, err := os.Pipe()
	p.check(err)
	p.Cleanup(func() { _ = errors.Join(r.Close(), w.Close()) })
	return r, w
}

func (p *parent) write(file *os.File, text string) {
	_, err := file.WriteString(text)
	p.check(err)
}

func (p *parent) next() string {
	p.Helper()
	if more := p.events.Scan(); !more {
		p.Fatalf("%v, after %v", p.events.Err(), p.seen)
	}
	return p.events.Text()
}

// await returns once an event has happened so many times in all.
func (p *parent) await(event string, times int) {
	p.Helper()
	for p.seen[event] < times {
		p.seen[p.next()]++
	}
}

func TestASignalReachesTheCommandOnce(t *testing.T) {
	for name, test := range map[string]struct {
		onTerminal bool
		signal     syscall.Signal
		targets    []string
	}{
		"Ctrl-C":                {true, syscall.SIGINT, []string{"terminal"}},
		"kill on a terminal":    {true, syscall.SIGINT, []string{"pid"}},
		"SIGINT to the parent":  {false, syscall.SIGINT, []string{"pid"}},
		"SIGINT to the group":   {false, syscall.SIGINT, []string{"group"}},
		"SIGTERM to the parent": {false, syscall.SIGTERM, []string{"pid"}},
		"SIGTERM to the group":  {false, syscall.SIGTERM, []string{"group"}},
		"both, as timeout does": {false, syscall.SIGTERM, []string{"pid", "group"}},
	} {
		t.Run(name, func(t *testing.T) {
			p, arrival := startParent(t, test.onTerminal), test.signal.String()
			for round := 1; round <= 2; round++ { // a deliberate second one gets through too
				for _, target := range test.targets {
					queued := p.seen["queued"]
					switch target {
					case "terminal":
						p.write(p.terminal, "\x03")
					case "group":
						p.check(syscall.Kill(-p.pid, test.signal))
					case "pid":
						p.check(syscall.Kill(p.pid, test.signal))
					}
					p.await("queued", queued+1)
					if target != "pid" {
						p.await(arrival, round) // or an echo could merge with it
					}
				}
				p.await("settling", round)
				p.write(p.resume, "\n")
				p.await("handled", round)
				p.await(arrival, round)
				p.check(syscall.Kill(p.commandPID, marker))
				p.await(marker.String(), round)
				if p.seen[arrival] != round || p.seen["settling"] != round || p.seen["signalled"] != round {
					t.Fatalf("after %d of them: %v", round, p.seen)
				}
			}
			p.check(syscall.Kill(p.commandPID, syscall.SIGKILL))
			p.await("ended 137 <nil>", 1)
		})
	}
}
