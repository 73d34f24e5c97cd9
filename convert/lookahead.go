package convert

import (
	"bytes"
	"io"
)

// A lookahead lets the start of a file be read several times.
type lookahead struct {
	file io.Reader
	head []byte
	err  error // with which the file ended
}

// peek returns a reader from the start, and keeps what it reads.
func (l *lookahead) peek() io.Reader {
	return io.MultiReader(bytes.NewReader(l.head), readerFunc(func(p []byte) (n int, err error) {
		if l.err == nil {
			n, l.err = l.file.Read(p)
			l.head = append(l.head, p[:n]...)
		}
		return n, l.err
	}))
}

// whole returns the last reader from the start.
func (l *lookahead) whole() io.Reader {
	rest := l.file
	if l.err != nil {
		rest = readerFunc(func([]byte) (int, error) { return 0, l.err })
	}
	return io.MultiReader(bytes.NewReader(l.head), rest)
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
