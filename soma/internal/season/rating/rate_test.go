package rating_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
	"github.com/rung-ladder/rung/soma/internal/season/rating"
	"github.com/rung-ladder/rung/soma/internal/season/schedule"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
)

// beat books a ladder match and gives it its result.
func beat(b *seasontest.Bench, winner, loser uuid.UUID) (match uuid.UUID) {
	b.Edit(func(ctx context.Context, t *season.Tx) error {
		booking := queue.Booking{Board: b.Board, Versions: []uuid.UUID{winner, loser}}
		match = must(queue.Book(ctx, t, lifecycle.LadderMatch, nil, []queue.Booking{booking}))[0]
		return nil
	})
	b.Finish(match, 0)
	return match
}

func rate(b *seasontest.Bench) (count int) {
	b.Edit(func(ctx context.Context, t *season.Tx) error {
		rated, err := rating.Rate(ctx, t)
		count = len(rated)
		return err
	})
	return count
}

func void(b *seasontest.Bench, match uuid.UUID) {
	b.Edit(func(ctx context.Context, t *season.Tx) error {
		_, err := rating.Void(ctx, t, []uuid.UUID{match}, "a test")
		return err
	})
}

// figures returns a version's mu, sigma and number of matches.
func figures(b *seasontest.Bench, version uuid.UUID) string {
	r := must(b.Seasons.DB.Ratings(b.T.Context(), []uuid.UUID{version}))[0]
	return fmt.Sprintf("%.2f %.2f %d", r.Mu, r.Sigma, r.Matches)
}

func wantFigures(b *seasontest.Bench, version uuid.UUID, want string) {
	b.T.Helper()
	if got := figures(b, version); got != want {
		b.T.Fatalf("got %s, want %s", got, want)
	}
}

func TestAResultMovesRatingsOnce(t *testing.T) {
	b := seasontest.NewBench(t, nil)
	ada, bob := b.Enter("ada"), b.Enter("bob")
	beat(b, ada, bob)
	failure := errors.New("the server dies before its commit")
	err := b.Try(func(ctx context.Context, t *season.Tx) error {
		must(rating.Rate(ctx, t))
		return failure
	})
	if !errors.Is(err, failure) {
		t.Fatal(err)
	}
	wantFigures(b, ada, "25.00 8.33 0")

	if first, second := rate(b), rate(b); first != 1 || second != 0 || b.Season().MatchesPlayed != 1 {
		t.Fatalf("it was rated %d times, and then %d", first, second)
	}
	wantFigures(b, ada, "27.64 8.07 1")
	wantFigures(b, bob, "22.36 8.07 1")
}

func TestASuccessorKeepsItsMeanAndLosesItsCertainty(t *testing.T) {
	b := seasontest.NewBench(t, nil)
	beat(b, b.Enter("ada"), b.Enter("bob"))
	rate(b)
	wantFigures(b, b.Enter("ada"), "27.64 8.33 0")
}

func TestAVoidLeavesTheRatingsOfTheOtherMatches(t *testing.T) {
	b := seasontest.NewBench(t, nil)
	ada, bob := b.Enter("ada"), b.Enter("bob")
	first := beat(b, ada, bob)
	upset := beat(b, bob, ada)
	rate(b)
	if got := b.IDs("SELECT id FROM matches WHERE upset > 5"); !slices.Equal(got, []uuid.UUID{upset}) {
		t.Errorf("the upsets are %v", got)
	}
	void(b, first)
	void(b, first)
	wantFigures(b, bob, "27.64 8.07 1")
	if played := b.Season().MatchesPlayed; played != 1 {
		t.Errorf("%d matches count", played)
	}
}

func TestFinalStandingsAreFittedAgainAfterAVoid(t *testing.T) {
	b := seasontest.NewBench(t, nil)
	ada, bob, absent := b.Enter("ada"), b.Enter("bob"), b.Enter("cy")
	wins := []uuid.UUID{beat(b, ada, bob), beat(b, ada, bob)}
	beat(b, bob, ada)
	b.Edit(schedule.RequestClose)
	b.Step()
	wantTable := func(want ...uuid.UUID) {
		t.Helper()
		table := b.IDs("SELECT version_id FROM standings WHERE ladder = 'open' ORDER BY rank")
		podium := b.IDs("SELECT version_id FROM standings WHERE ladder = 'open' AND podium > 0 ORDER BY podium")
		if !slices.Equal(table, want) || !slices.Equal(podium, want[:2]) {
			t.Fatalf("the table is %v and the podium %v, want %v", table, podium, want)
		}
	}
	wantTable(ada, bob, absent)
	void(b, wins[0])
	void(b, wins[1])
	wantTable(bob, ada, absent)
}
