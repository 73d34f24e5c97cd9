package convert

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/estate"
	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/scrub"
)

// ScrubOptions are the choices of [Scrub].
type ScrubOptions struct {
	// Name is what errors call the log, usually its path.
	Name string
	// UI is Terraform's own output for the last run, human or -json. It is
	// scrubbed too, and goes at the end of the log. It may be nil.
	UI io.Reader
	// Key makes the pseudonyms: one key gives a name the same one in every log.
	// Nil means a random key, which is not kept.
	Key []byte
	// KeepNames keeps addresses as they are, with their instance keys.
	KeepNames bool
}

func (o ScrubOptions) withKey() ScrubOptions {
	if len(o.Key) == 0 {
		o.Key = []byte(rand.Text())
	}
	return o
}

// Scrubbed says what became of a log's records.
type Scrubbed struct {
	Kept    int // with their fixed words, and pseudonyms for names and ids
	Calls   int // of those, the requests to an API
	Timed   int // of which only the time was kept
	Dropped int
	Output  int // the lines of Terraform's own output that were kept
}

// Scrub writes a log that can be shared, and that converts to a trace of the same
// shape. It keeps only lines that it knows, and of those only the fixed words.
// Names, ids and hosts become pseudonyms, and all else is left out.
//
// It writes as it reads, so after an error w may hold the start of the result.
// Terragrunt's console for many units stays one, and is written a command at a time.
func Scrub(w io.Writer, log io.Reader, opts ScrubOptions) (Scrubbed, error) {
	source, err := newRecordSource(log, Options{Name: opts.Name, UI: opts.UI}, event.NewSkimmer)
	if err != nil {
		return Scrubbed{}, err
	}
	write := scrubLog
	if source.isConsole() {
		write = scrubConsole
	}
	counts, err := write(w, source, opts.withKey())
	return Scrubbed(counts), err
}

func scrubLog(w io.Writer, source *recordSource, opts ScrubOptions) (scrub.Counts, error) {
	out := scrub.NewWriter(w)
	s := scrub.New(opts.Key, opts.KeepNames, out.Write)
	truncated, err := source.readLog(func(rec *record.Record) error {
		s.Add(rec)
		return out.Err()
	})
	if err != nil {
		return out.Counts, err
	}
	s.Flush()
	out.EndLog(truncated)
	if out.Kept == 0 {
		return out.Counts, source.notALog()
	}
	if opts.UI != nil {
		if err := scrubOutput(s, opts); err != nil {
			return out.Counts, source.outputError(err)
		}
	}
	err = out.Close()
	return out.Counts, err
}

func scrubOutput(s *scrub.Scrubber, opts ScrubOptions) error {
	plain, wrapped, err := unwrapOutput(opts.UI)
	if err != nil {
		return err
	}
	if wrapped == nil {
		return s.AddOutput(plain, 0)
	}
	start, end, _ := s.LastRun()
	label, err := wrapped.Pick(opts.Name, end)
	if err != nil {
		return err
	}
	text, took := wrapped.Of(label, start)
	return s.AddOutput(strings.NewReader(text), took)
}

var errOutputOfNoUnit = errors.New("it names no unit, and the log is Terragrunt's console for many")

func scrubConsole(w io.Writer, source *recordSource, opts ScrubOptions) (scrub.Counts, error) {
	var (
		out    = scrub.NewConsoleWriter(w, opts.Key, opts.KeepNames)
		lines  = map[*estate.Log][]*scrub.Line{}
		ends   []func() error
		output estate.Output
	)
	if opts.UI != nil {
		_, wrapped, err := unwrapOutput(opts.UI)
		if wrapped == nil {
			return out.Counts, source.outputError(cmp.Or(err, errOutputOfNoUnit))
		}
		output = wrapped
	}
	open := func(log *estate.Log) func(*record.Record) error {
		s := scrub.New(opts.Key, opts.KeepNames, func(l *scrub.Line) { lines[log] = append(lines[log], l) })
		endRun := func() error {
			s.Flush()
			start, _, operates := s.LastRun()
			if text, took := output.Of(log.Label, start); operates && text != "" {
				return s.AddOutput(strings.NewReader(text), took)
			}
			return nil
		}
		ends = append(ends, endRun)
		return func(rec *record.Record) (err error) {
			if event.StartsRun(rec.Text) && rec.Logger == "" {
				err = endRun()
			}
			s.Add(rec)
			return err
		}
	}
	err := source.readConsole(open, func(inv *estate.Invocation) (err error) {
		for _, end := range ends {
			err = errors.Join(err, end())
		}
		err = errors.Join(err, out.Write(inv, lines))
		lines, ends = map[*estate.Log][]*scrub.Line{}, nil
		return err
	})
	if err == nil && out.Kept == 0 {
		err = source.notALog()
	}
	return out.Counts, err
}
