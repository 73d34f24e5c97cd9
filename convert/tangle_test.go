package convert_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

func TestRunsThatSharedAFileAreOneSpanWithOneWarning(t *testing.T) {
	log := fixture(t, "estate/shared-file.log.gz")
	later := strings.ReplaceAll(fixture(t, "runs/init.log"), "2025-", "2027-")
	runs := convertAll(t, log+later, convert.Options{})
	if len(runs) != 4 || runs[0].Trace.Root.Name != "tofu version" || runs[3].Trace.Root.Name != "terraform init" {
		t.Fatalf("got:\n%s", dump(runs))
	}
	root := runs[2].Trace.Root
	if root.Attrs.Int(spans.KeyInterleavedRuns) != int64(strings.Count(log, "OpenTofu version: ")-2) || root.Duration().Round(time.Second) != 14*time.Second || len(root.Children) > 0 {
		t.Errorf("got:\n%s", runs[2].Trace.Dump())
	}
	if text := dump(runs[:3]); len(runs[2].Warnings) != 1 || strings.Count(text, "warning: ") != 1 || !warns(runs[2], "tfspan run") {
		t.Errorf("got:\n%s", text)
	}
	if got := convertAll(t, log+later, convert.Options{Run: 3}); got[0].Trace.ID != runs[2].Trace.ID {
		t.Errorf("run 3 is:\n%s", dump(got))
	}
}

func TestUnitsWithNoLabelsAreSaidToBeInterleaved(t *testing.T) {
	group := convertOne(t, fixture(t, "estate/bare.log.gz"), "")
	if len(group.Warnings) != 1 || !warns(group, "interleaved") || group.Trace.Root.Duration().Round(time.Second) != 20*time.Second {
		t.Errorf("got:\n%s", dump([]*convert.Run{group}))
	}
}
