// Package terragrunt knows what tfspan must of Terragrunt to run it: how it is
// told which program to start, where it starts it, and what each unit depends on.
// It only reads files, so none of an estate's code runs on tfspan's account.
package terragrunt

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Launcher is the value of tfspan.launcher for a run that Terragrunt started.
const Launcher = "terragrunt"

// A setting has a flag and a variable, under their present and their older names.
type setting struct{ flags, variables []string }

var (
	programSetting    = setting{[]string{"tf-path", "terragrunt-tfpath"}, []string{"TG_TF_PATH", "TERRAGRUNT_TFPATH"}}
	workingDirSetting = setting{[]string{"working-dir", "terragrunt-working-dir"}, []string{"TG_WORKING_DIR", "TERRAGRUNT_WORKING_DIR"}}
	configSetting     = setting{[]string{"config", "terragrunt-config"}, []string{"TG_CONFIG", "TERRAGRUNT_CONFIG"}}
)

// find returns which of args holds the flag's value, or -1, and what precedes the
// value in that argument.
func (s setting) find(args []string) (index int, prefix string) {
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case !strings.HasPrefix(name, "-") || !slices.Contains(s.flags, strings.TrimLeft(name, "-")):
		case joined:
			return i, strings.TrimSuffix(arg, value)
		case i+1 < len(args):
			return i + 1, ""
		}
	}
	return -1, ""
}

func (s setting) value(args []string) string {
	if i, prefix := s.find(args); i >= 0 {
		return strings.TrimPrefix(args[i], prefix)
	}
	return cmp.Or(os.Getenv(s.variables[0]), os.Getenv(s.variables[1]))
}

// verbs are the only words of a command line that may name a trace, since any
// other could be a secret.
var verbs = []string{"apply", "destroy", "import", "init", "output", "plan", "refresh", "show", "state", "test", "validate"}

// Title returns a name such as "terragrunt apply" for a command line that runs
// Terragrunt, and "" for any other. Terragrunt may follow another program, as in
// `aws-vault exec prod -- terragrunt plan` and `bash -c "terragrunt plan"`.
func Title(args []string) string {
	words := slices.Concat(args[:1], strings.Fields(strings.Join(args[1:], " ")))
	for i, word := range words {
		if !isProgram(word) || i > 0 && !canRun(word) {
			continue
		}
		for _, word := range words[i+1:] {
			if verb := strings.Trim(word, `"';)`); slices.Contains(verbs, verb) {
				return Launcher + " " + verb
			}
		}
		return Launcher
	}
	return ""
}

// terragrunt · /opt/bin/terragrunt_linux_amd64 · terragrunt.exe
func isProgram(word string) bool {
	name := strings.TrimSuffix(filepath.Base(word), ".exe")
	return name == Launcher || strings.HasPrefix(name, Launcher+"_")
}

// canRun tells the program from a folder of its name, as in `cd terragrunt`.
func canRun(word string) bool {
	if info, err := os.Stat(word); err == nil && info.IsDir() {
		return false
	}
	_, err := exec.LookPath(word)
	return err == nil
}

// Redirect returns the arguments, and what to add to the environment, with which
// Terragrunt starts standIn(program) for each program that it was told to use.
func (e *Estate) Redirect(args []string, standIn func(program string) string) (redirected, env []string) {
	redirected = slices.Clone(args)
	if i, prefix := programSetting.find(args); i >= 0 && e.isRunning {
		redirected[i] = prefix + standIn(strings.TrimPrefix(args[i], prefix))
	}
	for _, name := range programSetting.variables {
		if program := os.Getenv(name); program != "" {
			env = append(env, name+"="+standIn(program))
		}
	}
	if !e.isRunning || programSetting.value(args) != "" {
		return redirected, env
	}

	// terraform_binary cannot be rewritten. A name is found through PATH, and a path
	// can only be overruled, for every unit at once.
	programs, known := e.programs()
	for _, program := range programs {
		switch {
		case program == "":
		case !strings.ContainsRune(program, filepath.Separator):
			standIn(program)
		case known && len(programs) == 1 && isProgram(args[0]):
			env = append(env, programSetting.variables[0]+"="+standIn(program))
		}
	}
	return redirected, env
}
