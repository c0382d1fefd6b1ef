package rounds_test

import (
	"bytes"
	"encoding/json"
	"os"
	"sync"
	"testing"

	"github.com/rung-ladder/rung/arcade/internal/dryrun"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/arcade/internal/rounds/roundstest"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/terms"
)

// releasedCycles reports no faults, so the referee asks its head about each action.
var releasedCycles = sync.OnceValue(func() *rounds.Game {
	return roundstest.Open("cmd/rung/testdata/released/0005/cycles.tar.gz")
})

// The files were written by the releases of schemas 5 and 14. In each the first seat
// misses every turn, and the round was saved in the middle of the third.
func TestARoundOfTheFirstEditionKeepsItsRules(t *testing.T) {
	t.Parallel()
	game := releasedCycles()
	for _, name := range []string{"semantics-1", "semantics-2"} {
		var stored struct {
			Saved  rounds.Progress
			Result json.RawMessage
			Replay arcade.Replay
		}
		must(0, json.Unmarshal(must(os.ReadFile("testdata/"+name+".json")), &stored))
		if found := must(rounds.Verify(t.Context(), game, stored.Replay)); !found.Valid {
			t.Errorf("%s does not verify: %s", name, found.Detail)
		}

		round := rounds.Restore(game, stored.Saved)
		for next := stored.Saved.Commands; !round.Ended; next++ {
			action := round.BotAction(1, []byte(`["-"]`), nil, "")
			if next%2 == 0 {
				action = round.BotAction(0, nil, &terms.Strike{Cause: "trap"}, "")
			}
			if result := must(round.Act(t.Context(), action)); result.Disposition != arcade.Accepted {
				t.Fatalf("%s: %+v", name, result)
			}
		}
		if rounds.Winner(round.Result()) != rounds.Winner(stored.Result) || rounds.Hash(round.Position.State) != stored.Replay.FinalStateHash {
			t.Errorf("%s played on to %s, in the state %s", name, round.Result(), round.Position.State)
		}
	}
}

func TestAReplayOfALaterEditionIsNotJudged(t *testing.T) {
	game := roundstest.Reversi()
	replay := must(dryrun.TestRun(t.Context(), game, "tst_00000000", arcade.NewTestRun{Seed: "1"}, 1)).Replay
	replay.Checkpoints[0].State = json.RawMessage(`{"semantics":2,"edition":99}`)
	if found := must(rounds.Verify(t.Context(), game, replay)); found.Valid || found.Detail != "it was played by a newer Rung" {
		t.Errorf("got %+v", found)
	}
}

func TestOnlyTheFirstEditionStrikesAnActionThatBreaksTheSpectatorsView(t *testing.T) {
	t.Parallel()
	game, configuration := roundstest.Fragile(), json.RawMessage(`{}`)
	setup := rounds.Setup{MatchID: "mat_test0000", Configuration: configuration, Roster: rounds.Roster(must(game.Seats("test0000", configuration)))}
	for edition, want := range map[string]string{``: `"strikes":[1,0,0]`, `,"edition":2`: `"strikes":[0,0,0]`} {
		round := must(rounds.Deal(t.Context(), game, setup))
		round.Position.Kept = bytes.Replace(round.Position.Kept, []byte(`,"edition":2`), []byte(edition), 1)
		round.Start(1)
		for seat, action := range []string{`"then frame"`, `"a"`, `"b"`} {
			must(round.Act(t.Context(), round.Action(seat, json.RawMessage(action), "")))
		}
		if state := round.Position.State; round.Position.Turn != 1 || !bytes.Contains(state, []byte(want)) {
			t.Errorf("want %s, and got %s", want, state)
		}
	}
}
