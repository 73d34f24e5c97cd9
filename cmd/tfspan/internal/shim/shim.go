// Package shim puts tfspan between a command and each Terraform that it starts, so
// that runs which go at once each have a log, an output and a status of their own.
//
// A shim is a link to tfspan with the name of the program that it stands in for.
// Started as one, tfspan runs that program and reports to the tfspan that made the
// link. They are laid out in a private directory:
//
//	tfspan-123/socket      where shims report
//	tfspan-123/relay       → tfspan, under the name that a shim goes on with
//	tfspan-123/bin/tofu    → tfspan; bin is first in PATH
//	tfspan-123/bin/.tofu   → the real program
//	tfspan-123/bin-1/tofu  → tfspan, for a program that was named by its path
package shim

import (
	"encoding/gob"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"time"
)

const (
	socketName = "socket"
	relayName  = "relay"
	pathFolder = "bin"
	// folderVariable finds pathFolder for a shim that was given another PATH.
	folderVariable = "TFSPAN_SHIMS"
)

// A Start is what a shim says first.
type Start struct {
	Dir string // the working directory, after -chdir
	// Command is one of Terraform's, such as "apply", or "".
	Command     string
	Traceparent string
	// DetailedExitCode says that 2 is the status of a plan with changes.
	DetailedExitCode bool
}

// An End is what a shim says last, unless it is killed.
type End struct {
	Start, End time.Time
	Status     int
}

// A Report is one message from a shim. It has one field set.
type Report struct {
	Start               *Start
	Log, Stdout, Stderr []byte
	Signalled           bool
	End                 *End
}

// A Set is the shims of one command.
type Set struct {
	dir, self string
	folders   int
	listener  *net.UnixListener
	accepting chan struct{} // closed when no more are accepted

	open  sync.Map // of net.Conn
	tasks sync.WaitGroup
}

// Install makes shims in dir for whichever of tofu and terraform PATH has. Each
// run gets a goroutine that calls receive, whose next fails once the shim has gone.
// The shim does not exit until its End has been read.
func Install(dir string, receive func(next func() (Report, error))) (*Set, error) {
	if runtime.GOOS == "windows" {
		return nil, errors.ErrUnsupported
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	s := &Set{dir: dir, self: self, accepting: make(chan struct{})}
	if err := os.Symlink(self, filepath.Join(dir, relayName)); err != nil {
		return nil, err
	}
	err = within(dir, func() (err error) {
		s.listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: socketName})
		return err
	})
	if err != nil {
		return nil, err
	}
	s.listener.SetUnlinkOnClose(false)
	s.StandIn("tofu")
	s.StandIn("terraform")
	go s.accept(receive)
	return s, nil
}

// within is for naming the socket, whose path may have only about 100 bytes. It
// changes the directory of the whole process, so it is called before other work.
func within(dir string, work func() error) error {
	back, err := os.Getwd()
	if err != nil {
		return err
	}
	if err := os.Chdir(dir); err != nil {
		return err
	}
	return errors.Join(work(), os.Chdir(back))
}

// Env returns what to add to the command's environment.
func (s *Set) Env() []string {
	folder := filepath.Join(s.dir, pathFolder)
	if os.Getenv("PATH") == "" {
		return nil
	}
	return []string{"PATH=" + folder + string(filepath.ListSeparator) + os.Getenv("PATH"), folderVariable + "=" + folder}
}

// StandIn makes a shim for a program, and returns what to start in its place. A
// program that is not there stays as it is, so that it is missed in the same way.
func (s *Set) StandIn(program string) string {
	target, err := exec.LookPath(program)
	if err != nil {
		return program
	}
	name := filepath.Base(program)
	folder, standIn := filepath.Join(s.dir, pathFolder), program
	if name != program {
		s.folders++
		folder += "-" + strconv.Itoa(s.folders)
		standIn = filepath.Join(folder, name)
	}
	if os.MkdirAll(folder, 0o700) != nil ||
		os.Symlink(target, filepath.Join(folder, "."+name)) != nil ||
		os.Symlink(s.self, filepath.Join(folder, name)) != nil {
		return program
	}
	return standIn
}

func (s *Set) accept(receive func(next func() (Report, error))) {
	defer close(s.accepting)
	for {
		conn, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // out of file descriptors, until another run ends
			time.Sleep(10 * time.Millisecond)
			continue
		}
		s.open.Store(conn, nil)
		s.tasks.Go(func() {
			defer s.open.Delete(conn)
			defer conn.Close()
			receive(reportsOf(conn))
		})
	}
}

func reportsOf(conn io.ReadCloser) (next func() (Report, error)) {
	decoder := gob.NewDecoder(conn)
	return func() (r Report, err error) {
		err = decoder.Decode(&r)
		if r.End != nil {
			_ = conn.Close()
		}
		return r, err
	}
}

// Close is called when the command has ended, and returns when every receive has.
// A run that the command left behind goes on unheard.
func (s *Set) Close() {
	_ = s.listener.Close()
	<-s.accepting
	for conn := range s.open.Range {
		_ = conn.(net.Conn).Close()
	}
	s.tasks.Wait()
}
