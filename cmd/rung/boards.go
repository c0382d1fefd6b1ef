package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cmd/internal/cli"
	"github.com/rung-ladder/rung/cmd/rung/internal/roster"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/userfile"
)

// maxBoardFileBytes leaves room for white space around the largest board.
const maxBoardFileBytes = 16 * cartridge.MaxBoardBytes

func boardsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "boards",
		Aliases: []string{"maps"},
		Short:   "List, check, make and upload boards",
		Example: "  rung boards list\n  rung boards generate --terrain cave --seats 4 --seed 7 --out boards --png",
	}
	return withVerbs(cmd,
		boardsListCommand(),
		boardsCheckCommand(),
		boardsExportCommand(),
		boardsGenerateCommand(),
		boardsImportCommand(),
		boardsUploadCommand(),
	)
}

func boardsListCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:     "list",
		Short:   "List the boards that a game ships",
		Example: "  rung boards list --json",
	})
	return withGame(cmd, (*local).Find, func(cmd *cobra.Command, bundle *cartridge.Bundle, _ []string) error {
		rows := [][]any{{"BOARD", "SEATS", "ROWS", "COLS"}}
		for _, board := range bundle.Manifest.Boards {
			rows = append(rows, []any{board.ID, board.Players, board.Rows, board.Cols})
		}
		return showTable(cmd, bundle.Manifest.Boards, rows)
	})
}

func boardsCheckCommand() *cobra.Command {
	cmd := withJSON(&cobra.Command{
		Use:     "check FILE...",
		Short:   "Judge boards as an upload would",
		Long:    "Check holds each board to the game's limits and has the cartridge open a match on it. A folder stands for its .json files.",
		Example: "  rung boards check cave.json\n  rung boards check boards/",
	})
	return withGame(cmd, (*local).game, func(cmd *cobra.Command, game *cartridge.Game, args []string) error {
		return judgeFiles(cmd, args, ".json", func(file string, data []byte) (string, error) {
			board, err := checkBoard(cmd.Context(), game, file, data)
			return describeBoard(board), err
		})
	})
}

func checkBoard(ctx context.Context, game *cartridge.Game, file string, data []byte) (cartridge.Board, error) {
	board, err := cartridge.ParseBoard(file, data)
	if err != nil {
		return board, err
	}
	return board, game.CheckBoard(ctx, board)
}

func describeBoard(board cartridge.Board) string {
	if board.Rows == 0 {
		return fmt.Sprintf("%s, %d seats", board.ID, board.Players)
	}
	return fmt.Sprintf("%s, %d seats, %d by %d", board.ID, board.Players, board.Rows, board.Cols)
}

// A fileVerdict is what became of one of many files.
type fileVerdict struct {
	File    string `json:"file"`
	OK      bool   `json:"ok"`
	Code    string `json:"code,omitempty"`
	Message string `json:"message"`
}

// judgeFiles reports on every file, also after one has been refused. A folder
// stands for its files with the extension.
func judgeFiles(cmd *cobra.Command, args []string, ext string, judge func(file string, data []byte) (string, error)) error {
	files, err := expandFolders(args, ext)
	if err != nil {
		return err
	}
	var verdicts []fileVerdict
	var outcome error
	for _, file := range files {
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		v := fileVerdict{File: file}
		data, err := userfile.Read(file, maxBoardFileBytes)
		if err == nil {
			v.Message, err = judge(file, data)
		}
		var refused *refusal.Error
		if errors.As(err, &refused) {
			v.Code, v.Message, outcome = refused.Code, refused.Detail, cli.ErrReported
		} else if v.OK = err == nil; !v.OK {
			v.Message, outcome = err.Error(), cli.ErrReported
		}
		if verdicts = append(verdicts, v); !asJSON(cmd) {
			v.print(cmd)
		}
	}
	if asJSON(cmd) {
		return cmp.Or(printJSON(cmd, verdicts), outcome)
	}
	return outcome
}

// print names the file once, with the line and column if the message has them.
func (v fileVerdict) print(cmd *cobra.Command) {
	place, message := v.File, v.Message
	if rest, ok := strings.CutPrefix(message, v.File+":"); ok {
		position, cause, _ := strings.Cut(rest, " ")
		place, message = strings.TrimSuffix(place+":"+position, ":"), cause
	}
	out, code := cmd.ErrOrStderr(), cmp.Or(v.Code, "refused")
	if v.OK {
		out, code = cmd.OutOrStdout(), "ok"
	}
	fmt.Fprintln(out, plain(place+": "+code+": "+message))
}

func expandFolders(args []string, ext string) (files []string, err error) {
	for _, arg := range args {
		found := roster.Expand(arg, ext)
		if len(found) == 0 {
			return nil, fmt.Errorf("%s has no %s files", arg, ext)
		}
		files = append(files, found...)
	}
	return files, nil
}
