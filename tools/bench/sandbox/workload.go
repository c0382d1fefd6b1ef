//go:build bench

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/tools/bench/internal/bench"
)

// turns returns an observe and a step for each shipped board at an early, a
// middle and a late turn of a match that the cartridge plays against itself.
func turns(call host) (requests []request) {
	random := rand.New(rand.NewPCG(1, 1))
	ask := func(r request, answer any) {
		output, _ := call(r)
		bench.Check(json.Unmarshal(output, answer))
	}
	for _, board := range bench.Must(filepath.Glob("boards/ants/*.json")) {
		for _, turn := range []int{20, 150, 400} {
			var wave struct {
				State   string     `json:"wave_state"`
				Actions [][]string `json:"actions,omitempty"`
			}
			ask(request{"tb.ants.worldgen", fmt.Appendf(nil, `{"seeds":[1],"autoplay":%d,"map":%s}`, turn, bench.Must(os.ReadFile(board)))}, &wave)

			var observed struct {
				Views []struct{ View struct{ Mine []any } }
			}
			observe := request{"tb.ants.observe", bench.Must(json.Marshal(wave))}
			ask(observe, &observed)
			for _, seat := range observed.Views {
				orders := lo.Times(len(seat.View.Mine), func(int) string { return string("NESW-"[random.IntN(5)]) })
				wave.Actions = append(wave.Actions, orders)
			}
			requests = append(requests, observe, request{"tb.ants.step", bench.Must(json.Marshal(wave))})
		}
	}
	return requests
}
