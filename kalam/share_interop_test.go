//go:build interop

package kalam

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	rules "github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/testenv"
)

// readsAll uses every byte of an action, so that its deltas must keep them all.
const readsAll = `globalThis.arcadeGame = {
  initialize: () => ({ bytes: 0 }),
  validateAction: () => null,
  applyAction: (state, action) => ({ state: { bytes: state.bytes + JSON.stringify(action).length } }),
  observe: (state) => ({ visibleState: state, legalActions: [{ pass: true }] }),
  result: () => null,
};`

func TestInteropAPaddedJavaScriptMatchCanStillBeWatched(t *testing.T) {
	engine := must(os.ReadFile(testenv.Tool(t, "node/node_modules/quickjs-wasi/quickjs.wasm")))
	game := must(cartridge.Load(t.Context(), box(), must(rules.Bundle(t.Context(), engine, "reader", &arcade.Document{
		Kind: "browser", Title: "Reader", Files: []arcade.File{{Path: "rules.js", Content: readsAll}},
		Play:    &arcade.Play{Mode: arcade.TurnBased, Seats: arcade.SeatRange{Min: 2, Max: 2, Default: 2}, MaxDecisionsPerSecond: 2},
		Runtime: &arcade.ScriptRuntime{EntryFile: "rules.js", MemoryMiB: 4, TimeoutMS: 20},
	}))))
	defer game.Close()

	t.Run("an honest seat is never struck", func(t *testing.T) {
		match := Match{Board: game.Boards()[0], Terms: game.Terms()}
		match.Seats = slices.Repeat([]Seat{{Entrant: always(`{"type":"move","from":[1,2],"to":[3,4],"run":true}`)}}, 2)
		outcome, err := Play(t.Context(), game, match)
		if err != nil || !slices.Equal(strikesOf(outcome.Replay), []int{0, 0}) {
			t.Errorf("it is struck, or %v", err)
		}
	})

	list := func(item string) string { return "[" + strings.Repeat(item+",", 400/len(item)) + item + "]" }
	for name, action := range map[string]string{
		"zeros": list("0"), "numbers that grow": list("1e20"), "objects": list("{}"),
		"text":        `"€` + strings.Repeat("x", 4000) + `"`,
		"the largest": "[" + strings.Repeat("{},", 21000) + "0]",
	} {
		t.Run(name, func(t *testing.T) {
			// A seed that a double cannot hold makes the game parse its replay twice.
			match := Match{Board: game.Boards()[0], Seed: math.MaxUint64, Terms: game.Terms()}
			match.Terms.MaxTurns, match.Seats = 200, slices.Repeat([]Seat{{Entrant: always(action)}}, 2)
			outcome, err := Play(t.Context(), game, match)
			if err != nil {
				t.Fatal(err)
			}
			if !outcome.Replay.Seats[0].Forfeited {
				t.Errorf("the strikes are %v", strikesOf(outcome.Replay))
			}
			if err := game.VerifyReplay(t.Context(), outcome.Replay); err != nil {
				t.Error(err)
			}
		})
	}
}
