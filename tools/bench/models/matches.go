//go:build bench

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/tools/bench/internal/bench"
	"github.com/rung-ladder/rung/tools/bench/internal/peer"
)

type move struct {
	Match  int             `json:"m"`
	Seat   int             `json:"seat"`
	Action json.RawMessage `json:"action"`
}

// recording is what the peers need to play a match again.
type recording struct {
	moves  map[int][]move
	turns  int
	asked  int
	sample [][]byte
}

func timeMatches(table io.Writer, peers *peers, bundle *cartridge.Bundle) {
	ctx := context.Background()
	box := bench.Must(sandbox.New(config.Sandbox{Kernel: os.Getenv("RUNG_KERNEL")}))
	defer box.Close()
	game := bench.Must(cartridge.Load(ctx, box, bundle))
	wasmtime := peer.Wasmtime(peer.CoreOf(bundle.Component()), true, bench.CPU)
	runtime.GOMAXPROCS(1)

	fmt.Fprintln(table, "ms a match\tboard\tturns\tours\twasmtime\tonnxruntime\ttract\tvs best stack\tvs upstream's\t")
	for _, name := range slices.DeleteFunc([]string{"nano", "micro"}, func(name string) bool { return !wanted(name) }) {
		files, _ := game.Baseline(name)
		entry, path := bench.Entrant(ctx, box, files), "cartridge/games/ants/bundle/baselines/"+name+"/model.onnx"
		totals, turns := make([]time.Duration, 4), 0
		for _, match := range bench.Mirrors(game, entry) {
			match.Terms.MaxTurns = cmp.Or(*maxTurns, match.Terms.MaxTurns)
			r := record(ctx, game, match)
			scaled := func(runtime string) func() time.Duration {
				sample := peers.contender(runtime, path, r.sample)
				return func() time.Duration { return sample() * time.Duration(r.asked) / time.Duration(len(r.sample)) }
			}
			times := bench.Race(*rounds,
				func() time.Duration { return timed(func() { bench.Must(kalam.Play(ctx, game, match)) }) },
				func() time.Duration { return r.replay(wasmtime, match) },
				scaled("onnxruntime"), scaled("tract"))
			printMatch(table, name, match.Board.ID, r.turns, times)
			for i := range totals {
				totals[i] += times[i]
			}
			turns += r.turns
		}
		printMatch(table, name, "all", turns, totals)
	}
}

func printMatch(table io.Writer, name, board string, turns int, t []time.Duration) {
	fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t", name, board, turns, t[0].Milliseconds(), t[1].Milliseconds())
	if t[3] == 0 {
		log.Fatalf("tract refuses %s", name)
	}
	fmt.Fprintf(table, "%d\t%d\t%.2fx\t%.2fx\t\n", t[2].Milliseconds(), t[3].Milliseconds(), bench.Ratio(t[1]+t[2], t[0]), bench.Ratio(t[1]+t[3], t[0]))
}

func record(ctx context.Context, game *cartridge.Game, match kalam.Match) *recording {
	r := &recording{moves: map[int][]move{}}
	match.Watch = func(turn int, view cartridge.View, action []byte) {
		r.moves[turn] = append(r.moves[turn], move{Seat: view.Seat, Action: bytes.Clone(action)})
		if r.asked%*turnsEvery == 0 {
			r.sample = append(r.sample, bytes.Clone(view.JSON))
		}
		r.asked++
	}
	r.turns = bench.Must(kalam.Play(ctx, game, match)).Replay.Turns
	return r
}

// replay makes a match's calls on another engine, and returns the time inside it.
func (r *recording) replay(engine func(string, []byte) ([]byte, time.Duration), match kalam.Match) (total time.Duration) {
	call := func(function string, input map[string]any) []byte {
		output, took := engine("tb.ants."+function, bench.Must(json.Marshal(input)))
		total += took
		return output
	}
	var wave struct {
		State string `json:"wave_state"`
		Done  []bool
	}
	opening := map[string]any{"seeds": []uint64{match.Seed}, "map": match.Board.JSON, "max_turns": match.Terms.MaxTurns}
	bench.Check(json.Unmarshal(call("worldgen", opening), &wave))
	for turn := range r.turns {
		call("observe", map[string]any{"wave_state": wave.State})
		bench.Check(json.Unmarshal(call("step", map[string]any{"wave_state": wave.State, "actions": append([]move{}, r.moves[turn]...)}), &wave))
		if wave.Done[0] != (turn == r.turns-1) {
			log.Fatalf("on %s the peer's match does not end with ours", match.Board.ID)
		}
	}
	call("finish", map[string]any{"wave_state": wave.State})
	return total
}
