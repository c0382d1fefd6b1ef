package season_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// finalsMatches returns the rated matches of a season's last round.
func (l ladder) finalsMatches(id client.SeasonID) []client.Match {
	return slices.DeleteFunc(l.everyMatch(l.Admin, client.MatchQuery{Game: id.Game, Season: id.Slug, Trial: "false"}), func(m client.Match) bool {
		return l.count("matches m JOIN seasons s ON s.id = m.season_id WHERE m.id = $1 AND m.round = s.round", m.MatchID) == 0
	})
}

// awaitFinals returns the progress of the finals once they are drawn.
func (l ladder) awaitFinals(id client.SeasonID) (progress client.Progress) {
	l.DB.Await(l.t, "the finals to be drawn", func() bool {
		if round := must(l.Anonymous.Standings(l.t.Context(), id, "open")).Round; round != nil && round.Progress != nil {
			progress = *round.Progress
		}
		return progress.Matches > 0
	})
	return progress
}

func (l ladder) upload(id client.SeasonID, name string, opts client.BoardOptions) client.Board {
	board, _ := somatest.Bundle(l.t, game).Board(name)
	must(l.Admin.UploadBoard(l.t.Context(), id, board.JSON, opts))
	return must(l.Admin.AwaitBoard(l.t.Context(), id, name))
}

// ratingsAgree holds a closed season's versions and its export to its table.
func (l ladder) ratingsAgree(id client.SeasonID) {
	ctx, rows := l.t.Context(), l.table(id)
	sheet := must(csv.NewReader(bytes.NewReader(must(l.Anonymous.StandingsCSV(ctx, id, "open")))).ReadAll())
	want := map[string][]client.Rating{}
	for i, row := range rows {
		want[row.VersionID] = []client.Rating{{Ladder: "open", Rating: row.Rating, Rank: i + 1, Mu: row.Mu, Sigma: row.Sigma, Matches: row.Matches}}
		if row.Provisional || i > 0 && (row.Rating > rows[i-1].Rating || row.Mu > rows[i-1].Mu) {
			l.t.Errorf("%+v comes after %+v", row, rows[:i])
		}
		if exported := sheet[i+1][slices.Index(sheet[0], "rating")]; exported != fmt.Sprintf("%.4f", row.Rating) {
			l.t.Errorf("the export has %s for %+v", exported, row)
		}
	}
	for _, v := range must(l.Admin.SeasonVersions(ctx, id, client.Page{})).Versions {
		if !slices.Equal(v.Ratings, want[v.VersionID]) {
			l.t.Errorf("%s v%d has %+v, and the table %+v", v.Model, v.Version, v.Ratings, want[v.VersionID])
		}
	}
}

func TestTheFinalsAreEvenAndAloneDecide(t *testing.T) {
	l, ctx := start(t, somatest.Options{NoWorker: true}), t.Context()
	stop := l.Worker(t, "first")
	id := l.Season(t, game, brief(table{"closure": table{"policy": "finals"}, "execution": table{"max_turns": 40}}), duel)
	if secret := l.upload(id, "pillars-2p", client.BoardOptions{Hidden: true}); secret.Idle != "it is kept for the finals, and none are planned yet" {
		t.Errorf("%+v", secret)
	}
	ada := l.User(t, "ada")
	chosen := l.enter(ada, id, "careful", somatest.Files(t, game, "roamer"))
	l.enter(ada, id, "careful", rider("S"))
	must(ada.ChooseFinal(ctx, chosen.VersionID))
	reckless := l.enter(l.User(t, "bob"), id, "reckless", rider("N"))
	l.settle(id, 4)
	stop()

	// Before the finals, the entry that rides into a wall has beaten everyone 100 times.
	l.exec(`INSERT INTO season_log (season_id, seq, kind, match_id, versions, ranks, scores, at)
		SELECT s.id, s.log_seq + row_number() OVER (), 'match', gen_random_uuid(), ARRAY[$1::uuid, r.version_id], '{1,2}', '{1,0}', now()
		FROM seasons s, ratings r, generate_series(1, 100) WHERE r.version_id <> $1;`, reckless.VersionID)
	l.exec("UPDATE seasons SET log_seq = (SELECT max(seq) FROM season_log)")

	l.endWindow(id)
	must(l.Admin.ScheduleRound(ctx, id, client.RoundPlan{Kind: "finals", Games: 12}))
	must(l.Admin.CloseSeason(ctx, id))
	if progress := l.awaitFinals(id); progress != (client.Progress{Matches: 24}) {
		t.Fatalf("%+v", progress)
	}
	l.Worker(t, "second")
	l.awaitClose(id)

	final := must(l.Anonymous.Standings(ctx, id, "open"))
	if !final.ByFinals || *final.Finals.Progress != (client.Progress{Played: 24, Matches: 24}) {
		t.Fatalf("%+v after %+v", final, final.Finals.Progress)
	}
	meetings, boards, points := map[[2]string]int{}, map[[2]string]int{}, map[string]int{}
	for _, m := range l.finalsMatches(id) {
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
	l.ratingsAgree(id)

	// Finals that closed their season without an outcome do not decide it, even when it is fitted again.
	l.exec("UPDATE rounds SET outcome = ''")
	must(l.Admin.Void(ctx, id, client.Voiding{Matches: []string{l.finalsMatches(id)[0].MatchID}, Reason: "a test"}))
	if whole := must(l.Anonymous.Standings(ctx, id, "open")); whole.ByFinals || whole.Entries[0].VersionID != reckless.VersionID {
		t.Errorf("%+v", whole)
	}
}

func TestCuttingTheFinalsShortIsAConfirmedAct(t *testing.T) {
	l, ctx := start(t, somatest.Options{}), t.Context()
	id := l.Season(t, game, brief(table{"closure": table{"policy": "finals"}}), duel)
	ada := l.User(t, "ada")
	l.enter(ada, id, "north", rider("N"))
	refused(l.Admin.CutFinalsShort(ctx, id, true))(t, "no_finals")
	l.endWindow(id)
	must(l.Admin.ScheduleRound(ctx, id, client.RoundPlan{Kind: "finals", Games: 100_000}))
	if progress := l.awaitFinals(id); progress.Matches != 150_000 {
		t.Fatalf("%+v", progress)
	}

	must(l.Admin.CloseSeason(ctx, id))
	asked := l.awaitFinals(id).Played
	l.DB.Await(t, "the finals to go on", func() bool { return l.awaitFinals(id).Played > asked+3 })
	refused(l.Admin.CutFinalsShort(ctx, id, false))(t, "not_confirmed", " of 150000 matches")
	refused(ada.CutFinalsShort(ctx, id, true))(t, "forbidden")

	// A board that comes now is drawn into what is left.
	l.upload(id, "pillars-2p", client.BoardOptions{Hidden: true})
	l.DB.Await(t, "a match on the late board", func() bool { return must(l.Admin.Board(ctx, id, "pillars-2p")).Matches > 0 })

	if closed := must(l.Admin.CutFinalsShort(ctx, id, true)); closed.State != "closed" {
		t.Fatalf("%+v", closed)
	}
	progress := must(l.Anonymous.Standings(ctx, id, "open")).Finals.Progress
	if !progress.CutShort || progress.Played != int64(l.count("matches WHERE round = 1 AND status = 'rated'")) || l.count("audit_log WHERE action = 'finals.cut_short'") != 1 {
		t.Errorf("%+v", progress)
	}
	if own := must(ada.MyMatches(ctx, client.Page{Limit: 50})).Matches; !slices.ContainsFunc(own, func(m client.Match) bool { return m.Status == "rated" }) {
		t.Error("matches that were only planned crowd her own out of her list")
	}
	l.ratingsAgree(id)
	l.auditClean(id)
}

func TestOneSeatIsDecidedOnSeedsThatNobodyHasSeen(t *testing.T) {
	shared := start(t, somatest.Options{})
	ada := shared.User(t, "ada")
	for _, ending := range []string{"settle", "deadline", "admin", "finals", "early"} {
		t.Run(ending, func(t *testing.T) {
			t.Parallel()
			l, ctx := ladder{shared.Ladder, t}, t.Context()
			rules := table{"pairing": table{"solo_seeds": 3}, "execution": table{"max_turns": 30}}
			if ending != "early" {
				rules["closure"] = table{"policy": ending}
			}
			id := l.Season(t, game, brief(rules, table{"name": ending}), client.Shipped{Boards: []string{"solo-1p"}, Baselines: []string{"hugger"}})
			l.enter(ada, id, ending, rider("-"))
			l.AwaitMatches(t, id, 6)
			seen := map[uint64]bool{}
			for _, m := range l.everyMatch(l.Anonymous, client.MatchQuery{Game: game, Season: id.Slug}) {
				seen[*m.Seed] = true
			}

			if ending != "early" {
				l.endWindow(id)
			}
			if ending != "settle" && ending != "deadline" {
				must(l.Admin.CloseSeason(ctx, id))
			}
			refused(l.submit(ada, id, "fitted", rider("N")))(t, "season_not_open")
			l.awaitClose(id)

			total, matches := map[string]float64{}, l.finalsMatches(id)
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
			l.ratingsAgree(id)
		})
	}
}

func TestABoardThatComesLateGetsMatchesOrAReason(t *testing.T) {
	l, ctx := start(t, somatest.Options{}), t.Context()
	id := l.Season(t, game, brief(nil), duel)
	l.enter(l.User(t, "ada"), id, "north", rider("N"))
	l.settle(id, 4)

	if shelved := l.upload(id, "pillars-2p", client.BoardOptions{}); shelved.Idle != "it is out of play" {
		t.Errorf("%+v", shelved)
	}
	must(l.Admin.ToggleBoard(ctx, id, "pillars-2p", true))
	l.DB.Await(t, "every version to play the late board", func() bool {
		return l.count(`(SELECT DISTINCT s.version_id FROM match_seats s JOIN matches m ON m.id = s.match_id JOIN boards b ON b.id = m.board_id
			WHERE b.map_id = 'pillars-2p' AND m.status = 'rated') AS played`) == 3
	})
	if played := must(l.Admin.Board(ctx, id, "pillars-2p")); played.Idle != "" {
		t.Errorf("%+v", played)
	}

	const large = "crossing-4p"
	want := "it seats 4, and the entries and baselines in play can fill only 3; add baselines or wait for entrants"
	if board := l.upload(id, large, client.BoardOptions{Enabled: true}); board.Idle != want || must(l.Anonymous.Board(ctx, id, large)).Idle != "" {
		t.Errorf("%+v", board)
	}
	must(l.Admin.AddShipped(ctx, id, client.Shipped{Baselines: []string{"roamer"}}))
	l.DB.Await(t, "a match on the large board", func() bool { return must(l.Admin.Board(ctx, id, large)).Matches > 0 })
}

func TestAnEntryThatReturnsDuringTheFinalsMeetsItsRivals(t *testing.T) {
	l, ctx := start(t, somatest.Options{NoWorker: true}), t.Context()
	stop := l.Worker(t, "only")
	c := class{l, l.Season(t, game, brief(table{"closure": table{"policy": "finals"}}, table{"entry": "restricted"}), oneRival)}
	c.list("ada", "bob")
	ada, bob := must(c.send("ada", "", "hers")), must(c.send("bob", "", "his"))
	stop()
	check(t, c.Admin.RemoveParticipants(ctx, c.id, []string{"bob"}))
	c.endWindow(c.id)
	must(c.Admin.ScheduleRound(ctx, c.id, client.RoundPlan{Kind: "finals", Games: 200}))
	c.awaitFinals(c.id)

	c.list("bob")
	c.DB.Await(t, "the two to be drawn against each other", func() bool {
		return c.count(`matches m JOIN match_seats a ON a.match_id = m.id JOIN match_seats b ON b.match_id = m.id
			WHERE m.status = 'planned' AND a.version_id = $1 AND b.version_id = $2`, ada.VersionID, bob.VersionID) > 50
	})
}
