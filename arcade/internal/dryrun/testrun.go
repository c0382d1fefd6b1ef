package dryrun

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/arcade/internal/strategy"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// MaxTestSteps bounds a test run.
const MaxTestSteps = 600

// TestRun plays up to that many steps with simple movers. The same arguments
// give the same run, so a run is stepped by asking for one step more. A step is
// one action or, in a game with ticks, every seat's action and the ticks until
// the next decision.
func TestRun(ctx context.Context, game *rounds.Game, id string, request arcade.NewTestRun, steps int) (arcade.TestRun, error) {
	round, err := begin(ctx, game, arcade.Suffix(id), request.Seed)
	if err != nil {
		return arcade.TestRun{}, err
	}
	t := testRun{
		TestRun: arcade.TestRun{RunID: id, MatchID: round.MatchID, Status: arcade.Running}, round: round,
		random: rand.New(rand.NewPCG(rounds.NumericSeed(request.Seed), 0)), preferences: [][]int{request.FirstPreference, request.SecondPreference},
	}
	t.log("test", "info", "test.started", "", "Started "+game.ReleaseID+".", nil)
	for ; t.Steps < min(steps, MaxTestSteps) && t.Status == arcade.Running; t.Steps++ {
		err := t.step(ctx, game.Manifest.Spec)
		if message, ok := rounds.RulesFault(err); ok {
			t.Status = arcade.Failed
			t.log("runtime", "error", "rules.failed", "", message, nil)
		} else if err != nil {
			return arcade.TestRun{}, err
		} else if round.Ended {
			t.Status, t.Result = arcade.Completed, round.Result()
			t.log("test", "info", "test.completed", "", "The game ended.", t.Result)
		}
	}
	t.Replay = round.Replay()
	return t.TestRun, nil
}

// begin starts a round in the game's default configuration.
func begin(ctx context.Context, game *rounds.Game, stem, seed string) (*rounds.Round, error) {
	setup, err := game.Setup("mat_"+stem, stem, seed, nil)
	if err != nil {
		return nil, err
	}
	return rounds.Begin(ctx, game, setup)
}

type testRun struct {
	arcade.TestRun
	round       *rounds.Round
	random      *rand.Rand
	preferences [][]int
}

func (t *testRun) log(category, level, kind, seatID, message string, data json.RawMessage) {
	t.Diagnostics = append(t.Diagnostics, arcade.Diagnostic{
		Sequence: len(t.Diagnostics) + 1, Step: t.Steps, Category: category, Level: level, Type: kind, SeatID: seatID, Message: message, Data: data,
	})
}

func (t *testRun) step(ctx context.Context, spec arcade.Spec) error {
	ticks := spec.Clock.SimulationHz
	for i := range t.round.Roster {
		seat := (t.Steps + i) % len(t.round.Roster)
		seen, err := t.round.Observe(ctx, seat)
		if err != nil {
			return err
		}
		if len(seen.LegalActions) > 0 {
			if err := t.move(ctx, seat, seen); err != nil || ticks == 0 {
				return err
			}
		}
	}
	if ticks == 0 && !t.round.Ended {
		return sandbox.BadResult("step", "no seat has a legal action, and the game has no result")
	}
	for i := 0; i < max(1, ticks/spec.Policy.MaxDecisionsPerSecond) && !t.round.Ended; i++ {
		if err := t.round.Tick(ctx, spec.Clock.TickMS(), false); err != nil {
			return err
		}
	}
	return nil
}

func (t *testRun) move(ctx context.Context, seat int, seen arcade.Observation) error {
	choice := seen.LegalActions[t.random.IntN(len(seen.LegalActions))]
	for _, cell := range slices.Backward(t.preferences[seat%2]) {
		if place := strategy.Find(seen.LegalActions, fmt.Appendf(nil, `{"type":"place","cell":%d}`, cell)); place != nil {
			choice = place
		}
	}
	t.log("policy", "info", "policy.decision", seen.SeatID, fmt.Sprintf("Chose among %d legal actions.", len(seen.LegalActions)), choice)
	action := t.round.Action(seat, choice, "test-run")
	action.ActionID = fmt.Sprintf("act_%s_%d", arcade.Suffix(t.RunID), len(t.Diagnostics))
	result, err := t.round.Act(ctx, action)
	if err == nil && result.Disposition == arcade.Accepted {
		t.log("runtime", "info", "action.accepted", seen.SeatID, fmt.Sprintf("The state sequence is %d.", result.StateSequence), nil)
	} else if err == nil {
		t.log("runtime", "warn", "action.rejected", seen.SeatID, result.Code+": "+result.Detail, nil)
	}
	return err
}
