package shim

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Only of these commands is the standard output copied, since it tells what became
// of each resource. That of the others, such as output, show and state, is the
// values themselves.
var progressCommands = []string{"apply", "destroy", "import", "init", "plan", "refresh", "test", "validate"}

var otherCommands = []string{"console", "fmt", "get", "graph", "output", "providers", "show", "state", "version", "workspace"}

// startOf reads a command line less its program: -chdir=network apply -auto-approve
func startOf(args []string) Start {
	dir, _ := os.Getwd()
	start := Start{Dir: dir, Traceparent: os.Getenv("TRACEPARENT"), DetailedExitCode: HasDetailedExitCode(args)}
	for _, arg := range args {
		switch to, moves := strings.CutPrefix(arg, "-chdir="); {
		case moves && filepath.IsAbs(to):
			start.Dir = filepath.Clean(to)
		case moves:
			start.Dir = filepath.Join(dir, to)
		case slices.Contains(progressCommands, arg), slices.Contains(otherCommands, arg):
			start.Command = arg
			return start
		case !strings.HasPrefix(arg, "-"):
			return start
		}
	}
	return start
}

// isProbe reports whether the caller only asks which program this is, as
// Terragrunt does before its units begin.
func isProbe(args []string) bool {
	return len(args) == 1 && strings.HasPrefix(args[0], "-") && strings.TrimLeft(args[0], "-") == "version"
}

// HasDetailedExitCode reports whether a command line, which may hold a script, or
// the environment gives Terraform -detailed-exitcode.
func HasDetailedExitCode(args []string) bool {
	words := strings.Fields(strings.Join(args, " ") + " " + os.Getenv("TF_CLI_ARGS") + " " + os.Getenv("TF_CLI_ARGS_plan"))
	return slices.ContainsFunc(words, func(word string) bool {
		name, value, hasValue := strings.Cut(strings.TrimLeft(strings.Trim(word, `"';`), "-"), "=")
		on, _ := strconv.ParseBool(value)
		return name == "detailed-exitcode" && (on || !hasValue)
	})
}
