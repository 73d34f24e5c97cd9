//go:build unix

// Package standby keeps a shell ready to take over a pipe if tfspan is killed,
// so that the pipe's writer is neither blocked nor broken.
package standby

import (
	"io"
	"os"
	"os/exec"
	"syscall"
)

// A Standby is an idle shell. It is in a session of its own and ignores the
// signals that stop a job, so it outlasts the job's process group.
type Standby struct {
	shell    *exec.Cmd
	lifeline io.Closer // the system closes it when we die
}

const script = `trap '' HUP INT QUIT TERM; read -r line; "$CAT" <&3; [ -z "$DIR" ] || rm -rf -- "$DIR"`

// Start returns a standby that will copy from to to, or discard it if to is nil,
// and then delete dir, unless that is "".
func Start(from, to *os.File, dir string) (*Standby, error) {
	cat, err := exec.LookPath("cat")
	if err != nil {
		cat, err = exec.LookPath("/bin/cat")
	}
	if err != nil {
		return nil, err
	}
	shell := exec.Command("/bin/sh", "-c", script)
	shell.Env = []string{"CAT=" + cat, "DIR=" + dir, "PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	shell.ExtraFiles, shell.SysProcAttr = []*os.File{from}, &syscall.SysProcAttr{Setsid: true}
	if to != nil {
		shell.Stdout = to
	}
	lifeline, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := shell.Start(); err != nil {
		return nil, err
	}
	return &Standby{shell, lifeline}, nil
}

// Dismiss ends a standby that is not needed.
func (s *Standby) Dismiss() {
	_ = s.shell.Process.Kill()
	_ = s.shell.Wait()
}

// TakeOver sets the standby to work now, and does not wait for it.
func (s *Standby) TakeOver() {
	_ = s.lifeline.Close()
	go func() { _ = s.shell.Wait() }()
}
