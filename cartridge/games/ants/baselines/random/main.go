// Command random is the weakest baseline: each ant takes any of the four moves.
package main

import (
	"math/rand/v2"

	"github.com/rung-ladder/rung/cartridge/games/ants/baselines/internal/lines"
	"github.com/rung-ladder/rung/cartridge/guest"
)

func main() {
	moves := []string{"N", "E", "S", "W"}
	lines.Serve(func(view guest.Value, w *guest.Writer) {
		w.BeginArray()
		for range view.Get("mine").Items {
			w.String(moves[rand.IntN(len(moves))])
		}
		w.EndArray()
	})
}
