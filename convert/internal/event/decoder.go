package event

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/record"
)

// ErrTerragrunt is the error for Terragrunt's console output.
var ErrTerragrunt = errors.New("this is Terragrunt's console output, which drops the date from each log line and mixes the units; " + OneLogPerUnit)

// OneLogPerUnit is the advice for logs in which runs are mixed.
const OneLogPerUnit = "capture one log per unit by giving each its own TF_LOG_PATH " +
	"(a relative path, such as TF_LOG_PATH=terraform.log, lands in each unit's working directory)"

// A Decoder reads the events of a log. Each run's events end with a [RunEnd].
// They come in the order of the log, except that an HTTP message spread over
// many records comes when it is whole.
type Decoder struct {
	records *record.Ahead
	rec     record.Record
	pos     Pos // of rec
	fields  record.Fields
	queue   []Event
	next    int // the index in queue of the next event to return
	err     error

	clock      clock
	terragrunt bool
	ended      scrubber // that of the last run that ended
	runState
}

// runState is what a Decoder forgets between runs.
type runState struct {
	extent
	scrubber
	nodes       map[string]*Node
	strings     map[string]string
	names       map[string]string // the strings that are identifiers
	paths       map[string]restPath
	dumps       map[string]*gatherer // by logger
	retrying    map[uint64]int       // the attempt announced for a Pairing's Key
	scratch     []uint64
	operations  map[string]*Request
	lastOwn     map[Origin]int64 // the time of the last line from each
	previousOwn int64            // that of the line before the current one from its origin
	lastRegion  string
	lastDumped  *Response // the last aws-sdk-go response, whose body is a message of its own
	wantTick    bool      // work with no end line is open
	installing  bool      // a provider is being installed
	lastURL     string    // of core's last request
	printed     string    // the summary of a printed error whose resource may follow
}

// NewDecoder returns a decoder of log. The zone is for times that have none,
// when the log does not give it; it may be nil. The caller must call Close.
func NewDecoder(log io.Reader, zone *time.Location) *Decoder {
	d := &Decoder{records: record.ReadAhead(log), clock: clock{fallback: zone}}
	d.resetRun()
	return d
}

// Close returns when the log is no longer being read.
func (d *Decoder) Close() { d.records.Close() }

func (d *Decoder) resetRun() {
	d.runState = runState{
		nodes: map[string]*Node{}, strings: map[string]string{}, names: map[string]string{}, paths: map[string]restPath{},
		dumps: map[string]*gatherer{}, operations: map[string]*Request{}, retrying: map[uint64]int{}, lastOwn: map[Origin]int64{},
	}
}

// Next returns the next event, or io.EOF.
func (d *Decoder) Next() (Event, error) {
	for d.next == len(d.queue) {
		if d.err != nil {
			return nil, d.err
		}
		d.queue, d.next = d.queue[:0], 0
		d.read()
	}
	e := d.queue[d.next]
	d.queue[d.next] = nil
	d.next++
	return e, nil
}

// Line returns the number of the line that an error is about.
func (d *Decoder) Line() int {
	if d.err != nil {
		return d.records.Line()
	}
	return d.rec.Line
}

func (d *Decoder) read() {
	if d.err = d.records.Read(&d.rec); d.err == nil {
		d.decode()
		return
	}
	if !errors.Is(d.err, io.EOF) {
		return
	}
	if d.terragrunt {
		d.err = ErrTerragrunt
		return
	}
	d.endRun(d.last, true)
}

func (d *Decoder) emit(e Event) {
	d.sinceGap = -1
	d.queue = d.clock.pass(d.queue, e)
}

func (d *Decoder) decode() {
	rec := &d.rec
	d.fields = d.fields[:0]
	d.pos = Pos{Time: rec.Time, Line: int32(rec.Line), Coarse: rec.Coarse}
	switch {
	case rec.Time == 0:
		d.takeOutput(rec.Text, true)
		return
	case strings.HasSuffix(rec.Logger, ".ui"):
		d.jsonOutput()
		return
	case rec.Coarse && d.modern && !isBanner(rec.Text):
		return // some other Go program's line in a CI log
	}
	isCore := rec.Logger == "" && !isOldPluginLine(rec)
	if isCore && d.banner() {
		return
	}
	d.extend()

	// Terminal output comes after the record that it is attached to, but is taken
	// out first so that it cannot pass for a field.
	var output []string
	if rec.JSON == "" {
		rec.Text, output = splitOutput(rec.Text)
	}
	switch {
	case isCore:
		d.coreLine()
	case strings.HasPrefix(rec.Logger, "backend"):
		d.backendLine()
	default:
		d.pluginLine()
	}
	for _, line := range output {
		d.takeOutput(line, isCore || !strings.Contains(rec.Logger, "."))
	}
}

// field returns a field of the current record, which it parses on first use.
func (d *Decoder) field(key string) string {
	if len(d.fields) == 0 {
		d.fields = d.rec.AppendFields(d.fields)
	}
	return d.fields.Get(key)
}

// keep returns a copy of s that does not hold on to the input.
func (d *Decoder) keep(s string) string {
	kept, ok := d.strings[s]
	if !ok {
		kept = strings.Clone(s)
		d.strings[kept] = kept
	}
	return kept
}

// 14:02:31.118 DEBUG  [network] tofu: TF_LOG: Starting graph walk: walkPlan
// time=2025-03-01T14:02:31Z level=debug prefix=network tf-path=tofu msg=TF_LOG: …
// {"time":"2025-03-01T14:02:31Z", "level":"debug", "tf-path":"tofu", "msg":"…"}
var terragruntLine = regexp.MustCompile(`^\d\d:\d\d:\d\d\.\d{3} +[A-Z]+ +(\[[^\]]*\] +)?\S*(terraform|tofu)\S*: |^(time=|\{"time":).*\btf-path\b`)

// noticeTerragrunt looks at text that no record of a run came before.
func (d *Decoder) noticeTerragrunt(line string) {
	if !d.first.Known() && !d.terragrunt {
		d.terragrunt = terragruntLine.MatchString(line)
	}
}
