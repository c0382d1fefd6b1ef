// Command teacher labels views for training. For each it prints what marshal,
// with no memory of other turns, thinks each of an ant's five moves is worth.
package main

import (
	"github.com/rung-ladder/rung/cartridge/games/ants/baselines/internal/colony"
	"github.com/rung-ladder/rung/cartridge/games/ants/baselines/internal/lines"
	"github.com/rung-ladder/rung/cartridge/guest"
)

func main() {
	colonies := map[string]*colony.Colony{} // one for each size of board
	lines.Serve(func(view guest.Value, w *guest.Writer) {
		size := view.Get("size").Raw()
		if colonies[size] == nil {
			colonies[size] = new(colony.Colony)
		}
		w.BeginArray()
		for _, worth := range colonies[size].Advise(view) {
			w.Ints(worth[:]...)
		}
		w.EndArray()
	})
}
