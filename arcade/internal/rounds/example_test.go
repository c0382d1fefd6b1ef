package rounds_test

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/arcade/internal/rounds/roundstest"
)

func ExampleDeal() {
	ctx, game, configuration := context.Background(), roundstest.Reversi(), json.RawMessage(`{"maxTurns":1}`)
	round := must(rounds.Deal(ctx, game, rounds.Setup{
		MatchID: "mat_example0", Seed: "7", Configuration: configuration, Roster: rounds.Roster(must(game.Seats("example0", configuration))),
	}))
	round.Start(1)
	for seat := range round.Roster {
		if legal := must(round.Observe(ctx, seat)).LegalActions; len(legal) > 0 {
			fmt.Println(must(round.Act(ctx, round.Action(seat, legal[0], ""))).Disposition)
		}
	}
	fmt.Println(round.Result() != nil, must(rounds.Verify(ctx, game, round.Replay())).Valid)
	// Output:
	// accepted
	// true true
}
