package capture

import (
	"bytes"
	"io"
)

// A backlog holds at most backlogChunks of chunkBytes, which is 64 MiB.
const (
	chunkBytes    = 64 << 10
	backlogChunks = 1024
)

// A backlog stands between Terraform and a reader of its log, so that Terraform
// is not held up while the reader is busy, nor after it has failed.
type backlog struct {
	chunks chan []byte
	done   chan struct{}
}

func newBacklog(to io.Writer) *backlog {
	b := &backlog{make(chan []byte, backlogChunks), make(chan struct{})}
	go func() {
		defer close(b.done)
		for chunk := range b.chunks {
			_, _ = to.Write(chunk)
		}
	}()
	return b
}

func (b *backlog) Write(chunk []byte) (int, error) {
	b.chunks <- bytes.Clone(chunk)
	return len(chunk), nil
}

// close returns when all has been passed on.
func (b *backlog) close() {
	close(b.chunks)
	<-b.done
}
