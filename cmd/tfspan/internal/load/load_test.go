package load

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/cmd/tfspan/internal/console"
	"github.com/tfspan/tfspan/convert"
)

const testdata = "../../../../testdata/"

func TestRunsOfALogAndOfASavedTrace(t *testing.T) {
	log, err := os.ReadFile(testdata + "runs/init.log")
	if err != nil {
		t.Fatal(err)
	}
	trace, err := os.ReadFile(testdata + "saved-v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	saved := strings.Repeat(string(trace), 2)
	for _, test := range []struct {
		input  string
		loader Loader
		want   string
	}{
		{string(log), Loader{}, "[1 terraform init]"},
		{saved, Loader{}, "[1 terraform apply 2 terraform apply]"},
		{saved, Loader{Run: 1}, "[1 terraform apply]"},
		{saved, Loader{Run: convert.LastRun}, "[2 terraform apply]"},
		{saved, Loader{Run: 3}, "[standard input: there is no run 3: it holds 2 runs]"},
		{saved, Loader{UI: testdata + "apply.out"}, "[standard input is a saved trace: " + ErrSavedWithUI.Error() + "]"},
	} {
		test.loader.Streams.In, test.loader.Console = strings.NewReader(test.input), console.New(io.Discard, 0)
		var got []any
		for run, err := range test.loader.Runs("-") {
			if err != nil {
				got = append(got, err)
			} else {
				got = append(got, run.Number, run.Trace.Root.Name)
			}
		}
		if fmt.Sprint(got) != test.want {
			t.Errorf("got %v, want %s", got, test.want)
		}
	}
}
