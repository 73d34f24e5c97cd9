package capture

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
)

// A Tap is the log of one run among the many that a [Capture]'s command starts.
// The log still arrives wherever the user asked for it.
type Tap struct {
	// Env is what to add to the run's environment.
	Env []string
	// OnStdout or OnStderr says that this stream is the log. The caller must then
	// copy it to Log.
	OnStdout, OnStderr bool
	Log                io.Writer

	backlog *backlog
	stop    func()
}

// StartTap writes the log to log from another goroutine. dir is the [Capture.Dir].
func StartTap(dir string, log io.Writer) (*Tap, error) {
	t := &Tap{backlog: newBacklog(log), stop: func() {}}
	t.Log = t.backlog
	if !userChoseLevel() {
		t.Env = lightLogging()
	}
	path := chosenPath()
	t.OnStdout, t.OnStderr = path == stdoutPath, path == stderrPath
	if t.OnStdout || t.OnStderr {
		return t, nil
	}
	if path == "" || path == filepath.Join(dir, ownLog) {
		path = os.DevNull
	}
	if err := t.readOwnPipe(dir, path); err != nil {
		t.Stop()
		return nil, err
	}
	return t, nil
}

func (t *Tap) readOwnPipe(dir, usersPath string) error {
	// Terraform too opens it for reading, so that a named pipe does not block.
	file, err := os.OpenFile(usersPath, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	users := &lineWriter{file: file}
	t.stop = users.close
	own, err := os.MkdirTemp(dir, "pipe-")
	if err != nil {
		return err
	}
	path := filepath.Join(own, ownLog)
	stopReading, err := readPipe(path, io.MultiWriter(t.backlog, users), false)
	if err != nil {
		return err
	}
	t.Env = append(t.Env, "TF_LOG_PATH="+path)
	t.stop = func() {
		_ = stopReading()
		users.close()
	}
	return nil
}

// Stop is called once, when the run has ended. It returns when all of the log has
// been passed on.
func (t *Tap) Stop() {
	t.stop()
	t.backlog.close()
}

// A lineWriter appends whole lines, since other runs may share the file.
type lineWriter struct {
	file *os.File
	held []byte
}

func (w *lineWriter) Write(chunk []byte) (int, error) {
	whole := bytes.LastIndexByte(chunk, '\n') + 1
	if whole > 0 {
		_, _ = w.file.Write(append(w.held, chunk[:whole]...))
		w.held = w.held[:0]
	}
	w.held = append(w.held, chunk[whole:]...)
	return len(chunk), nil
}

func (w *lineWriter) close() {
	_, _ = w.file.Write(w.held)
	_ = w.file.Close()
}
