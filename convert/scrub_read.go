package convert

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"time"

	"github.com/tfspan/tfspan/convert/internal/estate"
	"github.com/tfspan/tfspan/convert/internal/foreign"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/scrub"
)

// A recordSource reads the records of a file: of one log, or of each log in
// Terragrunt's console.
type recordSource struct {
	picker    // for its errors
	file      *lookahead
	kind      *foreign.Kind
	newReader func(io.Reader, *time.Location) *record.Reader
}

func newRecordSource(log io.Reader, opts Options, newReader func(io.Reader, *time.Location) *record.Reader) (*recordSource, error) {
	s := &recordSource{picker: newPicker(opts, nil), file: &lookahead{file: log}, newReader: newReader}
	isConsole := estate.IsConsole(s.file.peek())
	s.kind = foreign.Identify(bytes.NewReader(s.file.head))
	if s.kind.IsOtherFile() {
		return nil, s.notALog()
	}
	if isConsole {
		s.kind = foreign.Console
	}
	return s, nil
}

func (s *recordSource) isConsole() bool { return s.kind == foreign.Console }

func (s *recordSource) notALog() error { return notALog(s.Name, s.kind, s.UI) }

// readLog reads a file that is one log, and reports whether its gzip data ends early.
func (s *recordSource) readLog(take func(*record.Record) error) (truncated bool, err error) {
	var refusal error
	records := s.newReader(s.file.whole(), s.Timezone)
	err = scrub.Each(records, func(rec *record.Record) error {
		refusal = take(rec)
		return refusal
	})
	if err != nil && refusal == nil {
		err = s.errorAt(records.Line(), err)
	}
	return records.Truncated(), err
}

// readConsole calls open for each log of a console, and ended when all their
// records have been taken.
func (s *recordSource) readConsole(open func(*estate.Log) func(*record.Record) error, ended func(*estate.Invocation) error) error {
	table := &recordTable{source: s, open: open, ended: ended}
	defer func() { _ = table.endFeeds() }() // those that an error left open
	err := estate.Deal(s.file.whole(), table)
	if unread, ok := errors.AsType[*estate.ReadError](err); ok {
		return s.errorAt(unread.Line, unread.Err)
	}
	return err
}

// A recordTable is an [estate.Table] that makes records of what is dealt.
type recordTable struct {
	source *recordSource
	open   func(*estate.Log) func(*record.Record) error
	ended  func(*estate.Invocation) error
	feeds  []*feed
}

func (t *recordTable) Open(log *estate.Log) io.Writer {
	f, take := new(feed), t.open(log)
	f.resume, _ = iter.Pull(func(pause func(struct{}) bool) {
		f.pause = pause
		records := t.source.newReader(f, t.source.Timezone)
		if err := scrub.Each(records, take); err != nil {
			f.err = t.source.errorAt(log.InConsole(records.Line()), err)
		}
	})
	t.feeds = append(t.feeds, f)
	return f
}

func (t *recordTable) Idle(log *estate.Log) error { return log.Flush() }

func (t *recordTable) Close(inv *estate.Invocation, _ bool) error {
	for _, log := range inv.Logs {
		_ = log.Flush() // its feed has the same error
	}
	if err := t.endFeeds(); err != nil {
		return err
	}
	return t.ended(inv)
}

func (t *recordTable) endFeeds() (err error) {
	for _, f := range t.feeds {
		f.closed = true
		f.resume()
		err = errors.Join(err, f.err)
	}
	t.feeds = nil
	return err
}

// A feed hands what is written to it to a coroutine that reads it.
type feed struct {
	unread []byte
	closed bool
	err    error
	pause  func(struct{}) bool
	resume func() (struct{}, bool)
}

func (f *feed) Write(p []byte) (int, error) {
	f.unread = p
	f.resume()
	return len(p), f.err
}

func (f *feed) Read(p []byte) (int, error) {
	for len(f.unread) == 0 {
		if f.closed {
			return 0, io.EOF
		}
		f.pause(struct{}{})
	}
	n := copy(p, f.unread)
	f.unread = f.unread[n:]
	return n, nil
}
