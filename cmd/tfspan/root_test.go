package main

import (
	"io"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/cmd/tfspan/internal/files"
)

func TestHelpHasAnExampleOfEveryCommand(t *testing.T) {
	help := tfspan("--help").want(t, 0).stdout
	for _, cmd := range rootCommand(files.Streams{}, console.New(io.Discard, 0)).Commands() {
		if !strings.Contains(help, "  tfspan "+cmd.Name()+" ") || !strings.Contains(tfspan(cmd.Name(), "--help").stdout, "Examples:") {
			t.Errorf("%s lacks an example", cmd.Name())
		}
	}
}

func TestMisspeltFlagGetsASuggestion(t *testing.T) {
	for flag, want := range map[string]string{
		"--fromat": "Did you mean --format?", "--time-zone=UTC": "--timezone?", "--out": "--output?", "-format=json": "--format?", "-ui": "--ui?",
		"--keep-names": "belongs to: scrub, show",
	} {
		tfspan("report", "a.log", flag).want(t, 2, want)
	}
	if got := tfspan("report", "--zzz\x1b[2J\n::error::").want(t, 2); strings.Contains(got.stderr, "Did you") || strings.Contains(got.stderr, "\x1b") || strings.Contains(got.stderr, "\n::") {
		t.Errorf("got %q", got.stderr)
	}
}
