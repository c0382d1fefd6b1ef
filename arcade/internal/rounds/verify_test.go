package rounds_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/rung-ladder/rung/arcade/internal/dryrun"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/arcade/internal/rounds/roundstest"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/digest"
)

func TestAChangedReplayDoesNotVerify(t *testing.T) {
	game := roundstest.Reversi()
	for name, change := range map[string]func(*arcade.Replay){
		"nothing":      func(*arcade.Replay) {},
		"the seed":     func(r *arcade.Replay) { r.Seed = "another" },
		"an action":    func(r *arcade.Replay) { r.Commands[1].Action.Payload = r.Commands[0].Action.Payload },
		"the length":   func(r *arcade.Replay) { r.Commands = slices.Delete(r.Commands, 3, 4) },
		"the hash":     func(r *arcade.Replay) { r.FinalStateHash = digest.Of(nil) },
		"a checkpoint": func(r *arcade.Replay) { r.Checkpoints[1].State = json.RawMessage("{}") },
		"the timeline": func(r *arcade.Replay) { r.Timeline = []arcade.Moment{{Kind: "tick", DeltaMS: 33}} },
	} {
		replay := must(dryrun.TestRun(t.Context(), game, "tst_00000000", arcade.NewTestRun{Seed: "1"}, 4)).Replay
		change(&replay)
		if verdict := must(rounds.Verify(t.Context(), game, replay)); verdict.Valid != (name == "nothing") {
			t.Errorf("with %s changed: %+v", name, verdict)
		}
	}
}
