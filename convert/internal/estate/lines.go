// Package estate deals the console of a Terragrunt run over many units out into a
// log for each unit, and reads what Terragrunt itself says of them: which there
// are, what each depends on, and when it began and ended.
//
// A unit's log is still in Terragrunt's format, which package record undoes.
package estate

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/internal/textfile"
)

// A line is one line of a console, without colour.
type line struct {
	text   string
	number int
	cut    bool // the console ends inside it
	record.Message
	isMessage bool
}

// A scanner reads the lines of a console.
type scanner struct {
	line
	lines     *bufio.Scanner
	bytes     int64
	truncated bool // the gzip data ended early
	err       error
	// skipsChunks leaves out the Text of what JSON relays, which is slow to decode.
	skipsChunks bool
}

func newScanner(file io.Reader, maxLine int) *scanner {
	text, err := textfile.Open(file)
	s := &scanner{lines: bufio.NewScanner(text), err: err}
	s.lines.Buffer(make([]byte, 64<<10), maxLine)
	lineEnd := byte('\n')
	s.lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := bytes.IndexByte(data, lineEnd)
		if end < 0 && s.bytes == 0 && (atEOF || len(data) >= maxLine) { // the file has no line feed
			lineEnd, end = '\r', bytes.IndexByte(data, '\r')
		}
		if end < 0 && (!atEOF || len(data) == 0) {
			return 0, nil, nil
		}
		s.cut = end < 0
		if s.cut {
			end = len(data)
		}
		n := min(end+1, len(data))
		s.bytes += int64(n)
		return n, data[:end], nil
	})
	return s
}

func (s *scanner) scan() bool {
	if s.bytes > record.MaxInputBytes {
		s.err = record.ErrInputTooLong
	}
	if s.err != nil {
		return false
	}
	if !s.lines.Scan() {
		switch err := s.lines.Err(); {
		case errors.Is(err, io.ErrUnexpectedEOF):
			s.truncated = true
		case errors.Is(err, bufio.ErrTooLong):
			s.err = record.ErrRecordTooLong
		default:
			s.err = err
		}
		return false
	}
	s.number++
	s.text = strings.TrimRight(record.Clean(s.lines.Text()), "\r")
	s.Message, s.isMessage = record.FindMessage(s.wanted())
	if !s.isMessage && strings.HasPrefix(s.text, "[") {
		s.readOldPrefix()
	}
	return true
}

func (s *scanner) wanted() string {
	if s.skipsChunks && strings.HasSuffix(s.text, `"}`) {
		if head, _, ok := strings.Cut(s.text, `"msg":"`); ok && strings.Contains(head, `"tf-path":`) && strings.Contains(head, `"working-dir":`) {
			return head + `"msg":""}`
		}
	}
	return s.text
}

// Before it had log formats, Terragrunt could put the unit before each line.
//
//	[/live/network] 2023-06-01T14:02:31.118Z [INFO]  Terraform version: 1.5.0
var oldPrefix = regexp.MustCompile(`^\[(/[^\]]+)\](?: |$)`)

func (s *scanner) readOldPrefix() {
	if match := oldPrefix.FindStringSubmatch(s.text); match != nil {
		s.text = s.text[len(match[0]):]
		s.Message, s.isMessage = record.Message{Text: s.text, Unit: match[1], Relayed: true}, true
	}
}

// cacheFolder is where Terragrunt copies a unit's code to run it.
const cacheFolder = ".terragrunt-cache"

// labelOf tidies a unit's path as Terragrunt wrote it. The folder in which
// Terragrunt was started is ".".
func labelOf(unit string) string {
	unit, _, _ = strings.Cut(strings.ReplaceAll(unit, `\`, "/"), cacheFolder)
	return path.Clean(unit)
}

// /live/network, C:/live/network
func isAbsolute(label string) bool {
	return strings.HasPrefix(label, "/") || len(label) > 2 && label[1:3] == ":/"
}
