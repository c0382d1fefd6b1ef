package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cmd/rung/internal/roster"
	"github.com/rung-ladder/rung/internal/manifest"
)

type gameListing struct {
	Slug         string          `json:"slug"`
	Name         string          `json:"name"`
	Version      string          `json:"version"`
	EngineDigest string          `json:"engine_digest"`
	Source       string          `json:"source"`
	Limits       manifest.Limits `json:"limits"`
	Boards       []string        `json:"boards"`
	Baselines    []string        `json:"baselines"`
}

func gamesCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:     "games [GAME]",
		Short:   "List the games here, or print one's rules",
		Long:    "Games lists the built-in games and those of games.toml. Given a game, it prints its page for competitors.",
		Example: "  rung games\n  rung games --json",
	})
	return withLocal(cmd, func(cmd *cobra.Command, l *local, args []string) error {
		if len(args) == 1 {
			return printGame(cmd, l, args[0])
		}
		var failures []error
		listings := []gameListing{}
		rows := [][]any{{"GAME", "NAME", "SEATS", "BOARDS", "BASELINES", "ENGINE", "SOURCE"}}
		for _, slug := range l.Slugs() {
			b, err := l.Find(cmd.Context(), slug)
			if err != nil {
				failures = append(failures, err)
				continue
			}
			listing := gameListing{slug, b.Manifest.Name, b.Manifest.Version, b.Digest, l.Source(slug), b.Manifest.Limits, roster.BoardIDs(b.Boards()), append([]string{}, b.Baselines()...)}
			listings = append(listings, listing)
			rows = append(rows, []any{slug, listing.Name, seatRange(b.Manifest.Limits.Boards.Players), len(listing.Boards),
				strings.Join(listing.Baselines, ", "), b.Digest[:len("sha256:")+12], listing.Source})
		}
		return errors.Join(append(failures, showTable(cmd, listings, rows))...)
	})
}

func seatRange(seats [2]int) string {
	switch seats[1] {
	case 0:
		return "any"
	case seats[0]:
		return fmt.Sprint(seats[0])
	}
	return fmt.Sprintf("%d-%d", seats[0], seats[1])
}

// printGame prints a game's rules or, as JSON, its manifest.
func printGame(cmd *cobra.Command, l *local, name string) error {
	bundle, err := l.Find(cmd.Context(), name)
	if err != nil {
		return err
	}
	if asJSON(cmd) {
		return printJSON(cmd, bundle.Manifest)
	}
	page, ok := bundle.File("docs/rules.md")
	if !ok {
		about := bundle.Manifest.About
		page = []byte(strings.Join(append([]string{bundle.Manifest.Name, about.Tagline}, about.Story...), "\n\n"))
	}
	for line := range strings.Lines(string(page)) {
		fmt.Fprintln(cmd.OutOrStdout(), plain(strings.TrimRight(line, "\r\n")))
	}
	return nil
}
