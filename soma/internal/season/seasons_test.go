package season_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestSettingsAreCheckedAndEachChangeIsAudited(t *testing.T) {
	l, ctx := start(t, somatest.Options{NoWorker: true}), t.Context()
	refused(l.Admin.CreateSeason(ctx, game, table{"name": "x", "rules": table{"rating": table{"draw_probability": 0.1}}}))(t, "invalid_season", "draw_probability: not supported")
	id := l.Season(t, game, table{"submissions_open_at": time.Now().Add(time.Hour)}, client.Shipped{})
	refused(l.Admin.CreateSeason(ctx, game, table{"name": "TEST", "submissions_close_at": "2999-01-01T00:00:00Z"}))(t, "season_exists")
	burst := table{"rules": table{"pairing": table{"burst": 3}}}
	if s := must(l.Admin.ChangeSeason(ctx, id, burst)); s.State != "scheduled" || s.Rules.Pairing.Burst != 3 {
		t.Fatalf("%+v", s)
	}

	open := must(l.Admin.ChangeSeason(ctx, id, table{"submissions_open_at": nil}))
	if again := must(l.Admin.ReplaceSeason(ctx, id, open.Season)); open.State != "open" || !cmp.Equal(again, open) {
		t.Fatalf("%+v became %+v", open, again)
	}
	for key, change := range map[string]table{"name": {"name": "Other"}, "slug": {"slug": "other"}} {
		refused(l.Admin.ChangeSeason(ctx, id, change))(t, "season_frozen", key)
	}
	refused(l.Admin.ChangeSeason(ctx, id, table{"fil": true}))(t, "invalid_season", "fil: unknown key")
	must(l.Admin.ChangeSeason(ctx, id, table{"description": "Hello", "rules": table{"replays": table{"retention_days": 3}}}))
	if l.count("audit_log WHERE action = 'season.change' AND actor_id IS NOT NULL") != 3 {
		t.Error("a change was not audited, or saving the same settings was")
	}
}

func TestAPrivateSeasonShowsNowhere(t *testing.T) {
	l, ctx := start(t, somatest.Options{}), t.Context()
	id := l.Season(t, game, brief(table{"standings": table{"visibility": "hidden_until_close"}}, table{"visibility": "private"}), duel)
	ada, bob := l.User(t, "ada"), l.User(t, "bob")
	must(l.Admin.AddParticipants(ctx, id, []string{"ada"}))
	v := l.enter(ada, id, "secret", rider("N"))
	l.settle(id, 4)
	m := must(ada.Matches(ctx, client.MatchQuery{Version: v.VersionID})).Matches[0]

	for _, outsider := range []*client.Client{bob, l.Anonymous} {
		refused(outsider.Leaderboard(ctx, game, client.LeaderboardQuery{Season: id.Slug}))(t, "unknown_season")
		refused(outsider.Chart(ctx, game, client.SeriesQuery{Version: v.VersionID}))(t, "unknown_season")
		refused(outsider.Version(ctx, v.VersionID))(t, "unknown_version")
		refused(outsider.Model(ctx, v.ModelID))(t, "unknown_model")
		refused(outsider.Rivals(ctx, v.ModelID, id.Slug))(t, "unknown_model")
		refused(outsider.Match(ctx, m.MatchID))(t, "unknown_match")
		refused(outsider.Frames(ctx, m.MatchID, 0, 1))(t, "unknown_match")
		for _, query := range []client.MatchQuery{{}, {Owner: "ada"}, {Version: v.VersionID}, {Map: "duel-2p"}} {
			if page := must(outsider.Matches(ctx, query)); len(page.Matches) > 0 || page.NextCursor != nil {
				t.Errorf("%+v shows %+v", query, page)
			}
		}
		if len(must(outsider.Seasons(ctx, game))) > 0 || must(outsider.Game(ctx, game)).Season != nil || len(must(outsider.Profile(ctx, "ada")).Models) > 0 {
			t.Error("it is listed")
		}
	}

	// Its participants see the matches, and no rating until the close.
	board := must(ada.Leaderboard(ctx, game, client.LeaderboardQuery{}))
	if !board.Hidden || len(board.Entries) > 0 || m.Players[0].RatingChange != nil || len(must(ada.Version(ctx, v.VersionID)).Ratings) > 0 ||
		len(must(ada.Chart(ctx, game, client.SeriesQuery{})).Series) > 0 {
		t.Fatalf("ratings show: %+v", board)
	}
	refused(ada.SeasonLog(ctx, id, 0))(t, "forbidden")
	refused(ada.Snapshot(ctx, id))(t, "forbidden")
	refused(ada.StandingsCSV(ctx, id, "open"))(t, "forbidden")
	must(l.Admin.CloseSeason(ctx, id))
	l.awaitClose(id)
	if board := must(ada.Leaderboard(ctx, game, client.LeaderboardQuery{})); len(board.Entries) != 3 {
		t.Fatalf("%+v", board)
	}
}

func TestACourseFromClassListToPodium(t *testing.T) {
	l, ctx := start(t, somatest.Options{}), t.Context()
	id := l.Season(t, game, brief(table{"closure": table{"policy": "finals"}, "entries": table{"publish_after_close": true}}), duel)
	ada, bob, cy := l.User(t, "ada"), l.User(t, "bob"), l.User(t, "cy")
	must(l.Admin.Enrol(ctx, id, []byte("handle,participant_id\nada,s1\nbob,s2\ncy,s3\ndee,s4\n"), client.ListOptions{Confirm: true}))
	secret, _ := somatest.Bundle(t, game).Board("pillars-2p")
	must(l.Admin.UploadBoard(ctx, id, secret.JSON, client.BoardOptions{Enabled: true, Hidden: true}))
	must(l.Admin.AwaitBoard(ctx, id, secret.ID))
	refused(ada.Board(ctx, id, secret.ID))(t, "unknown_map")

	must(ada.CreateModel(ctx, game, client.NewModel{Name: "=cmd()"}))
	chosen := l.enter(ada, id, "=cmd()", somatest.Files(t, game, "roamer"))
	l.enter(ada, id, "=cmd()", rider("N"))
	must(ada.ChooseFinal(ctx, chosen.VersionID))
	l.enter(bob, id, "twin", somatest.Files(t, game, "roamer"))
	refused(l.Admin.ScheduleRound(ctx, id, client.RoundPlan{Kind: "finals", Games: 6}))(t, "window_open")

	l.endWindow(id)
	refused(l.submit(cy, id, "late", rider("S")))(t, "season_not_open")
	must(l.Admin.Extend(ctx, id, client.Extension{Owner: "cy", Until: time.Now().Add(time.Hour)}))
	l.enter(cy, id, "late", rider("S"))
	refused(l.submit(bob, id, "twin", rider("S")))(t, "season_not_open")
	l.exec("UPDATE participants SET close_at = NULL")

	gauntlet := must(l.Admin.StartGauntlet(ctx, id, client.GauntletPlan{Seeds: 2}))
	must(l.Admin.AwaitGauntlet(ctx, id, gauntlet.Number, nil))
	if listed := must(l.Admin.Gauntlets(ctx, id)); len(listed) != 1 || listed[0].Number != gauntlet.Number {
		t.Fatalf("%+v", listed)
	}
	sheet := must(l.Admin.GauntletCSV(ctx, id, gauntlet.Number))
	rows := must(csv.NewReader(bytes.NewReader(sheet)).ReadAll())
	if want := []string{"s1", "ada", "", "'=cmd()", "1"}; len(rows) != 5 || gauntlet.Matches != 24 || !slices.Equal(rows[1][:5], want) || rows[1][6] != "8" {
		t.Fatalf("%s", sheet)
	}
	if !slices.Equal(rows[1][5:13], rows[2][5:13]) || rows[4][0] != "s4" || rows[4][6] != "0" {
		t.Fatalf("equal entries must score alike, and one who sent nothing is listed:\n%s", sheet)
	}
	if slices.ContainsFunc(must(ada.MyMatches(ctx, client.Page{Limit: 200})).Matches, func(m client.Match) bool { return m.Map == secret.ID }) {
		t.Fatal("the hidden board shows before the finals")
	}

	must(l.Admin.ScheduleRound(ctx, id, client.RoundPlan{Kind: "finals", Games: 6, SigmaFloor: 8}))
	l.awaitClose(id)
	if playing := must(ada.Playing(ctx, id)); playing != 0 {
		t.Errorf("%d matches play on after the close", playing)
	}
	final := must(ada.Leaderboard(ctx, game, client.LeaderboardQuery{}))
	for _, row := range final.Entries {
		if row.RankLow < 1 || row.RankLow > row.Rank || row.RankHigh < row.Rank || !row.Baseline && row.RoundMatches != 6 || row.Owner == "ada" && row.VersionID != chosen.VersionID {
			t.Errorf("%+v", row)
		}
	}
	podium := must(l.Anonymous.Podium(ctx, id))
	if final.Basis != "fit" || len(final.Entries) != 5 || len(podium) != 6 || must(ada.Board(ctx, id, secret.ID)).Matches == 0 {
		t.Fatalf("%+v\n%+v", final, podium)
	}
	must(l.Anonymous.VersionFiles(ctx, chosen))
	if !l.auditClean(id).Fitted {
		t.Fatal("the audit did not fit the standings")
	}

	// A disqualification after the close moves the podium, and shows in the marks.
	must(l.Admin.Disqualify(ctx, podium[0].VersionID, "copied"))
	if after := must(l.Anonymous.Podium(ctx, id)); len(after) != 4 || after[0].VersionID == podium[0].VersionID {
		t.Fatalf("%+v", after)
	}
	if !bytes.Contains(must(l.Admin.GauntletCSV(ctx, id, gauntlet.Number)), []byte("is disqualified: copied")) || l.auditClean(id).Voided < 6 {
		t.Fatal("the marks do not show it, or nothing was voided")
	}
}

func TestASettledSeasonClosesByItself(t *testing.T) {
	l, ctx := start(t, somatest.Options{}), t.Context()
	id := l.Season(t, game, brief(table{"standings": table{"ranked_per_user_max": 1}, "pairing": table{"steady_cap": 2}, "rating": table{"settled_sigma": 7}}), duel)
	ada := l.User(t, "ada")
	l.enter(ada, id, "one", rider("N"))
	l.enter(ada, id, "two", somatest.Files(t, game, "roamer"))
	if live := must(ada.Leaderboard(ctx, game, client.LeaderboardQuery{Ladder: "nano"})); live.Total != 3 || len(live.Entries) != 3 {
		t.Fatalf("%+v", live)
	}
	l.endWindow(id)
	l.awaitClose(id)
	if rows := l.table(id); len(rows) != 3 || slices.ContainsFunc(rows, func(s client.Standing) bool { return s.Provisional }) {
		t.Fatalf("%+v", rows)
	}
	if l.count("(SELECT FROM match_seats GROUP BY match_id, owner_id HAVING count(*) > 1) AS twice") > 0 {
		t.Error("an owner met itself")
	}
	refused(l.Admin.ToggleBaseline(ctx, id, "hugger", false))(t, "season_closed")
	l.auditClean(id)
}

func TestRoundsResetAndOweMatches(t *testing.T) {
	l, ctx := start(t, somatest.Options{}), t.Context()
	id := l.Season(t, game, brief(table{"rounds": table{"days": 1, "games": 5}}, table{"submissions_close_at": time.Now().AddDate(0, 0, 9)}), duel)
	before := l.settle(id, 5)
	l.DB.Await(t, "the next round to be planned", func() bool { return len(must(l.Anonymous.Rounds(ctx, id))) == 2 })
	must(l.Admin.CancelRound(ctx, id, 2))
	l.DB.Await(t, "the one after it", func() bool { return len(must(l.Anonymous.Rounds(ctx, id))) == 3 })
	if rounds := must(l.Anonymous.Rounds(ctx, id)); before[0].Matches != 5 || rounds[0].State != "running" || rounds[2].StartsAt.Sub(*rounds[0].StartsAt) != 48*time.Hour {
		t.Fatalf("%+v after %+v", rounds, before)
	}

	must(l.Admin.ScheduleRound(ctx, id, client.RoundPlan{Kind: "round", Games: 3, MuShrink: 1, SigmaFloor: 20}))
	l.DB.Await(t, "its matches", func() bool { return l.table(id)[0].Matches == 8 })
	mean := (before[0].Mu + before[1].Mu) / 2
	if l.count("rating_events WHERE sigma_after = 20 AND abs(mu_after - $1) < 1e-9", mean) != 2 || l.settle(id, 3)[0].RoundMatches != 3 {
		t.Fatalf("%+v", l.table(id))
	}
	l.auditClean(id)
}

func TestOneSeatIsRankedByScoreOverACommonSet(t *testing.T) {
	l := start(t, somatest.Options{})
	id := l.Season(t, game, brief(table{"pairing": table{"solo_seeds": 5}, "execution": table{"max_turns": 30}}),
		client.Shipped{Boards: []string{"solo-1p"}, Baselines: []string{"hugger"}})
	l.enter(l.User(t, "ada"), id, "straight", rider("-"))
	rows := l.settle(id, 5)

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
	if n := l.count("(SELECT DISTINCT seed FROM matches WHERE kind = 'ladder') AS seeds"); n != 10 {
		t.Errorf("two rounds drew %d seeds", n)
	}
	l.auditClean(id)
}

func TestVoidingIsAsIfNeverPlayed(t *testing.T) {
	l, ctx := start(t, somatest.Options{NoWorker: true}), t.Context()
	stop := l.Worker(t, "first")
	id := l.Season(t, game, brief(table{"replays": table{"retention_days": 1}}), duel)
	l.settle(id, 4)
	stop()
	matches := l.AwaitMatches(t, id, 4)

	// The audit sees a rating, a result or a replay that was meddled with.
	for _, meddling := range [][2]string{
		{"UPDATE ratings SET mu = mu + 0.001", "UPDATE ratings SET mu = mu - 0.001"},
		{"UPDATE season_log SET scores[1] = scores[1] + 1 WHERE kind = 'match'", "UPDATE season_log SET scores[1] = scores[1] - 1 WHERE kind = 'match'"},
		{"UPDATE season_log SET seq = -3 WHERE seq = 3", "UPDATE season_log SET seq = 3 WHERE seq = -3"},
	} {
		if l.exec(meddling[0]); len(l.audit(id).Findings) == 0 {
			t.Errorf("the audit missed: %s", meddling[0])
		}
		l.exec(meddling[1])
	}

	refused(l.Admin.Void(ctx, id, client.Voiding{Matches: []string{"nonsense"}, Reason: "x"}))(t, "unknown_match")
	if got := must(l.Admin.Void(ctx, id, client.Voiding{Matches: []string{matches[2].MatchID}, Reason: "a test"})); got.Voided != 1 {
		t.Fatal(got)
	}
	l.exec("UPDATE replays SET created_at = now() - interval '2 days' WHERE match_id = $1", matches[0].MatchID)
	l.DB.Await(t, "retention", func() bool { return must(l.Admin.Match(ctx, matches[0].MatchID)).ReplayURL == "" })
	refused(l.Admin.Replay(ctx, matches[0].MatchID))(t, "replay_expired")
	if report := l.auditClean(id); report.Voided != 1 || report.Expired != 1 || report.Replays != len(matches)-2 {
		t.Fatalf("%+v", report)
	}

	must(l.Admin.Void(ctx, id, client.Voiding{Map: "duel-2p", Reason: "unfair"}))
	for _, row := range l.table(id) {
		if row.Mu != 25 || row.Sigma != 25.0/3 || row.Matches != 0 || len(row.History) != 1 {
			t.Errorf("%+v", row)
		}
	}
}
