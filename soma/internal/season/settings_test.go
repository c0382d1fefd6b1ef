package season_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestADeadlineMovesEitherWayWhileItIsToCome(t *testing.T) {
	l := start(t, somatest.Options{NoWorker: true})
	ctx, ada := t.Context(), l.User(t, "ada")
	id := must(l.Admin.CreateSeason(ctx, game, table{"name": "Typo", "timezone": "Europe/Oslo", "submissions_close_at": "2072-06-01"})).ID()
	if got := must(l.Admin.Season(ctx, id)).SubmissionsCloseAt; !got.Equal(time.Date(2072, 6, 1, 22, 0, 0, 0, time.UTC)) {
		t.Fatal(got)
	}
	refused(l.Admin.CreateSeason(ctx, game, table{"name": "Late", "submissions_close_at": "2020-06-01"}))(t, "invalid_season", "the end of 1 Jun 2020 (UTC), has passed")
	soon := time.Now().Add(time.Hour).Truncate(time.Second)
	must(l.Admin.ChangeSeason(ctx, id, table{"submissions_close_at": soon.Add(time.Hour)}))
	if got := must(l.Admin.Extend(ctx, id, client.Extension{Until: soon})).SubmissionsCloseAt; !got.Equal(soon) {
		t.Fatal(got)
	}
	refused(l.Admin.Extend(ctx, id, client.Extension{Until: time.Now().Add(-time.Millisecond)}))(t, "deadline_past", "(Europe/Oslo)")

	// So does one participant's, and the season's own takes it away.
	l.exec("INSERT INTO participants (season_id, user_id) SELECT s.id, u.id FROM seasons s, users u WHERE u.handle = 'ada'")
	for _, until := range []time.Time{soon.AddDate(45, 0, 0), soon.Add(time.Hour), soon} {
		must(l.Admin.Extend(ctx, id, client.Extension{Until: until, Owner: "ada"}))
		if got := must(ada.Eligibility(ctx, game, client.SubmissionTarget{Season: id.Slug})).Deadline; !got.Equal(until) {
			t.Fatalf("got %v, want %v", got, until)
		}
	}
	if l.count("participants WHERE close_at IS NOT NULL") > 0 {
		t.Fatal("the extension stays")
	}
}

func TestRulesChangeUntilACompetitorEnters(t *testing.T) {
	l := start(t, somatest.Options{})
	ctx, id := t.Context(), l.Season(t, game, brief(nil), duel)
	l.settle(id, 4)
	old := l.AwaitMatches(t, id, 4)

	must(l.Admin.ChangeSeason(ctx, id, table{"rules": table{"rating": table{"prior_mu": 1000}}}))
	if rows := l.table(id); rows[0].Mu < 990 || rows[0].Matches < 4 {
		t.Fatalf("the ratings were not folded again: %+v", rows)
	}
	must(l.Admin.ChangeSeason(ctx, id, table{
		"rules": table{"execution": table{"max_turns": 2}}, "weight_classes": []table{{"class": "large", "max_bytes": 1 << 24}},
	}))
	l.DB.Await(t, "the baselines to be admitted again", func() bool { return len(l.table(id)) == 2 })
	for _, row := range l.settle(id, 4) {
		if row.Class != "large" || l.count("matches WHERE status = 'rated' AND turns > 2") > 0 {
			t.Fatalf("it counts what was played under the old rules: %+v", row)
		}
	}
	must(l.Admin.Replay(ctx, old[0].MatchID))
	l.auditClean(id)

	ada := l.User(t, "ada")
	l.verdict(ada, id, "broken", client.Files{Program: []byte("not a program")})
	must(l.Admin.ChangeSeason(ctx, id, table{"rules": table{"closure": table{"policy": "admin"}}}))
	l.enter(ada, id, "first", rider("N"))
	refused(l.Admin.ChangeSeason(ctx, id, table{"rules": table{"execution": table{"max_turns": 9}}}))(t, "season_frozen", "rules.execution.max_turns")
	must(l.Admin.ChangeSeason(ctx, id, table{"rules": table{"entries": table{"cooldown_s": 3600, "max_per_user": 7}}}))
	refused(l.submit(ada, id, "second", rider("S")))(t, "cooling_down", "(UTC)")
}

func TestOlderSettingsUndoNothing(t *testing.T) {
	l := start(t, somatest.Options{NoWorker: true})
	ctx := t.Context()
	first := must(l.Admin.CreateSeason(ctx, game, table{"name": "Course", "submissions_close_at": "2072-06-01"}))
	id, file := first.ID(), first.Season
	private := must(l.Admin.ChangeSeason(ctx, id, table{"visibility": "private"}))

	file.Description = "edited in an older tab"
	refused(l.Admin.SaveSeason(ctx, id, file, client.SettingsOrigin{Revision: first.Revision}))(t, "settings_changed")
	refused(l.Admin.SaveSeason(ctx, id, file, client.SettingsOrigin{File: true}))(t, "settings_changed", "visibility from private back to public")
	refused(l.Anonymous.Season(ctx, id))(t, "unknown_season")

	// A file that agrees is taken, and may then change its mind.
	agreeing := private.Season
	agreeing.Description = "edited in the file"
	must(l.Admin.SaveSeason(ctx, id, agreeing, client.SettingsOrigin{File: true}))
	must(l.Admin.SaveSeason(ctx, id, file, client.SettingsOrigin{File: true}))
	must(l.Anonymous.Season(ctx, id))

	extended := must(l.Admin.Extend(ctx, id, client.Extension{Until: file.SubmissionsCloseAt.Add(time.Hour)}))
	refused(l.Admin.SaveSeason(ctx, id, file, client.SettingsOrigin{File: true}))(t, "settings_changed", "submissions_close_at")
	if got := must(l.Admin.SaveSeason(ctx, id, file, client.SettingsOrigin{File: true, Revision: extended.Revision})); !got.SubmissionsCloseAt.Equal(file.SubmissionsCloseAt) {
		t.Fatal("it cannot be undone knowingly")
	}
}

func TestOnlyASeasonThatNobodyEnteredIsDeleted(t *testing.T) {
	l := start(t, somatest.Options{})
	ctx, ada := t.Context(), l.User(t, "ada")
	kept := l.Season(t, game, brief(nil, table{"name": "Kept"}), duel)
	l.enter(ada, kept, "entered", rider("N"))
	refused(0, l.Admin.DeleteSeason(ctx, kept))(t, "season_entered")

	id := l.Season(t, game, brief(nil, endless), duel)
	l.verdict(ada, id, "broken", client.Files{Program: []byte("not a program")})
	l.AwaitMatches(t, id, 10)
	refused(0, ada.DeleteSeason(ctx, id))(t, "forbidden")
	check(t, l.Admin.DeleteSeason(ctx, id))

	refused(l.Admin.Season(ctx, id))(t, "unknown_season")
	rows := must(l.DB.Pool.Query(ctx, `SELECT table_name::text FROM information_schema.columns
		WHERE table_schema = 'public' AND column_name = 'season_id' AND table_name <> 'audit_log'`))
	for _, name := range must(pgx.CollectRows(rows, pgx.RowTo[string])) {
		if n := l.count(name + " WHERE season_id NOT IN (SELECT id FROM seasons)"); n > 0 {
			t.Errorf("%d rows of %s are left", n, name)
		}
	}
	must(l.Admin.AuditLog(ctx, client.Page{}))
	l.AwaitMatches(t, l.Season(t, game, brief(nil), duel), 1) // Its address is free again.
	l.settle(kept, 4)
	l.auditClean(kept)
}
