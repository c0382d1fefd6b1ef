package main

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// listCommand makes cmd fetch things from a server and print a row for each, or all as JSON.
func listCommand[T any](cmd *cobra.Command, fetch func(context.Context, *remote, []string) ([]T, error), header []any, row func(T) []any) *cobra.Command {
	asJSON := jsonFlag(cmd)
	return withRemote(cmd, func(cmd *cobra.Command, r *remote, args []string) error {
		things, err := fetch(cmd.Context(), r, args)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(cmd, append([]T{}, things...))
		}
		rows := [][]any{header}
		for _, thing := range things {
			rows = append(rows, row(thing))
		}
		return printTable(cmd, rows)
	})
}

// actCommand returns a command under parent that changes something on a server,
// and says nothing if it worked. The words of use give its arguments.
func actCommand(parent, use, short string, act func(context.Context, *remote, []string) error) *cobra.Command {
	count := strings.Count(use, " ")
	cmd := &cobra.Command{Use: use, Short: short, Example: "  rung " + parent + " " + use, Args: cobra.ExactArgs(count)}
	if strings.HasSuffix(use, "...") {
		cmd.Args = cobra.MinimumNArgs(count)
	}
	return withRemote(cmd, func(cmd *cobra.Command, r *remote, args []string) error { return act(cmd.Context(), r, args) })
}

// localTime shows a time to the second in this machine's zone, which it names, and none as nothing.
func localTime(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.Local().Format(time.DateTime + " MST")
}
