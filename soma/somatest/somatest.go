// Package somatest starts a whole ladder for a test: a database of its own on a
// real Postgres, a server on loopback, and a worker.
package somatest

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"log/slog"
	"maps"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/kalam/worker"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma"
	"github.com/rung-ladder/rung/soma/client"
)

// Password is that of every user made by [Ladder.User].
const Password = "a password for tests"

// Options say what the ladder starts with.
type Options struct {
	// Games are slugs of built-in games to register.
	Games []string
	// Demo opens their demo seasons, which then play until the test ends.
	Demo bool
	// NoWorker leaves the playing to [Ladder.Worker], or to nobody.
	NoWorker bool
	// DB is a database that the test has prepared. Default: a new one.
	DB storetest.Database
	// Configure may change the settings. Rate limits are off until it turns them on.
	Configure func(*config.File)
	// Fetcher replaces that of [testenv.Fetcher].
	Fetcher *fetch.Fetcher
	// Part makes what is served beside the ladder, from the settings.
	Part func(config.File, *budget.Memory) soma.Part
}

// A Ladder runs until its test ends.
type Ladder struct {
	// URL is where it listens.
	URL string
	// AdminToken has every scope.
	AdminToken string
	// Admin and Anonymous call it over HTTP.
	Admin, Anonymous *client.Client
	// Key is trusted.
	Key ed25519.PrivateKey
	// DB is its database.
	DB storetest.Database
}

// Start starts a ladder.
func Start(t testing.TB, opts Options) *Ladder {
	t.Helper()
	db := opts.DB
	if db.URL == "" {
		db = storetest.New(t)
	}
	settings := defaults(db.URL, "first")
	settings.UploadDir = t.TempDir()
	if opts.Configure != nil {
		opts.Configure(&settings)
	}
	if settings.DB != db.URL {
		t.Fatal("give a database as Options.DB, or waits would listen to the wrong one")
	}
	p := open(t, settings)
	var parts []soma.Part
	if opts.Part != nil {
		parts = append(parts, opts.Part(settings, p.memory))
	}
	server, err := soma.New(t.Context(), soma.Config{
		DB: p.pool, Log: logger(t), Sandbox: p.box, Fetcher: cmp.Or(opts.Fetcher, testenv.Fetcher()), Settings: settings.Server, Parts: parts,
	})
	check(t, err)
	l := &Ladder{DB: db}
	l.furnish(t, server, opts)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	background(t, func(ctx context.Context) error { return server.Run(ctx, listener) })
	if !opts.NoWorker {
		work(t, settings, p, server.Metrics())
	}
	l.URL = "http://" + listener.Addr().String()
	l.Admin, l.Anonymous = client.New(l.URL, client.Options{Token: l.AdminToken}), client.New(l.URL, client.Options{})
	return l
}

// furnish gives the ladder its key, its admin and its games.
func (l *Ladder) furnish(t testing.TB, server *soma.Server, opts Options) {
	public, key, err := ed25519.GenerateKey(nil)
	check(t, err)
	check(t, server.Trust(t.Context(), public, "the key of a test"))
	l.Key = key
	l.AdminToken, err = server.AdminToken(t.Context(), "")
	check(t, err)
	for _, slug := range opts.Games {
		check(t, server.Install(t.Context(), Bundle(t, slug).Sign(key), opts.Demo))
	}
}

// A process is what a server or a worker runs on.
type process struct {
	pool   *pgxpool.Pool
	box    *sandbox.Sandbox
	memory *budget.Memory
}

func open(t testing.TB, settings config.File) (p process) {
	var err error
	p.memory, err = budget.NewMemory(settings.MemoryBytes)
	check(t, err)
	p.box, err = sandbox.New(settings.Sandbox)
	check(t, err)
	t.Cleanup(func() { p.box.Close() })
	p.pool, err = store.Open(t.Context(), settings.DB, 24)
	check(t, err)
	t.Cleanup(p.pool.Close)
	return p
}

func work(t testing.TB, settings config.File, p process, metrics prometheus.Registerer) (stop func()) {
	w, err := worker.New(settings.Worker, p.pool, p.box, p.memory, logger(t), metrics)
	check(t, err)
	return background(t, w.Run)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func defaults(db, name string) config.File {
	config := config.File{DB: db, Sandbox: config.Sandbox{CacheDir: testenv.CacheDir()}}
	config.Rates.Off = true
	config.Worker.Name, config.Worker.Slots, config.Worker.DrainSeconds = name, 2, 1
	return config
}

func logger(t testing.TB) *slog.Logger {
	return slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
}

func background(t testing.TB, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return stop
}

// Worker adds a worker under the restricted role. It runs until stop is called or the test ends.
func (l *Ladder) Worker(t testing.TB, name string) (stop func()) {
	settings := defaults(l.DB.WorkerURL, name)
	return work(t, settings, open(t, settings), prometheus.NewRegistry())
}

// User signs a competitor up, and returns a client with their session.
func (l *Ladder) User(t testing.TB, handle string) *client.Client {
	t.Helper()
	session, err := l.Anonymous.SignUp(t.Context(), client.NewUser{Credentials: client.Credentials{Handle: handle, Password: Password}})
	if err != nil {
		t.Fatal(err)
	}
	return client.New(l.URL, client.Options{Token: session.Token})
}

// Season opens a season, by default one named "Test" that lasts a day, and puts
// boards and baselines of the game's bundle in play. It returns once they are checked.
func (l *Ladder) Season(t testing.TB, game string, settings map[string]any, shipped client.Shipped) client.SeasonID {
	t.Helper()
	ctx := t.Context()
	all := map[string]any{"name": "Test", "submissions_close_at": time.Now().Add(24 * time.Hour)}
	maps.Copy(all, settings)
	season, err := l.Admin.CreateSeason(ctx, game, all)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := l.Admin.AddShipped(ctx, season.ID(), shipped); err != nil {
		t.Fatal(err)
	}
	l.DB.Await(t, "the season's boards and baselines", func() bool {
		boards, _ := l.Admin.Boards(ctx, season.ID(), client.BoardQuery{Enabled: "true"})
		baselines, _ := l.Admin.Baselines(ctx, season.ID())
		for _, baseline := range baselines {
			if baseline.Status == string(lifecycle.Rejected) {
				t.Fatalf("%s: %s: %s", baseline.Slug, baseline.RejectReason, baseline.RejectDetail)
			}
		}
		now, _ := l.Admin.Season(ctx, season.ID())
		return len(boards) == len(shipped.Boards) && now.ActiveVersions == int64(len(shipped.Baselines))
	})
	return season.ID()
}

// AwaitMatches returns a season's newest rated matches, once it has played so many.
func (l *Ladder) AwaitMatches(t testing.TB, id client.SeasonID, count int) []client.Match {
	t.Helper()
	l.DB.Await(t, "rated matches", func() bool {
		season, _ := l.Admin.Season(t.Context(), id)
		return season.MatchesPlayed >= int64(count)
	})
	list, err := l.Admin.Matches(t.Context(), client.MatchQuery{Game: id.Game, Season: id.Slug, Page: client.Page{Limit: 200}})
	if err != nil {
		t.Fatal(err)
	}
	return list.Matches
}

// Bundle returns a built-in game, unsigned.
func Bundle(t testing.TB, slug string) *cartridge.Bundle {
	t.Helper()
	builtins := games.Builtins()
	bundle, err := cartridge.Read(builtins[slices.IndexFunc(builtins, func(b cartridge.Builtin) bool { return b.Slug == slug })].Files)
	if err != nil {
		t.Fatal(err)
	}
	return bundle
}

// Files returns one of a built-in game's baselines, for a competitor to submit.
func Files(t testing.TB, slug, baseline string) client.Files {
	t.Helper()
	files, ok := Bundle(t, slug).Baseline(baseline)
	if !ok {
		t.Fatalf("%s ships no baseline %s", slug, baseline)
	}
	return client.Files(files.Parts())
}
