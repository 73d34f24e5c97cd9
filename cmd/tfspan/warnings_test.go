package main

import (
	"strings"
	"testing"
)

func TestWarningsSurviveSaving(t *testing.T) {
	const warning = "the log ends before this run does"
	log := readFile(t, "../../testdata/runs/cut-off.log")
	saved := tfspan("convert", tempFile(t, "private-name.log", log)).want(t, 0, warning).stdout
	if piped := tfspanWithInput(log, "convert", "-").want(t, 0).stdout; piped != saved {
		t.Error("the log's name changed the saved trace")
	}
	path := tempFile(t, "saved.jsonl", saved)
	for _, args := range [][]string{{"report", path}, {"convert", path}, {"convert", "--redact", path}} {
		r := tfspan(args...).want(t, 0, "saved.jsonl: log line ")
		if strings.Count(r.stderr, warning) != 1 || args[0] == "convert" && strings.Count(r.stdout, warning) != 1 {
			t.Errorf("%v does not give the warning once:\n%s", args, r.stderr)
		}
	}
}
