package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games/internal/gametest"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/testenv"
)

// TestRecorded holds the committed bundle, in the sandbox, to what the ladder and
// other implementations of Ants have recorded.
func TestRecorded(t *testing.T) {
	game := gametest.Load(t, "bundle")
	engine := gametest.Sandboxed(t, game)

	// This envelope is as `rung up` served it, so its result digest must hold too.
	t.Run("ladder", func(t *testing.T) { checkVerify(t, game, "testdata/ladder-match.json") })

	for _, name := range glob(t, 10, "ants-matches", "*.json") {
		t.Run(filepath.Base(name), func(t *testing.T) {
			replay, trace := readReplay(t, name), readTrace(t, strings.TrimSuffix(name, ".json")+".trace.jsonl.gz")
			checkPlay(t, engine, replay, trace)
			checkFrames(t, game, replay, trace)
			gametest.Must(t, game.VerifyReplay(t.Context(), replay))
		})
	}
	for _, name := range glob(t, 2, "tinybrains/replays", "*.json") {
		t.Run(filepath.Base(name), func(t *testing.T) { checkVerify(t, game, name) })
	}
	t.Run("boards", func(t *testing.T) {
		for _, name := range glob(t, 5, "tinybrains/boards", "*.json") {
			board, err := cartridge.ParseBoard(name, gametest.Read(t, name))
			gametest.Must(t, err)
			gametest.Must(t, game.CheckBoard(t.Context(), board))
		}
	})
	t.Run("observation", func(t *testing.T) {
		board := gametest.Read(t, testenv.Data(t, "tinybrains/boards/basic-small-3p.json"))
		match := engine.Open(t, board, 0, 1000)
		engine.Call(t, "worldgen", gametest.Object{"seeds": []int{20260920}, "map": board, "autoplay": 20}, match)
		view := gametest.Decode[gametest.Object](t, match.Views()[2])
		delete(view, "ids") // The recording is older than that key.
		gametest.Same(t, "the view", view, gametest.Read(t, testenv.Data(t, "tinybrains/observations/reference-basic-small-3p.json")))
	})
}

func glob(t *testing.T, want int, dir, pattern string) []string {
	names, err := filepath.Glob(filepath.Join(testenv.Data(t, dir), pattern))
	if err != nil || len(names) != want {
		t.Fatalf("%s has %d files like %s, want %d (%v)", dir, len(names), pattern, want, err)
	}
	return names
}

func readReplay(t *testing.T, name string) *envelope.Replay {
	replay, err := cartridge.ParseReplay(name, gametest.Read(t, name))
	gametest.Must(t, err)
	return replay
}

type tracedTurn struct {
	Turn  int
	Frame json.RawMessage
	Views []json.RawMessage
}

func readTrace(t *testing.T, name string) map[int]tracedTurn {
	lines, err := gzip.NewReader(bytes.NewReader(gametest.Read(t, name)))
	gametest.Must(t, err)
	trace := map[int]tracedTurn{}
	for dec := json.NewDecoder(lines); dec.More(); {
		var line tracedTurn
		gametest.Must(t, dec.Decode(&line))
		trace[line.Turn] = line
	}
	return trace
}

func checkPlay(t *testing.T, engine gametest.Engine, replay *envelope.Replay, trace map[int]tracedTurn) {
	match := engine.Open(t, replay.Board, replay.Seed, replay.MaxTurns)
	for turn, delta := range replay.Deltas {
		if want, ok := trace[turn]; ok {
			gametest.Same(t, fmt.Sprint("the views of turn ", turn), match.Views(), want.Views)
		}
		var actions []any
		for _, move := range gametest.Decode[struct{ A []string }](t, delta).A {
			actions = append(actions, strings.Split(move, ""))
		}
		match.Step(actions...)
	}
	if views := match.Views(); views != nil {
		t.Errorf("there are %d views after the end", len(views))
	}
	gametest.Same(t, "the deltas", match.Deltas, replay.Deltas)
	gametest.Same(t, "the result", match.Result(), cartridge.Result{
		Ranks: replay.EngineRanks, Scores: replay.Scores, Reason: replay.Reason, Turns: replay.Turns,
		Done: true, BoardID: replay.BoardID, Board: replay.Board,
	})
}

func checkFrames(t *testing.T, game *cartridge.Game, replay *envelope.Replay, trace map[int]tracedTurn) {
	turn := 0
	for frame, err := range game.Frames(t.Context(), replay, 0, 1<<30) {
		gametest.Must(t, err)
		if want, ok := trace[turn]; ok {
			gametest.Same(t, fmt.Sprint("the frame of turn ", turn), frame, want.Frame)
		}
		turn++
	}
	if turn != replay.Turns+1 {
		t.Errorf("there are %d frames of %d turns", turn, replay.Turns)
	}
}

func checkVerify(t *testing.T, game *cartridge.Game, name string) {
	gametest.Must(t, game.VerifyReplay(t.Context(), readReplay(t, name)))
	for want, spoil := range map[string]func(*envelope.Replay){
		"the scores":               func(r *envelope.Replay) { r.Scores[0]++ },
		"the ranks":                func(r *envelope.Replay) { r.EngineRanks[0]++ },
		"an end at turn":           func(r *envelope.Replay) { r.Turns-- },
		"before the match is over": func(r *envelope.Replay) { r.Deltas = r.Deltas[:len(r.Deltas)-1] },
	} {
		replay := readReplay(t, name)
		spoil(replay)
		var refused *refusal.Error
		if err := game.VerifyReplay(t.Context(), replay); !errors.As(err, &refused) || !strings.Contains(refused.Detail, want) {
			t.Errorf("got %v, want a refusal about %q", err, want)
		}
	}
}
