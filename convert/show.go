package convert

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/estate"
	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/excerpt"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/scrub"
	"github.com/tfspan/tfspan/internal/words"
	"github.com/tfspan/tfspan/spans"
)

// ExcerptOptions are the choices of [Excerpts].
type ExcerptOptions struct {
	// Options must be those of the conversion that gave the span id.
	Options
	// Raw gives the lines whole, with whatever secrets they hold.
	Raw bool
	// Key and KeepNames are as in [ScrubOptions].
	Key       []byte
	KeepNames bool
}

// An Excerpt is the lines of one run that a resource or a span was built from.
// Unless they are raw, all its text is scrubbed.
type Excerpt struct {
	Run      int      // as [Run.Number]
	Command  string   // "terraform apply"
	Unit     string   // of Terragrunt's, or ""
	Programs []string // Terraform and the providers that ran, with their versions
	Spans    []ExcerptSpan
	Waits    []ExcerptSpan // those among the spans and below them
	Lines    []ExcerptLine
}

// An ExcerptSpan says what an excerpt is of.
type ExcerptSpan struct {
	Kind       spans.Kind
	Name       string
	Phase      string // of a resource or an RPC
	Start, End time.Time
	Timing     spans.Timing
	Failed     bool
}

// An ExcerptLine is a record of the log, or a line of Terraform's output after one.
type ExcerptLine struct {
	Number        int // the file's line on which the record starts
	Time          time.Time
	Level, Logger string // empty for output
	Text          string // of a raw record, with newlines
	Guessed       bool   // it may belong to something else that ran beside it
}

// Excerpts returns the log's own lines for a subject, which is a resource's
// address or a span's id, for each run that has it. It reads the log twice.
func Excerpts(log io.ReadSeeker, subject string, opts ExcerptOptions) ([]*Excerpt, error) {
	naming := scrub.NewNaming(opts.Key, opts.KeepNames)
	f := &subjectFinder{
		subject: subject, opts: opts, calls: excerpt.Calls{}, addresses: map[string]bool{},
		naming: naming, names: scrub.NewNames(naming, opts.Raw), excerpts: map[*excerpt.Selection]*Excerpt{},
	}
	p := newPicker(opts.Options, f.take)
	p.observe = f.calls.Add
	if err := failure(convertFile(log, p)); err != nil {
		return nil, err
	}
	if f.found == nil {
		return nil, fmt.Errorf("%s: %w", p.Name, f.notFound())
	}
	if _, err := log.Seek(0, io.SeekStart); err != nil {
		return nil, fmt.Errorf("%s: %w", p.Name, err)
	}
	return f.found, f.readLines(log)
}

// A subjectFinder looks for a subject in each run of a log.
type subjectFinder struct {
	subject string
	opts    ExcerptOptions
	naming  scrub.Naming
	names   scrub.Names
	calls   excerpt.Calls

	found     []*Excerpt
	excerpts  map[*excerpt.Selection]*Excerpt
	addresses map[string]bool // of all resources
}

func (f *subjectFinder) take(run *Run) bool {
	isID := func(s *spans.Span) bool { return strings.EqualFold(s.ID.String(), f.subject) }
	for _, view := range run.Trace.Runs() {
		var subjects []*spans.Span
		for s := range view.Root.All() {
			if s.Kind == spans.Resource {
				f.addresses[s.Name] = true
			}
			if isID(s) || s.Kind == spans.Resource && s.Name == f.subject || s == view.Root && isID(run.Trace.Root) {
				subjects = append(subjects, s)
			}
		}
		if subjects != nil {
			f.add(run.Number, view.Root, subjects)
		}
	}
	return true
}

func (f *subjectFinder) add(number int, root *spans.Span, subjects []*spans.Span) {
	e := &Excerpt{Run: number, Command: root.Name, Unit: f.names.Unit(root.Attrs.Str(spans.KeyUnit))}
	for s := range root.All() {
		if s != root && s.Kind != spans.Provider {
			continue
		}
		if program := f.names.Program(s.Service); !slices.Contains(e.Programs, program) {
			e.Programs = append(e.Programs, program)
		}
	}
	slices.SortStableFunc(subjects, func(a, b *spans.Span) int { return a.Start.Compare(b.Start) })
	selection := excerpt.Select(root, subjects, f.calls)
	e.Spans, e.Waits = f.describe(subjects), f.describe(selection.Waits)
	f.found, f.excerpts[selection] = append(f.found, e), e
}

func (f *subjectFinder) describe(all []*spans.Span) (described []ExcerptSpan) {
	for _, s := range all {
		described = append(described, ExcerptSpan{s.Kind, f.names.Span(s), s.Attrs.Str(spans.KeyPhase), s.Start, s.End, s.Timing, s.Failed})
	}
	return described
}

const spanIDDigits = 16

func (f *subjectFinder) notFound() error {
	if len(f.subject) == spanIDDigits && !strings.Contains(f.subject, ".") {
		return fmt.Errorf("no span has the id %s\nAn id depends on the whole trace: give the same log, --ui, --run and --timezone as to the command that printed it", f.subject)
	}
	if len(f.addresses) == 0 {
		return errors.New("the log names no resource\nTF_LOG=TRACE or --ui would, and a span id from \"tfspan report\" works without them")
	}
	// A shell takes the quotes off a key that is not quoted again.
	bare := strings.NewReplacer(`"`, "")
	all, typed := slices.Sorted(maps.Keys(f.addresses)), bare.Replace(f.subject)
	like := slices.DeleteFunc(slices.Clone(all), func(address string) bool { return !strings.Contains(bare.Replace(address), typed) })
	if nearest, ok := words.Nearest(f.subject, all); ok && len(like) == 0 {
		like = []string{nearest}
	}
	const most = 5
	switch {
	case len(like) == 0:
		return fmt.Errorf("no resource has the address %s\n\"tfspan report\" lists the slowest of the %s", f.subject, words.Count(len(all), "resource"))
	case len(like) > most:
		like = append(like[:most], fmt.Sprintf("and %s more", words.Number(len(like)-most)))
	}
	return fmt.Errorf("no resource has the address %s\nThese are like it (put one that has brackets in single quotes):\n%s", f.subject, strings.Join(like, "\n"))
}

// readLines fills in the lines of what was found.
func (f *subjectFinder) readLines(log io.Reader) error {
	newReader := event.NewSkimmer
	if f.opts.Raw {
		newReader = event.NewReader
	}
	source, err := newRecordSource(log, f.opts.Options, newReader)
	if err != nil {
		return err
	}
	var readers []*excerpt.Reader
	selections := slices.Collect(maps.Keys(f.excerpts))
	open := func(inFile func(int) int) func(*record.Record) error {
		r := excerpt.NewReader(selections, f.opts.Raw, f.naming, inFile, func(sel *excerpt.Selection, line excerpt.Line) {
			f.excerpts[sel].Lines = append(f.excerpts[sel].Lines, ExcerptLine(line))
		})
		readers = append(readers, r)
		return func(rec *record.Record) error {
			r.Add(rec)
			return nil
		}
	}
	if source.isConsole() {
		err = source.readConsole(func(log *estate.Log) func(*record.Record) error { return open(log.InConsole) }, func(*estate.Invocation) error { return nil })
	} else {
		_, err = source.readLog(open(func(line int) int { return line }))
	}
	for _, r := range readers {
		r.Flush()
	}
	return err
}
