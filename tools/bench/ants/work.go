//go:build bench

package main

import (
	"encoding/json"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/tools/bench/internal/bench"
)

func open(game *cartridge.Game, board []byte, seed uint64, maxTurns int) cartridge.Wave {
	return bench.Must(game.Worldgen(ctx, maxTurns, cartridge.Opening{Board: bench.Must(cartridge.ParseBoard("the board", board)), Seed: seed}))
}

// actionsOf spells out a string of orders for each seat.
func actionsOf(moves ...string) (actions []cartridge.Action) {
	for seat, move := range moves {
		actions = append(actions, cartridge.Action{Seat: seat, JSON: bench.Must(json.Marshal(strings.Split(move, "")))})
	}
	return actions
}

func turn(game *cartridge.Game, wave cartridge.Wave, actions []cartridge.Action) cartridge.Turn {
	bench.Must(game.Observe(ctx, wave))
	return bench.Must(game.Step(ctx, wave, actions))
}

func everyTenthTurn(game *cartridge.Game, match *envelope.Replay) (job func(), waves []cartridge.Wave) {
	var orders [][]cartridge.Action
	wave := open(game, match.Board, match.Seed, match.MaxTurns)
	for i, text := range match.Deltas {
		var delta struct{ A []string }
		bench.Check(json.Unmarshal(text, &delta))
		actions := actionsOf(delta.A...)
		if i%10 == 0 {
			waves, orders = append(waves, wave), append(orders, actions)
		}
		wave = bench.Must(game.Step(ctx, wave, actions)).Wave
	}
	return func() {
		for i, wave := range waves {
			turn(game, wave, orders[i])
		}
	}, waves
}

// lanes is the largest board, for two seats, with a hill on every third row and
// so much food along the row below it.
func lanes(hills, food int) []byte {
	var hillList, foodList [][2]int
	for lane := range hills {
		hillList = append(hillList, [2]int{3 * lane, 0}, [2]int{3 * lane, 62})
		for col := range food {
			foodList = append(foodList, [2]int{3*lane + 1, col}, [2]int{3*lane + 1, 62 + col})
		}
	}
	return fmt.Appendf(nil, `{"id":"lanes","rows":120,"cols":124,"players":2,"symmetry":{"dr":0,"dc":62},"water":[0,14880],"hills":%s,"food":%s}`,
		bench.Must(json.Marshal(hillList)), bench.Must(json.Marshal(append([][2]int{}, foodList...))))
}

// crowdedTurn marches east until each hill has hatched about 30 ants, and returns
// the turn that follows.
func crowdedTurn(game *cartridge.Game, hills int) func() {
	const antsPerHill = 30
	east := strings.Repeat("E", hills*antsPerHill)
	wave, actions := open(game, lanes(hills, antsPerHill), 1, 1000), actionsOf(east, east)
	for range antsPerHill {
		wave = bench.Must(game.Step(ctx, wave, actions)).Wave
	}
	var view struct{ Mine []any }
	bench.Check(json.Unmarshal(bench.Must(game.Observe(ctx, wave))[0].JSON, &view))
	if len(view.Mine) < hills*antsPerHill*9/10 {
		log.Fatalf("%d hills hatched only %d ants", hills, len(view.Mine))
	}
	return func() {
		for range 50 {
			turn(game, wave, actions)
		}
	}
}

// patrol is a whole match in which ants pace beside their hills, and its replay.
func patrol(game *cartridge.Game, turns int) (play func(), replay *envelope.Replay) {
	const hills = 40
	board := lanes(hills, 0)
	replay = &envelope.Replay{Board: board, Seed: 1, MaxTurns: turns}
	play = func() {
		wave := open(game, board, replay.Seed, turns)
		replay.Deltas = nil
		for i := range turns {
			orders := strings.Repeat("EW"[i%2:][:1], hills)
			next := turn(game, wave, actionsOf(orders, orders))
			if slices.Contains(next.Done, true) != (i == turns-1) {
				log.Fatalf("the patrol ended on turn %d of %d", i+1, turns)
			}
			wave, replay.Deltas = next.Wave, append(replay.Deltas, next.Deltas[0])
		}
	}
	return play, replay
}

func allFrames(game *cartridge.Game, replay *envelope.Replay) func() {
	return func() {
		for frame, err := range game.Frames(ctx, replay, 0, replay.MaxTurns) {
			bench.Must(frame, err)
		}
	}
}
