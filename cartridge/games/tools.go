package games

import (
	"flag"
	"image"
	"strings"

	ants "github.com/rung-ladder/rung/cartridge/games/ants/boards"
	"github.com/rung-ladder/rung/internal/manifest"
)

// A Recipe is what a board is generated from.
type Recipe struct {
	Terrain           string
	Rows, Cols, Seats int
	// Hills is the number of homes for each seat.
	Hills int
	Seed  uint64
}

// Flags returns command-line flags that fill in the recipe.
func (r *Recipe) Flags() *flag.FlagSet {
	flags := flag.NewFlagSet("recipe", flag.ContinueOnError)
	flags.StringVar(&r.Terrain, "terrain", "open", "one of "+strings.Join(ants.Terrains(), ", "))
	flags.IntVar(&r.Seats, "seats", 2, "the number of seats")
	flags.IntVar(&r.Rows, "rows", 0, "the board's height (default to suit the seats)")
	flags.IntVar(&r.Cols, "cols", 0, "the board's width (default to suit the seats)")
	flags.IntVar(&r.Hills, "hills", 1, "the number of hills for each seat")
	flags.Uint64Var(&r.Seed, "seed", 1, "decides all that the recipe leaves open")
	return flags
}

// BoardTools make a game's boards. Each takes or returns a board's file.
type BoardTools struct {
	// Generate gives the same bytes for the same id and recipe.
	Generate func(id string, recipe Recipe) ([]byte, error)
	// Import converts the file of that name from another program's format.
	Import func(name string, data []byte, limits manifest.BoardLimits) ([]byte, error)
	Draw   func(board []byte) (image.Image, error)
}

// Tools returns the board tools of a game, if it has any.
func Tools(slug string) (BoardTools, bool) {
	tools, ok := map[string]BoardTools{
		"ants": {
			Generate: func(id string, recipe Recipe) ([]byte, error) { return ants.Generate(id, ants.Recipe(recipe)) },
			Import:   ants.Import,
			Draw:     ants.Draw,
		},
	}[slug]
	return tools, ok
}
