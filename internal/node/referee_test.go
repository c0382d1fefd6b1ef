package node_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/internal/node"
	"github.com/rung-ladder/rung/internal/node/nodetest"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/soma/client"
)

func TestAnOwnerIsToldOfBadActions(t *testing.T) {
	l, ctx := start(t, nodetest.Options{}), t.Context()
	id := l.Season(t, game, brief(table{"pairing": table{"forfeit_strikes": 1}}), duel)
	ada := l.User(t, "ada")

	lower := l.verdict(ada, id, "lower", rider("n"))
	if lower.RejectReason != "FORFEIT" || !strings.HasSuffix(lower.RejectDetail, `the seat wrote: ["n"]`) {
		t.Fatalf("%+v", lower)
	}
	if players := must(ada.Match(ctx, lower.Trial.MatchID)).Players; players[0].Rank != 2 || players[1].Rank != 1 {
		t.Errorf("the places of a match with a forfeit: %+v", players)
	}

	// An order too many is no strike.
	const told = `only the first order of the list is read; the seat wrote: ["-","<b>"]`
	wordy := l.enter(ada, id, "wordy", nodetest.Bot{Answer: `["-","<b>"]`}.Files())
	if log := must(ada.Log(ctx, wordy.Trial.MatchID, 0)); !strings.HasSuffix(wordy.Trial.Fault, told) || !strings.Contains(string(log), told) {
		t.Errorf("the trial's fault is %q, and its log %q", wordy.Trial.Fault, log)
	}
	if seen := must(l.Anonymous.Version(ctx, wordy.VersionID)); seen.Trial.Fault != "" {
		t.Errorf("anyone is told %q", seen.Trial.Fault)
	}
}

// formerRelease is a built-in game as the release before this one had it.
func formerRelease(builtin cartridge.Builtin) cartridge.Builtin {
	bundle, files := must(builtin.FormerBundle(builtin.FormerEngines()[0])), fstest.MapFS{}
	for _, name := range bundle.Files() {
		data, _ := bundle.File(name)
		files[name] = &fstest.MapFile{Data: data}
	}
	return cartridge.Builtin{Slug: builtin.Slug, Files: files}
}

// restarts returns a function that runs a node with one built-in game for as long as
// use takes, always on the same data.
func restarts(t *testing.T) func(builtin cartridge.Builtin, use func(*nodetest.Ladder)) {
	t.Parallel()
	db, data := storetest.New(t), t.TempDir()
	return func(builtin cartridge.Builtin, use func(*nodetest.Ladder)) {
		config := node.Config{Listen: "127.0.0.1:0", DB: db.URL}
		config.Sandbox.CacheDir, config.Rates.Off, config.Worker.DrainSeconds = nodetest.CacheDir(), true, 1
		n := must(node.Open(t.Context(), node.Options{
			Config: config, Data: data, Games: []cartridge.Builtin{builtin}, Work: true, Log: slog.New(slog.DiscardHandler),
		}))
		running, stop := context.WithCancel(t.Context())
		done := make(chan error)
		go func() { done <- n.Run(running) }()
		defer func() {
			stop()
			check(t, <-done)
		}()
		use(&nodetest.Ladder{Admin: client.New(n.URL, client.Options{Token: n.AdminToken}), DB: db})
	}
}

func TestAnUpgradeLeavesAnAdminsOwnEngineActive(t *testing.T) {
	up, cycles := restarts(t), games.Builtins()[1]
	own := cycles.FormerEngines()[0]
	up(formerRelease(cycles), func(*nodetest.Ladder) {})
	cycles.Former = nil // So the active engine is none that a release had.
	up(cycles, func(l *nodetest.Ladder) {
		if active := must(l.Admin.Game(t.Context(), game)).ActiveEngineDigest; active != own {
			t.Errorf("new seasons would take %s", active)
		}
	})
}

func TestAnUpgradeLeavesRunningSeasonsOnTheirEngine(t *testing.T) {
	up, ctx := restarts(t), t.Context()
	cycles := games.Builtins()[1]
	former, present := cycles.FormerEngines()[0], nodetest.Bundle(t, game).Digest

	var id client.SeasonID
	up(formerRelease(cycles), func(l *nodetest.Ladder) {
		id = l.Season(t, game, brief(nil, table{"fill": table{"enabled": true, "games": 100_000}}), duel)
		l.AwaitMatches(t, id, 1)
	})
	up(cycles, func(l *nodetest.Ladder) {
		played := must(l.Admin.Season(ctx, id)).MatchesPlayed
		await(t, "more matches", func() bool { return must(l.Admin.Season(ctx, id)).MatchesPlayed > played+20 })
		if latest := l.AwaitMatches(t, id, 1)[0]; latest.EngineDigest != former || must(l.Admin.Season(ctx, id)).EngineDigest != former {
			t.Errorf("the season went over to %s", latest.EngineDigest)
		}
		if active := must(l.Admin.Game(ctx, game)).ActiveEngineDigest; active != present {
			t.Errorf("new seasons would take %s", active)
		}
	})
}
