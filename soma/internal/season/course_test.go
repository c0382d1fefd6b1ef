package season_test

import (
	"bytes"
	"encoding/csv"
	"slices"
	"testing"
	"time"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestACourseFromClassListToPodium(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{}), t.Context()
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"closure": table{"policy": "finals"}, "entries": table{"publish_after_close": true}}), seasontest.Duel)
	ada, bob, cy := l.User(t, "ada"), l.User(t, "bob"), l.User(t, "cy")
	must(l.Admin.Enrol(ctx, id, []byte("handle,participant_id\nada,s1\nbob,s2\ncy,s3\ndee,s4\n"), client.ListOptions{Confirm: true}))
	secret, _ := somatest.Bundle(t, seasontest.Game).Board("pillars-2p")
	must(l.Admin.UploadBoard(ctx, id, secret.JSON, client.BoardOptions{Enabled: true, Hidden: true}))
	must(l.Admin.AwaitBoard(ctx, id, secret.ID))
	seasontest.Refused(ada.Board(ctx, id, secret.ID))(t, "unknown_map")

	must(ada.CreateModel(ctx, seasontest.Game, client.NewModel{Name: "=cmd()"}))
	chosen := l.Enter(ada, id, "=cmd()", somatest.Files(t, seasontest.Game, "roamer"))
	l.Enter(ada, id, "=cmd()", seasontest.Rider("N"))
	must(ada.ChooseFinal(ctx, chosen.VersionID))
	l.Enter(bob, id, "twin", somatest.Files(t, seasontest.Game, "roamer"))
	seasontest.Refused(l.Admin.ScheduleRound(ctx, id, client.RoundPlan{Kind: "finals", Games: 6}))(t, "window_open")

	l.EndWindow(id)
	seasontest.Refused(l.Submit(cy, id, "late", seasontest.Rider("S")))(t, "season_not_open")
	must(l.Admin.Extend(ctx, id, client.Extension{Owner: "cy", Until: time.Now().Add(time.Hour)}))
	l.Enter(cy, id, "late", seasontest.Rider("S"))
	seasontest.Refused(l.Submit(bob, id, "twin", seasontest.Rider("S")))(t, "season_not_open")
	l.Exec("UPDATE participants SET close_at = NULL")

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
	l.AwaitClose(id)
	if playing := must(ada.Playing(ctx, id)); playing != 0 {
		t.Errorf("%d matches play on after the close", playing)
	}
	final := must(ada.Leaderboard(ctx, seasontest.Game, client.LeaderboardQuery{}))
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
	if !l.AuditClean(id).Fitted {
		t.Fatal("the audit did not fit the standings")
	}

	// A disqualification after the close moves the podium, and shows in the marks.
	must(l.Admin.Disqualify(ctx, podium[0].VersionID, "copied"))
	if after := must(l.Anonymous.Podium(ctx, id)); len(after) != 4 || after[0].VersionID == podium[0].VersionID {
		t.Fatalf("%+v", after)
	}
	if !bytes.Contains(must(l.Admin.GauntletCSV(ctx, id, gauntlet.Number)), []byte("is disqualified: copied")) || l.AuditClean(id).Voided < 6 {
		t.Fatal("the marks do not show it, or nothing was voided")
	}
}
