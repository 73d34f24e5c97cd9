package excerpt

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/record"
	"github.com/tfspan/tfspan/convert/internal/scrub"
	"github.com/tfspan/tfspan/spans"
)

// A Line is a record that belongs to a selection, or a line of output after one.
type Line struct {
	Number        int
	Time          time.Time
	Level, Logger string // empty for output
	Text          string
	Guessed       bool // it may be another's
}

// A Reader takes the records of one log, and finds those of its selections.
type Reader struct {
	selections map[int]*Selection // by the first line of their runs
	raw        bool
	inFile     func(int) int
	found      func(*Selection, Line)

	scrubber *scrub.Scrubber
	waiting  []original // whose lines the scrubber has not settled

	first    uint16 // the order that places count from
	current  *Selection
	bannered bool                // its run has had its banner
	shift    map[bool]int64      // from a record's time to the trace's, by whether that is coarse
	guessed  map[int]bool        // of each chosen request and response, by the scrubber's number
	printed  map[string][]window // its resources, as lines of output name them
}

// An original is what is needed of a record once its line is settled.
type original struct {
	coarse    bool
	logger    string
	text      string // only its first line, unless all is to be shown
	output    []string
	requestID string
	pid       string
}

// NewReader returns a reader that calls found with each line that belongs to a
// selection, whole if raw is set. inFile gives the file's line for one of the log.
func NewReader(selections []*Selection, raw bool, naming scrub.Naming, inFile func(int) int, found func(*Selection, Line)) *Reader {
	r := &Reader{selections: map[int]*Selection{}, raw: raw, inFile: inFile, found: found}
	for _, sel := range selections {
		r.selections[sel.run.Line] = sel
	}
	r.scrubber = scrub.New(naming, r.take)
	return r
}

// Add takes the next record.
func (r *Reader) Add(rec *record.Record) {
	o := original{coarse: rec.Coarse, logger: strings.Clone(rec.Logger), text: rec.Head()}
	switch {
	case !r.raw:
	case rec.JSON != "" && rec.Logger != "":
		o.text = rec.JSON
	default:
		o.text, o.output = event.SplitOutput(strings.Clone(rec.Text))
	}
	o.text = strings.Clone(o.text)
	if rec.Logger != "" {
		fields := rec.AppendFields(nil)
		o.requestID, o.pid = strings.Clone(fields.Get("tf_req_id")), strings.Clone(fields.Get("pid")+fields.Get("id"))
	}
	r.waiting = append(r.waiting, o)
	r.scrubber.Add(rec)
}

// Flush is for the end of the log.
func (r *Reader) Flush() { r.scrubber.Flush() }

// isHost reports whether a logger is that of what core says of a plugin's process.
func isHost(logger string) bool {
	return logger == "provider" || logger == "plugin" || logger == "provisioner"
}

func (r *Reader) take(l *scrub.Line) {
	o := r.waiting[0]
	r.waiting = r.waiting[1:]
	number := r.inFile(l.Number)
	r.follow(l, o, number)
	if r.current == nil || l.Time == 0 {
		return
	}
	line := Line{Number: number, Time: time.Unix(0, r.timeOf(l, o)).UTC(), Level: l.Level.String(), Logger: l.Logger, Text: l.Text()}
	if r.raw {
		line.Logger, line.Text = o.logger, o.text
	}
	owner, belongs := r.ownerOf(l, o, line)
	line.Guessed = owner != nil && owner.Match == spans.Guess
	if guessed, ok := r.guessed[l.PartOf]; ok {
		belongs, line.Guessed = true, guessed
	}
	if belongs && l.IsCall() {
		r.guessed[l.Number] = line.Guessed
	}
	if belongs && (r.raw || l.Message != "") {
		r.found(r.current, line)
	}
	output := l.Output
	if r.raw {
		output = o.output
	}
	for _, text := range output {
		if r.isOwnOutput(text, line.Time.UnixNano()) {
			r.found(r.current, Line{Number: number, Time: line.Time, Text: text})
		}
	}
}

// follow notes which run a line is in. A few lines can come before a banner.
func (r *Reader) follow(l *scrub.Line, o original, number int) {
	if l.Time == 0 {
		return
	}
	isBanner := l.Logger == "" && event.StartsRun(l.Message)
	// Runs that wrote at the same time are one, with several banners.
	if isBanner && r.bannered && r.current != nil && r.timeOf(l, o) >= r.current.run.End.Add(-slack).UnixNano() {
		r.current = nil
	}
	if sel := r.selections[number]; sel != nil && sel != r.current {
		r.begin(sel)
		r.first = l.Order
	}
	if isBanner {
		r.first = l.Order
	}
	r.bannered = r.bannered || isBanner
}

func (r *Reader) begin(sel *Selection) {
	r.current, r.bannered, r.shift, r.guessed, r.printed = sel, false, map[bool]int64{}, map[int]bool{}, map[string][]window{}
	for address, windows := range sel.resources {
		if !r.raw {
			address = r.scrubber.Address(address)
		}
		r.printed[address] = windows
	}
}

// timeOf returns a record's time in the trace, which may know a zone or a date
// that the record lacks. Those are multiples of a quarter of an hour.
func (r *Reader) timeOf(l *scrub.Line, o original) int64 {
	if _, known := r.shift[o.coarse]; !known {
		r.shift[o.coarse] = int64(time.Duration(r.current.run.Start.UnixNano() - l.Time).Round(15 * time.Minute))
	}
	return l.Time + r.shift[o.coarse]
}

// slack allows for the times that are moved to make spans nest.
const slack = 2 * time.Millisecond

func holds(windows []window, at int64, coarse bool) bool {
	before := int64(slack)
	if coarse {
		before = int64(time.Second)
	}
	return slices.ContainsFunc(windows, func(w window) bool { return w.from-before <= at && at <= w.to+int64(slack) })
}

// ownerOf reports whether a record belongs to the selection, and to which span if that matters.
func (r *Reader) ownerOf(l *scrub.Line, o original, line Line) (*spans.Span, bool) {
	sel, at := r.current, line.Time.UnixNano()
	if s := sel.calls[place{line.Number, l.Order - r.first}]; s != nil {
		return s, true
	}
	if s := sel.requests[o.requestID]; s != nil && o.requestID != "" && !l.IsCall() {
		return s, true
	}
	isCore := l.Logger == "" || strings.HasPrefix(l.Logger, "backend")
	switch {
	case holds(sel.all, at, o.coarse):
		return nil, true
	case l.IsCall():
		s := sel.starts[line.Number]
		return s, s != nil && s.Kind == spans.HTTP
	case isHost(l.Logger):
		return nil, holds(sel.own, at, o.coarse) || slices.ContainsFunc(sel.processes, func(p *spans.Span) bool {
			return p.Line == line.Number || o.pid != "" && o.pid == strconv.FormatInt(p.Attrs.Int(spans.KeyPID), 10)
		})
	case !isCore:
		return nil, sel.starts[line.Number] != nil && o.requestID == "" && l.Message != ""
	}
	return nil, holds(sel.own, at, o.coarse) || holds(sel.resources[sel.namedIn(o.text)], at, o.coarse)
}

// isOwnOutput reports whether a line of Terraform's output is about the selection.
// It was printed some time after the record that it follows.
func (r *Reader) isOwnOutput(text string, after int64) bool {
	address, _, _, _ := event.CutProgress(text)
	own := r.printed[address]
	return holds(own, after, true) || holds(own, after-int64(time.Second), true) || holds(r.current.all, after, false)
}
