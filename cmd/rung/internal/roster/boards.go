package roster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/userfile"
)

// maxBoardFileBytes allows for white space.
const maxBoardFileBytes = 8 * cartridge.MaxBoardBytes

// Board resolves a shipped board's id, or a path that ends in .json and is
// relative to dir.
func Board(game *cartridge.Bundle, dir, word string) (cartridge.Board, error) {
	if strings.EqualFold(filepath.Ext(word), ".json") {
		path := Relative(dir, word)
		data, err := userfile.Read(path, maxBoardFileBytes)
		if err != nil {
			return cartridge.Board{}, err
		}
		return cartridge.ParseBoard(path, data)
	}
	if board, ok := game.Board(word); ok {
		return board, nil
	}
	for _, board := range game.Boards() {
		if strings.EqualFold(board.ID, word) {
			return board, nil
		}
	}
	ids := BoardIDs(game.Boards())
	return cartridge.Board{}, fmt.Errorf("%s has no board %.130q; give a .json file or one of: %s", game.Slug, word, strings.Join(ids, ", "))
}

// BoardIDs is never nil, so that JSON shows a list.
func BoardIDs(boards []cartridge.Board) []string {
	return lo.Map(boards, func(board cartridge.Board, _ int) string { return board.ID })
}

// Boards resolves ids, files and folders of files. No words mean every shipped board.
func Boards(game *cartridge.Bundle, words []string) ([]cartridge.Board, error) {
	var boards []cartridge.Board
	if len(words) == 0 {
		boards = game.Boards()
	}
	for _, word := range words {
		for _, name := range Expand(word, ".json") {
			board, err := Board(game, ".", name)
			if err != nil {
				return nil, err
			}
			boards = append(boards, board)
		}
	}
	if len(boards) == 0 {
		return nil, fmt.Errorf("there is no board to play %s on; give a .json file, or a folder that holds some", game.Slug)
	}
	return boards, nil
}

// Expand lists a folder's files with an extension, but for hidden ones. Any other
// word stands for itself: reading it will say what is wrong.
func Expand(word, ext string) (files []string) {
	entries, err := os.ReadDir(word)
	if err != nil {
		return []string{word}
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ext) && !strings.HasPrefix(name, ".") {
			files = append(files, filepath.Join(word, name))
		}
	}
	return files
}

// Relative resolves a path that a file in dir mentions, with either kind of slash.
func Relative(dir, path string) string {
	if path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/")); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
