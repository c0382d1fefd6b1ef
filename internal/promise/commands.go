package promise

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Commands lists the commands, aliases and flags under cmd.
func Commands(cmd *cobra.Command) []string {
	path := cmd.CommandPath()
	facts := []string{path}
	for _, alias := range cmd.Aliases {
		facts = append(facts, path+", also "+alias)
	}
	flags := func(flag *pflag.Flag) {
		facts = append(facts, fmt.Sprintf("%s --%s %s", path, flag.Name, flag.Value.Type()))
		if flag.Shorthand != "" {
			facts = append(facts, fmt.Sprintf("%s --%s, also -%s", path, flag.Name, flag.Shorthand))
		}
	}
	cmd.LocalFlags().VisitAll(flags)
	for _, sub := range cmd.Commands() {
		facts = append(facts, Commands(sub)...)
	}
	return facts
}
