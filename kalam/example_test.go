package kalam_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func ExamplePlay() {
	ctx := context.Background()
	box := must(sandbox.New(config.Sandbox{}))
	defer box.Close()
	game := must(cartridge.Load(ctx, box, must(cartridge.Read(games.Builtins()[0].Files))))

	board, _ := game.Board("basic-tiny-2p")
	match := kalam.Match{Board: board, Seed: 7, Terms: game.Terms(), Seats: []kalam.Seat{
		{Entrant: must(kalam.Script([]byte(`["N", "N", "E"]`)))},
		{Entrant: must(kalam.Script([]byte(`[]`)))},
	}}
	match.Terms.MaxTurns = 20
	replay := must(kalam.Play(ctx, game, match)).Replay
	fmt.Println(replay.Reason, replay.Turns, replay.Ranks())
	// Output: turn_limit 20 [1 1]
}
