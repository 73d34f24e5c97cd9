package convert

import (
	"errors"
	"io"
	"iter"
	"sync"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/tree"
)

// A Stream converts a log that is still being written, and can show the run in
// progress at any moment. Its methods may be called from several goroutines.
type Stream struct {
	mu         sync.Mutex
	conversion *conversion
	records    *record.Reader
	parser     event.Parser
	ended      []*Run // since the last call of Ended
	err        error  // why no more is converted

	// The reader pulls its bytes, so it runs as a coroutine that pauses whenever
	// it has used up those that were written.
	unread []byte
	closed bool
	resume func() (struct{}, bool)
}

// NewStream returns a stream that converts what is written to it as [Runs]
// would, but for Terragrunt's console, of which it takes one unit's at a time.
// It reads opts.UI and opts.Process only when their run ends, so a
// caller can fill them in before Close. The caller must call Close.
func NewStream(opts Options) *Stream {
	s := new(Stream)
	s.conversion = newConversion(newPicker(opts, func(run *Run) bool {
		s.ended = append(s.ended, run)
		return true
	}))
	s.resume, _ = iter.Pull(func(pause func(struct{}) bool) {
		s.records = event.NewReader(streamInput{s, pause}, opts.Timezone)
		for rec := new(record.Record); s.err == nil; {
			if err := s.records.Read(rec); err != nil {
				s.err = s.conversion.end(endOf(s.records, err))
			} else {
				s.err = s.conversion.add(new(s.parser.Parse(rec)))
			}
		}
	})
	return s
}

type streamInput struct {
	*Stream
	pause func(struct{}) bool
}

func (in streamInput) Read(p []byte) (int, error) {
	for len(in.unread) == 0 {
		if in.closed {
			return 0, io.EOF
		}
		in.pause(struct{}{})
	}
	n := copy(p, in.unread)
	in.unread = in.unread[n:]
	return n, nil
}

// Write converts the next bytes of the log, which may end anywhere. After an
// error nothing more is converted.
func (s *Stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return 0, io.ErrClosedPipe
	}
	s.unread = p
	s.resume()
	s.unread = nil
	if err := failure(s.err); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Close ends the log, and with it the last run. It returns the error that
// [Runs] would have yielded.
func (s *Stream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.resume()
	return failure(s.err)
}

// Ended returns the picked runs that have ended since it was last called. No
// line marks the end of a run, so one ends when the next begins or at Close. One
// that is unfinished waits until the next ends, which may show them to be interleaved.
func (s *Stream) Ended() []*Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	ended := s.ended
	s.ended = nil
	return ended
}

// Snapshot returns the run in progress as [Runs] would give it if the log ended
// after its last whole line, or nil if there is none. ui is Terraform's output
// so far, and may be nil.
//
// A snapshot changes nothing that the stream gives later. Like any trace, it
// has ids that are a hash of its content, so it shares none with a later one.
func (s *Stream) Snapshot(ui io.Reader) (run *Run, err error) {
	return s.snapshot(ui, func(*conversion) {})
}

// Glance is a cheaper [Stream.Snapshot], for a display of the phase in progress.
// Earlier phases have no resources or RPCs, and no span has an id, so the trace
// is not one to save or send.
func (s *Stream) Glance(ui io.Reader) (*Run, error) { return s.snapshot(ui, sketch) }

func sketch(c *conversion) {
	c.run.ForgetEarlierTypes()
	c.build = tree.Sketch
}

func (s *Stream) snapshot(ui io.Reader, simplify func(*conversion)) (run *Run, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.records == nil || s.err != nil {
		return nil, failure(s.err)
	}
	c, parser := *s.conversion, s.parser
	c.decoder, c.run = c.decoder.Clone(), c.run.Clone()
	c.build = tree.Build // it shares events, and the runs that are held, with the stream
	simplify(&c)
	c.Run, c.UI, c.Process = LastRun, ui, nil
	c.yield = func(last *Run) bool {
		run = last
		return false
	}
	for _, rec := range s.records.Unfinished() {
		if err := c.add(new(parser.Parse(&rec))); err != nil {
			return nil, err
		}
	}
	if err := failure(c.end(endOf(s.records, io.EOF))); !errors.Is(err, ErrNotALog) {
		return run, err
	}
	return nil, nil
}
