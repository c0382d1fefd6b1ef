package main

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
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

func TestACommandTakesWhatItsUsageSays(t *testing.T) {
	for line, want := range map[string]int{
		"arcade version": 0, "arcade version now": 2, "season presets": 0, "season presets course": 0, "season presets course cup": 2,
		"verify": 2, "verify a b": 2, "dataset": 2, "admin participants add ants/course": 2,
	} {
		root := rootCommand()
		root.SetOut(io.Discard)
		if got := cli.Run(root, strings.Fields(line)); got != want {
			t.Errorf("rung %s exits with %d, not %d", line, got, want)
		}
	}
}

func TestArcadeVersionPrintsVersions(t *testing.T) {
	var out strings.Builder
	root := rootCommand()
	root.SetOut(&out)
	if status := cli.Run(root, []string{"arcade", "version"}); status != 0 || !strings.HasPrefix(out.String(), "rung "+version()) {
		t.Errorf("it exits with %d, and prints %q", status, &out)
	}
}
