package convert

import (
	"errors"
	"io"
	"strings"
	"time"

	"github.com/tfspan/tfspan/convert/internal/estate"
	"github.com/tfspan/tfspan/convert/internal/event"
	"github.com/tfspan/tfspan/convert/internal/facts"
	"github.com/tfspan/tfspan/convert/internal/foreign"
)

// unwrapOutput returns what was given as Terraform's output in one of two forms:
// as it is, or taken out of Terragrunt's messages.
func unwrapOutput(ui io.Reader) (plain io.Reader, wrapped estate.Output, err error) {
	head := &lookahead{file: ui}
	if kind := foreign.OtherFile(head.peek()); kind != nil {
		return nil, nil, errors.New("it is " + kind.String() + ", not what Terraform printed")
	}
	if !estate.IsWrapped(head.peek()) {
		return head.whole(), nil, nil
	}
	wrapped, err = estate.ReadOutput(head.whole())
	return nil, wrapped, err
}

// readOutput reads [Options.UI] for a run.
func (c *conversion) readOutput(file io.Reader, run *facts.Run) ([]event.Event, error) {
	ui, wrapped, err := unwrapOutput(file)
	if err != nil {
		return nil, err
	}
	if wrapped != nil {
		label, err := wrapped.Pick(c.Name, time.Unix(0, run.End.Time))
		if err != nil {
			return nil, err
		}
		ui = outputOf(run, wrapped, label)
	}
	return c.decoder.Output(ui)
}

// outputOf returns a run's part of Terragrunt's output. Without DEBUG lines the
// log stops long before the run does, so the run is lengthened to that output.
func outputOf(run *facts.Run, output estate.Output, label string) io.Reader {
	start := run.End.First.Time
	text, took := output.Of(label, time.Unix(0, start))
	if run.End.Level < event.Debug && run.Completed.Line == 0 {
		run.End.Time = max(run.End.Time, start+int64(took))
	}
	return strings.NewReader(text)
}
