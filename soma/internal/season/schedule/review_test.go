package schedule_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
	"github.com/rung-ladder/rung/soma/internal/season/schedule"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
)

// playOut decides every match that the season makes, until it makes none. It returns their seats.
func playOut(b *seasontest.Bench) (played [][]uuid.UUID) {
	b.T.Helper()
	for b.Step(); len(b.Pending()) > 0; b.Step() {
		for _, match := range b.Pending() {
			played = append(played, b.Seats(match))
			b.Finish(match, 0)
		}
		if len(played) > 200 {
			b.T.Fatal("the season never settles")
		}
	}
	return played
}

func enterAll(b *seasontest.Bench, handles ...string) (versions []uuid.UUID) {
	for _, handle := range handles {
		versions = append(versions, b.Enter(handle))
	}
	return versions
}

func matchesOf(played [][]uuid.UUID, versions ...uuid.UUID) (count int) {
	for _, seats := range played {
		if !slices.ContainsFunc(versions, func(v uuid.UUID) bool { return !slices.Contains(seats, v) }) {
			count++
		}
	}
	return count
}

func scheduleRound(b *seasontest.Bench, kind lifecycle.RoundKind, games int) error {
	return b.Try(func(ctx context.Context, t *season.Tx) error {
		_, err := schedule.AddRound(ctx, t, client.RoundPlan{Kind: string(kind), Games: games})
		return err
	})
}

func endWindow(b *seasontest.Bench) {
	b.Edit(func(_ context.Context, t *season.Tx) error {
		t.Spec.SubmissionsOpenAt, t.Spec.SubmissionsCloseAt = t.Now.Add(-time.Hour), t.Now.Add(-time.Minute)
		return nil
	})
}

func TestANewcomerGetsItsBurstAndThenTheSeasonRests(t *testing.T) {
	b := seasontest.NewBench(t, table{"pairing": table{"burst": 4, "steady_cap": 0}})
	field := enterAll(b, "ada", "bob", "cy")
	played := playOut(b)
	for _, v := range field {
		if got := matchesOf(played, v); got < 4 {
			t.Errorf("a version got %d matches", got)
		}
	}
	if b.Season().ClosedAt != nil {
		t.Fatal("it closed within its window")
	}
	endWindow(b)
	if b.Step(); b.Season().ClosedAt == nil {
		t.Error("it has settled, and stays open after its window")
	}
}

func TestTheSameEntropyGivesTheSameMatches(t *testing.T) {
	var drawn [2]string
	t.Run("twice", func(t *testing.T) {
		for i := range drawn {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				b := seasontest.NewBench(t, table{"pairing": table{"burst": 4, "steady_cap": 0}})
				enterAll(b, "ada", "bob")
				must(0, b.Seasons.Pool.QueryRow(t.Context(), `SELECT string_agg(m.seed || u.handle, ' ' ORDER BY m.id)
					FROM matches m JOIN match_seats s ON s.match_id = m.id AND s.seat = 0 JOIN users u ON u.id = s.owner_id
					WHERE m.kind = 'ladder'`).Scan(&drawn[i]))
			})
		}
	})
	if drawn[0] != drawn[1] {
		t.Errorf("seeds and first seats are %q, and then %q", drawn[0], drawn[1])
	}
}

func TestFinalsWaitForTheDeadlineAndGiveEachPairItsShare(t *testing.T) {
	b := seasontest.NewBench(t, table{"closure": table{"policy": "finals"}})
	field := enterAll(b, "ada", "bob", "cy", "dee")
	b.WantRefusal(scheduleRound(b, lifecycle.Finals, 6), "window_open")
	endWindow(b)
	must(0, scheduleRound(b, lifecycle.Finals, 6))
	played := playOut(b)
	for i, v := range field {
		for _, rival := range field[:i] {
			if met := matchesOf(played, v, rival); met != 2 {
				t.Errorf("two finalists met %d times", met)
			}
		}
	}
	if b.Season().ClosedAt == nil || len(b.IDs("SELECT version_id FROM standings WHERE ladder = 'open' AND by_finals")) != 4 {
		t.Error("the finals did not decide and close the season")
	}
}

func TestCuttingFinalsShortCountsWhatHasFinished(t *testing.T) {
	b := seasontest.NewBench(t, table{"closure": table{"policy": "finals"}})
	enterAll(b, "ada", "bob")
	endWindow(b)
	must(0, scheduleRound(b, lifecycle.Finals, 4))
	b.Step()
	b.Finish(b.Pending()[0], 0)
	cut := func(confirmed bool) error {
		return b.Try(func(ctx context.Context, t *season.Tx) error { return schedule.CutFinalsShort(ctx, t, confirmed) })
	}
	b.WantRefusal(cut(false), "not_confirmed")
	must(0, cut(true))
	if s := b.Season(); s.ClosedAt == nil || s.MatchesPlayed != 1 || len(b.Pending()) > 0 {
		t.Errorf("closed at %v with %d played and %d waiting", s.ClosedAt, s.MatchesPlayed, len(b.Pending()))
	}
}

func TestAVersionThatLeavesTakesItsMatchesOutOfTheQueue(t *testing.T) {
	b := seasontest.NewBench(t, table{"pairing": table{"burst": 4, "steady_cap": 0}})
	field := enterAll(b, "ada", "bob")
	if len(b.Pending()) == 0 {
		t.Fatal("nothing was paired")
	}
	leaver := b.Version(field[0])
	must(0, b.Seasons.Edit(t.Context(), leaver.OwnerID, b.ID, func(tx *season.Tx) error { return roster.Withdraw(t.Context(), tx, leaver.ID) }))
	if played := playOut(b); len(played) > 0 {
		t.Errorf("%v were played", played)
	}
}
