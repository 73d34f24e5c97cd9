// Package textfile is the one way in which a log, Terraform's output or a saved
// trace is opened.
package textfile

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxExpansion is the limit on gzip, counted once the text has passed
// expansionGrace. Real logs compress about 20 to 1.
const (
	MaxExpansion   = 200
	expansionGrace = 1 << 30
)

// ErrExpansion is the error for gzip data past [MaxExpansion].
var ErrExpansion = fmt.Errorf("the gzip data expands more than %d-fold, which is past the limit; if it is a real file, unpack it first", MaxExpansion)

// readBytes is how much is asked of the file at a time. A caller that asks for
// as much is spared a copy.
const readBytes = 64 << 10

// Open returns the text of a file, undoing gzip and the encoding that a byte
// order mark announces. Gzip data that ends early gives io.ErrUnexpectedEOF.
func Open(file io.Reader) (io.Reader, error) {
	packed := &counter{Reader: file}
	buffered := bufio.NewReaderSize(packed, readBytes)
	data := buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("damaged gzip data: %w", err)
		}
		data = bufio.NewReader(&expansionLimit{packed, counter{Reader: unpacked}})
	}
	// Every mark starts outside ASCII, and the decoder copies all it is given twice.
	if first, _ := data.Peek(1); len(first) == 1 && first[0] < utf8.RuneSelf {
		return data, nil
	}
	return transform.NewReader(data, unicode.BOMOverride(transform.Nop)), nil
}

type counter struct {
	io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n += int64(n)
	return n, err
}

type expansionLimit struct {
	packed   *counter
	unpacked counter
}

func (l *expansionLimit) Read(p []byte) (int, error) {
	if l.unpacked.n > max(expansionGrace, MaxExpansion*l.packed.n) {
		return 0, ErrExpansion
	}
	return l.unpacked.Read(p)
}
