package scrub

import (
	"bufio"
	"cmp"
	"io"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/httplog"
	"github.com/tfspan/tfspan/convert/internal/record"
)

// Counts says what became of a log's records.
type Counts struct {
	Kept    int // with their fixed words
	Calls   int // of those, the requests
	Timed   int // of which only the time is kept
	Dropped int
	Output  int // lines of Terraform's own output that were kept
}

// A Writer writes lines as a log. It leaves out those that have no message,
// unless a trace would change without their times.
type Writer struct {
	Counts
	out *bufio.Writer
	// wrap, unless it is nil, appends a line as Terragrunt would relay it.
	wrap func(b []byte, text string, header *Line, now int64) []byte

	last    *Line // that was written with a time
	skipped *Line // the one before the next, if it was not written
	precise *Line // the last with a precise time, if it was not written
	latest  *Line // the one with the latest time, if it was not written
	level   record.Level
	working bool // core has begun something that only its next line ends
	hasCore bool
	midLine bool // the last line awaits its newline
	cut     bool // and was cut short in the log
	endsCut bool // so was the last line of all
}

// NewWriter returns a writer to out. The caller must call [Writer.Close].
func NewWriter(out io.Writer) *Writer { return &Writer{out: bufio.NewWriterSize(out, 64<<10)} }

// minSilence is the shortest that tells where one run ends and the next begins.
const minSilence = int64(300 * time.Millisecond)

// Write takes the next line.
func (w *Writer) Write(l *Line) {
	if l.Time == 0 || strings.HasSuffix(l.Logger, ".ui") {
		w.writeOutput(l)
		return
	}
	before := w.skipped
	if before == nil {
		before = w.last
	}
	opens := l.Logger == "" && event.OpensRun(l.Message)
	jumps := before == nil || isApart(before, l)
	if opens {
		w.endRun()
	}
	if l.coarse && w.precise != nil && w.precise != w.skipped && l.Message != "" {
		w.promote(w.precise) // it tells where in its second the line is
	}
	if w.skipped != nil && (jumps || isApart(w.last, l) || l.coarse && !w.skipped.coarse && l.Message != "") {
		w.promote(w.skipped)
	}
	if l.Logger == "" && event.StartsRun(l.Message) {
		w.level, w.hasCore = record.NoLevel, false
	}
	if l.Message != "" || l.needed || len(l.Output) > 0 || jumps || l.cut || l.Level > w.level || l.movesOn && (w.working || !w.hasCore) {
		w.write(l)
		return
	}
	w.Dropped++
	w.skipped = l
	if !l.coarse {
		w.precise = l
	}
	if !l.coarse && l.Time > cmp.Or(w.latest, w.last).Time {
		w.latest = l
	}
}

// endRun writes the lines that say when a run ended. Lines can be logged a little
// out of order, so those may be two.
func (w *Writer) endRun() {
	if w.latest != nil && w.latest != w.skipped {
		w.promote(w.latest)
	}
	if w.skipped != nil {
		w.promote(w.skipped)
	}
}

// isApart reports whether a silence or a step of the clock lies between two lines.
func isApart(a, b *Line) bool {
	gap := b.Time + int64(b.zone)*int64(time.Second) - a.Time - int64(a.zone)*int64(time.Second)
	if a.coarse != b.coarse {
		return a.moved != b.moved || max(gap, -gap) > int64(2*time.Second)
	}
	return a.moved != b.moved || max(gap, -gap) > minSilence
}

// promote writes a line that was skipped.
func (w *Writer) promote(l *Line) {
	w.Dropped--
	skipped := w.skipped
	w.write(l)
	if skipped != l {
		w.skipped = skipped
	}
}

func (w *Writer) write(l *Line) {
	switch l.Message {
	case "":
		w.Timed++
	case httplog.RequestMessage:
		w.Calls++
		fallthrough
	default:
		w.Kept++
	}
	w.last, w.skipped, w.level = l, nil, max(w.level, l.Level)
	if !l.coarse {
		w.precise = nil
	}
	if w.latest != nil && l.Time >= w.latest.Time {
		w.latest = nil
	}
	w.hasCore = w.hasCore || l.movesOn && l.Level != record.NoLevel
	w.working = w.working && !l.movesOn || beginsWork(l)
	// A run can begin in the middle of the line that another was cut in.
	if w.cut && w.wrap == nil && l.Logger == "" && event.OpensRun(l.Message) {
		w.cutShort()
	}
	w.newLine(l, "", l.cut)
	w.writeText(l)
}

// beginsWork reports whether a line may begin work that has no end line.
func beginsWork(l *Line) bool {
	if l.Logger != "" {
		return l.Message != "" && strings.HasPrefix(l.Logger, "backend")
	}
	return l.Message != "" && (!l.movesOn || isRequestLine(l.Message) || strings.HasPrefix(l.Message, "statemgr."))
}

func (w *Writer) writeOutput(l *Line) {
	if l.Message == "" && len(l.Output) == 0 {
		w.cut = w.cut || l.cut
		return
	}
	if w.skipped != nil {
		w.promote(w.skipped) // the output would seem to follow an earlier one
	}
	if l.Message != "" {
		if l.Time == 0 {
			l.Time = w.now()
		} else {
			w.Output++
		}
		w.newLine(l, "", l.cut)
	}
	w.writeText(l)
}

func (w *Writer) writeText(l *Line) {
	for _, text := range l.Output {
		w.Output++
		w.newLine(nil, text, l.cut)
	}
}

// newLine writes a record or, if that is nil, a line of output. It leaves errors
// to the buffer, which remembers them.
func (w *Writer) newLine(header *Line, output string, cut bool) {
	w.endLine()
	b := append(w.out.AvailableBuffer(), output...)
	if header != nil {
		b = header.appendRecord(b)
	}
	if w.wrap != nil {
		b = w.wrap(b[:0], string(b), header, w.now())
	}
	_, _ = w.out.Write(b)
	w.midLine, w.cut = true, cut
}

func (w *Writer) endLine() {
	if w.midLine {
		_ = w.out.WriteByte('\n')
	}
	w.midLine = false
}

// cutShort writes a line with no end, as the log had one. The line before is whole.
func (w *Writer) cutShort() {
	w.endLine()
	_, _ = w.out.WriteString(omitted)
}

// Err returns the error that writing has met, if any.
func (w *Writer) Err() error {
	_, err := w.out.Write(nil)
	return err
}

// EndLog writes the log's last record. truncated says that more was meant to follow.
func (w *Writer) EndLog(truncated bool) {
	w.endsCut = w.cut || truncated
	w.endRun()
}

// now returns a time for a line that has none of its own.
func (w *Writer) now() int64 {
	if w.last == nil {
		return record.AssumedDate.UnixNano()
	}
	return w.last.Time - w.last.moved
}

// Close ends the last line, and writes all that is buffered.
func (w *Writer) Close() error {
	w.endLine()
	if w.endsCut {
		w.cutShort()
	}
	return w.out.Flush()
}
