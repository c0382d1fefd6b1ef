//go:build interop && unix

package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func useQuickJS(t *testing.T) {
	t.Setenv("RUNG_QUICKJS", testenv.Tool(t, "node/node_modules/quickjs-wasi/quickjs.wasm"))
}

func TestInteropARealtimeMatchResumesFromAtMostASecondBack(t *testing.T) {
	useQuickJS(t)
	ctx := t.Context()
	db, survivor, victim, kill := liveNodes(t)
	match, session := startLive(t, db, victim, survivor, "gam_example_rally", `{"points":999}`)
	var seen arcade.Observation
	nextFrame(t, session, "observation.full", &seen)
	check(t, session.Submit(ctx, session.Action(0, json.RawMessage(`{"id":"up"}`))))
	for *seen.Tick < 75 {
		nextFrame(t, session, "observation.full", &seen)
	}
	kill()
	awaitTakeover(t, db, survivor, match.ID)
	_, err := survivor.CancelMatch(ctx, match.ID)
	check(t, err)

	// The new owner's first act is to release the held key, which marks where it went on from.
	replay, err := survivor.Replay(ctx, match.ID, 1)
	if check(t, err); len(replay.Commands) != 2 || *replay.Commands[1].Result.AcceptedForTick < *seen.Tick-30 {
		t.Errorf("tick %d was seen, and the replay has %+v", *seen.Tick, replay.Commands)
	}
	if verdict, err := survivor.Verify(ctx, match.ID, 1); err != nil || !verdict.Valid {
		t.Errorf("the replay: %+v, %v", verdict, err)
	}
}

func TestInteropAJavaScriptGameIsACartridge(t *testing.T) {
	useQuickJS(t)
	dir := t.TempDir()
	t.Setenv("RUNG_HOME", filepath.Join(dir, "home"))
	l, ctx := startLadder(t, somatest.Options{}), t.Context()
	for _, args := range [][]string{
		{"cartridge", "new", "stones", "--lang", "js"},
		{"cartridge", "build", "stones"},
		{"cartridge", "test", "stones/dist"},
	} {
		rung := exec.CommandContext(t.Context(), "rung", args...)
		rung.Dir = dir
		if output, err := rung.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", args, err, output)
		}
	}

	bundle := succeed(cartridge.Open(filepath.Join(dir, "stones", "dist"))).Sign(l.Key)
	succeed(l.Admin.UploadCartridge(ctx, succeed(bundle.Archive())))
	succeed(l.Admin.AwaitCartridge(ctx, bundle.Digest))
	id := l.Season(t, "stones", nil, client.Shipped{Boards: []string{bundle.Boards()[0].ID}})
	for _, name := range []string{"one", "other"} {
		succeed(l.Admin.UploadBaseline(ctx, id, name, client.Files{Program: bottest.Bot{Answer: "0", Log: name}.Wasm()}, true))
	}
	match := l.AwaitMatches(t, id, 1)[0]
	if frames := succeed(l.Anonymous.Frames(ctx, match.MatchID, 0, match.Turns)).Frames; len(frames) != match.Turns+1 || match.Players[0].Rank == match.Players[1].Rank {
		t.Errorf("%d frames of %+v", len(frames), match)
	}
}
