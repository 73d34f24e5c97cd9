// Package scrub rewrites a log so that it can be shared, by allow-list. A line is
// kept only if it has a known form, and then only its fixed words, with pseudonyms
// for the names and ids that a trace is built from. Of any other line at most the
// time is kept.
package scrub

import (
	"strings"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/secret"
)

// A Scrubber makes a [Line] of each record of a log.
type Scrubber struct {
	*rewriter
	emit    func(*Line)
	waiting []*Line // from the first that is open
	calls   calls

	run lastRun

	fields                  record.Fields
	plugins, methods, types cache
}

// New returns a scrubber that calls emit with each line in order, as soon as it is
// settled.
func New(naming Naming, emit func(*Line)) *Scrubber {
	r := newRewriter(naming)
	return &Scrubber{rewriter: r, emit: emit, calls: newCalls(r.objects)}
}

// Address returns what a scrubbed log calls a resource.
func (s *Scrubber) Address(address string) string { return s.node(address) }

// maxWaiting bounds the lines behind a dump that nothing ends.
const maxWaiting = 1 << 16

// Add takes the next record, whose Text it may shorten. Each gives one line.
func (s *Scrubber) Add(rec *record.Record) {
	l := &Line{
		Number: rec.Line - int(rec.Inserted), Order: rec.Order, Time: rec.Time, Level: rec.Level, Logger: s.logger(rec.Logger),
		moved: rec.Moved, zone: rec.Zone, coarse: rec.Coarse, json: rec.JSON != "", cut: rec.Cut,
	}
	s.read(l, rec)
	s.run.see(l)
	s.waiting = append(s.waiting, l)
	if len(s.waiting) > maxWaiting {
		s.calls.flush()
	}
	s.release()
}

// Flush settles every line. It is for the end of the log.
func (s *Scrubber) Flush() {
	s.calls.flush()
	s.release()
}

func (s *Scrubber) release() {
	n := 0
	for ; n < len(s.waiting) && !s.waiting[n].open; n++ {
		s.emit(s.waiting[n])
	}
	clear(s.waiting[:n])
	if n == len(s.waiting) {
		s.waiting = s.waiting[:0]
	} else {
		s.waiting = s.waiting[n:]
	}
}

func (s *Scrubber) read(l *Line, rec *record.Record) {
	isOldPlugin := rec.Coarse && strings.HasPrefix(rec.Text, "terraform-provi") // before 0.7
	isCore := rec.Logger == "" && !isOldPlugin
	switch {
	case rec.Flaw != nil:
		l.flaw(rec.Flaw.Kind)
		return
	case rec.Time == 0:
		s.output(l, strings.Split(rec.Text, "\n"), true)
		return
	case strings.HasSuffix(rec.Logger, ".ui"):
		s.jsonOutput(l, rec.JSON)
		return
	case isCore && event.StartsRun(rec.Text):
		s.calls.flush()
		s.calls, *s.secrets = newCalls(s.objects), secret.Scrubber{}
	}
	if rec.JSON == "" && !rec.OneLine {
		var output []string
		rec.Text, output = event.SplitOutput(rec.Text)
		s.output(l, output, isCore || !strings.Contains(rec.Logger, "."))
	}
	switch {
	case isCore:
		s.coreLine(l, rec)
	case strings.HasPrefix(rec.Logger, "backend"):
		s.backendLine(l, rec)
	default:
		s.pluginLine(l, rec)
	}
}

func (s *Scrubber) output(l *Line, lines []string, trusted bool) {
	for _, line := range lines {
		l.Output = s.humanOutput(l.Output, line, trusted)
	}
}

func (s *Scrubber) fieldsOf(rec *record.Record) record.Fields {
	s.fields = rec.AppendFields(s.fields[:0])
	return s.fields
}

func (s *Scrubber) coreLine(l *Line, rec *record.Record) {
	text := rec.Head()
	l.movesOn = !event.IsCoreHTTP(rec.Text)
	if strings.HasPrefix(text, "[aws-sdk-go") { // the S3 backend, before it had a logger
		l.Logger = "backend-s3"
		s.backendLine(l, rec)
		return
	}
	mayGoOn := rec.Cut && rec.JSON == "" && text == rec.Text && !event.StartsRun(text)
	message, ok := s.rewrite(coreForms, text, mayGoOn)
	step, problem, isEvalError := event.CutEvalError(rec)
	switch {
	case ok || rec.Level == record.Trace && !isRequestLine(text):
	case isRequestLine(text):
		message, _ = s.rewrite(retryForms, text, false)
	case isEvalError:
		message, _ = s.rewrite(evalErrorForms, step+", err: "+problem, false)
	default:
		message, _ = s.rewrite(nameFirstForms, text, false)
	}
	l.Message = message
}

// GET https://registry.terraform.io/v1/providers/hashicorp/aws/versions
func isRequestLine(text string) bool {
	return strings.Contains(text[:min(len(text), len("UNLOCK http"))], " http")
}

func (s *Scrubber) backendLine(l *Line, rec *record.Record) {
	if message, ok := s.rewrite(backendForms, rec.Head(), false); ok {
		l.Message = message
	} else if dialect := httplog.Find(rec.Text); dialect != nil {
		s.calls.read(&callStart{Line: l, plugin: "core"}, dialect, rec, rec.Text, s.fieldsOf(rec))
	}
}
