package main

import (
	"compress/gzip"
	"io"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

// The kernel ends a process that passes either cap, and then the status is not 1.
func TestSavedTracePastALimitIsRefusedUnderCaps(t *testing.T) {
	caps := "ulimit -t 10 && ulimit -d 262144" // seconds of CPU, and KiB
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		caps = "ulimit -t 10" // the detector maps terabytes
	}
	pack := func(text string) string {
		var packed strings.Builder
		w := gzip.NewWriter(&packed)
		_, _ = io.WriteString(w, text)
		check(t, w.Close())
		return packed.String()
	}
	tenMillionSpans := strings.Repeat(pack(strings.Repeat("{},", 500_000)), 20)
	saved := tempFile(t, "empty.jsonl.gz", pack(`{"resourceSpans":[{"scopeSpans":[{"spans":[`)+tenMillionSpans+pack("{}]}]}]}"))
	cmd := exec.CommandContext(t.Context(), "sh", "-c", caps+` && exec "$@"`, "sh", self(t), asTfspan, "convert", saved)
	printed, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(printed), "past a limit") {
		t.Errorf("%s:\n%.500s", cmd.ProcessState, printed)
	}
}
