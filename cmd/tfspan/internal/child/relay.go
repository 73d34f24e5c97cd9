package child

import (
	"bytes"
	"io"
	"os"
	"time"
)

// Once the command has exited, a process that it left behind may hold its
// output open. A relay then waits for lingerTime in all and passes on at most
// lingerBytes, which is more than a pipe holds of the command's own output.
const (
	lingerTime  = 500 * time.Millisecond
	lingerBytes = 2 << 20
)

// A relay passes one of the command's streams on and copies it.
type relay struct {
	childEnd, ourEnd *os.File
	to, copy         io.Writer
	stopResizing     func()
	dismissStandby   func()
	err              error
}

// newRelay gives the command a terminal if to is one, so that it wraps and
// colours its output as it would have.
func newRelay(to, copyTo io.Writer, aside *Aside) (r *relay, err error) {
	r = &relay{to: to, copy: copyTo, stopResizing: func() {}, dismissStandby: func() {}}
	r.openTerminal()
	if r.ourEnd == nil {
		r.ourEnd, r.childEnd, err = os.Pipe()
	}
	if err != nil {
		return nil, err
	}
	r.startStandby()
	r.to = aside.beside(to)
	return r, nil
}

func (r *relay) close() {
	r.stopResizing()
	r.dismissStandby()
	_ = r.childEnd.Close()
	_ = r.ourEnd.Close()
}

// run is called once the command has started.
func (r *relay) run(exited <-chan struct{}) {
	_ = r.childEnd.Close()
	// A goroutine reads because not every system can interrupt a read.
	chunks, done := make(chan []byte), make(chan struct{})
	defer close(done)
	go r.read(chunks, done)

	for running := true; running; {
		select {
		case chunk, ok := <-chunks:
			if !ok {
				return
			}
			if err := r.pass(chunk); err != nil {
				return
			}
		case <-exited:
			running = false
		}
	}
	r.linger(chunks)
}

// linger passes on what comes after the command has exited. Time spent writing
// to a slow reader does not count.
func (r *relay) linger(chunks <-chan []byte) {
	for wait, room := lingerTime, lingerBytes; room > 0; {
		began := time.Now()
		select {
		case chunk, ok := <-chunks:
			if !ok {
				return
			}
			wait, room = wait-time.Since(began), room-len(chunk)
			if err := r.pass(chunk); err != nil {
				return
			}
		case <-time.After(wait):
			return
		}
	}
}

func (r *relay) read(chunks chan<- []byte, done <-chan struct{}) {
	defer close(chunks)
	buf := make([]byte, 64<<10)
	for {
		n, err := r.ourEnd.Read(buf)
		if err != nil { // a terminal ends with EIO rather than EOF
			return
		}
		select {
		case chunks <- bytes.Clone(buf[:n]):
		case <-done:
			return
		}
	}
}

// pass fails only when our reader has gone. The command's then goes too, as it
// would have without us.
func (r *relay) pass(chunk []byte) error {
	_, _ = r.copy.Write(chunk)
	_, err := r.to.Write(chunk)
	if isClosedPipe(err) {
		r.dismissStandby()
		_ = r.ourEnd.Close()
		return err
	}
	if r.err == nil {
		r.err = err
	}
	return nil
}
