package live

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/rung-ladder/rung/arcade/internal/rounds/roundstest"
	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// mover returns the seat that is to move in a game of two, with a legal move.
func mover(table *Table) (seat string, move arcade.Move) {
	for _, s := range must(table.Describe("ann")).Seats {
		if seen := must(table.Observe("ann", s.ID)); len(seen.LegalActions) > 0 {
			return s.ID, arcade.Move{ActionID: arcade.NewID("act"), BasedOnStateSequence: seen.StateSequence, Payload: seen.LegalActions[0]}
		}
	}
	return "", move
}

func TestAnActionRefusedOnlyForNowCanBeSentAgain(t *testing.T) {
	box := must(sandbox.New(config.Sandbox{Limits: config.Limits{MaxConcurrencyPerFunction: 1, MaxLiveInstances: 1}}))
	defer box.Close()
	game := *roundstest.Reversi()
	game.Cartridge = must(cartridge.Load(t.Context(), box, game.Cartridge.Bundle))
	host, leave := run(t, storetest.New(t), &game, Config{}), occupy(t, game.Cartridge)
	_, err := host.Create(t.Context(), "ann", "a key", arcade.NewMatch{})
	if !refusal.Is(err, refusal.Unavailable) {
		t.Fatalf("a busy host answered %v", err)
	}
	leave()
	table := must(host.Create(t.Context(), "ann", "a key", arcade.NewMatch{}))

	// Leaving a lobby deals again, which waits for the sandbox and fails nothing.
	visitor := must(table.Join("eve", agent)).SeatID
	time.AfterFunc(50*time.Millisecond, occupy(t, game.Cartridge))
	if match := must(table.Release("eve", visitor, arcade.SeatRelease{ExpectedControllerID: agent.ControllerID})); match.Status != arcade.InLobby {
		t.Fatalf("the match is %s", match.Status)
	}
	send := func(seat string, move arcade.Move, disposition, code string) {
		t.Helper()
		if got := must(table.Move("ann", seat, move)); got.Disposition != disposition || got.Code != code {
			t.Fatalf("got %+v, want %s %s", got, disposition, code)
		}
	}

	first := must(table.Join("ann", agent)).SeatID
	early := arcade.Move{ActionID: arcade.NewID("act"), Payload: json.RawMessage(`0`)}
	send(first, early, arcade.Rejected, "MATCH_NOT_RUNNING")
	must(table.Join("ann", arcade.Claim{ControllerID: "other"}))
	send(first, early, arcade.Rejected, "NOT_LEGAL")
	send(first, early, arcade.Duplicate, "NOT_LEGAL")

	seat, move := mover(table)
	limiter := table.seatByID(seat).limiter
	limiter.SetBurst(0)
	send(seat, move, arcade.Rejected, "RATE_LIMITED")
	limiter.SetLimit(rate.Inf)
	send(seat, move, arcade.Accepted, "")

	seat, move = mover(table)
	leave = occupy(t, game.Cartridge)
	send(seat, move, arcade.Rejected, "RATE_LIMITED")
	leave()
	send(seat, move, arcade.Accepted, "")
	send(seat, move, arcade.Duplicate, "")
}

// occupy takes one of the sandbox's instances.
func occupy(t *testing.T, game *cartridge.Game) (leave func()) {
	instance := game.Engine().Instance()
	_, _ = instance.Call(t.Context(), "tb.reversi.worldgen", []byte(`{}`)) // Even a call that is refused starts it.
	return func() { instance.Close() }
}

func TestSeatsThatForfeitOnTheSameMoveTie(t *testing.T) {
	game := roundstest.Reversi()
	table, _ := start(t, run(t, storetest.New(t), game, Config{}), arcade.MatchRules{})
	for seat, move := mover(table); seat != ""; seat, move = mover(table) {
		move.Payload = json.RawMessage("null")
		must(table.Move("ann", seat, move))
	}
	if result, _ := finish(t, table, game); result.Outcome != "draw" || result.Standings[0].Rank != 1 || result.Standings[1].Rank != 1 {
		t.Errorf("the result is %+v", result)
	}
}

func TestOnlyTheHostRules(t *testing.T) {
	table, _ := start(t, run(t, storetest.New(t), roundstest.Reversi(), Config{}), arcade.MatchRules{})
	seat, _ := mover(table)
	must(0, table.do(func() error {
		s := table.seatByID(seat)
		illegal := table.round.Action(s.index, json.RawMessage(`{"row":99,"col":99}`), "")
		illegal.Trace = "as-written"
		if result, _ := table.submit(s, illegal, true); result.Code != "NOT_LEGAL" {
			t.Errorf("posing as a bot gives %+v", result)
		}
		action := table.round.Action(s.index, json.RawMessage("null"), "")
		action.Trace = "ruled-too-slow"
		if result, _ := table.submit(s, action, true); result.Disposition != arcade.Accepted {
			t.Errorf("got %+v", result)
		}
		return nil
	}))
	must(table.Cancel("ann"))
	if replay := must(table.Replay(t.Context(), "", 0)); replay.Commands[0].Action.Trace != "" || len(eventsOf(replay, "seat.forfeited")) > 0 {
		t.Errorf("the replay has %+v", replay.Events)
	}
}

func TestNoActionVoidsAMatch(t *testing.T) {
	t.Parallel()
	game := roundstest.Fragile()
	host := run(t, storetest.New(t), game, Config{})
	send := func(table *Table, seat arcade.Seat, payload string) arcade.Result {
		move := arcade.Move{BasedOnStateSequence: must(table.Describe("")).StateSequence, Payload: json.RawMessage(payload)}
		return must(table.Move("ann", seat.ID, move))
	}
	for _, poison := range []string{`"crash"`, `"then observe"`, `"then finish"`} {
		table, match := start(t, host, arcade.MatchRules{Configuration: json.RawMessage(`{"maxTurns":8}`)})
		for turn := range 8 {
			if turn < 5 {
				send(table, match.Seats[0], poison)
			}
			send(table, match.Seats[1], `"a"`)
			send(table, match.Seats[2], `"b"`)
		}
		result, replay := finish(t, table, game)
		struck := eventsOf(replay, "seat.struck")
		misdirected := func(e arcade.Event) bool { return e.Visibility != "seat" || e.AudienceID != match.Seats[0].ID }
		if len(struck) != 5 || slices.ContainsFunc(struck, misdirected) || !strings.Contains(string(struck[0].Payload), "step_failed") {
			t.Errorf("%s: the strikes are %+v", poison, struck)
		}
		if s := result.Standings; s[0].Rank != 3 || s[1].Rank != 1 || s[2].Rank != 2 {
			t.Errorf("%s: the places are %+v", poison, s)
		}
	}

	table, match := start(t, host, arcade.MatchRules{})
	padded := fmt.Sprintf("%q", strings.Repeat("<", 10_000)) // A replay spells each of them in six bytes.
	must(0, table.do(func() error {
		table.Paid[0] = maxReplayBytes/2/3 - 100_000
		return nil
	}))
	for _, step := range []struct {
		seat          int
		payload, code string
	}{{0, padded, ""}, {1, padded, ""}, {2, `"a"`, ""}, {0, padded, "INVALID_SCHEMA"}, {0, `"a"`, ""}, {1, padded, ""}} {
		if got := send(table, match.Seats[step.seat], step.payload); got.Code != step.code {
			t.Errorf("seat %d with %d bytes: %+v", step.seat, len(step.payload), got)
		}
	}
}
