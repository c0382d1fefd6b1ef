package schedule_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

// finalsMatches returns the rated matches of a season's last round.
func finalsMatches(l seasontest.Ladder, id client.SeasonID) []client.Match {
	return slices.DeleteFunc(l.EveryMatch(l.Admin, client.MatchQuery{Game: id.Game, Season: id.Slug, Trial: "false"}), func(m client.Match) bool {
		return l.Count("matches m JOIN seasons s ON s.id = m.season_id WHERE m.id = $1 AND m.round = s.round", m.MatchID) == 0
	})
}

// awaitFinals returns the progress of the finals once they are drawn.
func awaitFinals(l seasontest.Ladder, id client.SeasonID) (progress client.Progress) {
	l.DB.Await(l.T, "the finals to be drawn", func() bool {
		if round := must(l.Anonymous.Standings(l.T.Context(), id, "open")).Round; round != nil && round.Progress != nil {
			progress = *round.Progress
		}
		return progress.Matches > 0
	})
	return progress
}

// ratingsAgree holds a closed season's versions and its export to its table.
func ratingsAgree(l seasontest.Ladder, id client.SeasonID) {
	ctx, rows := l.T.Context(), l.Table(id)
	sheet := must(csv.NewReader(bytes.NewReader(must(l.Anonymous.StandingsCSV(ctx, id, "open")))).ReadAll())
	want := map[string][]client.Rating{}
	for i, row := range rows {
		want[row.VersionID] = []client.Rating{{Ladder: "open", Rating: row.Rating, Rank: i + 1, Mu: row.Mu, Sigma: row.Sigma, Matches: row.Matches}}
		if row.Provisional || i > 0 && (row.Rating > rows[i-1].Rating || row.Mu > rows[i-1].Mu) {
			l.T.Errorf("%+v comes after %+v", row, rows[:i])
		}
		if exported := sheet[i+1][slices.Index(sheet[0], "rating")]; exported != fmt.Sprintf("%.4f", row.Rating) {
			l.T.Errorf("the export has %s for %+v", exported, row)
		}
	}
	for _, v := range must(l.Admin.SeasonVersions(ctx, id, client.Page{})).Versions {
		if !slices.Equal(v.Ratings, want[v.VersionID]) {
			l.T.Errorf("%s v%d has %+v, and the table %+v", v.Model, v.Version, v.Ratings, want[v.VersionID])
		}
	}
}

func TestTheFinalsAreEvenAndAloneDecide(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{NoWorker: true}), t.Context()
	stop := l.Worker(t, "first")
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"closure": table{"policy": "finals"}, "execution": table{"max_turns": 40}}), seasontest.Duel)
	if secret := l.Upload(id, "pillars-2p", client.BoardOptions{Hidden: true}); secret.Idle != "it is kept for the finals, and none are planned yet" {
		t.Errorf("%+v", secret)
	}
	ada := l.User(t, "ada")
	chosen := l.Enter(ada, id, "careful", somatest.Files(t, seasontest.Game, "roamer"))
	l.Enter(ada, id, "careful", seasontest.Rider("S"))
	must(ada.ChooseFinal(ctx, chosen.VersionID))
	reckless := l.Enter(l.User(t, "bob"), id, "reckless", seasontest.Rider("N"))
	l.Settle(id, 4)
	stop()

	// Before the finals, the entry that rides into a wall has beaten everyone 100 times.
	l.Exec(`INSERT INTO season_log (season_id, seq, kind, match_id, versions, ranks, scores, at)
		SELECT s.id, s.log_seq + row_number() OVER (), 'match', gen_random_uuid(), ARRAY[$1::uuid, r.version_id], '{1,2}', '{1,0}', now()
		FROM seasons s, ratings r, generate_series(1, 100) WHERE r.version_id <> $1;`, reckless.VersionID)
	l.Exec("UPDATE seasons SET log_seq = (SELECT max(seq) FROM season_log)")

	l.EndWindow(id)
	must(l.Admin.ScheduleRound(ctx, id, client.RoundPlan{Kind: "finals", Games: 12}))
	must(l.Admin.CloseSeason(ctx, id))
	if progress := awaitFinals(l, id); progress != (client.Progress{Matches: 24}) {
		t.Fatalf("%+v", progress)
	}
	l.Worker(t, "second")
	l.AwaitClose(id)

	final := must(l.Anonymous.Standings(ctx, id, "open"))
	if !final.ByFinals || *final.Finals.Progress != (client.Progress{Played: 24, Matches: 24}) {
		t.Fatalf("%+v after %+v", final, final.Finals.Progress)
	}
	meetings, boards, points := map[[2]string]int{}, map[[2]string]int{}, map[string]int{}
	for _, m := range finalsMatches(l, id) {
		for seat, p := range m.Players {
			rival := m.Players[1-seat]
			meetings[[2]string{p.Model, rival.Model}]++
			boards[[2]string{p.Model, m.Map}]++
			points[p.Model] += min(max(rival.Rank-p.Rank, -1), 1)
		}
	}
	counts := func(m map[[2]string]int) []int { return slices.Sorted(maps.Values(m)) }
	if !slices.Equal(counts(meetings), slices.Repeat([]int{4}, 12)) || !slices.Equal(counts(boards), slices.Repeat([]int{6}, 8)) {
		t.Errorf("meetings %v, boards %v", meetings, boards)
	}
	for i, row := range final.Entries[1:] {
		if points[row.Model] > points[final.Entries[i].Model] {
			t.Errorf("%s is below %s, with the points %v", row.Model, final.Entries[i].Model, points)
		}
	}
	if first := must(l.Anonymous.Podium(ctx, id))[0]; first.VersionID != chosen.VersionID {
		t.Errorf("%+v won, with the points %v", first, points)
	}
	ratingsAgree(l, id)

	// Finals that closed their season without an outcome do not decide it, even when it is fitted again.
	l.Exec("UPDATE rounds SET outcome = ''")
	must(l.Admin.Void(ctx, id, client.Voiding{Matches: []string{finalsMatches(l, id)[0].MatchID}, Reason: "a test"}))
	if whole := must(l.Anonymous.Standings(ctx, id, "open")); whole.ByFinals || whole.Entries[0].VersionID != reckless.VersionID {
		t.Errorf("%+v", whole)
	}
}

func TestCuttingTheFinalsShortIsAConfirmedAct(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{}), t.Context()
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"closure": table{"policy": "finals"}}), seasontest.Duel)
	ada := l.User(t, "ada")
	l.Enter(ada, id, "north", seasontest.Rider("N"))
	seasontest.Refused(l.Admin.CutFinalsShort(ctx, id, true))(t, "no_finals")
	l.EndWindow(id)
	must(l.Admin.ScheduleRound(ctx, id, client.RoundPlan{Kind: "finals", Games: 100_000}))
	if progress := awaitFinals(l, id); progress.Matches != 150_000 {
		t.Fatalf("%+v", progress)
	}

	must(l.Admin.CloseSeason(ctx, id))
	asked := awaitFinals(l, id).Played
	l.DB.Await(t, "the finals to go on", func() bool { return awaitFinals(l, id).Played > asked+3 })
	seasontest.Refused(l.Admin.CutFinalsShort(ctx, id, false))(t, "not_confirmed", " of 150000 matches")
	seasontest.Refused(ada.CutFinalsShort(ctx, id, true))(t, "forbidden")

	// A board that comes now is drawn into what is left.
	l.Upload(id, "pillars-2p", client.BoardOptions{Hidden: true})
	l.DB.Await(t, "a match on the late board", func() bool { return must(l.Admin.Board(ctx, id, "pillars-2p")).Matches > 0 })

	if closed := must(l.Admin.CutFinalsShort(ctx, id, true)); closed.State != "closed" {
		t.Fatalf("%+v", closed)
	}
	progress := must(l.Anonymous.Standings(ctx, id, "open")).Finals.Progress
	if !progress.CutShort || progress.Played != int64(l.Count("matches WHERE round = 1 AND status = 'rated'")) || l.Count("audit_log WHERE action = 'finals.cut_short'") != 1 {
		t.Errorf("%+v", progress)
	}
	if own := must(ada.MyMatches(ctx, client.Page{Limit: 50})).Matches; !slices.ContainsFunc(own, func(m client.Match) bool { return m.Status == "rated" }) {
		t.Error("matches that were only planned crowd her own out of her list")
	}
	ratingsAgree(l, id)
	l.AuditClean(id)
}

func TestOneSeatIsDecidedOnSeedsThatNobodyHasSeen(t *testing.T) {
	shared := seasontest.Start(t, somatest.Options{})
	ada := shared.User(t, "ada")
	for _, ending := range []string{"settle", "deadline", "admin", "finals", "early"} {
		t.Run(ending, func(t *testing.T) {
			t.Parallel()
			l, ctx := seasontest.Ladder{Ladder: shared.Ladder, T: t}, t.Context()
			rules := table{"pairing": table{"solo_seeds": 3}, "execution": table{"max_turns": 30}}
			if ending != "early" {
				rules["closure"] = table{"policy": ending}
			}
			id := l.Season(t, seasontest.Game, seasontest.Brief(rules, table{"name": ending}), client.Shipped{Boards: []string{"solo-1p"}, Baselines: []string{"hugger"}})
			l.Enter(ada, id, ending, seasontest.Rider("-"))
			l.AwaitMatches(t, id, 6)
			seen := map[uint64]bool{}
			for _, m := range l.EveryMatch(l.Anonymous, client.MatchQuery{Game: seasontest.Game, Season: id.Slug}) {
				seen[*m.Seed] = true
			}

			if ending != "early" {
				l.EndWindow(id)
			}
			if ending != "settle" && ending != "deadline" {
				must(l.Admin.CloseSeason(ctx, id))
			}
			seasontest.Refused(l.Submit(ada, id, "fitted", seasontest.Rider("N")))(t, "season_not_open")
			l.AwaitClose(id)

			total, matches := map[string]float64{}, finalsMatches(l, id)
			for _, m := range matches {
				if total[m.Players[0].Model] += float64(m.Players[0].Score); seen[*m.Seed] {
					t.Errorf("the seed %d had been shown", *m.Seed)
				}
			}
			final := must(l.Anonymous.Standings(ctx, id, "open"))
			for _, row := range final.Entries {
				if fmt.Sprintf("%.6f", row.Rating) != fmt.Sprintf("%.6f", total[row.Model]/3) || len(matches) != 6 || !final.ByFinals {
					t.Errorf("%+v, where %d matches give it %v", row, len(matches), total[row.Model])
				}
			}
			ratingsAgree(l, id)
		})
	}
}

func TestABoardThatComesLateGetsMatchesOrAReason(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{}), t.Context()
	id := l.Season(t, seasontest.Game, seasontest.Brief(nil), seasontest.Duel)
	l.Enter(l.User(t, "ada"), id, "north", seasontest.Rider("N"))
	l.Settle(id, 4)

	if shelved := l.Upload(id, "pillars-2p", client.BoardOptions{}); shelved.Idle != "it is out of play" {
		t.Errorf("%+v", shelved)
	}
	must(l.Admin.ToggleBoard(ctx, id, "pillars-2p", true))
	l.DB.Await(t, "every version to play the late board", func() bool {
		return l.Count(`(SELECT DISTINCT s.version_id FROM match_seats s JOIN matches m ON m.id = s.match_id JOIN boards b ON b.id = m.board_id
			WHERE b.map_id = 'pillars-2p' AND m.status = 'rated') AS played`) == 3
	})
	if played := must(l.Admin.Board(ctx, id, "pillars-2p")); played.Idle != "" {
		t.Errorf("%+v", played)
	}

	const large = "crossing-4p"
	want := "it seats 4, and the entries and baselines in play can fill only 3; add baselines or wait for entrants"
	if board := l.Upload(id, large, client.BoardOptions{Enabled: true}); board.Idle != want || must(l.Anonymous.Board(ctx, id, large)).Idle != "" {
		t.Errorf("%+v", board)
	}
	must(l.Admin.AddShipped(ctx, id, client.Shipped{Baselines: []string{"roamer"}}))
	l.DB.Await(t, "a match on the large board", func() bool { return must(l.Admin.Board(ctx, id, large)).Matches > 0 })
}

func TestAnEntryThatReturnsDuringTheFinalsMeetsItsRivals(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{NoWorker: true}), t.Context()
	stop := l.Worker(t, "only")
	c := seasontest.Class{Ladder: l, ID: l.Season(t, seasontest.Game, seasontest.Brief(table{"closure": table{"policy": "finals"}}, table{"entry": "restricted"}), seasontest.OneRival)}
	c.List("ada", "bob")
	ada, bob := must(c.Send("ada", "", "hers")), must(c.Send("bob", "", "his"))
	stop()
	check(t, c.Admin.RemoveParticipants(ctx, c.ID, []string{"bob"}))
	c.EndWindow(c.ID)
	must(c.Admin.ScheduleRound(ctx, c.ID, client.RoundPlan{Kind: "finals", Games: 200}))
	awaitFinals(c.Ladder, c.ID)

	c.List("bob")
	c.DB.Await(t, "the two to be drawn against each other", func() bool {
		return c.Count(`matches m JOIN match_seats a ON a.match_id = m.id JOIN match_seats b ON b.match_id = m.id
			WHERE m.status = 'planned' AND a.version_id = $1 AND b.version_id = $2`, ada.VersionID, bob.VersionID) > 50
	})
}
