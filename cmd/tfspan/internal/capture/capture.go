// Package capture turns on Terraform's logging for one command, and keeps the
// log and the output, both of which hold secrets, where only the user can read
// them.
package capture

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Capture is the files of one command.
type Capture struct {
	// Env is what to add to the command's environment.
	Env []string
	// Stdout and Stderr take a copy of the command's output.
	Stdout, Stderr *Stream
	// LogPath is the file that the log goes to. It is that of Stderr when the
	// user has asked for the log on standard error.
	LogPath string

	dir    string
	before os.FileInfo // of the user's own log file
}

// Start makes a private directory and works out the logging from the variables
// that the user has set.
func Start() (*Capture, error) {
	temp, err := filepath.Abs(os.TempDir()) // a wrapper may change directory
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(temp, "tfspan-")
	if err != nil {
		return nil, err
	}
	c := &Capture{dir: dir}
	if err := c.start(); err != nil {
		return nil, errors.Join(err, c.Remove())
	}
	return c, nil
}

func (c *Capture) start() (err error) {
	c.Stdout, err = newStream(filepath.Join(c.dir, "terraform.out"))
	if err != nil {
		return err
	}
	c.Stderr, err = newStream(filepath.Join(c.dir, "terraform.err"))
	if err != nil {
		return err
	}
	userChoseLevel := slices.ContainsFunc([]string{"TF_LOG", "TF_LOG_CORE", "TF_LOG_PROVIDER"}, isSet)
	if !userChoseLevel {
		c.Env = lightLogging()
	}
	c.LogPath = os.Getenv("TF_LOG_PATH")
	switch {
	case c.LogPath == "" && userChoseLevel, c.LogPath == "/dev/stderr":
		c.LogPath = c.Stderr.Name()
		return nil
	case c.LogPath == "/dev/stdout":
		c.LogPath = c.Stdout.Name()
		return nil
	case c.LogPath == "":
		c.LogPath = filepath.Join(c.dir, "terraform.log")
		c.Env = append(c.Env, "TF_LOG_PATH="+c.LogPath)
	}
	if info, err := os.Stat(c.LogPath); err == nil {
		if !info.Mode().IsRegular() {
			return fmt.Errorf("TF_LOG_PATH is %s, which cannot be read back", c.LogPath)
		}
		c.before = info
		return nil
	}
	log, err := create(c.LogPath) // Terraform would let everyone read it
	if err != nil {
		return err
	}
	return log.Close()
}

// lightLogging keeps every line that makes a span and leaves out the SDK's
// account of each attribute, which is most of a full TRACE log.
func lightLogging() []string {
	env := []string{"TF_LOG=TRACE"}
	if isSet("TF_LOG_SDK") { // the others are its parts
		return env
	}
	for _, entry := range []string{
		"TF_LOG_SDK=WARN", "TF_LOG_SDK_PROTO=TRACE",
		"TF_LOG_SDK_FRAMEWORK=WARN", "TF_LOG_SDK_MUX=WARN", "TF_LOG_SDK_HELPER_SCHEMA=WARN",
	} {
		if name, _, _ := strings.Cut(entry, "="); !isSet(name) {
			env = append(env, entry)
		}
	}
	return env
}

func isSet(name string) bool { return os.Getenv(name) != "" }

func create(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
}

// LogsToStderr reports whether the log is part of the command's standard error.
func (c *Capture) LogsToStderr() bool { return c.LogPath == c.Stderr.Name() }

// OpenLog returns what the command added to the log, and its size.
func (c *Capture) OpenLog() (io.ReadCloser, int64, error) {
	log, err := os.Open(c.LogPath)
	if err != nil {
		return nil, 0, err
	}
	now, err := log.Stat()
	var start int64 // a file that was replaced or has shrunk is new from its start
	if err == nil && os.SameFile(c.before, now) && now.Size() >= c.before.Size() {
		start, err = log.Seek(c.before.Size(), io.SeekStart)
	}
	if err != nil {
		return nil, 0, errors.Join(err, log.Close())
	}
	return log, now.Size() - start, nil
}

// Output returns what the command printed from start on, less any stream that
// is the log.
func (c *Capture) Output(start time.Time) io.Reader {
	var parts []io.Reader
	for _, stream := range []*Stream{c.Stdout, c.Stderr} {
		if stream.Name() != c.LogPath {
			parts = append(parts, stream.since(start), strings.NewReader("\n"))
		}
	}
	return io.MultiReader(parts...)
}

// Keep closes the files and leaves them.
func (c *Capture) Keep() {
	c.Stdout.close()
	c.Stderr.close()
}

// Remove deletes the files. A log at the user's own TF_LOG_PATH stays.
func (c *Capture) Remove() error {
	c.Keep()
	return os.RemoveAll(c.dir)
}
