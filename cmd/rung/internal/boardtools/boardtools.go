// Package boardtools finds what generates, imports and draws a built-in game's boards.
package boardtools

import (
	"flag"
	"fmt"
	"image"
	"strings"

	"github.com/rung-ladder/rung/cartridge/games/ants/boards"
	"github.com/rung-ladder/rung/internal/manifest"
)

// Flags returns command-line flags that fill in a recipe.
func Flags(r *boards.Recipe) *flag.FlagSet {
	flags := flag.NewFlagSet("recipe", flag.ContinueOnError)
	flags.StringVar(&r.Terrain, "terrain", "open", "one of "+strings.Join(boards.Terrains(), ", "))
	flags.IntVar(&r.Seats, "seats", 2, "the number of seats")
	flags.IntVar(&r.Rows, "rows", 0, "the board's height (default to suit the seats)")
	flags.IntVar(&r.Cols, "cols", 0, "the board's width (default to suit the seats)")
	flags.IntVar(&r.Hills, "hills", 1, "the number of hills for each seat")
	flags.Uint64Var(&r.Seed, "seed", 1, "decides all that the recipe leaves open")
	return flags
}

// Tools make a game's boards. Each takes or returns a board's file.
type Tools struct {
	// Generate gives the same bytes for the same id and recipe.
	Generate func(id string, recipe boards.Recipe) ([]byte, error)
	// Import converts the file of that name from another program's format.
	Import func(name string, data []byte, limits manifest.BoardLimits) ([]byte, error)
	Draw   func(board []byte) (image.Image, error)
}

// Of returns the tools of a game, or an error that says it has none.
func Of(slug string) (Tools, error) {
	if slug != "ants" {
		return Tools{}, fmt.Errorf("%s has no tools to generate, import or draw boards; edit one from `rung boards export`", slug)
	}
	return Tools{boards.Generate, boards.Import, boards.Draw}, nil
}
