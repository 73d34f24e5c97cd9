package event

import (
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/secret"
)

// OneLogPerUnit is the advice for logs in which runs are mixed.
const OneLogPerUnit = record.OneLogPerUnit

// A Decoder turns a log's parsed records into events. Each run's events end
// with a [RunEnd]. They come in the order of the log, except that an HTTP
// message spread over many records comes when it is whole.
type Decoder struct {
	clock clock
	run   runState
	ended runState // of the last run that ended, only what its output needs

	found, ready []Event // before and after the clock
}

// runState is what a Decoder forgets between runs.
type runState struct {
	extent  extent
	modern  bool // the run's banner had milliseconds
	retimed bool // its times are no longer those of the clock
	lines   LineMap
	secrets secret.Scrubber
	command commandReader
	calls   callReader
	work    workReader
	printed printedError
}

// NewDecoder returns a decoder for one log. The zone is for times that have
// none, when the log does not give it; it may be nil.
func NewDecoder(zone *time.Location) *Decoder { return &Decoder{clock: clock{fallback: zone}} }

// Clone returns a decoder that goes on by itself from the same point. The two
// must not be used at the same time.
func (d *Decoder) Clone() *Decoder {
	clone := &Decoder{clock: d.clock.clone(), run: d.run, ended: d.ended}
	clone.run.calls, clone.run.lines = d.run.calls.clone(), slices.Clip(d.run.lines)
	return clone
}

// Decode returns the events that a record completes. They are the caller's, but
// the slice is good only until the next call.
func (d *Decoder) Decode(p *Parsed) []Event {
	d.ready = d.ready[:0]
	run := &d.run
	banner, startsRun := p.event.(*RunStart)
	switch {
	case startsRun:
		d.endRun(&RunEnd{Pos: run.extent.endBefore(d.clock.place(banner.Pos).Time)})
		run.modern = !p.pos.Coarse
		d.extend(p)
	case p.writer == byUI:
	case p.pos.Coarse && run.modern:
		return nil // some other Go program's line in a CI log
	default:
		d.extend(p)
	}
	run.extent.cut = run.extent.cut || p.cut
	run.lines.add(p.pos.Line, p.inserted)
	if p.endsWork {
		d.found = run.work.appendTick(d.found, p.pos)
	}
	d.found = run.resolve(d.found, p.event)
	for _, e := range p.output {
		d.found = run.resolve(d.found, e)
	}
	d.release()
	return d.ready
}

// End returns the last events of the log. truncated says that it ends because
// its gzip data does.
func (d *Decoder) End(truncated bool) []Event {
	d.ready = d.ready[:0]
	d.endRun(&RunEnd{Pos: d.run.extent.last, Last: true, Truncated: truncated})
	return d.ready
}

func (d *Decoder) extend(p *Parsed) {
	if !p.pos.Coarse {
		if !d.clock.known {
			// The times so far were read in the wrong zone.
			d.run.extent.last, d.run.extent.beforeGap = Pos{}, Pos{}
		}
		d.ready = d.clock.see(d.ready, p.pos.Time, p.zone)
	}
	d.run.extent.add(p, d.clock.place(p.pos))
}

// release gives the events that were found their true times.
func (d *Decoder) release() {
	d.found = d.run.command.putBefore(d.found)
	for _, e := range d.found {
		d.run.extent.sinceGap = -1
		d.ready = d.clock.pass(d.ready, e)
	}
	d.found = d.found[:0]
}

func (d *Decoder) endRun(end *RunEnd) {
	run := &d.run
	d.found = run.printed.flush(run.calls.flush(run.command.flush(d.found), &run.secrets), end.Line)
	d.release()
	if run.extent.first.Known() {
		end.First, end.Level, end.HasCore = run.extent.first, run.extent.level, run.extent.hasCore
		end.MidLine, end.Lines = run.extent.cut, run.lines
		d.ready = d.clock.finish(d.ready, end)
		d.ended = runState{secrets: run.secrets, retimed: run.retimed}
	}
	*run = runState{}
}

// resolve appends the events that a parsed one stands for, given the run so far.
// This is where the text of errors loses its secrets.
func (run *runState) resolve(events []Event, parsed Event) []Event {
	switch e := parsed.(type) {
	case nil:
		return events
	case *commandLine:
		for _, value := range e.secrets {
			run.secrets.Hide(value)
		}
		run.calls.forgetPaths()
		return run.command.add(events, e)
	case *relayed:
		return run.resolveRelayed(events, e)
	case *backendEntry:
		return run.calls.add(events, messageStart{Pos: e.Pos, Origin: Origin{Core: true}}, e.entry, &run.secrets)
	case *coreRequest:
		return run.work.addRequest(events, e, run.calls.request(httplog.NewRequest(e.method, "", e.url, ""), &run.secrets))
	case *coreStatus:
		return run.work.addStatus(events, e)
	case *retryNotice:
		pause := e.Pause
		pause.Retries = run.calls.request(httplog.NewRequest(e.method, "", e.url, ""), &run.secrets)
		return run.work.addPause(events, &pause)
	case *cacheScan:
		return run.work.addScan(events, e)
	case *Work:
		return run.work.add(events, e)
	case *diagnosticStart:
		return run.printed.begin(events, e.Line, run.secrets.Summary(e.summary))
	case *diagnosticSubject:
		return run.printed.name(events, e)
	case *Flaw:
		run.retimed = run.retimed || e.Kind == record.SetBack
	case *Failure:
		e.Summary = run.secrets.Summary(e.Summary)
	case *RPC:
		run.calls.seeBoundary(e)
		e.Summary = run.secrets.Summary(e.Summary)
	case *Plugin:
		e.Problem = run.secrets.Summary(e.Problem)
	}
	return append(events, parsed)
}

func (run *runState) resolveRelayed(events []Event, r *relayed) []Event {
	if r.rpc != nil {
		events = append(events, r.rpc)
	}
	events, inDump := run.calls.addRelayed(events, r, &run.secrets)
	events = run.resolve(events, r.said)
	if r.looksLike != nil && !inDump && (!r.onlyIfOld || !run.modern) {
		events = run.resolve(events, r.looksLike)
	}
	return events
}

// Output reads Terraform's own output, human or -json, for the run that ended
// last. Any log lines in it are passed over. Its events have no Line.
func (d *Decoder) Output(output io.Reader) ([]Event, error) {
	var (
		events  []Event
		parser  Parser
		rec     record.Record
		records = record.NewReader(output, nil)
		run     = d.ended
	)
	for {
		err := records.Read(&rec)
		if errors.Is(err, io.EOF) {
			return run.printed.flush(events, 0), nil
		}
		if err != nil {
			return nil, err
		}
		rec.Line = 0
		if run.retimed {
			rec.Time = 0 // it cannot be told which side of the change a line is on
		}
		if l := parser.begin(&rec); strings.HasSuffix(rec.Logger, ".ui") {
			events = run.resolve(events, jsonOutput(l))
		} else if rec.JSON == "" {
			for _, e := range appendOutput(nil, l, rec.Text, true) {
				events = run.resolve(events, e)
			}
		}
	}
}
