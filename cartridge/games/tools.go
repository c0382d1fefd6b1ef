package games

import (
	"image"

	"github.com/rung-ladder/rung/cartridge"
	ants "github.com/rung-ladder/rung/cartridge/games/ants/boards"
)

// A Recipe is what a board is generated from.
type Recipe struct {
	Terrain           string
	Rows, Cols, Seats int
	// Hills is the number of homes for each seat.
	Hills int
	Seed  uint64
}

// BoardTools make a game's boards. Each takes or returns a board's file.
type BoardTools struct {
	// Generate gives the same bytes for the same id and recipe.
	Generate func(id string, recipe Recipe) ([]byte, error)
	// Import converts the file of that name from another program's format.
	Import func(name string, data []byte, limits cartridge.BoardLimits) ([]byte, error)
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
