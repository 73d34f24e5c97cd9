package convert

import (
	"errors"
	"io"
	"slices"

	"github.com/tfspan/tfspan/convert/internal/attribute"
	"github.com/tfspan/tfspan/convert/internal/estate"
	"github.com/tfspan/tfspan/spans"
)

// A unitLog converts one of the logs that are dealt out of a console.
type unitLog struct {
	*estate.Log
	opts    Options
	prepare func(*ended) io.Reader
	observe func(*attribute.Run, func(int) int)

	stream *Stream // nil between runs
	before int     // how many lines of the log came before the stream's
	traces []*spans.Trace
}

func (u *unitLog) Write(p []byte) (int, error) {
	if u.stream == nil {
		u.stream = NewStream(u.opts)
		u.stream.conversion.inFile, u.stream.conversion.prepare = u.inConsole, u.prepare
		u.stream.conversion.observe = u.observe
	}
	return u.stream.Write(p)
}

func (u *unitLog) inConsole(line int) int { return u.InConsole(u.before + line) }

// endIfOver frees the memory of a run that has plainly ended. No line says so, and
// hundreds of units would otherwise hold theirs until the console ends.
func (u *unitLog) endIfOver() error {
	if err := u.Flush(); err != nil {
		return err
	}
	run, err := u.stream.snapshot(nil, func(c *conversion) {
		c.prepare, c.observe = nil, nil
		sketch(c)
	})
	if err != nil || run == nil {
		return err
	}
	if timing := run.Trace.Root.Timing; timing == spans.Logged || timing == spans.Inferred && u.Concluded {
		return u.end()
	}
	return nil
}

// end takes the traces of the log so far.
func (u *unitLog) end() error {
	_ = u.Flush() // Close has the same error
	stream := u.stream
	if stream == nil {
		return nil
	}
	err := stream.Close()
	for _, run := range stream.Ended() {
		renumber(run.Trace, u.inConsole)
		u.traces = append(u.traces, run.Trace)
	}
	u.stream, u.before = nil, u.Lines()
	if errors.Is(err, ErrNotALog) {
		return nil
	}
	return err
}

// renumber gives a trace the lines of another file.
func renumber(trace *spans.Trace, inFile func(int) int) {
	root := trace.Root
	for s := range root.All() {
		s.Line = inFile(s.Line)
	}
	warnings := root.Warnings()
	root.Attrs = slices.DeleteFunc(root.Attrs, func(a spans.Attr) bool { return a.Key == spans.KeyWarnings })
	for _, w := range warnings {
		root.Warn(spans.Warning{Line: inFile(w.Line), Message: w.Message})
	}
	trace.Identify()
}
