package soma

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/games"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/trustkey"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/clock"
	"github.com/rung-ladder/rung/soma/internal/season/settings"
)

// BenchmarkScale prints what reading and pairing cost in a season, and in one ten
// times its size. The two take turns, so that a busy machine slows both alike.
func BenchmarkScale(b *testing.B) {
	const rounds = 101
	small, large := longSeason(b, 1_000, 100_000), longSeason(b, 10_000, 1_000_000)
	for _, name := range []string{"leaderboard", "matches", "version-matches", "pairing"} {
		var times [2][]time.Duration
		for range rounds {
			times[0], times[1] = append(times[0], small[name]()), append(times[1], large[name]())
		}
		slices.Sort(times[0])
		slices.Sort(times[1])
		fmt.Printf("%-16s for each row or pair: median %v, then %v (%.2fx); best %v, then %v (%.2fx)\n", name,
			times[0][rounds/2], times[1][rounds/2], float64(times[1][rounds/2])/float64(times[0][rounds/2]),
			times[0][0], times[1][0], float64(times[1][0])/float64(times[0][0]))
	}
}

// longSeason returns, by name, things to time in a season of that size.
func longSeason(b *testing.B, versions, matches int) map[string]func() time.Duration {
	ctx, db := context.Background(), storetest.New(b)
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	s, err := New(ctx, Config{DB: db.Pool})
	check(err)
	key, err := trustkey.Create(b.TempDir() + "/key")
	check(err)
	check(s.Trust(ctx, trustkey.Public(key), "test"))
	bundle, err := cartridge.Read(games.Builtins()[0].Files)
	check(err)
	check(s.Install(ctx, bundle.Sign(key), false))
	season, err := settings.Create(ctx, s.seasons, uuid.Nil, bundle.Slug, map[string]any{"name": "Long", "submissions_close_at": "2999-01-01T00:00:00Z"})
	check(err)
	script, err := os.ReadFile("testdata/history.sql")
	check(err)
	_, err = db.Pool.Exec(ctx, strings.NewReplacer("$versions", fmt.Sprint(versions), "$matches", fmt.Sprint(matches)).Replace(string(script)))
	check(err)

	api := s.api.Client("")
	list := func(query client.MatchQuery) func() time.Duration {
		return func() time.Duration {
			began := time.Now()
			page, err := api.Matches(ctx, query)
			check(err)
			return time.Since(began) / time.Duration(len(page.Matches))
		}
	}
	return map[string]func() time.Duration{
		"matches":         list(client.MatchQuery{Game: bundle.Slug, Season: season.Slug}),
		"version-matches": list(client.MatchQuery{Version: "00000004-0000-0000-0000-000000000007"}),
		"leaderboard": func() time.Duration {
			began := time.Now()
			table, err := api.Leaderboard(ctx, bundle.Slug, client.LeaderboardQuery{})
			check(err)
			return time.Since(began) / time.Duration(len(table.Entries))
		},
		"pairing": func() time.Duration {
			began := time.Now()
			_, err := clock.New(s.seasons).Step(ctx, season.ID, true)
			took := time.Since(began)
			check(err)
			made, err := db.Pool.Exec(ctx, "UPDATE matches SET status = 'cancelled' WHERE status = 'pending'")
			check(err)
			return took / time.Duration(made.RowsAffected())
		},
	}
}
