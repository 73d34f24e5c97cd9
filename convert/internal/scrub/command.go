package scrub

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/tfspan/tfspan/convert/internal/event"
)

// The flags that bear on how long a run takes, and have no value that the user names.
var (
	keptFlag  = regexp.MustCompile(`^--?(auto-approve|destroy|refresh-only|json|upgrade|no-color|detailed-exitcode|(refresh|lock|input|backend)=(true|false))$`)
	tunedFlag = regexp.MustCompile(`^(parallelism=\d{1,6}|lock-timeout=(\d+(\.\d+)?(h|ms?|s))+)$`)
	namedFlag = regexp.MustCompile(`^(var|var-file|target|replace|exclude|out|state|backend-config|plugin-dir)$`)
)

// args keeps the command and the known flags, and hides the values of variables
// from the rest of the run.
func (r *rewriter) args(args []string) []string {
	kept := event.CommandWords(args)
	for i, arg := range args {
		flag, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		switch {
		case keptFlag.MatchString(arg):
			kept = append(kept, arg)
		case !strings.HasPrefix(arg, "-"):
		case tunedFlag.MatchString(flag + "=" + value):
			kept = append(kept, "-"+flag+"="+value)
		case namedFlag.MatchString(flag):
			kept = append(kept, "-"+flag+"="+omitted)
		}
		if flag == "var" || flag == "backend-config" {
			_, assigned, _ := strings.Cut(value, "=")
			r.secrets.Hide(assigned)
		}
	}
	return kept
}

// []string{"/usr/bin/tofu", "-chdir=prod", "apply"}
func (r *rewriter) programArgs(list string) string {
	args := event.GoStrings(list)
	if len(args) == 0 {
		return goList(nil)
	}
	program := "terraform"
	if strings.HasSuffix(strings.TrimSuffix(args[0], ".exe"), "tofu") {
		program = "tofu"
	}
	return goList(append([]string{program}, r.args(args[1:])...))
}

// []string{"apply", "-parallelism=4"}
func (r *rewriter) commandArgs(list string) string { return goList(r.args(event.GoStrings(list))) }

// "-parallelism=4 -var 'password=…'"
func (r *rewriter) variableArgs(quoted string) string {
	value, _ := strconv.Unquote(quoted)
	args, err := shellwords.Parse(value)
	if err != nil {
		args = strings.Fields(value)
	}
	return strconv.Quote(strings.Join(r.args(args), " "))
}

func goList(args []string) string {
	if len(args) == 0 {
		return "[]string{}"
	}
	return `[]string{"` + strings.Join(args, `", "`) + `"}`
}
