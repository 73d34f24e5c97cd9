package main

import (
	"io"
	"testing"

	"github.com/tfspan/tfspan/spans"
)

// cat ends only when Terraform, too, has let go of the pipe.
func TestKillingAShimKillsItsTerraformAndKeepsTheRun(t *testing.T) {
	withTerraform(t, "a")
	cmd := tfspanProcess(t, joinLine("--status 50ms", `cd a; (terraform apply ignore & read -r line <&3; kill -9 $!) 3<&0 | cat`)...)
	input, err := cmd.StdinPipe()
	check(t, err)
	j := startProcess(t, false, cmd)
	j.await(t, "tfspan: a: null_resource.a [")
	_, err = io.WriteString(input, "now\n")
	check(t, err)
	j.wantStatus(t, 0)
	if run := wantUnits(t, "a <nil> a").Children[0]; run.Timing != spans.Unfinished {
		t.Errorf("the run is %s", run.Timing)
	}
}
