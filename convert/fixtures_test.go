package convert_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfspan/tfspan/convert"
	"github.com/tfspan/tfspan/spans"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// golden compares text with a file in testdata.
func golden(t *testing.T, name, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(filepath.Join("..", "testdata", name), []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(fixture(t, name), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

// fixtures returns the names of the logs in some folders of testdata.
func fixtures(t testing.TB, folders ...string) []string {
	t.Helper()
	var names []string
	for _, folder := range folders {
		paths, _ := filepath.Glob(filepath.Join("..", "testdata", folder, "*.log*"))
		if len(paths) == 0 {
			t.Fatalf("no logs in %s", folder)
		}
		for _, path := range paths {
			names = append(names, folder+"/"+filepath.Base(path))
		}
	}
	return names
}

func stem(name string) string { return name[:strings.LastIndex(name, ".log")] }

func TestGoldenTrees(t *testing.T) {
	for _, name := range fixtures(t, "dialects", "runs", "recorded") {
		t.Run(name, func(t *testing.T) {
			log := fixture(t, name)
			if !hasSecret(log) {
				t.Error("the fixture has no planted secret")
			}
			golden(t, stem(name)+".golden", dump(convertAll(t, log, convert.Options{})))
		})
	}
}

func TestEveryShapeOfADialectGivesTheSameSpans(t *testing.T) {
	for _, shapes := range [][]string{
		{"azapi.log", "azapi-per-line.log"},
		{"azurerm.log", "azurerm-per-line.log", "azurerm-fragments.log.gz"},
		{"aws-operation.log", "aws-rpc-service.log", "aws-rpc-method.log"},
	} {
		calls := func(name string) []string {
			var lines []string
			for line := range strings.Lines(withoutLines(dump(convertAll(t, fixture(t, "dialects/"+name), convert.Options{})))) {
				if strings.Contains(line, " http ") || strings.Contains(line, " wait ") {
					lines = append(lines, line)
				}
			}
			return lines
		}
		want := calls(shapes[0])
		for _, shape := range shapes[1:] {
			if diff := cmp.Diff(want, calls(shape)); diff != "" || len(want) == 0 {
				t.Errorf("%s (-%s +got):\n%s", shape, shapes[0], diff)
			}
		}
	}
}

// The recordings update, replace both ways round, delete, import, read data
// sources and run a provisioner. The truth is the server's record of each call.
func TestLifecycle(t *testing.T) {
	for _, name := range fixtures(t, "recorded") {
		t.Run(name, func(t *testing.T) {
			var truth map[string]string
			if err := json.Unmarshal([]byte(fixture(t, stem(name)+".truth.json")), &truth); err != nil {
				t.Fatal(err)
			}
			log := fixture(t, name)
			if n := treeOf(convertOne(t, log, "")).score(truth); n.calls != len(truth) || n.certainWrong > 0 {
				t.Errorf("from the log alone got %+v of %d calls", n, len(truth))
			}
			tr := treeOf(convertOne(t, log, fixture(t, stem(name)+".out.gz")))
			if n := tr.score(truth); n.right != len(truth) {
				t.Errorf("with the output got %+v of %d calls", n, len(truth))
			}
			for address, want := range map[string][]string{
				"aws_ssm_parameter.updated[1]":      {"update"},
				"aws_cloudwatch_log_group.gone[0]":  {"delete"},
				"aws_cloudwatch_log_group.replaced": {"delete", "create"},
				"aws_cloudwatch_log_group.swapped":  {"create", "delete"},
			} {
				var got []string
				for _, s := range tr.find(spans.Resource, address) {
					if s.Attrs.Str(spans.KeyPhase) == spans.PhaseApply {
						got = append(got, s.Attrs.Str(spans.KeyAction))
					}
				}
				if !slices.Equal(got, want) {
					t.Errorf("%s was applied as %v, want %v", address, got, want)
				}
			}
			for _, rpc := range tr.find(spans.RPC, "ImportResourceState") {
				if owner := tr.parents[rpc]; owner.Name != "aws_cloudwatch_log_group.adopted" {
					t.Errorf("the import is under %s", owner.Name)
				}
			}
			if steps := tr.find(spans.Step, "provisioner local-exec"); len(steps) != 1 || tr.parents[steps[0]].Name != "terraform_data.hook" {
				t.Errorf("got %d provisioner steps, want one under its resource", len(steps))
			}
		})
	}
}
