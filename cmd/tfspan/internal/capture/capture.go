// Package capture turns on Terraform's logging for one command, passes the log
// on as it is written, and keeps a copy of the output. Both hold secrets, so
// neither has a name on disk unless the user asks, or the system allows no other way.
package capture

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// ownLog is the name of the log, if the user has not said where it goes.
const ownLog = "terraform.log"

// A Capture is the log and the output of one command.
type Capture struct {
	// Env is what to add to the command's environment.
	Env []string
	// Output takes a copy of what the command prints.
	*Output
	// LogPath is where the log goes. It is the name of Stderr when the user has
	// asked for the log on standard error.
	LogPath string

	dir     string
	keep    bool
	backlog *backlog
	// stopReading returns once all that was logged is in the backlog.
	stopReading func() error
}

// Start works out the logging from the variables that the user has set, and
// writes the log to log from another goroutine. With keep, the files stay.
func Start(log io.Writer, keep bool) (*Capture, error) {
	temp, err := filepath.Abs(os.TempDir()) // a wrapper may change directory
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(temp, "tfspan-")
	if err != nil {
		return nil, err
	}
	c := &Capture{dir: dir, keep: keep, backlog: newBacklog(log), stopReading: func() error { return nil }}
	if err := c.start(); err != nil {
		return nil, errors.Join(err, c.Stop(), c.Remove())
	}
	return c, nil
}

func (c *Capture) start() (err error) {
	c.Output, err = c.NewOutput("terraform")
	if err != nil {
		return err
	}
	if !userChoseLevel() {
		c.Env = lightLogging()
	}
	switch path := chosenPath(); path {
	case stderrPath:
		c.readStream(c.Stderr)
	case stdoutPath:
		c.readStream(c.Stdout)
	case "":
		return c.readOwnLog()
	default:
		return c.readFile(path)
	}
	return nil
}

func (c *Capture) readStream(s *Stream) {
	c.LogPath, s.log = s.Name(), c.backlog
	if !c.keep {
		s.copy = io.Discard
	}
}

func (c *Capture) readOwnLog() error {
	path := filepath.Join(c.dir, ownLog)
	c.Env = append(c.Env, "TF_LOG_PATH="+path)
	if c.keep {
		return c.readFile(path)
	}
	stop, err := readPipe(path, c.backlog, true)
	if err != nil {
		return c.readFile(path)
	}
	c.LogPath, c.stopReading = path, stop
	return nil
}

func (c *Capture) readFile(path string) error {
	if info, err := os.Stat(path); err != nil {
		log, err := create(path) // Terraform would let everyone read it
		if err != nil {
			return err
		}
		_ = log.Close()
	} else if !info.Mode().IsRegular() {
		return fmt.Errorf("TF_LOG_PATH is %s, which cannot be read back", path)
	}
	stop, err := followFile(path, c.backlog)
	if err == nil {
		c.LogPath, c.stopReading = path, stop
	}
	return err
}

func create(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
}

// LogsToStderr reports whether the log is part of the command's standard error.
func (c *Capture) LogsToStderr() bool { return c.LogPath == c.Stderr.Name() }

// OwnsLog reports whether the log goes to no place of the user's.
func (c *Capture) OwnsLog() bool { return c.LogPath == filepath.Join(c.dir, ownLog) }

// Dir returns a private directory that goes when the capture does.
func (c *Capture) Dir() string { return c.dir }

// Stop is called once, when the command has ended. It returns when all of the
// log has been passed on.
func (c *Capture) Stop() error {
	defer c.backlog.close()
	return c.stopReading()
}

// Remove deletes the files. A log at the user's own TF_LOG_PATH stays.
func (c *Capture) Remove() error {
	c.Close()
	return os.RemoveAll(c.dir)
}
