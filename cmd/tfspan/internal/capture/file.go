package capture

import (
	"errors"
	"io"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/follow"
)

const fileInterval = 100 * time.Millisecond

// followFile copies what is added to a file, until stop is called.
func followFile(path string, to io.Writer) (stop func() error, err error) {
	file, err := follow.FromEnd(path)
	if err != nil {
		return nil, err
	}
	buf := make([]byte, chunkBytes)
	copyNew := func() error {
		for {
			if _, err := io.CopyBuffer(to, file, buf); !errors.Is(err, follow.ErrRestarted) {
				return err
			}
			_, _ = io.WriteString(to, "\n") // what came before may end in half a line
		}
	}
	return repeat(copyNew, func(stopped <-chan struct{}) { nap(fileInterval, stopped) }), nil
}

// repeat reads and waits in turn on another goroutine. Its stop reads once more,
// and returns that read's error.
func repeat(read func() error, wait func(stopped <-chan struct{})) (stop func() error) {
	stopped, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case <-stopped:
				return
			default:
				_ = read() // a fault that lasts is met again by stop
				wait(stopped)
			}
		}
	}()
	return func() error {
		close(stopped)
		<-done
		return read()
	}
}

func nap(length time.Duration, stopped <-chan struct{}) {
	select {
	case <-time.After(length):
	case <-stopped:
	}
}
