package queue_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestALeaseStandsStillWhileTheDatabaseIsAway(t *testing.T) {
	l, id := seasontest.Stalled(t, nil)
	p := l.Puppet("patient")
	match := p.Pending()
	token := p.Claim(match, 60_000)
	// This is how an outage of 15 seconds leaves a lease that had 14 to run.
	l.Exec(`WITH away AS (UPDATE reaper SET ran_at = now() - interval '15 seconds')
		UPDATE matches SET lease_expires_at = now() - interval '1 second' WHERE id = $1`, match)
	l.DB.CutOff(t, 0)

	l.DB.Await(t, "the reaper", func() bool { return l.Count("reaper WHERE ran_at > now() - interval '5 seconds'") == 1 })
	l.DB.Await(t, "the worker to connect", func() bool {
		held, err := p.Queries.RenewClaim(t.Context(), match, token, 60_000)
		if err == nil && !held {
			t.Fatal("the match was taken from a worker that could not have renewed it")
		}
		return err == nil
	})
	p.Finish(match, token)
	if l.AwaitMatches(t, id, 1); l.Count("matches WHERE attempts > 0") > 0 {
		t.Fatal("the outage cost an attempt")
	}
}

func TestOnlyAWorkerThatStaysSilentCostsAnAttempt(t *testing.T) {
	l, _ := seasontest.Stalled(t, nil)
	p := l.Puppet("cut-off")
	match := p.Pending()
	attempts := func(n int) bool {
		return l.Count("matches WHERE id = $1 AND status = 'pending' AND attempts = $2", match, n) == 1
	}
	for range 4 { // Three would fail the match.
		p.Claim(match, 1)
		l.DB.Await(t, "the lease to lapse", func() bool { return attempts(1) })
		l.DB.Await(t, "the attempt to be given back", func() bool {
			must(p.Queries.BeatWorker(t.Context(), db.BeatWorkerParams{Worker: p.ID, Name: "cut-off", Slots: 1, Semantics: terms.LatestSemantics, Quarantined: []string{}}))
			return attempts(0)
		})
	}
}

func TestEverythingGoesByTheDatabasesClock(t *testing.T) {
	t.Parallel()
	for _, skew := range []time.Duration{-time.Hour, time.Hour} {
		t.Run(fmt.Sprint(skew), func(t *testing.T) {
			l := seasontest.Start(t, somatest.Options{DB: storetest.Skewed(t, skew)})
			// By this machine's clock the window has yet to open, or is over.
			id := l.Season(t, seasontest.Game, seasontest.Brief(nil, table{"submissions_close_at": time.Now().Add(skew + 30*time.Minute)}), seasontest.Duel)
			if state := must(l.Admin.Season(t.Context(), id)).State; state != "open" {
				t.Fatalf("the season is %s", state)
			}
			v := l.Enter(l.User(t, "ada"), id, "punctual", seasontest.Rider("N"))
			if off := v.SubmittedAt.Sub(time.Now().Add(skew)).Abs(); off > testenv.Patience {
				t.Errorf("its arrival is dated %v off", off)
			}
			l.Settle(id, 4)
			if problems := must(l.Admin.Status(t.Context())).Problems; len(problems) > 0 {
				t.Errorf("%+v", problems)
			}
		})
	}
}
