package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/starter"
	"github.com/rung-ladder/rung/internal/fileset"
)

func newCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "new",
		Short:   "Start an entry that works at once",
		Example: "  rung new bot my-bot\n  rung new model my-model",
	}
	return withVerbs(cmd, newBotCommand(), starterCommand(&cobra.Command{
		Use:     "model [DIR]",
		Short:   "Start a model: a baseline to play now, and a script that trains your own",
		Example: "  rung new model my-model\n  rung check my-model",
	}, "my-model", starter.Model))
}

func newBotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "bot [DIR]",
		Short:   "Start a program that makes legal moves",
		Example: "  rung new bot my-bot\n  rung new bot my-bot --lang python",
	}
	languages := strings.Join(starter.Languages, ", ")
	language := cmd.Flags().String("lang", "go", "the `LANGUAGE`: "+languages+"; python plays only on this machine")
	return starterCommand(cmd, "my-bot", func(game *cartridge.Bundle, flag string) (fileset.Set, error) {
		if !slices.Contains(starter.Languages, strings.ToLower(*language)) {
			return nil, cli.Misusef("--lang must be one of %s", languages)
		}
		return starter.Bot(game, flag, strings.ToLower(*language))
	})
}

func starterCommand(cmd *cobra.Command, usual string, draft func(*cartridge.Bundle, string) (fileset.Set, error)) *cobra.Command {
	return withGame(cmd, (*local).Find, func(cmd *cobra.Command, game *cartridge.Bundle, args []string) error {
		dir := append(args, usual)[0]
		files, err := draft(game, cmd.Flag("game").Value.String())
		if err != nil {
			return err
		}
		if err := starter.Write(files, dir); err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Its README.md says:\n\n%s", plain(dir), files["README.md"])
		return err
	})
}
