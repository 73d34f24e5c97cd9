//go:build unix

package capture

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/standby"
)

// A pipe of pipeBytes is emptied every pipeInterval, which costs far less than
// waking for each line and allows 50 MB a second.
const (
	pipeBytes    = 1 << 20
	pipeInterval = 20 * time.Millisecond
)

// readPipe makes path a named pipe, so that the log never reaches the disk, and
// copies from it until stop is called. Only a pipe that is alone is enlarged,
// since Linux limits what all of a user's pipes hold together.
//
// Terraform opens its log for reading too, so with us gone it would not get an
// error but block once the pipe was full. A standby then empties the pipe until
// its last writer has gone, and deletes the directory.
func readPipe(path string, to io.Writer, alone bool) (stop func() error, err error) {
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return nil, err
	}
	var undo []func()
	release := func() {
		for _, step := range undo {
			step()
		}
	}
	defer func() {
		if err != nil {
			_ = os.Remove(path)
			release()
		}
	}()
	reader, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	undo = append(undo, func() { _ = unix.Close(reader) })
	bell, ring, err := os.Pipe() // closing ring ends a wait
	if err != nil {
		return nil, err
	}
	undo = append(undo, func() { _, _ = bell.Close(), ring.Close() })
	drainer, err := startDrainer(path)
	if err != nil {
		return nil, err
	}
	// The command inherits this writer, so the pipe lasts as long as a script does.
	// A Terraform that could not open it would print its log on standard error.
	writer, err := unix.Open(path, unix.O_WRONLY, 0)
	if err != nil {
		drainer.Dismiss()
		return nil, err
	}
	undo = append(undo, func() { _ = unix.Close(writer) }, drainer.TakeOver) // for what the command leaves running

	wait := func(stopped <-chan struct{}) { nap(pipeInterval, stopped) }
	if roomy := alone && enlarge(reader); !roomy {
		wait = func(<-chan struct{}) {
			_, _ = unix.Poll([]unix.PollFd{{Fd: int32(reader), Events: unix.POLLIN}, {Fd: int32(bell.Fd()), Events: unix.POLLIN}}, int(pipeInterval.Milliseconds()))
		}
	}
	buf := make([]byte, chunkBytes)
	stopReading := repeat(func() error { return empty(reader, to, buf) }, wait)
	return func() error {
		defer release()
		_ = ring.Close()
		return stopReading()
	}, nil
}

func startDrainer(path string) (*standby.Standby, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	err = unix.SetNonblock(fd, false)
	pipe := os.NewFile(uintptr(fd), path)
	defer pipe.Close()
	if err != nil {
		return nil, err
	}
	return standby.Start(pipe, nil, filepath.Dir(path))
}

// empty copies what the pipe holds. It returns even if a writer never pauses.
func empty(pipe int, to io.Writer, buf []byte) error {
	for copied := 0; copied < 2*pipeBytes; {
		n, err := unix.Read(pipe, buf)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case errors.Is(err, unix.EAGAIN), n == 0:
			return nil
		case err != nil:
			return err
		}
		_, _ = to.Write(buf[:n])
		copied += n
	}
	return nil
}
