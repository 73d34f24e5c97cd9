package convert

import (
	"errors"
	"fmt"
	"io"

	"github.com/tfspan/tfspan/convert/internal/assemble"
	"github.com/tfspan/tfspan/convert/internal/event"
)

// A conversion drives the stages over one log.
type conversion struct {
	Options
	decoder *event.Decoder
	runs    int // how many have ended
}

// convert yields the picked runs until yield returns false.
func (c *conversion) convert(yield func(*Run) bool) error {
	run := assemble.NewRun(nil)
	for {
		e, err := c.decoder.Next()
		if errors.Is(err, io.EOF) {
			return c.checkCount()
		}
		end, ended := e.(*event.RunEnd)
		if err == nil && !ended {
			err = run.Add(e)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", c.Name, max(1, c.decoder.Line()), err)
		}
		if !ended {
			continue
		}
		next := assemble.NewRun(run)
		if run.Substantial() {
			c.runs++
			if more, err := c.finish(run, end, yield); !more {
				return err
			}
		}
		run = next
	}
}

// finish yields a run if it is picked, and reports whether to read on.
func (c *conversion) finish(run *assemble.Run, end *event.RunEnd, yield func(*Run) bool) (more bool, err error) {
	selected := c.Run == c.runs || c.Run <= 0 && end.Last
	if !selected && c.Run != 0 {
		return true, nil
	}
	var output []event.Event
	if selected && c.UI != nil {
		if output, err = c.decoder.Output(c.UI); err != nil {
			return false, fmt.Errorf("reading Terraform's output for %s: %w", c.Name, err)
		}
	}
	var process *assemble.Process
	if p := c.Process; selected && p != nil {
		process = &assemble.Process{Start: p.Start.UnixNano(), End: p.End.UnixNano(), ExitCode: p.ExitCode, Failed: p.Failed}
	}
	trace, notes := run.Build(end, output, process)
	result := &Run{Number: c.runs, Trace: trace}
	for _, note := range notes {
		result.Warnings = append(result.Warnings, Warning{c.Name, note.Line, note.Message})
	}
	return yield(result) && !selected, nil
}

// checkCount is for the end of a log in which no run was the selected one.
func (c *conversion) checkCount() error {
	switch {
	case c.runs == 0:
		return fmt.Errorf("%s: %w", c.Name, ErrNotALog)
	case c.Run > c.runs:
		return fmt.Errorf("%s: there is no run %d: the log has %d", c.Name, c.Run, c.runs)
	}
	return nil
}
