package ladderapi_test

import (
	"testing"

	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
)

func TestNothingStaysQueuedWithoutACause(t *testing.T) {
	l, id := seasontest.Stalled(t, nil)
	l.AwaitProblem("no_workers")
	if problem := l.AwaitProblem("no_worker_for_engine"); problem.Season != "cycles/test" {
		t.Fatalf("%+v", problem)
	}
	must(l.Admin.ToggleBaseline(t.Context(), id, "swerver", false))
	if l.Count("matches WHERE status <> 'cancelled' OR withdrawn_reason <> 'BASELINE_DISABLED'") > 0 {
		t.Fatal("a match waits for an entry that has left")
	}
	l.AwaitProblem("no_board_fits")

	// A match whose job is lost gets another.
	must(l.Admin.ToggleBaseline(t.Context(), id, "swerver", true))
	l.DB.Await(t, "a full queue", func() bool { return l.Count("matches WHERE status = 'pending'") == 4 })
	l.Exec("DELETE FROM river_job")
	l.Worker(t, "first")
	l.Settle(id, 4)
}

func TestStatusSaysWhenUploadsWait(t *testing.T) {
	l, id := seasontest.Stalled(t, nil)
	must(l.Submit(l.User(t, "ada"), id, "waiting", seasontest.Rider("N")))
	l.Exec("UPDATE checks SET created_at = now() - interval '2 minutes' WHERE status = 'pending'")
	l.AwaitProblem("checks_waiting")
}
