package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/spans"
)

func TestJoinNamesUnitsAndHidesWhereTheLogsLie(t *testing.T) {
	log := readFile(t, "../../testdata/runs/init.log")
	a, b := tempFile(t, "init.log", log), tempFile(t, "init.log", strings.ReplaceAll(log, "2025-", "2026-"))
	saved := tfspan("convert", "--join", "deploy", a, b, "../../testdata/estate/one-unit.log.gz").want(t, 0).stdout
	traces := parseTraces(t, saved)
	if len(traces) != 1 || traces[0].Root.Name != "deploy" || strings.Contains(saved, filepath.Dir(filepath.Dir(a))) {
		t.Fatalf("got:\n%s", saved)
	}
	units := map[string]bool{}
	for _, run := range traces[0].Root.Children {
		units[run.Attrs.Str(spans.KeyUnit)] = true
	}
	for _, unit := range []string{filepath.Base(filepath.Dir(a)) + "/init.log", filepath.Base(filepath.Dir(b)) + "/init.log", ".", "../network"} {
		if !units[unit] {
			t.Errorf("%s is not among %v", unit, units)
		}
	}
}

func TestSeveralLogsOrAFolderNeedJoin(t *testing.T) {
	log := tempFile(t, "init.log", readFile(t, "../../testdata/runs/init.log"))
	folder := filepath.Dir(log)
	tfspan("report", log, log).want(t, statusUsage, "--join NAME")
	tfspan("report", folder).want(t, statusFailed, "--join NAME")
	tfspan("report", "--join", "", folder).want(t, statusUsage, "give the trace a name")
	tfspan("report", "--join", "deploy", folder, "--ui", log).want(t, statusUsage, "--ui")
	tfspan("convert", "--join", "deploy", folder, "-o", log).want(t, statusFailed, log)
}
