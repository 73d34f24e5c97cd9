package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/tfspan/tfspan/internal/textfile"
)

// The limits on input.
const (
	MaxRecordBytes = 64 << 20
	MaxInputBytes  = 32 << 30
)

// The errors for input past a limit.
var (
	ErrRecordTooLong = fmt.Errorf("more than %d MiB of text with no log line in it, which is past the limit for one record", MaxRecordBytes>>20)
	ErrInputTooLong  = fmt.Errorf("the log is longer than the limit of %d GiB; split it between runs", MaxInputBytes>>30)
)

const minReadBytes = 256 << 10

// A source yields the lines of a file as clean UTF-8. It reads only when it has
// no whole line left. Lines are borrowed: the next read overwrites them.
type source struct {
	file io.Reader
	text io.Reader

	buffer  []byte
	block   string // the whole lines in it that are still to come
	dirty   bool   // some of them need cleaning
	partial []byte // the start of the line after them
	err     error  // how the text ended

	number    int   // of the last line
	offset    int64 // of its end
	truncated bool  // the gzip stream ended early
}

// A line is one line of the file, without its ending.
type line struct {
	text     string
	number   int
	from, to int64
	inserted int32 // see [Record.Inserted]
	cut      bool  // it had no newline
	mended   bool  // it is put together by a guess
	form     form
}

// next fills l with the next line, or returns io.EOF.
func (s *source) next(l *line) error {
	for s.block == "" {
		if s.err != nil {
			return s.err
		}
		s.err = s.read()
	}
	end := lineLength(s.block)
	text, rest, whole := s.block[:end], s.block[min(end+1, len(s.block)):], end < len(s.block)
	from := s.offset
	s.number++
	s.offset += int64(len(s.block) - len(rest))
	s.block = rest
	if s.dirty {
		text = clean(text)
	}
	for text != "" && text[len(text)-1] == '\r' {
		text = text[:len(text)-1]
	}
	*l = line{text: text, number: s.number, from: from, to: s.offset, cut: !whole}
	return nil
}

// rest returns the lines after the last as far as they are read, or "" if they
// need cleaning.
func (s *source) rest() string {
	if s.dirty {
		return ""
	}
	return s.block
}

// read reads once, and puts any lines that are now whole in the block.
func (s *source) read() (err error) {
	if s.text == nil {
		s.text, err = textfile.Open(s.file)
		return err
	}
	before := len(s.partial)
	if before < len(s.buffer) {
		s.buffer = s.buffer[:copy(s.buffer, s.partial)]
	}
	s.buffer = slices.Grow(s.buffer, minReadBytes)
	n, err := s.text.Read(s.buffer[before:cap(s.buffer)])
	s.buffer = s.buffer[:before+n]
	whole := 0
	if end := bytes.LastIndexByte(s.buffer[before:], '\n'); end >= 0 {
		whole = before + end + 1
	}
	s.block, s.partial = unsafe.String(&s.buffer[:1][0], whole), s.buffer[whole:]
	s.truncated = errors.Is(err, io.ErrUnexpectedEOF)
	switch {
	case s.truncated || errors.Is(err, io.EOF):
		// What is left is a last line, or a file whose lines all end in carriage returns.
		s.block += strings.ReplaceAll(string(s.partial), "\r", "\n")
		err = io.EOF
	case len(s.partial) >= MaxRecordBytes:
		err = ErrRecordTooLong
	case s.offset > MaxInputBytes:
		err = ErrInputTooLong
	}
	s.dirty = isDirty(s.block)
	return err
}

// ESC[1;32m, ESC]0;titleBEL, ESC(B
var escapeSequence = regexp.MustCompile(`\x1b(?:\[8mha:[^\x1b\n]*|\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|[ -/]*[0-~]?)`)

func isDirty(text string) bool {
	return strings.IndexByte(text, 0) >= 0 || strings.IndexByte(text, '\x1b') >= 0 || strings.Contains(text, "\u00a0") || !utf8.ValidString(text)
}

// clean drops NUL bytes, invalid UTF-8, terminal escapes and the console notes
// that Jenkins hides behind one. It undoes a web page's no-break spaces.
func clean(text string) string {
	text = strings.ToValidUTF8(strings.ReplaceAll(strings.ReplaceAll(text, "\x00", ""), "\u00a0", " "), "")
	if strings.IndexByte(text, '\x1b') >= 0 {
		text = escapeSequence.ReplaceAllLiteralString(text, "")
	}
	return text
}
