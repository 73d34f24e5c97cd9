package main

import (
	"strings"
	"testing"
)

const shownAddress = "azurerm_virtual_network.main"

func TestShowIsScrubbedUnlessRaw(t *testing.T) {
	got := tfspan("show", azureLog, shownAddress).want(t, 0, shownAddress+" is shown as azurerm_virtual_network.")
	if strings.Contains(got.stdout, "CANARY") || strings.Contains(got.stdout, shownAddress) ||
		!strings.Contains(got.stdout, "terraform-provider-azurerm 3.90.0") || !strings.Contains(got.stdout, "http.method=PUT") {
		t.Errorf("got:\n%s", got.stdout)
	}
	raw := tfspanWithInput(readFile(t, azureLog), "show", "-", shownAddress, "--raw").want(t, 0, "may hold secrets")
	if !strings.Contains(raw.stdout, "CANARY") || !strings.HasPrefix(raw.stdout, "# RAW") {
		t.Errorf("got:\n%s", raw.stdout)
	}
}

func TestShowFindsTheIDsOfTheSameConversion(t *testing.T) {
	log, ui := "../../testdata/runs/destroy-provisioners.log.gz", "../../testdata/runs/destroy-provisioners.out"
	id := parseTraces(t, tfspan("convert", log, "--ui", ui).want(t, 0).stdout)[0].Root.Children[0].ID.String()
	tfspan("show", log, id, "--ui", ui).want(t, 0)
	tfspan("show", log, id).want(t, 1, "no span has the id", "--ui")
}

func TestShowExplainsMistakes(t *testing.T) {
	tfspan("show", azureLog).want(t, 2, "SUBJECT")
	tfspan("show", azureLog, "azurerm_virtual_network.mian").want(t, 1, "no resource has the address", shownAddress)
	tfspan("show", "../../testdata/saved-v1.jsonl", shownAddress).want(t, 1, "saved trace")
	if got := tfspan("show", azureLog, "a.b\x1b[2J").want(t, 1); strings.Contains(got.stderr, "\x1b") {
		t.Errorf("got %q", got.stderr)
	}
}

func TestRawLinesStayText(t *testing.T) {
	log := strings.ReplaceAll(readFile(t, azureLog), "CANARY", "\u202e\u009b")
	if got := tfspanWithInput(log, "show", "-", shownAddress, "--raw").want(t, 0); strings.ContainsAny(got.stdout, "\u202e\u009b") {
		t.Errorf("got %q", got.stdout)
	}
}
