package formats

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/spans"
)

// The columns are a public contract: add to their end, but do not rename.
var columns = []struct {
	name string
	of   func(*row) string
}{
	{"kind", func(r *row) string { return string(r.Kind) }},
	{"name", func(r *row) string { return r.Name }},
	{"address", func(r *row) string { return r.address }},
	{"module", func(r *row) string { return r.module }},
	{"start", (*row).startTime},
	{"duration_ms", func(r *row) string { return milliseconds(r.Duration()) }},
	{"status", (*row).status},
	{"line", func(r *row) string { return strconv.Itoa(r.Line) }},

	{"timing", func(r *row) string { return string(r.Timing) }},
	{"match", func(r *row) string { return string(r.Match) }},
	{"address_match", func(r *row) string { return string(r.addressMatch) }},
	{"times_unreliable", func(r *row) string { return cell(r.run.Attrs.Get(spans.KeyTimesUnreliable)) }},

	{"unit", (*row).unit},
	{"run", func(r *row) string { return r.run.Name }},
	{"phase", func(r *row) string { return r.phase }},
	{"type", func(r *row) string { return cmp.Or(r.Attrs.Str(spans.KeyType), r.resourceType) }},
	{"action", func(r *row) string { return r.action }},
	{"service", func(r *row) string { return r.Service.Name }},
	{"version", func(r *row) string { return r.Service.Version }},
	{"offset_ms", func(r *row) string { return milliseconds(r.Start.Sub(r.trace.Root.Start)) }},
	{"on_path", attribute(spans.KeyOnPath)},
	{"http_status", attribute(spans.KeyHTTPStatus)},
	{"throttled", attribute(spans.KeyThrottled)},
	{"wait_reason", attribute(spans.KeyWaitReason)},
	{"error", func(r *row) string { return r.Error }},

	{"trace_id", func(r *row) string { return r.trace.ID.String() }},
	{"span_id", func(r *row) string { return r.ID.String() }},
	{"parent_id", (*row).parentID},
}

func attribute(key string) func(*row) string {
	return func(r *row) string { return cell(r.Attrs.Get(key)) }
}

func cell(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

func milliseconds(d time.Duration) string {
	return strconv.FormatFloat(float64(d.Microseconds())/1000, 'f', -1, 64)
}

type csvWriter struct {
	out     *csv.Writer
	hasHead bool
}

func newCSVWriter(w io.Writer) *csvWriter { return &csvWriter{out: csv.NewWriter(w)} }

func (w *csvWriter) Write(t *spans.Trace) error {
	record := make([]string, len(columns))
	if !w.hasHead {
		for i, column := range columns {
			record[i] = column.name
		}
		if err := w.out.Write(record); err != nil {
			return err
		}
		w.hasHead = true
	}
	for r := range rowsOf(t) {
		for i, column := range columns {
			record[i] = asText(column.of(r))
		}
		if err := w.out.Write(record); err != nil {
			return err
		}
	}
	w.out.Flush()
	return w.out.Error()
}

func (w *csvWriter) Close() error { return nil }

// formulaStarts has the full-width signs too, which East Asian spreadsheets accept.
const formulaStarts = "=+-@＝＋－＠"

// asText keeps a spreadsheet from running a cell as a formula, and a terminal from
// obeying it. Tabs and line breaks are spelled out, so no cell starts with one.
func asText(text string) string {
	text = render.Printable(text)
	if strings.IndexAny(strings.TrimSpace(text), formulaStarts) == 0 {
		return "'" + text
	}
	return text
}
