package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/internal/cli"
)

// withJSON adds --json to a command that reports.
func withJSON(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("json", false, "print the result as JSON")
	return cmd
}

func asJSON(cmd *cobra.Command) bool { return cmd.Flag("json").Value.String() == "true" }

// showLine prints a result as a line of text, or under --json as JSON.
func showLine(cmd *cobra.Command, result any, format string, args ...any) error {
	if asJSON(cmd) {
		return printJSON(cmd, result)
	}
	return printLine(cmd, format, args...)
}

// showTable prints a result as a table, or under --json as JSON.
func showTable(cmd *cobra.Command, result any, rows [][]any) error {
	if asJSON(cmd) {
		return printJSON(cmd, result)
	}
	return printTable(cmd, rows)
}

// printLine writes one [plain] line to standard output.
func printLine(cmd *cobra.Command, format string, args ...any) error {
	_, err := fmt.Fprintln(cmd.OutOrStdout(), plain(fmt.Sprintf(format, args...)))
	return err
}

// notice writes one [plain] line to standard error.
func notice(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrln(plain(fmt.Sprintf(format, args...)))
}

// noticeLines is [notice] for text whose lines matter, such as a traceback.
func noticeLines(cmd *cobra.Command, format string, args ...any) {
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		cmd.PrintErrln(plain(strings.TrimRight(line, "\r\n")))
	}
}

// someOf lists the first names, and counts the rest.
func someOf(names []string) string {
	const shown = 8
	if len(names) <= shown+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

func mainFirst(main string, names []string) []string {
	return append([]string{main}, lo.Without(names, main)...)
}

// reportedUnless ends a command that has printed its verdict: with status 1 unless that was ok.
func reportedUnless(ok bool, printing error) error {
	if printing == nil && !ok {
		return cli.ErrReported
	}
	return printing
}

func printJSON(cmd *cobra.Command, v any) error {
	enc := json.NewEncoder(cmd.OutOrStdout())
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(v)
}

// printTable prints rows in aligned columns. The first row is the header.
func printTable(cmd *cobra.Command, rows [][]any) error {
	w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := lo.Map(row, func(cell any, _ int) string { return plain(fmt.Sprint(cell)) })
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	return w.Flush()
}

// plain keeps other people's text from steering the terminal.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
