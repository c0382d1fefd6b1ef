package schedule_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestASettledSeasonClosesByItself(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{}), t.Context()
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"standings": table{"ranked_per_user_max": 1}, "pairing": table{"steady_cap": 2}, "rating": table{"settled_sigma": 7}}), seasontest.Duel)
	ada := l.User(t, "ada")
	l.Enter(ada, id, "one", seasontest.Rider("N"))
	l.Enter(ada, id, "two", somatest.Files(t, seasontest.Game, "roamer"))
	if live := must(ada.Leaderboard(ctx, seasontest.Game, client.LeaderboardQuery{Ladder: "nano"})); live.Total != 3 || len(live.Entries) != 3 {
		t.Fatalf("%+v", live)
	}
	l.EndWindow(id)
	l.AwaitClose(id)
	if rows := l.Table(id); len(rows) != 3 || slices.ContainsFunc(rows, func(s client.Standing) bool { return s.Provisional }) {
		t.Fatalf("%+v", rows)
	}
	if l.Count("(SELECT FROM match_seats GROUP BY match_id, owner_id HAVING count(*) > 1) AS twice") > 0 {
		t.Error("an owner met itself")
	}
	seasontest.Refused(l.Admin.ToggleBaseline(ctx, id, "hugger", false))(t, "season_closed")
	l.AuditClean(id)
}

func TestRoundsResetAndOweMatches(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{}), t.Context()
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"rounds": table{"days": 1, "games": 5}}, table{"submissions_close_at": time.Now().AddDate(0, 0, 9)}), seasontest.Duel)
	before := l.Settle(id, 5)
	l.DB.Await(t, "the next round to be planned", func() bool { return len(must(l.Anonymous.Rounds(ctx, id))) == 2 })
	must(l.Admin.CancelRound(ctx, id, 2))
	l.DB.Await(t, "the one after it", func() bool { return len(must(l.Anonymous.Rounds(ctx, id))) == 3 })
	if rounds := must(l.Anonymous.Rounds(ctx, id)); before[0].Matches != 5 || rounds[0].State != "running" || rounds[2].StartsAt.Sub(*rounds[0].StartsAt) != 48*time.Hour {
		t.Fatalf("%+v after %+v", rounds, before)
	}

	must(l.Admin.ScheduleRound(ctx, id, client.RoundPlan{Kind: "round", Games: 3, MuShrink: 1, SigmaFloor: 20}))
	l.DB.Await(t, "its matches", func() bool { return l.Table(id)[0].Matches == 8 })
	mean := (before[0].Mu + before[1].Mu) / 2
	if l.Count("rating_events WHERE sigma_after = 20 AND abs(mu_after - $1) < 1e-9", mean) != 2 || l.Settle(id, 3)[0].RoundMatches != 3 {
		t.Fatalf("%+v", l.Table(id))
	}
	l.AuditClean(id)
}

func TestOneSeatIsRankedByScoreOverACommonSet(t *testing.T) {
	l := seasontest.Start(t, somatest.Options{})
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"pairing": table{"solo_seeds": 5}, "execution": table{"max_turns": 30}}),
		client.Shipped{Boards: []string{"solo-1p"}, Baselines: []string{"hugger"}})
	l.Enter(l.User(t, "ada"), id, "straight", seasontest.Rider("-"))
	rows := l.Settle(id, 5)

	seeds, total := map[string][]uint64{}, map[string]float64{}
	for _, m := range l.AwaitMatches(t, id, 10) {
		if p := m.Players[0]; !m.IsTrial {
			seeds[p.Model] = slices.Sorted(slices.Values(append(seeds[p.Model], *m.Seed)))
			total[p.Model] += float64(p.Score)
		}
	}
	if len(slices.Compact(seeds["hugger"])) != 5 || !slices.Equal(seeds["hugger"], seeds["straight"]) || rows[0].Model != "hugger" {
		t.Fatalf("seeds %v, table %+v", seeds, rows)
	}
	for _, row := range rows {
		if fmt.Sprintf("%.6f", row.Rating) != fmt.Sprintf("%.6f", total[row.Model]/5) || row.Provisional {
			t.Errorf("%+v, where its scores add up to %v", row, total[row.Model])
		}
	}
	must(l.Admin.ScheduleRound(t.Context(), id, client.RoundPlan{Kind: "round", Games: 1}))
	l.AwaitMatches(t, id, 20)
	if n := l.Count("(SELECT DISTINCT seed FROM matches WHERE kind = 'ladder') AS seeds"); n != 10 {
		t.Errorf("two rounds drew %d seeds", n)
	}
	l.AuditClean(id)
}
