package games

import (
	"fmt"
	"image"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rung-ladder/rung/cartridge/games/ants/boards"
	"github.com/rung-ladder/rung/internal/manifest"
)

// BoardTools make a game's boards. Each takes or returns a board's file.
type BoardTools struct {
	// Generate gives the same bytes for the same id and recipe.
	Generate func(id string, recipe boards.Recipe) ([]byte, error)
	// Import converts the file of that name from another program's format.
	Import func(name string, data []byte, limits manifest.BoardLimits) ([]byte, error)
	// Draw makes a picture of a board.
	Draw func(board []byte) (image.Image, error)
}

// Tools returns the board tools of a game, or says that it has none.
func Tools(slug string) (BoardTools, error) {
	if slug != "ants" {
		return BoardTools{}, fmt.Errorf("%s has no tools to generate, import or draw boards; edit one from `rung boards export`", slug)
	}
	return BoardTools{boards.Generate, boards.Import, boards.Draw}, nil
}

// RecipeFlags adds the flags that fill in a recipe, and returns it.
func RecipeFlags(flags *pflag.FlagSet) *boards.Recipe {
	var recipe boards.Recipe
	flags.StringVar(&recipe.Terrain, "terrain", "open", "one of "+strings.Join(boards.Terrains(), ", "))
	flags.IntVar(&recipe.Seats, "seats", 2, "the number of seats")
	flags.IntVar(&recipe.Rows, "rows", 0, "the board's height (default to suit the seats)")
	flags.IntVar(&recipe.Cols, "cols", 0, "the board's width (default to suit the seats)")
	flags.IntVar(&recipe.Hills, "hills", 1, "the number of hills for each seat")
	flags.Uint64Var(&recipe.Seed, "seed", 1, "decides all that the recipe leaves open")
	return &recipe
}
