package convert_test

import (
	"archive/zip"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/convert"
)

// zipped stores a file without compression, so that its text is there to be misread.
func zipped(t *testing.T, name, content string) string {
	t.Helper()
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	file, err := w.CreateHeader(&zip.FileHeader{Name: name})
	if err != nil {
		t.Fatal(err)
	}
	_, err = io.WriteString(file, content)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

const stateFile = "{\n  \"version\": 4,\n  \"terraform_version\": \"1.9.5\",\n  \"serial\": 3,\n  \"lineage\": \"CANARY\",\n  \"resources\": []\n}\n"

func TestEachMistakenFileGetsItsOwnMessage(t *testing.T) {
	log := fixture(t, "runs/init.log")
	for _, c := range []struct{ file, ui, want string }{
		{stateFile, "", "a state file"},
		{"\ufeff" + strings.ReplaceAll(stateFile, "\n", "\r\n"), "", "a state file"},
		{gzipped(stateFile), "", "a state file"},
		{`{"format_version":"1.0","terraform_version":"1.9.5","values":{}}`, "", "a state file"},
		{`{"format_version":"1.2","terraform_version":"1.9.5","planned_values":{}}`, "", "a plan as JSON"},
		{zipped(t, "tfplan", "CANARY"), "", "a saved plan"},
		{zipped(t, "1_apply.txt", "\n"+log), "", "a zip archive"},
		{"\x28\xb5\x2f\xfd\x24\x10", "", "Zstandard"},
		{"", "", "is empty"},
		{gzipped("\n\n"), "", "is empty"},
		{"\x1b[1maws_vpc.main: \x1b[0mCreating...\n", "", "Terraform's own output"},
		{fixture(t, "apply.out"), "", "Terraform's own output"},
		{"10:00:00.000 INFO   - Unit a\n10:00:01.000 STDOUT [a] tofu: Apply complete!\n", "", "console with no debug lines"},
		{fixture(t, "apply.out"), log, "swapped"},
		{"Apply complete!\n", gzipped(log), "swapped"},
		{"Apply complete!\n", fixture(t, "apply.out"), "Terraform's own output"},
		{"It hangs.\n", "", "f: not a Terraform or OpenTofu debug log\nTo make one"},
	} {
		opts := convert.Options{Name: "f"}
		if c.ui != "" {
			opts.UI = strings.NewReader(c.ui)
		}
		if err := failure(strings.NewReader(c.file), opts); !errors.Is(err, convert.ErrNotALog) || !strings.Contains(err.Error(), c.want) || hasSecret(err.Error()) {
			t.Errorf("%.40q: got %v, want %q", c.file, err, c.want)
		}
	}
}

func TestMistakenOutputGetsItsOwnMessage(t *testing.T) {
	for want, ui := range map[string]io.Reader{
		"it is a state file":                    strings.NewReader(stateFile),
		"it is a saved plan":                    strings.NewReader(zipped(t, "tfplan", "")),
		"it is longer than the limit of 64 MiB": &endless{text: strings.Repeat("CANARY", 1<<12) + "\n"},
	} {
		if err := failure(strings.NewReader(fixture(t, "runs/init.log")), convert.Options{UI: ui}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
