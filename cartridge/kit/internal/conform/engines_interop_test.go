//go:build interop && wasmtime

package conform

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/cartridge/internal/plugin"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// engines makes each call on wazero, wasmtime and V8.
type engines struct {
	t                *testing.T
	wazero, wasmtime *suite
	toV8             io.Writer
	fromV8           *bufio.Scanner
	calls            int
}

func (e *engines) ok(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func startEngines(t *testing.T, builtin cartridge.Builtin) *engines {
	e := &engines{t: t}
	bundle, err := cartridge.Read(builtin.Files)
	e.ok(err)
	load := func(engine string) *suite {
		box, err := sandbox.New(config.Sandbox{Engine: engine})
		e.ok(err)
		t.Cleanup(func() { box.Close() })
		game, err := cartridge.Load(t.Context(), box, bundle)
		e.ok(err)
		return &suite{ctx: t.Context(), game: game}
	}
	e.wazero, e.wasmtime = load("wazero"), load("wasmtime")

	dir := t.TempDir()
	e.ok(os.WriteFile(filepath.Join(dir, "game.wasm"), bundle.Component(), 0o600))
	e.ok(os.WriteFile(filepath.Join(dir, "package.json"), []byte(`{"type":"module"}`), 0o600))
	jco := testenv.Tool(t, "node/node_modules/.bin/jco")
	if output, err := exec.Command(jco, "transpile", filepath.Join(dir, "game.wasm"), "--out-dir", dir).CombinedOutput(); err != nil {
		t.Fatalf("jco: %v\n%s", err, output)
	}
	node := exec.CommandContext(t.Context(), "node", "testdata/serve.mjs", filepath.Join(dir, "game.js"))
	node.Stderr = os.Stderr
	e.toV8, err = node.StdinPipe()
	e.ok(err)
	answers, err := node.StdoutPipe()
	e.ok(err)
	e.fromV8 = bufio.NewScanner(answers)
	e.ok(node.Start())
	t.Cleanup(func() { _ = node.Wait() }) // the context ends it
	return e
}

func (e *engines) ask(c Call, answers ...any) {
	e.t.Helper()
	_, err := fmt.Fprintf(e.toV8, "%s %s\n", e.wazero.fullName(c.Function), bytes.TrimSpace(c.Input))
	e.ok(err)
	want, err := e.wazero.ask(c, answers...)
	e.ok(err)
	got, err := e.wasmtime.ask(c)
	e.ok(err)
	if !bytes.Equal(got.output, want.output) || got.usage != want.usage {
		e.t.Fatalf("wasmtime used %+v and wazero %+v; %s\n%s %s", got.usage, want.usage, difference(got.output, want.output), c.Function, c.Input)
	}
	if !e.fromV8.Scan() || e.fromV8.Text() != fmt.Sprintf("%x", sha256.Sum256(want.output)) {
		e.t.Fatalf("V8 answers differently to %s %s", c.Function, c.Input)
	}
	e.calls++
}

// playWave plays matches at random, and decodes every frame of each.
func (e *engines) playWave(board cartridge.Board, matches, maxTurns int, random *rand.Rand) {
	seeds := make([]uint64, matches)
	for i := range seeds {
		seeds[i] = random.Uint64()
	}
	var wave progress
	e.ask(newCall(plugin.Worldgen, object{"seeds": seeds, "map": board.JSON, "max_turns": maxTurns}), &wave)
	deltas := make([][]json.RawMessage, matches)
	for {
		var seen observation
		if e.ask(observeCall(wave.State), &seen); len(seen.Views) == 0 {
			break
		}
		actions, err := e.wazero.choose(Call{}, seen.Views, random)
		e.ok(err)
		state := *wave.State
		wave = progress{}
		e.ask(stepCall(state, actions), &wave)
		for _, delta := range wave.Deltas {
			var of struct{ M int }
			e.ok(json.Unmarshal(delta, &of))
			deltas[of.M] = append(deltas[of.M], delta)
		}
	}
	e.ask(finishCall(wave.State))
	for m, seed := range seeds {
		payload := object{"seed": seed, "max_turns": maxTurns, "map": board.JSON, "deltas": deltas[m]}
		e.ask(newCall(plugin.Decode, object{"payload": payload, "from": 0}))
	}
}

// With RUNG_LONG=1 this plays 10,000 matches, of up to 100 turns. A game on
// large boards gets fewer of them, since each costs fifty times as much.
func TestInteropEnginesAgree(t *testing.T) {
	const wave = 10
	for _, builtin := range games.Builtins() {
		t.Run(builtin.Slug, func(t *testing.T) {
			e := startEngines(t, builtin)
			boards := e.wazero.game.Boards()
			matches := wave * len(boards)
			if os.Getenv("RUNG_LONG") != "" {
				if matches = 4500; e.wazero.game.Manifest.Limits.Boards.CellsMax > 10_000 {
					matches = 1000
				}
			}
			random := rand.New(rand.NewPCG(1, 2))
			for i := range matches / wave {
				e.playWave(boards[i%len(boards)], wave, 30+random.IntN(71), random)
			}
			t.Logf("%d matches, %d calls", matches, e.calls)
		})
	}
}
