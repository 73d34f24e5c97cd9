package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const azureLog = "../../testdata/dialects/azurerm.log"

func TestScrubSaysWhatItDid(t *testing.T) {
	got := tfspan("scrub", azureLog).want(t, 0, "kept ", "API calls", "query and variable.\n", "Dropped every body", "a random key")
	if strings.Contains(got.stdout, "CANARY") || strings.Contains(got.stdout, "azurerm_virtual_network.main") || !strings.Contains(got.stdout, "Terraform version") {
		t.Errorf("got:\n%s", got.stdout)
	}
	tfspanWithInput(got.stdout, "report", "-").want(t, 0)
	if kept := tfspan("scrub", azureLog, "--keep-names").want(t, 0, "as they were"); !strings.Contains(kept.stdout, "azurerm_virtual_network.main") {
		t.Errorf("got:\n%s", kept.stdout)
	}
}

func TestScrubCountsWhatItLeftOut(t *testing.T) {
	log := "2026-01-01T10:00:00.000Z [INFO]  Terraform version: 1.9.0\n" +
		"2026-01-01T10:00:00.010Z [INFO]  an unknown line\n" +
		"2026-01-01T10:00:00.020Z [INFO]  another\n" +
		"2026-01-01T10:00:00.030Z [INFO]  the last, whose time ends the run\n"
	tfspanWithInput(log, "scrub", "-").want(t, 0, "kept 1 record,", "Dropped 2 records, and every body", "Of 1 other record, only the time is kept.")
}

func TestScrubWithAKeyFileIsRepeatable(t *testing.T) {
	key := tempFile(t, "key", "a long enough secret key\n")
	first := tfspan("scrub", azureLog, "--key-file", key).want(t, 0, key)
	if second := tfspanWithInput(readFile(t, azureLog), "scrub", "-", "--key-file", key).want(t, 0); first.stdout != second.stdout {
		t.Error("one key gave two logs")
	}
	tfspan("scrub", azureLog, "--key-file", key, "-o", key).want(t, 1, "will not overwrite")
}

func TestScrubLeavesNoFileAfterAMistake(t *testing.T) {
	log, out := tempFile(t, "a.log", readFile(t, azureLog)), filepath.Join(t.TempDir(), "out.log")
	state := tempFile(t, "state", `{"version": 4, "terraform_version": "1.9.0", "serial": 1, "lineage": "a", "resources": []}`)
	tfspan("scrub", log, "-o", log).want(t, 1, "will not overwrite")
	tfspan("scrub", tempFile(t, "notes", "my notes\n"), "-o", out).want(t, 1, "not a Terraform")
	tfspan("scrub", state, "-o", out).want(t, 1, "state")
	tfspan("scrub", log, "--ui", state, "-o", out).want(t, 1, "--ui")
	tfspan("scrub", "../../testdata/saved-v1.jsonl", "-o", out).want(t, 1, "saved trace")
	if left, _ := os.ReadDir(filepath.Dir(out)); len(left) > 0 || readFile(t, log) != readFile(t, azureLog) {
		t.Errorf("left %v, or changed the log", left)
	}
}
