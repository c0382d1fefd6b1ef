package queue_test

import (
	"testing"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
)

func TestARulingStandsOnlyIfItRepeatsOnAnotherWorker(t *testing.T) {
	l, _ := seasontest.Stalled(t, nil)
	first, second := l.Puppet("first"), l.Puppet("second")
	match := first.Pending()
	rule := func(p seasontest.Puppet, seat int) bool {
		return must(p.Queries.RuleTooSlow(t.Context(), match, p.Claim(match, 60_000), []int{seat}, []int{7}))
	}
	l.Exec("UPDATE workers SET seen_at = now() + interval '1 hour' WHERE stopped_at IS NULL")
	if rule(first, 0) {
		t.Fatal("a ruling stands at once")
	}
	if answer := must(first.Queries.ClaimMatch(t.Context(), db.ClaimMatchParams{ID: match, Worker: first.ID, Token: uuid.New(), LeaseMS: 60_000})); answer != `"elsewhere"` {
		t.Fatalf("the worker that ruled got %s, though there is another", answer)
	}
	if rule(second, 1) {
		t.Fatal("a ruling on one seat bears out a ruling on another")
	}
	if !rule(first, 1) || l.Count("matches WHERE attempts > 0") > 0 || l.Count("match_seats WHERE too_slow_turn = 7 AND seat = 1") != 1 {
		t.Fatal("a ruling that repeats does not stand, or cost an attempt")
	}
}

func TestARulingIsForgottenWithThePlayThatWasLost(t *testing.T) {
	l, _ := seasontest.Stalled(t, nil)
	p := l.Puppet("only")
	match := p.Pending()
	for _, stands := range []bool{false, true} {
		token := p.Claim(match, 60_000)
		if got := must(p.Queries.RuleTooSlow(t.Context(), match, token, []int{0}, []int{7})); got != stands {
			t.Fatalf("the ruling stands: %v", got)
		}
		check(t, p.Queries.ReleaseClaim(t.Context(), db.ReleaseClaimParams{ID: match, Token: token}))
	}
	if !p.Finish(match, p.Claim(match, 60_000)) {
		t.Fatal("the third play has no result")
	}
	if l.Count("match_seats WHERE too_slow_turn IS NOT NULL") > 0 {
		t.Error("a second play would be given a ruling that the result does not have")
	}
}

func TestASeasonIsDeletedWhileAResultIsBeingWritten(t *testing.T) {
	l, id := seasontest.Stalled(t, nil)
	p := l.Puppet("writer")
	match := p.Pending()
	token := p.Claim(match, 60_000)
	writing := must(l.DB.Pool.Begin(t.Context()))
	defer func() { _ = writing.Rollback(t.Context()) }() // It fails after the commit.
	if p.Queries = db.New(writing); !p.Finish(match, token) {
		t.Fatal("the match has no result")
	}

	deleted := make(chan error, 1)
	go func() { deleted <- l.Admin.DeleteSeason(t.Context(), id) }()
	testenv.Poll(t, "the delete to wait for the result", func() bool {
		return l.Count("pg_stat_activity WHERE $1 = ANY (pg_blocking_pids(pid))", writing.Conn().PgConn().PID()) > 0
	})
	check(t, writing.Commit(t.Context()))
	check(t, <-deleted)
	if left := l.Count("matches") + l.Count("replays"); left > 0 {
		t.Errorf("%d matches and replays are left", left)
	}
}
