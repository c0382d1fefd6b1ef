//go:build bench && unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games/examples"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

func cpuMS() float64 {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e6
}

// timeRules compares a tick of Rally. Ours is tick and result; the peer's is tick alone.
func timeRules() {
	const rounds, calls = 3, 500
	doc := must(script.ReadFolder(must(fs.Sub(examples.Files, "rally"))))
	box := must(sandbox.New(config.Sandbox{}))
	defer box.Close()
	game := must(cartridge.Load(ctx, box, must(script.Bundle(ctx, must(testenv.Fetcher().Get(ctx, fetch.QuickJS)), "rally", &doc))))
	const opening = `{"seeds":[0],"map":%s,"live":{"match_id":"mat_bench000","seed":"1","seat_ids":["sea_1","sea_2"]}}`
	var start struct {
		Wave  json.RawMessage `json:"wave_state"`
		State json.RawMessage
	}
	must(0, json.Unmarshal(must(game.CallLive(ctx, "worldgen", fmt.Appendf(nil, opening, game.Boards()[0].JSON))), &start))
	tick := fmt.Appendf(nil, `{"wave_state":%s,"actions":[],"live":{"elapsed_ms":33}}`, start.Wave)
	source, _ := doc.File(doc.Runtime.EntryFile)
	var ours, theirs []float64
	for range rounds {
		began := cpuMS()
		for range calls {
			must(game.CallLive(ctx, "step", tick))
		}
		ours = append(ours, (cpuMS()-began)/calls)
		peer := exec.Command("node", "tools/bench/live/peer.mjs")
		peer.Stdin, peer.Stderr = bytes.NewReader(must(json.Marshal(map[string]any{"source": source, "state": start.State, "calls": calls}))), os.Stderr
		theirs = append(theirs, must(strconv.ParseFloat(strings.TrimSpace(string(must(peer.Output()))), 64)))
	}
	slices.Sort(ours)
	slices.Sort(theirs)
	fmt.Printf("a tick of Rally, in ms of CPU: %.3f here, %.3f in a fresh quickjs-emscripten context on Node: %.1f times as fast\n",
		ours[rounds/2], theirs[rounds/2], theirs[rounds/2]/ours[rounds/2])
}
