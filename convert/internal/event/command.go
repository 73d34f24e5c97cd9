package event

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mattn/go-shellwords"
)

// commands lists Terraform's and OpenTofu's commands, with their subcommands.
// Any other word is the user's own text.
var commands = map[string][]string{
	"apply": nil, "console": nil, "destroy": nil, "fmt": nil, "force-unlock": nil, "get": nil, "graph": nil,
	"import": nil, "init": nil, "login": nil, "logout": nil, "modules": nil, "output": nil, "plan": nil,
	"push": nil, "query": nil, "refresh": nil, "show": nil, "taint": nil, "test": nil, "untaint": nil,
	"validate": nil, "version": nil,
	"env":       {"delete", "list", "new", "select"},
	"metadata":  {"functions"},
	"providers": {"lock", "mirror", "schema"},
	"stacks":    {"init", "validate"},
	"state":     {"identities", "list", "mv", "pull", "push", "replace-provider", "rm", "show"},
	"workspace": {"delete", "list", "new", "select", "show"},
}

// A commandLine is one of the lines that give a run's arguments.
type commandLine struct {
	Command
	source  argSource
	secrets []string // the values that the run's text must not show
}

// The sources of arguments, in the order that they are logged.
type argSource uint8

const (
	typedArgs  argSource = iota // the process's own
	envArgs                     // those of one variable, which yield to any logged before
	mergedArgs                  // all of them; OpenTofu no longer logs these
)

// []string{"/usr/bin/tofu", "-chdir=prod", "apply", "-var", "password=…"}
// []string{"apply", "-parallelism=4", "-var", "password=…"}
func argList(source argSource) pattern {
	return func(l *line, list string) Event {
		args := goStrings(list)
		if source == typedArgs && len(args) > 0 {
			args = args[1:]
		}
		if len(args) == 0 && l.endsInCut() && !strings.HasSuffix(list, "}") {
			return nil
		}
		return readArgs(l, source, args)
	}
}

// _plan value: "-parallelism=4 -var 'password=…'"
func argVariable(l *line, rest string) Event {
	_, quoted, _ := strings.Cut(rest, " value: ")
	value, err := strconv.Unquote(quoted)
	if err != nil {
		return nil
	}
	args, err := shellwords.Parse(value) // as Terraform does
	if err != nil {
		args = strings.Fields(value)
	}
	return readArgs(l, envArgs, args)
}

func readArgs(l *line, source argSource, args []string) *commandLine {
	command := &commandLine{Command: Command{Pos: l.Pos, Name: l.keep(commandName(args))}, source: source}
	for i, arg := range args {
		flag, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		switch flag {
		case "parallelism":
			command.Parallelism, _ = strconv.Atoi(value)
		case "lock-timeout":
			command.LockTimeout, _ = time.ParseDuration(value)
		case "var", "backend-config":
			_, secret, _ := strings.Cut(value, "=")
			command.secrets = append(command.secrets, secret)
		}
	}
	// import random_password.db ID
	if command.Name == "import" && len(args) > 2 {
		command.secrets = append(command.secrets, args[len(args)-1])
	}
	return command
}

// commandName returns the command that follows the global options, or "".
func commandName(args []string) string {
	if slices.ContainsFunc(args, func(arg string) bool { return arg == "-v" || arg == "-version" || arg == "--version" }) {
		return "version"
	}
	for len(args) > 0 && strings.HasPrefix(strings.TrimLeft(args[0], "-"), "chdir") {
		if !strings.Contains(args[0], "=") && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	if len(args) == 0 {
		return ""
	}
	switch subcommands, known := commands[args[0]]; {
	case !known:
		return ""
	case len(args) > 1 && slices.Contains(subcommands, args[1]):
		return args[0] + " " + args[1]
	}
	return args[0]
}

// A commandReader makes one Command of the lines that give a process's
// arguments. It waits for the merged ones until the process does something else.
type commandReader struct {
	held  Command // not Known if there is none
	early bool    // one was given out before its merged arguments came
}

func (c *commandReader) add(events []Event, e *commandLine) []Event {
	switch e.source {
	case typedArgs:
		events = c.flush(events)
		*c = commandReader{held: e.Command}
	case envArgs:
		if c.held.Known() {
			c.held = Command{e.Pos, cmp.Or(c.held.Name, e.Name), cmp.Or(c.held.Parallelism, e.Parallelism), cmp.Or(c.held.LockTimeout, e.LockTimeout)}
		}
	case mergedArgs:
		if !c.early {
			events = append(events, new(e.Command))
		}
		*c = commandReader{}
	}
	return events
}

// putBefore puts the held command before events that were logged after it.
func (c *commandReader) putBefore(events []Event) []Event {
	if !c.held.Known() || !slices.ContainsFunc(events, func(e Event) bool { return e.At().Known() && e.At().Line > c.held.Line }) {
		return events
	}
	return append(c.flush(nil), events...)
}

func (c *commandReader) flush(events []Event) []Event {
	if c.held.Known() {
		events = append(events, new(c.held))
		*c = commandReader{early: true}
	}
	return events
}

// goStrings returns the strings of a slice that was printed with %#v.
func goStrings(list string) []string {
	var values []string
	for {
		at := strings.IndexByte(list, '"')
		if at < 0 {
			return values
		}
		quoted, err := strconv.QuotedPrefix(list[at:])
		if err != nil {
			return values
		}
		value, _ := strconv.Unquote(quoted)
		values, list = append(values, value), list[at+len(quoted):]
	}
}
