package queue_test

import (
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestAResultCountsOnceAndOnlyUnderItsToken(t *testing.T) {
	l, id := seasontest.Stalled(t, nil)
	late, other := l.Puppet("late"), l.Puppet("other")
	match := late.Pending()
	lapsed := late.Claim(match, 1)
	current := other.Claim(match, 60_000)
	if late.Finish(match, lapsed) || must(late.Queries.RenewClaim(t.Context(), match, lapsed, 1000)) {
		t.Fatal("a lapsed claim still writes")
	}

	// Nobody learns the seed meanwhile.
	for _, m := range must(l.Admin.Queue(t.Context(), client.Page{})).Matches {
		if m.Seed != nil {
			t.Fatalf("%+v", m)
		}
	}
	seasontest.Refused(l.Anonymous.Match(t.Context(), match.String()))(t, "unknown_match")
	seasontest.Refused(l.Admin.Replay(t.Context(), match.String()))(t, "match_not_played", "running")

	first, repeated := other.Finish(match, current), other.Finish(match, current)
	l.AwaitMatches(t, id, 1)
	if !first || !repeated || !other.Finish(match, current) || late.Finish(match, lapsed) {
		t.Fatal("a repeat must succeed under the same token, and under no other")
	}
	if rows := l.Table(id); rows[0].Matches != 1 || l.Count("season_log WHERE kind = 'match'") != 1 {
		t.Fatalf("%+v", rows)
	}
}

func TestAPlatformFaultIsNoLoss(t *testing.T) {
	l, id := seasontest.Stalled(t, table{"execution": table{"refusal_ceiling": 2}, "pairing": table{"burst": 3}})
	p := l.Puppet("unlucky")
	for fault, tries := range map[string]int{store.FaultPlatform: 3, store.FaultUnavailable: 2, store.FaultCartridge: 1} {
		match := p.Pending()
		for range tries {
			params := db.ReleaseClaimParams{ID: match, Token: p.Claim(match, 60_000), Fault: fault, Detail: "out of luck", Final: fault == store.FaultCartridge}
			check(t, p.Queries.ReleaseClaim(t.Context(), params))
		}
		if m := must(l.Admin.Match(t.Context(), match.String())); m.Status != "failed" || m.FaultReason != fault || m.Players[0].Rank != 0 {
			t.Fatalf("%+v", m)
		}
	}
	if problem := l.AwaitProblem("match_failed"); !strings.Contains(problem.Detail, "baseline-hugger/hugger v1") || !strings.Contains(problem.Detail, "out of luck") {
		t.Fatalf("%+v", problem)
	}
	if rows := l.Table(id); rows[0].Matches != 0 || rows[0].Mu != 25 || rows[1].Mu != 25 {
		t.Fatalf("%+v", rows)
	}
}

// Were every pause the same, work would come back in step with the polls of the
// worker that passed it over, and that worker would keep it from the others for minutes.
func TestWorkPassedOverComesBackAtScatteredTimes(t *testing.T) {
	l := seasontest.Start(t, somatest.Options{})
	l.Puppet("second")
	l.Exec("UPDATE workers SET seen_at = now() + interval '1 hour' WHERE name = 'second'")
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"replays": table{"recheck_share": 1}}, table{"fill": table{"games": 30}}), seasontest.Duel)
	l.Settle(id, 30)

	l.DB.Await(t, "pauses on both sides of their mean", func() bool {
		const paused = "river_job WHERE state = 'available' AND metadata ? 'snoozes' AND scheduled_at - attempted_at "
		return l.Count(paused+"< '0.7 seconds'") >= 5 && l.Count(paused+"> '0.8 seconds'") >= 5
	})
	l.Worker(t, "second")
	l.DB.Await(t, "the second plays", func() bool { return l.Count("checks WHERE status <> 'judged'") == 0 })
}
