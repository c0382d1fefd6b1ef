//go:build interop

package live

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/bots"
	"github.com/rung-ladder/rung/arcade/internal/rounds/roundstest"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/kalam"
)

func TestInteropAMatchThatNobodyWatchedKeepsItsLastView(t *testing.T) {
	db, game := storetest.New(t), roundstest.Example(t, "rally")
	table, match := start(t, run(t, db, game, Config{}), arcade.MatchRules{})
	await(t, table, "some ticks", func() bool { return must(table.Describe("ann")).StateSequence > 2 })
	must(table.Cancel("ann"))
	reopened := must(run(t, db, game, Config{}).Table(t.Context(), match.ID))
	if view := must(reopened.State("", 0)).PublicState; !strings.Contains(string(view), `"ball"`) {
		t.Errorf("its public view is %s", view)
	}
}

func TestInteropAScriptLetsGoWhenItsReviewsStop(t *testing.T) {
	ctx := t.Context()
	host := run(t, storetest.New(t), roundstest.Example(t, "rally"), Config{StrategyLease: 2 * time.Second})
	table, match := start(t, host, arcade.MatchRules{Configuration: json.RawMessage(`{"points":999}`)})

	seat := match.Seats[0].ID
	applied := must(table.UpdateStrategy("ann", seat, arcade.ReviewAnswer{
		RequestID: must(table.OpenReview(ctx, "ann", seat, arcade.ReviewRequest{})).RequestID, ControllerID: agent.ControllerID,
		Update: arcade.StrategyUpdate{Strategy: "Up.", Reason: "Why not.", ExecutableStrategy: &arcade.Script{ActionWeights: map[string]float64{"Up": 1}}},
	}))
	holding := func() bool { return strings.Contains(string(must(table.State("", 0)).PublicState), `"intent":-1`) }
	await(t, table, "the script to hold its key", holding)
	await(t, table, "the script to let go", func() bool { return !holding() })
	if review := must(table.OpenReview(ctx, "ann", seat, arcade.ReviewRequest{})); review.Engaged || time.Now().Before(applied.LeaseExpiresAt) {
		t.Errorf("it let go before its lease ended: %+v", review)
	}
	must(table.Cancel("ann"))
	if commands := must(table.Replay(ctx, "", 0)).Commands; len(commands) != 2 || commands[1].Action.PolicyExecutionID != "release-held-control" {
		t.Errorf("a hold is sent once, and released once; the replay has %+v", commands)
	}
}

// ruled is a bot that its guard stops at once.
type ruled struct {
	kalam.Entrant
	kalam.Player
}

func (r ruled) Sit(context.Context, terms.Terms, int) (kalam.Player, error) { return r, nil }
func (ruled) Close() error                                                  { return nil }
func (ruled) Act(context.Context, int, json.RawMessage) (json.RawMessage, error) {
	return nil, &terms.Strike{Cause: envelope.CauseTooSlow}
}

func TestInteropABotThatIsTooSlowLosesAScriptsGame(t *testing.T) {
	game := roundstest.Example(t, "rally")
	host := runWith(t, storetest.New(t), oneGame{game, map[string]kalam.Entrant{"slow": ruled{}}}, Config{})
	result, replay := finish(t, seatBots(t, host, "ann", arcade.MatchRules{}, "slow", bots.Random), game)
	if result.WinnerSeatID != replay.Roster[1].SeatID || result.Reason != envelope.CauseTooSlow || len(eventsOf(replay, "seat.forfeited")) != 1 {
		t.Errorf("the result is %+v", result)
	}
}
