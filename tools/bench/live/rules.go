//go:build bench && unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games/examples"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/tools/bench/internal/bench"
)

// timeRules compares a tick of Rally. Ours is tick and result; the peer's is tick alone.
func timeRules() {
	const rounds, calls = 3, 500
	doc := bench.Must(script.ReadFolder(bench.Must(fs.Sub(examples.Files, "rally"))))
	box := bench.Must(sandbox.New(config.Sandbox{}))
	defer box.Close()
	game := bench.Must(cartridge.Load(ctx, box, bench.Must(script.Bundle(ctx, bench.Must(testenv.Fetcher().Get(ctx, fetch.QuickJS)), "rally", &doc))))
	const opening = `{"seeds":[0],"map":%s,"live":{"match_id":"mat_bench000","seed":"1","seat_ids":["sea_1","sea_2"]}}`
	var start struct {
		Wave  json.RawMessage `json:"wave_state"`
		State json.RawMessage
	}
	bench.Check(json.Unmarshal(bench.Must(game.CallLive(ctx, "worldgen", fmt.Appendf(nil, opening, game.Boards()[0].JSON))), &start))
	tick := fmt.Appendf(nil, `{"wave_state":%s,"actions":[],"live":{"elapsed_ms":33}}`, start.Wave)
	source, _ := doc.File(doc.Runtime.EntryFile)
	var ours, theirs []float64
	for range rounds {
		began := bench.CPU()
		for range calls {
			bench.Must(game.CallLive(ctx, "step", tick))
		}
		ours = append(ours, (bench.CPU()-began).Seconds()*1000/calls)
		peer := exec.Command("node", "tools/bench/live/peer.mjs")
		peer.Stdin, peer.Stderr = bytes.NewReader(bench.Must(json.Marshal(map[string]any{"source": source, "state": start.State, "calls": calls}))), os.Stderr
		theirs = append(theirs, bench.Must(strconv.ParseFloat(strings.TrimSpace(string(bench.Must(peer.Output()))), 64)))
	}
	fmt.Printf("a tick of Rally, in ms of CPU: %.3f here, %.3f in a fresh quickjs-emscripten context on Node: %.1f times as fast\n",
		bench.Median(ours), bench.Median(theirs), bench.Median(theirs)/bench.Median(ours))
}
