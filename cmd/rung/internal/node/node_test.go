package node_test

import (
	"context"
	"log/slog"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/cmd/rung/internal/node"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

const game = "cycles"

type table = map[string]any

var (
	duel = client.Shipped{Boards: []string{"duel-2p"}, Baselines: []string{"hugger", "swerver"}}
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestANodeOutlivesAnOutageThatBeginsAsItStarts(t *testing.T) {
	t.Parallel()
	db := storetest.New(t)
	n := must(node.Open(t.Context(), node.Options{
		File: config.File{Listen: "127.0.0.1:0", DB: db.URL}, Data: t.TempDir(), Work: true, Log: slog.New(slog.DiscardHandler),
	}))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ended, outage := make(chan error, 1), storetest.Hold(t, db.URL)
	go func() {
		<-outage
		ended <- n.Run(ctx)
	}()
	db.CutOff(t, 3*time.Second)

	db.Await(t, "its worker", func() bool {
		if len(ended) > 0 {
			t.Fatal(<-ended)
		}
		var live bool
		return db.Pool.QueryRow(ctx, "SELECT true FROM live_workers").Scan(&live) == nil
	})
	stop()
	check(t, <-ended)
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
func restarts(t *testing.T) func(builtin cartridge.Builtin, use func(*somatest.Ladder)) {
	t.Parallel()
	db, data := storetest.New(t), t.TempDir()
	return func(builtin cartridge.Builtin, use func(*somatest.Ladder)) {
		file := config.File{Listen: "127.0.0.1:0", DB: db.URL}
		file.Sandbox.CacheDir, file.Rates.Off, file.Worker.DrainSeconds = testenv.CacheDir(), true, 1
		n := must(node.Open(t.Context(), node.Options{
			File: file, Data: data, Games: []cartridge.Builtin{builtin}, Work: true, Log: slog.New(slog.DiscardHandler),
		}))
		running, stop := context.WithCancel(t.Context())
		done := make(chan error)
		go func() { done <- n.Run(running) }()
		defer func() {
			stop()
			check(t, <-done)
		}()
		use(&somatest.Ladder{Admin: client.New(n.URL, client.Options{Token: n.AdminToken}), DB: db})
	}
}

func TestAnUpgradeLeavesAnAdminsOwnEngineActive(t *testing.T) {
	up, cycles := restarts(t), games.Builtins()[1]
	own := cycles.FormerEngines()[0]
	up(formerRelease(cycles), func(*somatest.Ladder) {})
	cycles.Former = nil // So the active engine is none that a release had.
	up(cycles, func(l *somatest.Ladder) {
		if active := must(l.Admin.Game(t.Context(), game)).ActiveEngineDigest; active != own {
			t.Errorf("new seasons would take %s", active)
		}
	})
}

func TestAnUpgradeLeavesRunningSeasonsOnTheirEngine(t *testing.T) {
	up, ctx := restarts(t), t.Context()
	cycles := games.Builtins()[1]
	former, present := cycles.FormerEngines()[0], somatest.Bundle(t, game).Digest

	var id client.SeasonID
	up(formerRelease(cycles), func(l *somatest.Ladder) {
		id = l.Season(t, game, table{
			"rules": table{"execution": table{"max_turns": 12}}, "fill": table{"enabled": true, "games": 100_000},
		}, duel)
		l.AwaitMatches(t, id, 1)
	})
	up(cycles, func(l *somatest.Ladder) {
		played := must(l.Admin.Season(ctx, id)).MatchesPlayed
		l.DB.Await(t, "more matches", func() bool { return must(l.Admin.Season(ctx, id)).MatchesPlayed > played+20 })
		if latest := l.AwaitMatches(t, id, 1)[0]; latest.EngineDigest != former || must(l.Admin.Season(ctx, id)).EngineDigest != former {
			t.Errorf("the season went over to %s", latest.EngineDigest)
		}
		if active := must(l.Admin.Game(ctx, game)).ActiveEngineDigest; active != present {
			t.Errorf("new seasons would take %s", active)
		}
	})
}
