package rating_test

import (
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestVoidingIsAsIfNeverPlayed(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{NoWorker: true}), t.Context()
	stop := l.Worker(t, "first")
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"replays": table{"retention_days": 1}}), seasontest.Duel)
	l.Settle(id, 4)
	stop()
	matches := l.AwaitMatches(t, id, 4)

	// The audit sees a rating, a result or a replay that was meddled with.
	for _, meddling := range [][2]string{
		{"UPDATE ratings SET mu = mu + 0.001", "UPDATE ratings SET mu = mu - 0.001"},
		{"UPDATE season_log SET scores[1] = scores[1] + 1 WHERE kind = 'match'", "UPDATE season_log SET scores[1] = scores[1] - 1 WHERE kind = 'match'"},
		{"UPDATE season_log SET seq = -3 WHERE seq = 3", "UPDATE season_log SET seq = 3 WHERE seq = -3"},
	} {
		if l.Exec(meddling[0]); len(l.Audit(id).Findings) == 0 {
			t.Errorf("the audit missed: %s", meddling[0])
		}
		l.Exec(meddling[1])
	}

	seasontest.Refused(l.Admin.Void(ctx, id, client.Voiding{Matches: []string{"nonsense"}, Reason: "x"}))(t, "unknown_match")
	if got := must(l.Admin.Void(ctx, id, client.Voiding{Matches: []string{matches[2].MatchID}, Reason: "a test"})); got.Voided != 1 {
		t.Fatal(got)
	}
	l.Exec("UPDATE replays SET created_at = now() - interval '2 days' WHERE match_id = $1", matches[0].MatchID)
	l.DB.Await(t, "retention", func() bool { return must(l.Admin.Match(ctx, matches[0].MatchID)).ReplayURL == "" })
	seasontest.Refused(l.Admin.Replay(ctx, matches[0].MatchID))(t, "replay_expired")
	if report := l.AuditClean(id); report.Voided != 1 || report.Expired != 1 || report.Replays != len(matches)-2 {
		t.Fatalf("%+v", report)
	}

	must(l.Admin.Void(ctx, id, client.Voiding{Map: "duel-2p", Reason: "unfair"}))
	for _, row := range l.Table(id) {
		if row.Mu != 25 || row.Sigma != 25.0/3 || row.Matches != 0 || len(row.History) != 1 {
			t.Errorf("%+v", row)
		}
	}
}
