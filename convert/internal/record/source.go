package record

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on input. Real logs compress about 20 to 1.
const (
	MaxRecordBytes = 64 << 20
	MaxInputBytes  = 32 << 30
	MaxExpansion   = 200     // of gzip, counted once the output has passed expansionGrace
	expansionGrace = 1 << 30 // bytes
	blockBytes     = 256 << 10
)

// The errors for input past a limit.
var (
	ErrRecordTooLong = fmt.Errorf("more than %d MiB of text with no log line in it, which is past the limit for one record", MaxRecordBytes>>20)
	ErrInputTooLong  = fmt.Errorf("the log is longer than the limit of %d GiB; split it between runs", MaxInputBytes>>30)
	ErrExpansion     = fmt.Errorf("the gzip data expands more than %d-fold, which is past the limit; if it is a real log, unpack it first", MaxExpansion)
)

// A source yields the input as blocks of whole lines of clean UTF-8.
type source struct {
	file      countingReader
	text      io.Reader
	buf       []byte // the start of a line that the last block did not hold
	size      int64  // bytes of text so far
	truncated bool   // the gzip stream ended early
}

type countingReader struct {
	io.Reader
	n int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n += int64(n)
	return n, err
}

func (s *source) open() error {
	buffered := bufio.NewReaderSize(&s.file, 64<<10)
	var data io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return fmt.Errorf("damaged gzip data: %w", err)
		}
		data = unzipped
	}
	s.text = transform.NewReader(data, unicode.BOMOverride(transform.Nop))
	s.buf = make([]byte, 0, blockBytes)
	return nil
}

// next returns the next block, or io.EOF. Only the last block can lack its
// final newline.
func (s *source) next() (string, error) {
	if s.text == nil {
		if err := s.open(); err != nil {
			return "", err
		}
	}
	for {
		atEnd, err := s.fill()
		if err != nil {
			return "", err
		}
		end := len(s.buf)
		if !atEnd {
			end = bytes.LastIndexByte(s.buf, '\n') + 1
		}
		switch {
		case end > 0:
			block := clean(string(s.buf[:end]))
			s.buf = s.buf[:copy(s.buf, s.buf[end:])]
			return block, nil
		case atEnd:
			return "", io.EOF
		case len(s.buf) >= MaxRecordBytes:
			return "", ErrRecordTooLong
		}
		s.buf = append(make([]byte, 0, 2*cap(s.buf)), s.buf...)
	}
}

// fill reads until the buffer is full or the input ends.
func (s *source) fill() (atEnd bool, err error) {
	for len(s.buf) < cap(s.buf) && err == nil {
		var n int
		n, err = s.text.Read(s.buf[len(s.buf):cap(s.buf)])
		s.buf = s.buf[:len(s.buf)+n]
		s.size += int64(n)
	}
	switch {
	case s.size > MaxInputBytes:
		return false, ErrInputTooLong
	case s.size > expansionGrace && s.size > MaxExpansion*s.file.n:
		return false, ErrExpansion
	case errors.Is(err, io.ErrUnexpectedEOF):
		s.truncated = true
		return true, nil
	case errors.Is(err, io.EOF):
		return true, nil
	}
	return false, err
}

// ESC[1;32m, ESC]0;titleBEL, ESC(B
var escapeSequence = regexp.MustCompile(`\x1b(?:\[8mha:[^\x1b\n]*|\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|[ -/]*[0-~]?)`)

// clean drops NUL bytes, invalid UTF-8, terminal escapes and the console notes
// that Jenkins hides behind one. It undoes a web page's no-break spaces, and
// line ends that are all carriage returns.
func clean(block string) string {
	block = strings.ReplaceAll(strings.ReplaceAll(block, "\x00", ""), "\u00a0", " ")
	if !strings.Contains(block, "\n") {
		block = strings.ReplaceAll(block, "\r", "\n")
	}
	if !utf8.ValidString(block) {
		block = strings.ToValidUTF8(block, "")
	}
	if strings.IndexByte(block, '\x1b') >= 0 {
		block = escapeSequence.ReplaceAllLiteralString(block, "")
	}
	return block
}
