package main

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/cmd/rung/internal/roster"
)

// A boardWriter saves boards as the flags that it shares among commands say.
type boardWriter struct {
	dir            string
	picture, force bool
}

func boardWriterFlags(cmd *cobra.Command) *boardWriter {
	w := new(boardWriter)
	cmd.Flags().StringVar(&w.dir, "out", ".", "the `DIR` to write ID.json in")
	cmd.Flags().BoolVar(&w.picture, "png", false, "also draw each board as ID.png")
	cmd.Flags().BoolVar(&w.force, "force", false, "replace a different board of the same name")
	return w
}

// write returns the path of the board's file.
func (w *boardWriter) write(slug, id string, file []byte) (string, error) {
	stem := filepath.Join(w.dir, id)
	if old, err := os.ReadFile(stem + ".json"); err == nil && !w.force && !bytes.Equal(old, file) {
		return "", fmt.Errorf("%s.json holds a different board; --force replaces it", stem)
	}
	if err := os.MkdirAll(w.dir, 0o755); err != nil {
		return "", err
	}
	if w.picture {
		if err := drawBoard(slug, file, stem+".png"); err != nil {
			return "", err
		}
	}
	return stem + ".json", os.WriteFile(stem+".json", file, 0o644)
}

func drawBoard(slug string, file []byte, name string) error {
	tools, err := games.Tools(slug)
	if err != nil {
		return err
	}
	picture, err := tools.Draw(file)
	if err != nil {
		return err
	}
	out, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(out, picture), out.Close())
}

func boardsExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export [BOARD...]",
		Short:   "Write a game's boards to files",
		Example: "  rung boards export --out boards --png",
	}
	writer := boardWriterFlags(cmd)
	return withGame(cmd, (*local).Find, func(cmd *cobra.Command, bundle *cartridge.Bundle, ids []string) error {
		shipped := roster.BoardIDs(bundle.Boards())
		if len(ids) == 0 {
			ids = shipped
		}
		for _, id := range ids {
			file, ok := bundle.File("maps/" + id + ".json")
			if !ok {
				return fmt.Errorf("%s has no board %q; its boards are %s", bundle.Slug, id, strings.Join(shipped, ", "))
			}
			path, err := writer.write(bundle.Slug, id, file)
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), path)
		}
		return nil
	})
}

func boardsGenerateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "generate",
		Short: "Make a fair board from a recipe and a seed",
		Long: "Generate makes a board on which every seat has the same world, checks it as an upload would, and prints its path.\n" +
			"The same flags always give the same bytes.",
		Example: "  rung boards generate --terrain maze --seats 4 --rows 60 --cols 80 --hills 2 --seed 7 --png",
	}
	recipe := games.RecipeFlags(cmd.Flags())
	id := cmd.Flags().String("id", "", "the board's name (default from the recipe)")
	writer := boardWriterFlags(cmd)
	return withGame(cmd, (*local).game, func(cmd *cobra.Command, game *cartridge.Game, _ []string) error {
		tools, err := games.Tools(game.Slug)
		if err != nil {
			return err
		}
		file, err := tools.Generate(*id, *recipe)
		if err != nil {
			return err
		}
		board, err := checkBoard(cmd.Context(), game, "the board", file)
		if err != nil {
			return err
		}
		path, err := writer.write(game.Slug, board.ID, file)
		if err != nil {
			return err
		}
		return printLine(cmd, "%s", path)
	})
}

func boardsImportCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:   "import FILE.map...",
		Short: "Convert maps of the 2011 AI Challenge to boards",
		Long: "Import finds each map's shift, numbers its seats along it and places its opening food.\n" +
			"For a map that cannot be used it says why. A folder stands for its .map files.",
		Example: "  rung boards import maze_p04_01.map --out boards --png",
	})
	writer := boardWriterFlags(cmd)
	return withGame(cmd, (*local).game, func(cmd *cobra.Command, game *cartridge.Game, args []string) error {
		tools, err := games.Tools(game.Slug)
		if err != nil {
			return err
		}
		return judgeFiles(cmd, args, ".map", func(source string, data []byte) (string, error) {
			file, err := tools.Import(source, data, game.Manifest.Limits.Boards)
			if err != nil {
				return "", err
			}
			board, err := checkBoard(cmd.Context(), game, source, file)
			if err != nil {
				return "", err
			}
			path, err := writer.write(game.Slug, board.ID, file)
			return describeBoard(board) + ", in " + path, err
		})
	})
}
