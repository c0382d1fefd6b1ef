package main

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// listCommand makes cmd fetch things from a server and print a row for each, or all as JSON.
func listCommand[T any](cmd *cobra.Command, fetch func(context.Context, *remote, []string) ([]T, error), header []any, row func(T) []any) *cobra.Command {
	return withRemote(withJSON(cmd), func(cmd *cobra.Command, r *remote, args []string) error {
		things, err := fetch(cmd.Context(), r, args)
		if err != nil {
			return err
		}
		rows := [][]any{header}
		for _, thing := range things {
			rows = append(rows, row(thing))
		}
		return showTable(cmd, append([]T{}, things...), rows)
	})
}

// verbOf returns a command under parent whose example is its use. What follows " --" is only for that example.
func verbOf(parent, use, short string) *cobra.Command {
	example := "  rung " + parent + " " + use
	use, _, _ = strings.Cut(use, " --")
	return &cobra.Command{Use: use, Short: short, Example: example}
}

// actCommand returns a command under parent that changes something on a server,
// and says nothing if it worked.
func actCommand(parent, use, short string, act func(context.Context, *remote, []string) error) *cobra.Command {
	return withRemote(verbOf(parent, use, short), func(cmd *cobra.Command, r *remote, args []string) error { return act(cmd.Context(), r, args) })
}

// localTime shows a time to the second in this machine's zone, which it names, and none as nothing.
func localTime(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.Local().Format(time.DateTime + " MST")
}

// required marks flags that a command cannot do without.
func required(cmd *cobra.Command, flags ...string) *cobra.Command {
	for _, flag := range flags {
		_ = cmd.MarkFlagRequired(flag) // It fails only for a flag that does not exist.
	}
	return cmd
}

// errOf drops the answer to a call that is made for its effect.
func errOf[T any](_ T, err error) error { return err }
