package convert

import (
	"cmp"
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
//
// With [ScrubOptions.KeepNames], a log that is an [io.Seeker] is read twice. A call
// can then be matched by an instance key that the log gives only later.
func Scrub(w io.Writer, log io.Reader, opts ScrubOptions) (Scrubbed, error) {
	naming := scrub.NewNaming(opts.Key, opts.KeepNames)
	if file, ok := log.(io.ReadSeeker); ok && opts.KeepNames {
		if err := learnKeys(file, opts.Name, naming); err != nil {
			return Scrubbed{}, err
		}
	}
	counts, err := scrubFile(w, log, Options{Name: opts.Name, UI: opts.UI}, naming)
	return Scrubbed(counts), err
}

// learnKeys reads a log and goes back to where it was, unless it is a pipe.
func learnKeys(log io.ReadSeeker, name string, naming scrub.Naming) error {
	start, err := log.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil //nolint:nilerr // a pipe
	}
	_, _ = scrubFile(io.Discard, log, Options{Name: name}, naming) // the next reading meets the same error
	_, err = log.Seek(start, io.SeekStart)
	return err
}

func scrubFile(w io.Writer, log io.Reader, opts Options, naming scrub.Naming) (scrub.Counts, error) {
	source, err := newRecordSource(log, opts, event.NewSkimmer)
	switch {
	case err != nil:
		return scrub.Counts{}, err
	case source.isConsole():
		return scrubConsole(w, source, naming)
	}
	return scrubLog(w, source, naming)
}

func scrubLog(w io.Writer, source *recordSource, naming scrub.Naming) (scrub.Counts, error) {
	out := scrub.NewWriter(w)
	s := scrub.New(naming, out.Write)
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
	if source.UI != nil {
		if err := scrubOutput(s, source.Options); err != nil {
			return out.Counts, source.outputError(err)
		}
	}
	err = out.Close()
	return out.Counts, err
}

func scrubOutput(s *scrub.Scrubber, opts Options) error {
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

func scrubConsole(w io.Writer, source *recordSource, naming scrub.Naming) (scrub.Counts, error) {
	var (
		out    = scrub.NewConsoleWriter(w, naming)
		lines  = map[*estate.Log][]*scrub.Line{}
		ends   []func() error
		output estate.Output
	)
	if source.UI != nil {
		_, wrapped, err := unwrapOutput(source.UI)
		if wrapped == nil {
			return out.Counts, source.outputError(cmp.Or(err, errOutputOfNoUnit))
		}
		output = wrapped
	}
	open := func(log *estate.Log) func(*record.Record) error {
		s := scrub.New(naming, func(l *scrub.Line) { lines[log] = append(lines[log], l) })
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
