package live

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

var reversi = sync.OnceValues(func() (*Game, error) {
	loaded, err := cartridge.Load(context.Background(), must(sandbox.New(config.Sandbox{})), must(cartridge.Open("../../../cartridge/games/reversi/bundle")))
	return &Game{Cartridge: loaded, Manifest: arcade.Manifest{Spec: new(arcade.Document).Spec()}}, err
})

func ExampleDeal() {
	ctx, game, configuration := context.Background(), must(reversi()), json.RawMessage(`{"maxTurns":1}`)
	round := must(Deal(ctx, game, Setup{
		MatchID: "mat_example0", Seed: "7", Configuration: configuration, Roster: Roster(must(game.Seats("example0", configuration))),
	}))
	round.Start(1)
	for seat := range round.Roster {
		if legal := must(round.Observe(ctx, seat)).LegalActions; len(legal) > 0 {
			fmt.Println(must(round.Act(ctx, round.Action(seat, legal[0], ""))).Disposition)
		}
	}
	fmt.Println(round.Result() != nil, must(Verify(ctx, game, round.Replay())).Valid)
	// Output:
	// accepted
	// true true
}
