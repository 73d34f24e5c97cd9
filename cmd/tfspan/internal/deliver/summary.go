package deliver

import (
	"bytes"
	"io"
	"os"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/render"
	"github.com/tfspan/tfspan/convert"
)

// appended is the last report that was added to the summary.
type appended []byte

// writeSummary appends the report, in place of the one on the run so far.
func (d *Delivery) writeSummary(runs []*convert.Run) error {
	// The empty line parts the report from what the file already holds.
	report := bytes.NewBufferString("\n")
	if err := render.WriteReports(report, render.Markdown, render.DefaultTop, each(runs)); err != nil {
		return err
	}
	d.Interim.summary.takeBack(d.Summary)
	d.Interim.summary = report.Bytes()
	return d.outputs().Append(d.Summary, func(w io.Writer) error {
		_, err := w.Write(d.Interim.summary)
		return err
	})
}

// takeBack leaves a file to which another program has added since.
func (a appended) takeBack(path string) {
	if len(a) == 0 {
		return
	}
	if content, err := os.ReadFile(path); err == nil && bytes.HasSuffix(content, a) {
		_ = os.Truncate(path, int64(len(content)-len(a)))
	}
}
