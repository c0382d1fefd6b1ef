// Command marshal is the strongest baseline. It gathers, explores, guards its
// hills, fights when the focus rule favours it, and razes.
package main

import (
	"github.com/rung-ladder/rung/cartridge/games/ants/baselines/internal/colony"
	"github.com/rung-ladder/rung/cartridge/games/ants/baselines/internal/lines"
	"github.com/rung-ladder/rung/cartridge/guest"
)

func main() {
	var c colony.Colony
	lines.Serve(func(view guest.Value, w *guest.Writer) {
		w.BeginArray()
		for _, move := range c.Play(view) {
			w.String(colony.Moves[move : move+1])
		}
		w.EndArray()
	})
}
