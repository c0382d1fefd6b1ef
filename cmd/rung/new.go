package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/starter"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/language"
)

func newCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "new",
		Short:   "Start an entry that works at once",
		Example: "  rung new bot my-bot --lang python\n  rung new model my-model",
	}
	return withVerbs(cmd, newBotCommand(), starterCommand(&cobra.Command{
		Use:     "model [DIR]",
		Short:   "Start a model: a baseline to play now, and a script that trains your own",
		Example: "  rung new model my-model\n  rung check my-model",
	}, "my-model", starter.Model))
}

func newBotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bot [DIR]",
		Short: "Start a bot in Python, JavaScript, TypeScript, C, C++, Rust or Go",
		Long: `Write the game's starter: a short bot that reads the game's view and plays sensibly.
For a game that brings none, the bot makes random legal moves.`,
		Example: "  rung new bot my-bot --lang python\n  rung new bot my-bot --lang cpp --game reversi",
	}
	word := cmd.Flags().String("lang", "go", "the `LANGUAGE`: "+language.Names())
	return starterCommand(cmd, "my-bot", func(game *cartridge.Bundle, flag string) (fileset.Set, error) {
		lang, known := language.Find(*word)
		if !known {
			return nil, cli.Misusef("--lang must be one of %s", language.Names())
		}
		return starter.Bot(game, flag, lang)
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
		fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Its README.md says:\n\n", plain(dir))
		for line := range strings.Lines(string(files["README.md"])) { // A game may bring its own.
			fmt.Fprintln(cmd.OutOrStdout(), strings.TrimRight(plain(line), " "))
		}
		return nil
	})
}
