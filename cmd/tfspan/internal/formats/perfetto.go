package formats

import (
	"bufio"
	"encoding/json"
	"io"
	"slices"

	"github.com/tfspan/tfspan/internal/safejson"
	"github.com/tfspan/tfspan/spans"
)

// An event is one of the Trace Event format: "X" for a span, or "M" to name or
// order a process or a thread. Times are whole microseconds.
type event struct {
	Phase    string         `json:"ph"`
	Name     string         `json:"name"`
	Category spans.Kind     `json:"cat,omitempty"`
	Process  int            `json:"pid"`
	Thread   int            `json:"tid"`
	Start    int64          `json:"ts"`
	Duration *int64         `json:"dur,omitempty"`
	Args     map[string]any `json:"args"`
}

// A perfettoWriter writes a process for each run, group or unit of a group, and a
// thread for each of its lanes. The first error is kept until a trace is written.
type perfettoWriter struct {
	out       *bufio.Writer
	separator string
	// lastID numbers the threads of all processes, since Perfetto finds a thread by
	// its id alone. A process has the id of its first thread.
	lastID int
	err    error
}

func newPerfettoWriter(w io.Writer) *perfettoWriter {
	return &perfettoWriter{out: bufio.NewWriter(w), separator: `{"displayTimeUnit":"ms","traceEvents":[` + "\n"}
}

func (w *perfettoWriter) Write(t *spans.Trace) error {
	var names []string
	processes := map[string][]*row{}
	for r := range rowsOf(t) {
		name := t.Root.Name
		if r.run != t.Root {
			name += ": " + r.unit()
		}
		if processes[name] == nil {
			names = append(names, name)
		}
		processes[name] = append(processes[name], r)
	}
	for _, name := range names {
		w.writeProcess(name, processes[name])
	}
	if w.err != nil {
		return w.err
	}
	return w.out.Flush()
}

func (w *perfettoWriter) Close() error {
	if w.lastID > 0 {
		_, _ = w.out.WriteString("\n]}\n") // Flush returns its error
	}
	return w.out.Flush()
}

func (w *perfettoWriter) writeProcess(name string, rows []*row) {
	if slices.ContainsFunc(rows, func(r *row) bool { return r.Attrs.Bool(spans.KeyTimesUnreliable) }) {
		name += " (times unreliable)"
	}
	process := w.lastID + 1
	w.describe("process", process, process, name)
	for _, l := range layOut(rows) {
		w.lastID++
		w.describe("thread", process, w.lastID, l.name)
		for _, r := range l.rows {
			// Times count from the trace's start: as nanoseconds since 1970 they would
			// be too large for a reader's doubles. Both ends are cut alike, to stay nested.
			start := r.Start.Sub(r.trace.Root.Start).Microseconds()
			duration := r.End.Add(-r.undrawn).Sub(r.trace.Root.Start).Microseconds() - start
			w.write(event{"X", r.Name, r.Kind, process, w.lastID, start, &duration, argsOf(r)})
		}
	}
}

func (w *perfettoWriter) describe(what string, process, thread int, name string) {
	w.write(event{Phase: "M", Name: what + "_name", Process: process, Thread: thread, Args: map[string]any{"name": name}})
	w.write(event{Phase: "M", Name: what + "_sort_index", Process: process, Thread: thread, Args: map[string]any{"sort_index": thread}})
}

func (w *perfettoWriter) write(e event) {
	encoded, err := json.Marshal(e)
	if err != nil {
		w.err = err
		return
	}
	_, _ = w.out.WriteString(w.separator) // Flush returns these errors
	_, _ = w.out.Write(safejson.Escape(encoded))
	w.separator = ",\n"
}

// argsOf returns the span's attributes under their names in OTLP, and the CSV's
// columns for what is no attribute there.
func argsOf(r *row) map[string]any {
	var attrs spans.Attrs
	if r.parent == nil {
		attrs = slices.Clone(r.trace.Resource)
		attrs.SetStr("trace_id", r.trace.ID.String())
	}
	attrs = append(attrs, r.Attrs...)
	args := map[string]any{}
	for _, attr := range attrs {
		args[attr.Key] = attr.Value
	}
	args[spans.KeyLine] = r.Line
	if r.undrawn > 0 {
		args["undrawn_us"] = r.undrawn.Microseconds()
	}
	for _, field := range [...]struct{ key, value string }{
		{spans.KeyTiming, string(r.Timing)}, {spans.KeyMatch, string(r.Match)},
		{"service.name", r.Service.Name}, {"service.version", r.Service.Version},
		{"start", r.startTime()}, {"status", r.status()}, {"error", r.Error},
		{"address", r.address}, {"address_match", string(r.addressMatch)},
		{"span_id", r.ID.String()}, {"parent_id", r.parentID()},
	} {
		if field.value != "" {
			args[field.key] = field.value
		}
	}
	return args
}
