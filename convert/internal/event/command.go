package event

import (
	"slices"
	"strconv"
	"strings"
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

// A commandLine is a Command with the values that the run's text must not show.
type commandLine struct {
	Command
	secrets []string
}

// []string{"apply", "-parallelism=4", "-var", "password=…"}
func commandArgs(l *line, list string) Event {
	args := goStrings(list)
	if len(args) == 0 && l.endsInCut() && !strings.HasSuffix(list, "}") {
		return nil
	}
	command := &commandLine{Command: Command{Pos: l.Pos}}
	if len(args) > 0 {
		if subcommands, ok := commands[args[0]]; ok {
			command.Name = l.keep(args[0])
			if len(args) > 1 && slices.Contains(subcommands, args[1]) {
				command.Name += " " + args[1]
			}
		}
	}
	for i, arg := range args {
		flag, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		switch flag {
		case "parallelism":
			command.Parallelism, _ = strconv.Atoi(value)
		case "var", "backend-config":
			_, secret, _ := strings.Cut(value, "=")
			command.secrets = append(command.secrets, secret)
		}
	}
	return command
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
