package season_test

import (
	"testing"

	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/testenv"
)

func TestARulingIsForgottenWithThePlayThatWasLost(t *testing.T) {
	l, _ := stalled(t, nil)
	p := l.puppet("only")
	match := p.pending()
	for _, stands := range []bool{false, true} {
		token := p.claim(match, 60_000)
		if got := must(p.db.RuleTooSlow(t.Context(), match, token, []int{0}, []int{7})); got != stands {
			t.Fatalf("the ruling stands: %v", got)
		}
		check(t, p.db.ReleaseClaim(t.Context(), db.ReleaseClaimParams{ID: match, Token: token}))
	}
	if !p.finish(match, p.claim(match, 60_000)) {
		t.Fatal("the third play has no result")
	}
	if l.count("match_seats WHERE too_slow_turn IS NOT NULL") > 0 {
		t.Error("a second play would be given a ruling that the result does not have")
	}
}

func TestASeasonIsDeletedWhileAResultIsBeingWritten(t *testing.T) {
	l, id := stalled(t, nil)
	p := l.puppet("writer")
	match := p.pending()
	token := p.claim(match, 60_000)
	writing := must(l.DB.Pool.Begin(t.Context()))
	defer func() { _ = writing.Rollback(t.Context()) }() // It fails after the commit.
	if p.db = db.New(writing); !p.finish(match, token) {
		t.Fatal("the match has no result")
	}

	deleted := make(chan error, 1)
	go func() { deleted <- l.Admin.DeleteSeason(t.Context(), id) }()
	testenv.Poll(t, "the delete to wait for the result", func() bool {
		return l.count("pg_stat_activity WHERE $1 = ANY (pg_blocking_pids(pid))", writing.Conn().PgConn().PID()) > 0
	})
	check(t, writing.Commit(t.Context()))
	check(t, <-deleted)
	if left := l.count("matches") + l.count("replays"); left > 0 {
		t.Errorf("%d matches and replays are left", left)
	}
}

// planCopies plans 40 copies of a match, with the seed 0, and has the owners of its seats rest.
const planCopies = `
	WITH planned AS (
		INSERT INTO matches (id, season_id, kind, round, board_id, seat_count, seed, engine_digest, semantics, terms, status, refusals_left)
		SELECT gen_random_uuid(), season_id, kind, round, board_id, seat_count, 0, engine_digest, semantics, terms, 'planned', refusals_left
		FROM matches, generate_series(1, 40) WHERE id = $1 RETURNING id
	), seats AS (
		INSERT INTO match_seats (match_id, seat, version_id, model_id, owner_id)
		SELECT p.id, seat, version_id, model_id, owner_id FROM planned p, match_seats WHERE match_id = $1
	)
	INSERT INTO owner_rests SELECT owner_id, now() + interval '1 hour' FROM match_seats WHERE match_id = $1`

func TestPlannedMatchesWithARestingBaselineGetOnlyIdleSlots(t *testing.T) {
	l, _ := stalled(t, nil)
	p := l.puppet("only")
	l.exec("UPDATE workers SET seen_at = now() + interval '1 hour' WHERE stopped_at IS NULL")
	l.exec(planCopies, p.pending())
	for l.count("matches WHERE seed = 0 AND status = 'rated'") < 2 {
		match := p.pending()
		p.finish(match, p.claim(match, 60_000))
		l.DB.Await(t, "its rating", func() bool { return l.count("matches WHERE id = $1 AND status = 'rated'", match) == 1 })
		if n := l.count("matches WHERE seed = 0 AND status = 'pending'"); n > 2 {
			t.Fatalf("%d of them wait for one slot", n)
		}
	}
}
