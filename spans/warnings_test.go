package spans_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/spans"
)

func TestEachWarningIsKeptOnce(t *testing.T) {
	run := new(spans.Span)
	want := []spans.Warning{{Line: 7, Message: "cut off: set TF_LOG"}, {Line: 1, Message: "no zone"}}
	for _, w := range append(want, spans.Warning{Line: 9, Message: "no zone"}) {
		run.Warn(w)
	}
	if got := run.Warnings(); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestWarningsChangeNoIDAndAreRedacted(t *testing.T) {
	trace := &spans.Trace{Root: &spans.Span{Kind: spans.Run}}
	trace.Identify()
	id := trace.ID
	trace.Root.Warn(spans.Warning{Line: 1, Message: `aws_iam_user.all["alice"] is odd`})
	trace.Redact()
	trace.Identify()
	if got := trace.Root.Warnings(); trace.ID != id || len(got) != 1 || strings.Contains(got[0].Message, "alice") {
		t.Errorf("got %v, and the id %s for %s", got, trace.ID, id)
	}
}
