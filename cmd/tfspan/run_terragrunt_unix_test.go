//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfspan/tfspan/spans"
)

// The provisioners of left and right wait for each other, so they must go at once.
var estateFiles = map[string]string{
	"root.hcl": `terraform { source = "${get_parent_terragrunt_dir()}/module" }`,
	"module/main.tf": `
variable "command" { type = string }
variable "token" { default = "" }
resource "terraform_data" "job" {
  provisioner "local-exec" { command = var.command }
}
output "token" {
  value     = "CANARY-${var.token}"
  sensitive = true
}`,
	"base/terragrunt.hcl":  unitFile("true", ""),
	"left/terragrunt.hcl":  unitFile("echo >$MEETING", `dependencies { paths = ["../base"] }`),
	"right/terragrunt.hcl": unitFile("cat $MEETING; exit ${dependency.base.outputs.token == \"CANARY-\" ? 9 : 0}", `dependency "base" { config_path = "../base" }`),
}

func unitFile(command, more string) string {
	return "include \"root\" { path = find_in_parent_folders(\"root.hcl\") }\ninputs = { command = \"" + command + "\" }\n" + more
}

func TestRealTerragrunt(t *testing.T) {
	terragrunt, tofu := fromEnv(t, "TFSPAN_TEST_TERRAGRUNT"), fromEnv(t, "TFSPAN_TEST_TOFU")
	for name, setUp := range map[string]func(t *testing.T) (rootConfig string){
		"found in PATH": func(t *testing.T) string {
			t.Setenv("PATH", filepath.Dir(tofu)+":/usr/bin:/bin")
			return ""
		},
		"named in the estate, with a download folder": func(t *testing.T) string {
			t.Setenv("PATH", "/usr/bin:/bin")
			t.Setenv("TG_DOWNLOAD_DIR", t.TempDir())
			return fmt.Sprintf("\nterraform_binary = %q", tofu)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("HOME", t.TempDir())
			t.Setenv("CHECKPOINT_DISABLE", "1")
			t.Setenv("MEETING", filepath.Join(t.TempDir(), "meeting"))
			check(t, exec.Command("mkfifo", os.Getenv("MEETING")).Run())
			more := map[string]string{"root.hcl": setUp(t)}
			inJob(t)
			for name, content := range estateFiles {
				check(t, os.MkdirAll(filepath.Dir(name), 0o700))
				check(t, os.WriteFile(name, []byte(content+more[name]), 0o600))
			}

			got := tfspan("run", "-o", "t.jsonl", "--", terragrunt, "run", "--all", "--non-interactive", "--no-color", "--", "apply").want(t, 1, "exit status 9")
			group := savedRoot(t, "t.jsonl")
			if !slices.ContainsFunc(group.Children, func(run *spans.Span) bool { return run.Name == "tofu output" }) {
				t.Error("the trace lacks the run that reads a dependency's outputs")
			}
			group.Children = slices.DeleteFunc(group.Children, func(run *spans.Span) bool { return run.Name != "tofu apply" })
			const want = "base 0 terraform_data.job after []; left 0 terraform_data.job after [base]; right 1 terraform_data.job! after [base]"
			if units := unitsOf(group); units != want || group.Name != "terragrunt apply" || !group.Failed {
				t.Errorf("%s holds %s", group.Name, units)
			}
			if all := got.stdout + got.stderr + readFile(t, "t.jsonl"); strings.Contains(all, "TF_LOG") || !strings.Contains(got.stdout, "[left] tofu: Apply complete!") {
				t.Errorf("Terragrunt printed:\n%s\n%s", got.stdout, got.stderr)
			}
			if strings.Contains(readFile(t, "t.jsonl"), "CANARY") {
				t.Error("the trace holds an output's value")
			}
		})
	}
}
