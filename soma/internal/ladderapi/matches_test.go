package ladderapi_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestAMatchGoesFromPairingToFrames(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{}), t.Context()
	id := l.Season(t, seasontest.Game, seasontest.Brief(nil), seasontest.Duel)
	rows := l.Settle(id, 4)
	if len(rows) != 2 || rows[0].Rating < rows[1].Rating || rows[0].Rating != rows[0].Mu-3*rows[0].Sigma || rows[0].History[len(rows[0].History)-1] != rows[0].Rating {
		t.Fatalf("the table is %+v", rows)
	}

	m := l.AwaitMatches(t, id, 4)[0]
	replay := must(cartridge.ParseReplay("replay", must(l.Anonymous.Replay(ctx, m.MatchID))))
	if replay.Seed != *m.Seed || replay.Seed >= 1<<53 || replay.ResultDigest != m.ResultDigest || replay.Terms.MaxTurns != 12 || m.Players[0].RatingChange == nil {
		t.Fatalf("the match is %+v, and its replay %+v", m, replay)
	}
	box := must(sandbox.New(config.Sandbox{CacheDir: testenv.CacheDir()}))
	defer box.Close()
	engine := must(cartridge.Load(ctx, box, somatest.Bundle(t, seasontest.Game)))
	check(t, engine.VerifyReplay(ctx, replay))
	var want []json.RawMessage
	for frame, err := range engine.Frames(ctx, replay, 0, replay.Turns) {
		want = append(want, must(frame, err))
	}
	for _, span := range [][2]int{{2, 2}, {0, 99}, {1, 3}, {2, 2}, {500, 600}} {
		from, to := min(span[0], m.Turns), min(span[1], m.Turns)
		got := must(l.Anonymous.Frames(ctx, m.MatchID, span[0], span[1]))
		if diff := cmp.Diff(client.Frames{From: from, To: to, Frames: want[from : to+1]}, got); diff != "" {
			t.Errorf("frames %v: %s", span, diff)
		}
	}
	if report := l.AuditClean(id); report.Replays < 4 || report.Replays != report.Matches {
		t.Fatalf("%+v", report)
	}
}

func TestListsFilterAndPage(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{}), t.Context()
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"pairing": table{"burst": 12}}),
		client.Shipped{Boards: []string{"duel-2p", "pillars-2p"}, Baselines: []string{"hugger", "roamer", "swerver"}})
	rows := l.Settle(id, 12)
	all, best := l.AwaitMatches(t, id, 1), rows[0]
	has := func(m client.Match, version string) bool {
		return slices.ContainsFunc(m.Players, func(p client.Player) bool { return p.VersionID == version })
	}
	won := func(m client.Match) bool {
		return has(m, best.VersionID) && !slices.ContainsFunc(m.Players, func(p client.Player) bool { return (p.Rank == 1) != (p.VersionID == best.VersionID) })
	}
	for name, c := range map[string]struct {
		query client.MatchQuery
		keep  func(client.Match) bool
	}{
		"all":     {client.MatchQuery{}, func(client.Match) bool { return true }},
		"map":     {client.MatchQuery{Map: "duel-2p"}, func(m client.Match) bool { return m.Map == "duel-2p" }},
		"version": {client.MatchQuery{Version: best.VersionID}, func(m client.Match) bool { return has(m, best.VersionID) }},
		"top":     {client.MatchQuery{Top: 1}, func(m client.Match) bool { return has(m, best.VersionID) }},
		"wins":    {client.MatchQuery{Owner: strings.ToUpper(best.Owner), Outcome: "win"}, won},
		"vs":      {client.MatchQuery{Model: best.ModelID, Vs: rows[1].ModelID}, func(m client.Match) bool { return has(m, best.VersionID) && has(m, rows[1].VersionID) }},
		"since":   {client.MatchQuery{Since: *all[4].FinishedAt}, func(m client.Match) bool { return !m.FinishedAt.Before(*all[4].FinishedAt) }},
		"seats":   {client.MatchQuery{PlayersMin: 3}, func(client.Match) bool { return false }},
	} {
		got := []client.Match{}
		for c.query.Limit = 5; ; {
			page := must(l.Admin.Matches(ctx, c.query))
			if got = append(got, page.Matches...); page.NextCursor == nil {
				break
			}
			c.query.Cursor = *page.NextCursor
		}
		if diff := cmp.Diff(slices.DeleteFunc(slices.Clone(all), func(m client.Match) bool { return !c.keep(m) }), got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	longest := must(l.Admin.Matches(ctx, client.MatchQuery{Sort: "longest"})).Matches
	if len(longest) != len(all) || !slices.IsSortedFunc(longest, func(a, b client.Match) int { return b.Turns - a.Turns }) {
		t.Error("longest is out of order")
	}

	record := must(l.Anonymous.ModelRecord(ctx, best.ModelID, ""))
	rivals := must(l.Anonymous.Rivals(ctx, best.ModelID, ""))
	wins := int64(len(slices.DeleteFunc(slices.Clone(all), func(m client.Match) bool { return !won(m) })))
	if record.Matches != best.Matches || record.Wins != wins || len(record.Maps) != 2 || rivals[0].Matches+rivals[1].Matches != best.Matches {
		t.Errorf("record %+v, rivals %+v, row %+v", record, rivals, best)
	}
	points := must(l.Anonymous.Chart(ctx, seasontest.Game, client.SeriesQuery{Points: 5})).Series[0].Points
	if len(points) > 5 || points[0].Mu != 25 || points[len(points)-1].Rating != best.Rating {
		t.Errorf("the series is %+v", points)
	}
	second := must(l.Anonymous.Leaderboard(ctx, seasontest.Game, client.LeaderboardQuery{Page: client.Page{Limit: 1, Cursor: "1"}}))
	if second.Total != 3 || second.Entries[0].Rank != 2 || second.Entries[0].VersionID != rows[1].VersionID || *second.NextCursor != "2" {
		t.Errorf("the second page is %+v", second)
	}
	if related := must(l.Anonymous.RelatedMatches(ctx, all[0].MatchID)); len(related) == 0 || related[0].MatchID == all[0].MatchID {
		t.Errorf("related: %+v", related)
	}
}

func TestAnOwnerIsToldOfBadActions(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{}), t.Context()
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"pairing": table{"forfeit_strikes": 1}}), seasontest.Duel)
	ada := l.User(t, "ada")

	lower := l.Verdict(ada, id, "lower", seasontest.Rider("n"))
	if lower.RejectReason != "FORFEIT" || !strings.HasSuffix(lower.RejectDetail, `the seat wrote: ["n"]`) {
		t.Fatalf("%+v", lower)
	}
	if players := must(ada.Match(ctx, lower.Trial.MatchID)).Players; players[0].Rank != 2 || players[1].Rank != 1 {
		t.Errorf("the places of a match with a forfeit: %+v", players)
	}

	// An order too many is no strike.
	const told = `only the first order of the list is read; the seat wrote: ["-","<b>"]`
	wordy := l.Enter(ada, id, "wordy", client.Files{Program: bottest.Bot{Answer: `["-","<b>"]`}.Wasm()})
	if log := must(ada.Log(ctx, wordy.Trial.MatchID, 0)); !strings.HasSuffix(wordy.Trial.Fault, told) || !strings.Contains(string(log), told) {
		t.Errorf("the trial's fault is %q, and its log %q", wordy.Trial.Fault, log)
	}
	if seen := must(l.Anonymous.Version(ctx, wordy.VersionID)); seen.Trial.Fault != "" {
		t.Errorf("anyone is told %q", seen.Trial.Fault)
	}
}
