package cartridge_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// cycles is loaded once. A call may return so little that a match's frames take several.
var cycles = sync.OnceValues(func() (*cartridge.Game, error) {
	box, err := sandbox.New(config.Sandbox{Long: config.LongLimits{MaxResponseBytes: 3000}})
	if err != nil {
		return nil, err
	}
	bundle, err := cartridge.Read(os.DirFS("games/cycles/bundle"))
	if err != nil {
		return nil, err
	}
	return cartridge.Load(context.Background(), box, bundle)
})

// A match is a loop of views and steps. Here no seat answers, so both cycles ride
// straight on.
func ExampleGame() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	game, err := cycles() // cartridge.Open, then cartridge.Load
	check(err)
	board, _ := game.Board("duel-2p")
	wave, err := game.Worldgen(ctx, 3, cartridge.Opening{Board: board, Seed: 7})
	check(err)
	for {
		views, err := game.Observe(ctx, wave)
		if check(err); len(views) == 0 {
			break
		}
		turn, err := game.Step(ctx, wave, nil)
		check(err)
		wave = turn.Wave
	}
	results, err := game.Finish(ctx, wave)
	check(err)
	fmt.Println(results[0].Reason, results[0].Scores)
	// Output: turn_limit [3 3]
}

func corridor(t *testing.T, length int) cartridge.Opening {
	text := fmt.Sprintf(`{"id":"c%d","players":1,"rows":1,"cols":%[1]d,"starts":[[0,0,"E"]],"squares":[%q]}`, length, strings.Repeat(".", length))
	return cartridge.Opening{Board: must(cartridge.ParseBoard("corridor", []byte(text)))(t), Seed: 1<<64 - 1}
}

// record plays a wave to its end.
func record(t *testing.T, openings ...cartridge.Opening) []*envelope.Replay {
	game, ctx := must(cycles())(t), t.Context()
	terms := game.Terms()
	var replays []*envelope.Replay
	for _, opening := range openings {
		replays = append(replays, &envelope.Replay{
			Game: game.Slug, EngineDigest: game.Digest, Seed: opening.Seed, MaxTurns: terms.MaxTurns, Terms: &terms, Seats: []envelope.Seat{{}},
		})
	}
	wave := must(game.Worldgen(ctx, terms.MaxTurns, openings...))(t)
	for views := must(game.Observe(ctx, wave))(t); len(views) > 0; views = must(game.Observe(ctx, wave))(t) {
		var actions []cartridge.Action
		for _, view := range views {
			actions = append(actions, cartridge.Action{Match: view.Match, Seat: view.Seat, JSON: []byte(`["E"]`)})
		}
		turn := must(game.Step(ctx, wave, actions))(t)
		for m, delta := range turn.Deltas {
			if delta != nil {
				replays[m].Deltas = append(replays[m].Deltas, delta)
			}
		}
		wave = turn.Wave
	}
	for m, result := range must(game.Finish(ctx, wave))(t) {
		must(0, result.Conclude(replays[m]))(t)
	}
	return replays
}

func TestAMatchIsTheSameInAnyWave(t *testing.T) {
	wave := record(t, corridor(t, 3), corridor(t, 9), corridor(t, 5))
	for m, length := range []int{3, 9, 5} {
		alone := record(t, corridor(t, length))[0]
		if wave[m].Turns != length || len(wave[m].Deltas) != length || wave[m].ResultDigest != alone.ResultDigest {
			t.Errorf("match %d is %+v, and alone %+v", m, wave[m], alone)
		}
	}
}

func TestTheResultDigestCoversWhatHappenedAndNothingElse(t *testing.T) {
	game, text := must(cycles())(t), must(record(t, corridor(t, 4))[0].Encode())(t)
	var pretty bytes.Buffer
	must(0, json.Indent(&pretty, text, "", "\t"))(t)
	saved := []byte("\ufeff" + strings.ReplaceAll(pretty.String(), "\n", "\r\n"))
	verify := func(change func(*envelope.Replay)) error {
		replay := must(cartridge.ParseReplay("r.json", saved))(t)
		change(replay)
		return game.VerifyReplay(t.Context(), replay)
	}
	must(0, verify(func(r *envelope.Replay) {
		r.MatchID, r.Seats[0].Label, r.Seats[0].InferUSMax = "other", "other", 99
		r.Deltas[0] = []byte(`{"a":["E"],"t":0,"m":5}`)
	}))(t)
	for _, change := range []func(*envelope.Replay){
		func(r *envelope.Replay) { r.Seed-- },
		func(r *envelope.Replay) { r.Reason = "last_rider" },
		func(r *envelope.Replay) { r.Terms.Work++ },
		func(r *envelope.Replay) { r.Seats[0].Forfeited = true },
		func(r *envelope.Replay) { r.Seats[0].WeightsHash = digest.Of(nil) },
		func(r *envelope.Replay) { r.Deltas[0] = []byte(`{"t":0,"a":["-"]}`) },
	} {
		wantError(t, verify(change), "REPLAY_MISMATCH: the envelope changed")
	}
	wantError(t, verify(func(r *envelope.Replay) { r.Board = []byte(`{}`) }), "BAD_REPLAY: MAP_BAD_SHAPE")
}

func TestFramesComeInRangesThatFitTheCeiling(t *testing.T) {
	game, replay := must(cycles())(t), record(t, corridor(t, 60))[0]
	padded := *replay // Deltas after the end count for nothing.
	padded.Deltas = append(slices.Clone(replay.Deltas), replay.Deltas...)
	for _, c := range []struct{ from, to, first, last int }{{0, 1 << 40, 0, 60}, {7, 7, 7, 7}, {50, 10, 10, 50}, {70, 80, 60, 60}, {-5, 1, 0, 1}} {
		for _, r := range []*envelope.Replay{replay, &padded} {
			next := c.first
			for text, err := range game.Frames(t.Context(), r, c.from, c.to) {
				var frame struct{ Turn int }
				if must(0, json.Unmarshal(must(text, err)(t), &frame))(t); frame.Turn != next {
					t.Fatalf("%+v: got turn %d, want %d", c, frame.Turn, next)
				}
				next++
			}
			if next != c.last+1 {
				t.Errorf("%+v: the frames end at %d", c, next-1)
			}
		}
	}
}

func TestForfeitsRankLast(t *testing.T) {
	r := envelope.Replay{EngineRanks: []int{1, 2, 2}, Seats: []envelope.Seat{{Seat: 0, Forfeited: true}, {Seat: 1}, {Seat: 9, Forfeited: true}}}
	if got := r.Ranks(); !slices.Equal(got, []int{4, 2, 2}) || r.EngineRanks[0] != 1 {
		t.Errorf("got %v", got)
	}
}

func TestBadReplays(t *testing.T) {
	for text, want := range map[string]string{
		``:                             "r.json: the file is empty",
		`{"rows":[]}`:                  "this is not a replay",
		`{"map":"basic-tiny-2p"}`:      "this is not a replay",
		`{"map":{},"seed":1.8e19}`:     `"seed" must hold a whole number from 0 up`,
		`{"map":{},"game":"../dist"}`:  "no game's slug",
		`{"map":{},"turns":-1}`:        "cannot be negative",
		`{"map":{},"deltas":[{"t":0},`: "stops before its end",
	} {
		_, err := cartridge.ParseReplay("r.json", []byte(text))
		wantError(t, err, want)
	}
}

func TestAComponentThatCannotRunIsRefused(t *testing.T) {
	box := must(sandbox.New(config.Sandbox{}))(t)
	defer box.Close()
	_, err := cartridge.Load(t.Context(), box, small(t))
	wantError(t, err, "COMPONENT_INVALID: tb-nim.wasm: compile")
}

func TestAReplayWithABadHeadIsRefused(t *testing.T) {
	for head, want := range map[string]string{
		`{"kind":"units","choices":[1]}`:                         `r.json: a units head needs "units"`,
		`{"kind":"choice","choices":[1,1.0]}`:                    `r.json: choices[1]: 1 is listed twice`,
		`{"kind":"program","outputs":["y"],"action":{"now":[]}}`: `r.json: action: the operator "now" is not allowed`,
	} {
		_, err := cartridge.ParseReplay("r.json", []byte(`{"map":{},"terms":{"head":`+head+`}}`))
		wantError(t, err, want)
	}
}
