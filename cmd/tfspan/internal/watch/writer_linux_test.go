package watch

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestOnlyTerraformHoldsALog(t *testing.T) {
	for name, want := range map[string]bool{"tofu": true, "terraform_1.15": true, "tail": false} {
		dir := t.TempDir()
		log, program := filepath.Join(dir, "log"), filepath.Join(dir, name)
		check(t, os.Symlink("/bin/sh", program))
		cmd := exec.Command(program, "-c", `exec 3>>"$0"; echo; read -r line || :`, log)
		cmd.Args[0] = "sh"
		input, err := cmd.StdinPipe()
		check(t, err)
		output, err := cmd.StdoutPipe()
		check(t, err)
		check(t, cmd.Start())
		_, err = bufio.NewReader(output).ReadString('\n')
		check(t, err)
		during := heldByTerraform(log)
		check(t, input.Close())
		check(t, cmd.Wait())
		if after := heldByTerraform(log); during != want || after {
			t.Errorf("with %s: %v, and after it: %v", name, during, after)
		}
	}
}
