package rounds

import (
	"context"
	"errors"
	"fmt"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/kalam"
)

// Verify plays a replay again. It is valid if every command is accepted and
// every checkpoint and the final state have their recorded hashes.
func Verify(ctx context.Context, game *Game, replay arcade.Replay) (arcade.Verification, error) {
	difference, err := firstDifference(ctx, game, replay)
	if message, ok := RulesFault(err); ok && ctx.Err() == nil {
		difference, err = "the rules failed: "+message, nil
	}
	return arcade.Verification{Valid: difference == "" && err == nil, Detail: difference}, err
}

func firstDifference(ctx context.Context, game *Game, replay arcade.Replay) (string, error) {
	if replay.ReleaseID != game.ReleaseID || replay.ReleaseDigest != game.rulesDigest() || replay.RuntimeVersion != arcade.RuntimeVersion {
		return "it is of another release or runtime", nil
	}
	if seats, err := game.Seats("", replay.Configuration); err != nil || len(seats) != len(replay.Roster) {
		return "its configuration and roster do not suit the game", nil
	}
	var played version
	if len(replay.Checkpoints) > 0 {
		played = versionOf(replay.Checkpoints[0].State)
	}
	round, err := deal(ctx, game, Setup{replay.MatchID, replay.Seed, replay.Configuration, replay.Roster}, played)
	if errors.Is(err, kalam.ErrSemantics) {
		return "it was played by a newer Rung", nil
	}
	if err != nil {
		return "", err
	}
	round.Start(1)
	timeline, checkpoints := replay.Timeline, replay.Checkpoints
	if timeline == nil {
		for i := range replay.Commands {
			timeline = append(timeline, arcade.Moment{Kind: "action", CommandSequence: i + 1})
		}
	}
	for at := 0; ; at++ {
		for ; len(checkpoints) > 0 && checkpoints[0].StateSequence == at; checkpoints = checkpoints[1:] {
			if want := Hash(round.Position.State); checkpoints[0].StateHash != want || Hash(checkpoints[0].State) != want {
				return fmt.Sprintf("the state at sequence %d differs from its checkpoint", at), nil
			}
		}
		if at == len(timeline) {
			break
		}
		if difference, err := round.replayMoment(ctx, timeline[at], replay.Commands); difference != "" || err != nil {
			return difference, err
		}
		round.unsaved, round.fresh = Page{}, nil
	}
	switch {
	case len(checkpoints) > 0:
		return fmt.Sprintf("the checkpoint at sequence %d is never reached", checkpoints[0].StateSequence), nil
	case round.Commands != len(replay.Commands):
		return "the timeline leaves out commands", nil
	case Hash(round.Position.State) != replay.FinalStateHash:
		return "the final state differs from finalStateHash", nil
	}
	return "", nil
}

func (r *Round) replayMoment(ctx context.Context, moment arcade.Moment, commands []arcade.Command) (string, error) {
	if moment.Kind == "tick" {
		if r.Ended || !arcade.Ticks(r.Mode) || moment.DeltaMS < 1 || moment.DeltaMS > 1000 {
			return fmt.Sprintf("the tick at sequence %d cannot be played", r.StateSequence+1), nil
		}
		return "", r.Tick(ctx, moment.DeltaMS, false)
	}
	if moment.CommandSequence != r.Commands+1 || r.Commands == len(commands) {
		return fmt.Sprintf("the timeline's command %d is missing or out of order", moment.CommandSequence), nil
	}
	result, err := r.Act(ctx, commands[r.Commands].Action)
	if err == nil && result.Disposition != arcade.Accepted {
		return fmt.Sprintf("command %d is rejected: %s: %s", moment.CommandSequence, result.Code, result.Detail), nil
	}
	return "", err
}
