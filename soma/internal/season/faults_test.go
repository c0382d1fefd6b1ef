package season_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

// A puppet is a worker whose every call the test makes.
type puppet struct {
	ladder
	db *db.Queries
	id uuid.UUID
}

func (l ladder) puppet(name string) puppet {
	pool := must(store.Open(l.t.Context(), l.DB.WorkerURL, 2))
	l.t.Cleanup(pool.Close)
	p := puppet{l, db.New(pool), uuid.New()}
	must(p.db.BeatWorker(l.t.Context(), db.BeatWorkerParams{Worker: p.id, Name: name, Slots: 1, Semantics: terms.LatestSemantics, Quarantined: []string{}}))
	return p
}

func (p puppet) pending() (match uuid.UUID) {
	p.DB.Await(p.t, "a pending match", func() bool {
		return p.DB.Pool.QueryRow(p.t.Context(), "SELECT id FROM matches WHERE status = 'pending' ORDER BY kind DESC, id").Scan(&match) == nil
	})
	return match
}

func (p puppet) claim(match uuid.UUID, leaseMS int) (token uuid.UUID) {
	token = uuid.New()
	p.DB.Await(p.t, "a claim", func() bool {
		return strings.HasPrefix(must(p.db.ClaimMatch(p.t.Context(), match, p.id, token, leaseMS)), "{")
	})
	return token
}

// finish reports that seat 0 won, with no replay to bear it out.
func (p puppet) finish(match, token uuid.UUID) bool {
	result := store.Result{ResultDigest: "sha256:made-up", Seats: []store.SeatResult{{Seat: 0, Rank: 1}, {Seat: 1, Rank: 2}}}
	return must(p.db.FinishMatch(p.t.Context(), match, token, must(json.Marshal(result)), []byte{}))
}

// stalled returns a season whose next matches wait for a worker.
func stalled(t *testing.T, rules table) (ladder, client.SeasonID) {
	l := start(t, somatest.Options{NoWorker: true})
	stop := l.Worker(t, "setup")
	id := l.Season(t, game, brief(rules), client.Shipped{Boards: duel.Boards, Baselines: []string{"hugger"}})
	second := must(l.Admin.UploadBaseline(t.Context(), id, "swerver", somatest.Files(t, game, "swerver"), false))
	must(l.Admin.AwaitVersion(t.Context(), second.VersionID, nil))
	stop()
	must(l.Admin.ToggleBaseline(t.Context(), id, "swerver", true))
	return l, id
}

func TestAResultCountsOnceAndOnlyUnderItsToken(t *testing.T) {
	l, id := stalled(t, nil)
	late, other := l.puppet("late"), l.puppet("other")
	match := late.pending()
	lapsed := late.claim(match, 1)
	current := other.claim(match, 60_000)
	if late.finish(match, lapsed) || must(late.db.RenewClaim(t.Context(), match, lapsed, 1000)) {
		t.Fatal("a lapsed claim still writes")
	}

	// Nobody learns the seed meanwhile.
	for _, m := range must(l.Admin.Queue(t.Context(), client.Page{})).Matches {
		if m.Seed != nil {
			t.Fatalf("%+v", m)
		}
	}
	refused(l.Anonymous.Match(t.Context(), match.String()))(t, "unknown_match")
	refused(l.Admin.Replay(t.Context(), match.String()))(t, "match_not_played", "running")

	first, repeated := other.finish(match, current), other.finish(match, current)
	l.AwaitMatches(t, id, 1)
	if !first || !repeated || !other.finish(match, current) || late.finish(match, lapsed) {
		t.Fatal("a repeat must succeed under the same token, and under no other")
	}
	if rows := l.table(id); rows[0].Matches != 1 || l.count("season_log WHERE kind = 'match'") != 1 {
		t.Fatalf("%+v", rows)
	}
}

func TestAPlatformFaultIsNoLoss(t *testing.T) {
	l, id := stalled(t, table{"execution": table{"refusal_ceiling": 2}, "pairing": table{"burst": 3}})
	p := l.puppet("unlucky")
	for fault, tries := range map[string]int{store.FaultPlatform: 3, store.FaultUnavailable: 2, store.FaultCartridge: 1} {
		match := p.pending()
		for range tries {
			params := db.ReleaseClaimParams{ID: match, Token: p.claim(match, 60_000), Fault: fault, Detail: "out of luck", Final: fault == store.FaultCartridge}
			check(t, p.db.ReleaseClaim(t.Context(), params))
		}
		if m := must(l.Admin.Match(t.Context(), match.String())); m.Status != "failed" || m.FaultReason != fault || m.Players[0].Rank != 0 {
			t.Fatalf("%+v", m)
		}
	}
	if problem := l.awaitProblem("match_failed"); !strings.Contains(problem.Detail, "baseline-hugger/hugger v1") || !strings.Contains(problem.Detail, "out of luck") {
		t.Fatalf("%+v", problem)
	}
	if rows := l.table(id); rows[0].Matches != 0 || rows[0].Mu != 25 || rows[1].Mu != 25 {
		t.Fatalf("%+v", rows)
	}
}

func TestAnEntryThatCannotBeJudgedIsToldWhy(t *testing.T) {
	l := start(t, somatest.Options{NoWorker: true})
	ctx, ada, stop := t.Context(), l.User(t, "ada"), l.Worker(t, "setup")
	id := l.Season(t, game, brief(table{"pairing": table{"trials_max": 1}, "execution": table{"refusal_ceiling": 1}}), client.Shipped{Boards: duel.Boards})
	rejected := func(v client.Version, code string) {
		t.Helper()
		if v = must(ada.AwaitVersion(ctx, v.VersionID, nil)); v.RejectReason != code {
			t.Fatalf("want %s: %+v", code, v)
		}
	}
	refused(l.submit(ada, id, "empty", client.Files{Manifest: []byte("{}")}))(t, "ARTIFACT_MISSING")

	// With no board in play, its trial waits until the worker has gone.
	must(l.Admin.ToggleBoard(ctx, id, duel.Boards[0], false))
	unfetched := must(l.submit(ada, id, "unfetched", rider("N")))
	l.DB.Await(t, "admission", func() bool { return must(ada.Version(ctx, unfetched.VersionID)).Status == "verified" })
	stop()
	l.exec("UPDATE boards SET enabled = true") // Through the API it would wait for a worker to check it.
	p := l.puppet("unlucky")
	trial := p.pending()
	check(t, p.db.ReleaseClaim(ctx, db.ReleaseClaimParams{ID: trial, Token: p.claim(trial, 60_000), Fault: store.FaultUnavailable}))
	rejected(unfetched, "RUNNER_UNAVAILABLE")

	unmeasured := must(l.submit(ada, id, "unmeasured", rider("S")))
	var checkID uuid.UUID
	check(t, l.DB.Pool.QueryRow(ctx, "SELECT id FROM checks WHERE status = 'pending'").Scan(&checkID))
	for range 3 {
		token := uuid.New()
		must(p.db.ClaimCheck(ctx, checkID, p.id, token, 60_000))
		check(t, p.db.ReleaseClaim(ctx, db.ReleaseClaimParams{ID: checkID, Token: token, Fault: store.FaultPlatform}))
	}
	rejected(unmeasured, "TIMED_OUT")

	late := must(l.submit(ada, id, "late", rider("E")))
	must(l.Admin.CloseSeason(ctx, id))
	rejected(late, "SEASON_CLOSED")
}

func TestACartridgeThatFailsPausesPairingAndFailsNoPlayer(t *testing.T) {
	l := start(t, somatest.Options{NoWorker: true})
	stop := l.Worker(t, "setup")
	id := l.Season(t, game, brief(table{"pairing": table{"trials_max": 2}}), client.Shipped{Boards: duel.Boards, Baselines: []string{"hugger"}})
	stop()
	l.exec(`UPDATE boards SET body = '{"id": "duel-2p", "players": 2}'`)
	l.Worker(t, "first")
	if got := l.verdict(l.User(t, "ada"), id, "blameless", rider("N")); got.RejectReason != "UNPLAYABLE" || l.count("matches") != 2 {
		t.Fatalf("%+v", got)
	}
	must(l.Admin.AddShipped(t.Context(), id, duel))
	l.awaitProblem("pairing_paused")
	if n := l.count("matches WHERE status = 'failed' AND fault_reason = 'CARTRIDGE_FAULT' AND attempts = 1"); n < 20 || l.count("matches") > 60 || l.table(id)[0].Matches != 0 {
		t.Fatalf("%d of %d failed", n, l.count("matches"))
	}
}

func TestNothingStaysQueuedWithoutACause(t *testing.T) {
	l, id := stalled(t, nil)
	l.awaitProblem("no_workers")
	if problem := l.awaitProblem("no_worker_for_engine"); problem.Season != "cycles/test" {
		t.Fatalf("%+v", problem)
	}
	must(l.Admin.ToggleBaseline(t.Context(), id, "swerver", false))
	if l.count("matches WHERE status <> 'cancelled' OR withdrawn_reason <> 'BASELINE_DISABLED'") > 0 {
		t.Fatal("a match waits for an entry that has left")
	}
	l.awaitProblem("no_board_fits")

	// A match whose job is lost gets another.
	must(l.Admin.ToggleBaseline(t.Context(), id, "swerver", true))
	l.DB.Await(t, "a full queue", func() bool { return l.count("matches WHERE status = 'pending'") == 4 })
	l.exec("DELETE FROM river_job")
	l.Worker(t, "first")
	l.settle(id, 4)
}

func TestAWrongResultIsOutvotedAndItsWorkerSidelined(t *testing.T) {
	l, id := stalled(t, table{"pairing": table{"burst": 1}, "replays": table{"recheck_share": 1}})
	liar := l.puppet("liar")
	match := liar.pending()
	token := liar.claim(match, 60_000)
	l.Worker(t, "second")
	l.DB.Await(t, "the second worker", func() bool { return l.count("live_workers") == 2 })
	liar.finish(match, token)
	l.awaitProblem("no_third_worker")
	l.Worker(t, "third")

	l.DB.Await(t, "the verdict", func() bool { return must(l.Admin.Match(t.Context(), match.String())).Status == "voided" })
	for _, w := range must(l.Admin.Workers(t.Context())) {
		if w.Sidelined != (w.Name == "liar") {
			t.Errorf("%+v", w)
		}
	}
	l.settle(id, 1)
	l.DB.Await(t, "the honest result to be borne out", func() bool { return l.count("checks WHERE kind = 'replay' AND status = 'judged'") == 3 })
	if report := l.auditClean(id); report.Voided != 1 || report.Matches != 1 {
		t.Fatalf("%+v", report)
	}
	if restarted := l.puppet("liar"); l.count("live_workers WHERE id = $1", restarted.id) > 0 {
		t.Fatal("a restart lifts the sidelining")
	}
	check(t, l.Admin.SidelineWorker(t.Context(), "liar", false))
	if l.count("workers WHERE sidelined_at IS NOT NULL") > 0 {
		t.Fatal("it stays sidelined")
	}
}

// Were every pause the same, work would come back in step with the polls of the
// worker that passed it over, and that worker would keep it from the others for minutes.
func TestWorkPassedOverComesBackAtScatteredTimes(t *testing.T) {
	l := start(t, somatest.Options{})
	l.puppet("second")
	l.exec("UPDATE workers SET seen_at = now() + interval '1 hour' WHERE name = 'second'")
	id := l.Season(t, game, brief(table{"replays": table{"recheck_share": 1}}, table{"fill": table{"games": 30}}), duel)
	l.settle(id, 30)

	l.DB.Await(t, "pauses on both sides of their mean", func() bool {
		const paused = "river_job WHERE state = 'available' AND metadata ? 'snoozes' AND scheduled_at - attempted_at "
		return l.count(paused+"< '0.7 seconds'") >= 5 && l.count(paused+"> '0.8 seconds'") >= 5
	})
	l.Worker(t, "second")
	l.DB.Await(t, "the second plays", func() bool { return l.count("checks WHERE status <> 'judged'") == 0 })
}

// Half of the matches are played a second time, on a machine that is busy with the rest of the tests.
func TestManyWorkersAgreeAndSpreadTheMatches(t *testing.T) {
	l := start(t, somatest.Options{})
	l.Worker(t, "second")
	l.DB.Await(t, "both workers", func() bool { return l.count("live_workers") == 2 })
	id := l.Season(t, game, brief(table{"replays": table{"recheck_share": 0.5}}), client.Shipped{Boards: []string{"duel-2p", "pillars-2p"}})
	for i := range 6 {
		must(l.Admin.UploadBaseline(t.Context(), id, fmt.Sprint("copy", i), somatest.Files(t, game, "swerver"), true))
	}
	l.DB.Await(t, "the field", func() bool { return len(l.table(id)) == 6 })
	must(l.Admin.ChangeSeason(t.Context(), id, table{"fill": table{"games": 40}}))
	l.settle(id, 40)
	l.DB.Await(t, "the second plays", func() bool { return l.count("checks WHERE status <> 'judged'") == 0 })
	if l.count("checks WHERE kind = 'replay'") < 20 || l.count("audit_log WHERE action = 'match.dispute'")+l.count("checks WHERE cardinality(avoid) > 1") > 0 {
		t.Fatal("too few were played again, or two plays differ")
	}
	l.auditClean(id)

	seen := map[string]map[string]int{}
	for _, m := range l.AwaitMatches(t, id, 120) {
		for seat, p := range m.Players {
			if seen[p.Model] == nil {
				seen[p.Model] = map[string]int{}
			}
			for _, what := range []string{m.Map, fmt.Sprint("seat ", seat), "against " + m.Players[1-seat].Model} {
				seen[p.Model][what]++
			}
		}
	}
	for model, counts := range seen {
		if len(counts) != 2+2+5 || slices.Min([]int{counts["duel-2p"], counts["pillars-2p"], counts["seat 0"], counts["seat 1"]}) < 10 {
			t.Errorf("%s: %v", model, counts)
		}
	}
}

func TestASlowEntryDoesNotBlockTheRest(t *testing.T) {
	l := start(t, somatest.Options{})
	id := l.Season(t, game, brief(table{"execution": table{"turn_ms": 60_000, "max_turns": 5}}, endless), client.Shipped{Boards: duel.Boards, Baselines: []string{"hugger", "roamer", "swerver"}})
	slow := l.enter(l.User(t, "ada"), id, "slow", somatest.Bot{Answer: `["-"]`, Spin: 200_000_000}.Files())
	began := l.count("matches")
	l.DB.Await(t, "two slow matches", func() bool {
		if held := l.count("matches m JOIN match_seats s ON s.match_id = m.id WHERE version_id = $1 AND status IN ('pending', 'running')", slow.VersionID); held > 1 {
			t.Fatalf("it holds %d matches, and there are two slots", held)
		}
		return must(l.Admin.Version(t.Context(), slow.VersionID)).Ratings[0].Matches >= 2
	})
	if others := l.count("matches") - began - 2; others < 4 || l.count("match_seats WHERE strikes > 0") > 0 {
		t.Fatalf("%d other matches were made meanwhile, or taking long was a strike", others)
	}
}
