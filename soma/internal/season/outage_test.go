package season_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestALeaseStandsStillWhileTheDatabaseIsAway(t *testing.T) {
	l, id := stalled(t, nil)
	p := l.puppet("patient")
	match := p.pending()
	token := p.claim(match, 60_000)
	// What is left of the lease is less than the outage, and more than the reaper needs to run again.
	l.exec("UPDATE matches SET lease_expires_at = now() + interval '14 seconds' WHERE id = $1", match)
	l.DB.CutOff(t, 15*time.Second)

	l.DB.Await(t, "the reaper", func() bool { return l.count("reaper WHERE ran_at > now() - interval '5 seconds'") == 1 })
	l.DB.Await(t, "the worker to connect", func() bool {
		held, err := p.db.RenewClaim(t.Context(), match, token, 60_000)
		if err == nil && !held {
			t.Fatal("the match was taken from a worker that could not have renewed it")
		}
		return err == nil
	})
	p.finish(match, token)
	if l.AwaitMatches(t, id, 1); l.count("matches WHERE attempts > 0") > 0 {
		t.Fatal("the outage cost an attempt")
	}
}

func TestOnlyAWorkerThatStaysSilentCostsAnAttempt(t *testing.T) {
	l, _ := stalled(t, nil)
	p := l.puppet("cut-off")
	match := p.pending()
	attempts := func(n int) bool {
		return l.count("matches WHERE id = $1 AND status = 'pending' AND attempts = $2", match, n) == 1
	}
	for range 4 { // Three would fail the match.
		p.claim(match, 1)
		l.DB.Await(t, "the lease to lapse", func() bool { return attempts(1) })
		l.DB.Await(t, "the attempt to be given back", func() bool {
			must(p.db.BeatWorker(t.Context(), db.BeatWorkerParams{Worker: p.id, Name: "cut-off", Slots: 1, Semantics: terms.LatestSemantics, Quarantined: []string{}}))
			return attempts(0)
		})
	}
}

func TestEverythingGoesByTheDatabasesClock(t *testing.T) {
	t.Parallel()
	for _, skew := range []time.Duration{-time.Hour, time.Hour} {
		t.Run(fmt.Sprint(skew), func(t *testing.T) {
			l := start(t, somatest.Options{Skew: skew})
			// By this machine's clock the window has yet to open, or is over.
			id := l.Season(t, game, brief(nil, table{"submissions_close_at": time.Now().Add(skew + 30*time.Minute)}), duel)
			if state := must(l.Admin.Season(t.Context(), id)).State; state != "open" {
				t.Fatalf("the season is %s", state)
			}
			v := l.enter(l.User(t, "ada"), id, "punctual", rider("N"))
			if off := v.SubmittedAt.Sub(time.Now().Add(skew)).Abs(); off > testenv.Patience {
				t.Errorf("its arrival is dated %v off", off)
			}
			l.settle(id, 4)
			if problems := must(l.Admin.Status(t.Context())).Problems; len(problems) > 0 {
				t.Errorf("%+v", problems)
			}
		})
	}
}

func TestStatusSaysWhenUploadsWait(t *testing.T) {
	l, id := stalled(t, nil)
	must(l.submit(l.User(t, "ada"), id, "waiting", rider("N")))
	l.exec("UPDATE checks SET created_at = now() - interval '2 minutes' WHERE status = 'pending'")
	l.awaitProblem("checks_waiting")
}
