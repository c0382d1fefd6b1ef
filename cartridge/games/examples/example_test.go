package examples_test

import (
	"fmt"
	"io/fs"
	"log"

	"github.com/rung-ladder/rung/cartridge/games/examples"
	"github.com/rung-ladder/rung/cartridge/script"
)

func Example() {
	folder, err := fs.Sub(examples.Files, "boxes")
	if err != nil {
		log.Fatal(err)
	}
	game, err := script.ReadFolder(folder)
	fmt.Println(game.Title, err)
	// Output: Boxes <nil>
}
