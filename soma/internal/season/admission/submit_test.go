package admission_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rung-ladder/rung/internal/bottest"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestAVersionGoesFromUploadToTheLadderAndOff(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{}), t.Context()
	// One strike forfeits, since rubble may end a match before there can be five.
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"pairing": table{"forfeit_strikes": 1}}), seasontest.Duel)
	ada, bob := l.User(t, "ada"), l.User(t, "bob")

	files := client.Files{Program: bottest.Bot{Answer: `["N"]`, Log: "thinking\n"}.Wasm()}
	first := l.Enter(ada, id, "Rider", files)
	trial := must(l.Anonymous.Match(ctx, first.Trial.MatchID))
	if first.Phase != "on_the_ladder" || first.Class != "nano" || !trial.IsTrial || !trial.Players[1].Baseline || trial.Players[0].RatingChange != nil {
		t.Fatalf("%+v after %+v", first, trial)
	}
	if log := must(ada.Log(ctx, trial.MatchID, 0)); !bytes.HasPrefix(log, []byte("thinking\n")) {
		t.Errorf("the log is %q", log)
	}
	seasontest.Refused(bob.Log(ctx, trial.MatchID, 0))(t, "unknown_log")
	seasontest.Refused(l.Admin.Log(ctx, trial.MatchID, 0))(t, "unknown_log")
	seasontest.Refused(bob.VersionFiles(ctx, first))(t, "forbidden")
	seasontest.Refused(bob.Withdraw(ctx, first.VersionID))(t, "forbidden")
	if !bytes.Equal(must(ada.VersionFiles(ctx, first)).Program, files.Program) {
		t.Error("its owner gets other files back")
	}

	// One that forfeits its trial is seen by its owner alone, and displaces nothing.
	quitter := l.Verdict(ada, id, "rider", client.Files{Program: bottest.Bot{Answer: `["-"]`, Quits: true}.Wasm()})
	if quitter.RejectReason != "FORFEIT" || !strings.Contains(quitter.RejectDetail, "exit") || quitter.Version != 2 {
		t.Fatalf("%+v", quitter)
	}
	seasontest.Refused(bob.Version(ctx, quitter.VersionID))(t, "unknown_version")
	seasontest.Refused(bob.Match(ctx, quitter.Trial.MatchID))(t, "unknown_match")
	seasontest.Refused(bob.Replay(ctx, quitter.Trial.MatchID))(t, "unknown_match")
	must(ada.Replay(ctx, quitter.Trial.MatchID))

	l.Settle(id, 4)
	old := must(ada.Version(ctx, first.VersionID)).Ratings[0]
	second := l.Enter(ada, id, first.ModelID, somatest.Files(t, seasontest.Game, "roamer"))
	born := must(ada.Chart(ctx, seasontest.Game, client.SeriesQuery{Version: second.VersionID})).Series[0].Points[0]
	if was := must(bob.Version(ctx, first.VersionID)); was.Status != "superseded" || was.Successor != second.VersionID || born.Mu != old.Mu || born.Sigma != min(2*old.Sigma, 25.0/3) {
		t.Fatalf("%+v gave way to one that began at %+v", was, born)
	}
	if seen := must(bob.Model(ctx, first.ModelID)).Versions; len(seen) != 2 || len(must(ada.MyVersions(ctx, client.Page{})).Versions) != 3 {
		t.Fatalf("%+v", seen)
	}

	other := l.Enter(bob, id, "other", seasontest.Rider("S"))
	if got := must(bob.Withdraw(ctx, other.VersionID)); got.Status != "withdrawn" {
		t.Fatalf("%+v", got)
	}
	again := must(bob.Reenter(ctx, client.Reentry{VersionID: other.VersionID}))
	if again = must(bob.AwaitVersion(ctx, again.VersionID, nil)); again.Status != "active" || again.ProgramHash != other.ProgramHash {
		t.Fatalf("%+v", again)
	}
	must(ada.ChangeModel(ctx, first.ModelID, client.ModelChange{Retired: new(true)}))
	seasontest.Refused(l.Submit(ada, id, "rider", files))(t, "model_retired")
	if rows := l.Settle(id, 4); len(rows) != 3 || slices.ContainsFunc(rows, func(s client.Standing) bool { return s.Owner == "ada" }) {
		t.Fatalf("%+v", rows)
	}
	l.AuditClean(id)
}

func TestQuotas(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{NoWorker: true}), t.Context()
	ada := l.User(t, "ada")
	// With no worker each upload stays in flight, so they are sent side by side.
	var seasons errgroup.Group
	for i, c := range []struct {
		settings     table
		withdraw     bool
		second, code string
	}{
		{nil, false, "a", "version_in_flight"},
		{seasontest.Brief(table{"entries": table{"max_per_user": 1}}), false, "b", "entries_max"},
		{seasontest.Brief(table{"entries": table{"in_flight_max": 1}}), false, "b", "too_many_in_flight"},
		{seasontest.Brief(table{"entries": table{"versions_max_per_model": 1}}), true, "a", "too_many_versions"},
		{seasontest.Brief(table{"entries": table{"versions_max_per_user": 1}}), true, "b", "too_many_versions"},
		{seasontest.Brief(table{"entries": table{"cooldown_s": 600}}), true, "b", "cooling_down"},
		{seasontest.Brief(table{"unique_weights": table{"scope": "season"}}), false, "b", "weights_already_entered"},
	} {
		id := l.Season(t, seasontest.Game, table{"name": fmt.Sprint("s", i), "rules": c.settings["rules"]}, client.Shipped{})
		seasons.Go(func() error {
			first, err := l.Submit(ada, id, fmt.Sprint("a", i), seasontest.Rider("N"))
			if err == nil && c.withdraw {
				_, err = ada.Withdraw(ctx, first.VersionID)
			}
			if err != nil || first.Phase != "queued" {
				return fmt.Errorf("%s: %+v, %w", c.code, first, err)
			}
			_, err = l.Submit(ada, id, fmt.Sprint(c.second, i), seasontest.Rider("N"))
			if refusal, ok := errors.AsType[*client.Error](err); !ok || refusal.Code != c.code || (refusal.RetryAt != nil) != (c.code == "cooling_down") {
				return fmt.Errorf("want %s, got %w", c.code, err)
			}
			return nil
		})
	}
	check(t, seasons.Wait())

	seasontest.Refused(l.Submit(ada, client.SeasonID{Game: seasontest.Game}, "x", seasontest.Rider("N")))(t, "season_required", "s1, s0")
	for code, settings := range map[string]table{
		"season_not_open":      {"submissions_open_at": time.Now().Add(time.Hour)},
		"not_a_participant":    {"entry": "restricted"},
		"provider_not_allowed": {"providers": []string{"github"}},
		"unknown_season":       {"visibility": "private"},
	} {
		settings["name"] = code
		id := l.Season(t, seasontest.Game, settings, client.Shipped{})
		seasontest.Refused(l.Submit(ada, id, "x", seasontest.Rider("N")))(t, code)
		if answer, err := ada.Eligibility(ctx, seasontest.Game, client.SubmissionTarget{Season: id.Slug}); answer.Code != code && client.StatusOf(err) != 404 {
			t.Errorf("%s: %+v, %v", code, answer, err)
		}
	}
}

func TestWithNoBaselineATrialIsAgainstItself(t *testing.T) {
	l := seasontest.Start(t, somatest.Options{})
	id := l.Season(t, seasontest.Game, seasontest.Brief(nil), client.Shipped{Boards: seasontest.Duel.Boards})
	l.Enter(l.User(t, "ada"), id, "mine", seasontest.Rider("N"))
	l.AwaitProblem("no_board_fits")
}

func TestARushBeforeTheDeadlineIsAllJudged(t *testing.T) {
	const entrants = 200
	l, ctx := seasontest.Start(t, somatest.Options{NoWorker: true}), t.Context()
	stop := l.Worker(t, "first")
	id := l.Season(t, seasontest.Game, seasontest.Brief(table{"closure": table{"policy": "deadline"}, "pairing": table{"burst": 1}}), seasontest.Duel)
	stop()
	l.Exec(`WITH made AS (INSERT INTO users (handle) SELECT 'student' || n FROM generate_series(1, $1) n RETURNING id, handle)
		INSERT INTO credentials (hash, user_id, kind, expires_at) SELECT sha256(handle::bytea), id, 'session', now() + interval '1 day' FROM made`, entrants)

	began := time.Now()
	var uploads errgroup.Group
	for n := 1; n <= entrants; n++ {
		uploads.Go(func() error {
			student := client.New(l.URL, client.Options{Token: fmt.Sprint("student", n)})
			_, err := l.Submit(student, id, "late", client.Files{Program: bottest.Bot{Answer: `["N"]`, Log: fmt.Sprint(n)}.Wasm()})
			return err
		})
	}
	check(t, uploads.Wait())
	t.Logf("%d uploads were taken in %v", entrants, time.Since(began))

	// The deadline passes before any of them has been looked at.
	l.EndWindow(id)
	seasontest.Refused(l.Submit(l.User(t, "tardy"), id, "too late", seasontest.Rider("N")))(t, "season_not_open", "the deadline")
	l.Worker(t, "first")
	l.AwaitClose(id)
	t.Logf("and judged in %v", time.Since(began))
	if got := must(l.Admin.Season(ctx, id)); got.ActiveVersions != entrants+2 {
		t.Fatalf("%d are in play", got.ActiveVersions)
	}
}
