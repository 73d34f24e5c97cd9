package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfspan/tfspan/internal/words"
)

// A need is a reason to run tfspan, with the commands that serve it.
type need struct {
	title    string
	commands []offer
}

type offer struct {
	*cobra.Command
	example string
}

// addByNeed adds the commands, and makes the root's help list them by need.
func addByNeed(root *cobra.Command, needs []need) {
	var list strings.Builder
	for _, n := range needs {
		fmt.Fprintf(&list, "\n%s:\n", n.title)
		for _, c := range n.commands {
			root.AddCommand(c.Command)
			fmt.Fprintf(&list, "  %-8s %s\n  %8s   %s\n", c.Name(), c.Short, "", c.example)
		}
	}
	commandHelp := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if cmd != root {
			commandHelp(cmd, args)
			return
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s\n\nUsage:\n  tfspan COMMAND [flags]\n%s\nFlags:\n%s\n"+
			"\"tfspan COMMAND --help\" says more of a command, and \"tfspan completion --help\"\nhow to complete commands in a shell.\n",
			root.Long, &list, root.LocalFlags().FlagUsages())
	})
}

// suggestFlag adds the likeliest flag to the error for one that a command lacks.
func suggestFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	typed := unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" { // Terraform's flags have one dash
		typed, _, _ = strings.Cut(letters, "=")
	}
	var own, elsewhere []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			own = append(own, f.Name)
		}
	})
	for _, other := range cmd.Root().Commands() {
		if other != cmd && other.Flags().Lookup(typed) != nil {
			elsewhere = append(elsewhere, other.Name())
		}
	}
	if name, ok := words.Nearest(typed, own); ok {
		return fmt.Errorf("%w\nDid you mean --%s?", err, name)
	}
	if len(elsewhere) > 0 {
		return fmt.Errorf("%w\nThat flag belongs to: %s", err, strings.Join(elsewhere, ", "))
	}
	return err
}
