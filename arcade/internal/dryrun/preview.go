package dryrun

import (
	"context"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/arcade/internal/strategy"
	"github.com/rung-ladder/rung/cartridge/arcade"
)

// Decide is a script's choice among actions that a preview has named itself.
func Decide(script *arcade.Script, seen arcade.ReviewObservation, seatID string, step int) (actionID string, err error) {
	if found := strategy.Check(script); found != nil {
		return "", arcade.Invalid(found...)
	}
	if len(seen.Actions) == 0 {
		return "", refuse.Field("observation.actions", "is empty")
	}
	actions := make([]strategy.Action, len(seen.Actions))
	for i, action := range seen.Actions {
		actions[i] = strategy.Action{NamedAction: action, Stem: action.Label}
	}
	choice, _ := strategy.Choose(script, seen.State, actions, seatID, step)
	return choice.ID, nil
}

// Opening returns what each seat sees as a game starts.
func Opening(ctx context.Context, game *rounds.Game) ([]arcade.Observation, error) {
	round, err := begin(ctx, game, "preview", "preview")
	if err != nil {
		return nil, err
	}
	seen := make([]arcade.Observation, len(round.Roster))
	for seat := 0; seat < len(seen) && err == nil; seat++ {
		seen[seat], err = round.Observe(ctx, seat)
	}
	return seen, err
}
