package estate

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/tfspan/tfspan/convert/internal/record"
)

// MaxLogs is the limit on the labels of one invocation.
const MaxLogs = 10_000

var errTooManyLogs = fmt.Errorf("the console names more than %d units, which is past the limit", MaxLogs)

// A Table takes what is dealt. An error from it ends the dealing.
type Table interface {
	// Open returns where a log goes.
	Open(*Log) io.Writer
	// Idle takes a large log that has long had no line, and whose run may be over.
	Idle(*Log) error
	// Close takes an invocation that has ended, and must flush its logs.
	Close(inv *Invocation, isLast bool) error
}

// A ReadError is a failure to read a line of the console.
type ReadError struct {
	Line int
	Err  error
}

func (e *ReadError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// Deal reads a console to its end. Each time that Terragrunt lists its queue
// after it has run something, another invocation begins.
func Deal(console io.Reader, table Table) error {
	d := &dealer{table: table, inv: newInvocation(clock{})}
	s := newScanner(console, record.MaxRecordBytes)
	s.skipsChunks = true
	for swept := int64(0); s.scan(); {
		if err := d.add(&s.line); err != nil {
			return err
		}
		if d.last != nil {
			d.last.lastAt = s.bytes
		}
		if s.bytes-swept < idleBytes {
			continue
		}
		if err := d.sweep(swept); err != nil {
			return err
		}
		swept = s.bytes
	}
	if s.err != nil {
		return &ReadError{s.number, s.err}
	}
	d.inv.Truncated = s.truncated
	d.inv.settle()
	return table.Close(d.inv, true)
}

type dealer struct {
	table Table
	inv   *Invocation
	last  *Log // that took the last line; nil if it was Terragrunt's own
	// quoting is set inside an error of Terragrunt's, which holds all that the run
	// wrote to standard error, and so a second copy of its log.
	quoting bool
	working bool // a run has begun since the queue was listed
}

// idleBytes is how much of the console passes before a log with none of it is idle.
const idleBytes = 4 << 20

func (d *dealer) sweep(since int64) error {
	for _, log := range d.inv.Logs {
		if log.busy && log.lastAt < since {
			log.busy = false
			if err := d.table.Idle(log); err != nil {
				return err
			}
		}
	}
	return nil
}

func newInvocation(c clock) *Invocation { return &Invocation{clock: c, byLabel: map[string]*Log{}} }

func (d *dealer) add(l *line) error {
	if d.working && l.isMessage && !l.Relayed && (opensQueue(l.Text) || strings.HasPrefix(l.Text, "Terragrunt Version: ") && l.Unit == "") {
		d.inv.settle()
		if err := d.table.Close(d.inv, false); err != nil {
			return err
		}
		*d = dealer{table: d.table, inv: newInvocation(d.inv.clock)}
	}
	d.see(l)
	switch {
	case l.isMessage && l.Relayed:
		return d.addLabelled(l)
	case l.isMessage:
		d.last, d.quoting = nil, strings.Contains(l.Text, failureMark) && !l.IsChunk
	case d.last != nil && record.IsSequel(l.text):
		return d.last.add(l)
	case d.quoting:
		d.quoting = !endOfQuote.MatchString(l.text)
	case d.last == nil && strings.Contains(l.text, failureMark):
		d.quoting = true
	default:
		return d.addUnlabelled(l)
	}
	return nil
}

// * Failed to execute "tofu apply" in ./app/.terragrunt-cache/…
const failureMark = `Failed to execute "`

var (
	// exit status 1
	endOfQuote = regexp.MustCompile(`(?:^|\s)exit status \d+\s*$`)
	// Run failed: 2 errors occurred:
	lastError = regexp.MustCompile(`^(?:Run failed: |\d+ errors occurred:|error occurred:)`)
)

// ❯❯ Run Summary  8 units  14s
const summaryMark = "❯❯ Run Summary"

// see notes what any line says of the invocation as a whole.
func (d *dealer) see(l *line) {
	inv := d.inv
	if !d.quoting || l.isMessage {
		inv.clock.see(l)
	}
	inv.queue.read(l)
	inv.LastLine = l.number
	if !l.isMessage {
		inv.Concluded = inv.Concluded || strings.Contains(l.text, summaryMark)
		return
	}
	if !l.Relayed && l.Unit == "" && lastError.MatchString(l.Text) {
		inv.Concluded, inv.Failed = true, true
	}
	if inv.Line == 0 {
		inv.Line = l.number
	}
	if l.Clock != 0 || l.Undated() {
		if inv.last == 0 {
			inv.first = inv.clock.now
		}
		inv.last = max(inv.last, inv.clock.now)
	}
}

func (d *dealer) addLabelled(l *line) error {
	label := labelOf(l.Unit)
	// In JSON the init before a unit's command has its absolute path.
	if label == "." && d.inv.queue.root == "" && d.last != nil && isAbsolute(d.last.Label) {
		d.inv.queue.root = d.last.Label
	}
	if l.IsChunk && strings.Contains(l.text, untimedRun) {
		d.inv.Untimed = append(d.inv.Untimed, l.number)
	}
	d.quoting, d.working = false, true
	return d.deal(label, l)
}

// Of the init before it reads a dependency's outputs, Terragrunt's JSON keeps no time.
//
//	"tf-command-args":["init"], "msg":"TF_LOG: CLI command args: []string{\"init\"}"}
const untimedRun = `"msg":"TF_LOG: CLI command args: `

// Only OpenTofu logs its working directory.
//
//	ignoring non-existing provider search directory /live/iam/.terragrunt-cache/c3nR/Umg-LA/terraform.d/plugins
var searchFolder = regexp.MustCompile(`^ignoring non-existing provider search directory (.+[/\\]\.terragrunt-cache)[/\\].*terraform\.d[/\\]plugins`)

// addUnlabelled takes a line that is Terraform's from the first header on. Until
// then it goes on with a message of Terragrunt's.
func (d *dealer) addUnlabelled(l *line) error {
	header, isHeader := record.FindHeader(l.text)
	if !isHeader && (d.last == nil || d.last.Label != "") {
		return nil
	}
	if match := searchFolder.FindStringSubmatch(header.Text); match != nil {
		d.inv.homes = append(d.inv.homes, home{l.number, labelOf(match[1])})
	}
	if isHeader {
		d.inv.queue.inMessage = false
	}
	d.working = d.working || len(d.inv.queue.listed) > 0
	return d.deal("", l)
}

func (d *dealer) deal(label string, l *line) error {
	log := d.inv.byLabel[label]
	if log == nil {
		if len(d.inv.Logs) == MaxLogs {
			return &ReadError{l.number, errTooManyLogs}
		}
		log = &Log{Label: strings.Clone(label)}
		log.to = d.table.Open(log)
		d.inv.byLabel[log.Label], d.inv.Logs = log, append(d.inv.Logs, log)
	}
	d.last = log
	return log.add(l)
}
