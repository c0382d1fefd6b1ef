package main

import (
	"regexp"
	"testing"

	"github.com/spf13/cobra"
)

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		eachCommand(sub, visit)
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	eachCommand(rootCommand(), func(cmd *cobra.Command) {
		if cmd.Short == "" || cmd.Example == "" && !cmd.HasSubCommands() {
			t.Errorf("%s lacks a summary or an example", cmd.CommandPath())
		}
	})
}

// Help takes words in backquotes as the name of a flag's value, so a command must not be quoted that way.
func TestNoFlagTakesACommandAsItsValue(t *testing.T) {
	asValue := regexp.MustCompile(`(?m)^ +(-., )?--\S+ rung .*`)
	eachCommand(rootCommand(), func(cmd *cobra.Command) {
		if line := asValue.FindString(cmd.Flags().FlagUsages()); line != "" {
			t.Errorf("%s: %s", cmd.CommandPath(), line)
		}
	})
}
