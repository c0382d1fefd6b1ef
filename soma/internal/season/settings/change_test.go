package settings_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestSettingsAreCheckedAndEachChangeIsAudited(t *testing.T) {
	l, ctx := seasontest.Start(t, somatest.Options{NoWorker: true}), t.Context()
	seasontest.Refused(l.Admin.CreateSeason(ctx, seasontest.Game, table{"name": "x", "rules": table{"rating": table{"draw_probability": 0.1}}}))(t, "invalid_season", "draw_probability: not supported")
	id := l.Season(t, seasontest.Game, table{"submissions_open_at": time.Now().Add(time.Hour)}, client.Shipped{})
	seasontest.Refused(l.Admin.CreateSeason(ctx, seasontest.Game, table{"name": "TEST", "submissions_close_at": "2999-01-01T00:00:00Z"}))(t, "season_exists")
	burst := table{"rules": table{"pairing": table{"burst": 3}}}
	if s := must(l.Admin.ChangeSeason(ctx, id, burst)); s.State != "scheduled" || s.Rules.Pairing.Burst != 3 {
		t.Fatalf("%+v", s)
	}

	open := must(l.Admin.ChangeSeason(ctx, id, table{"submissions_open_at": nil}))
	if again := must(l.Admin.ReplaceSeason(ctx, id, open.Season)); open.State != "open" || !cmp.Equal(again, open) {
		t.Fatalf("%+v became %+v", open, again)
	}
	for key, change := range map[string]table{"name": {"name": "Other"}, "slug": {"slug": "other"}} {
		seasontest.Refused(l.Admin.ChangeSeason(ctx, id, change))(t, "season_frozen", key)
	}
	seasontest.Refused(l.Admin.ChangeSeason(ctx, id, table{"fil": true}))(t, "invalid_season", "fil: unknown key")
	must(l.Admin.ChangeSeason(ctx, id, table{"description": "Hello", "rules": table{"replays": table{"retention_days": 3}}}))
	if l.Count("audit_log WHERE action = 'season.change' AND actor_id IS NOT NULL") != 3 {
		t.Error("a change was not audited, or saving the same settings was")
	}
}

func TestADeadlineMovesEitherWayWhileItIsToCome(t *testing.T) {
	l := seasontest.Start(t, somatest.Options{NoWorker: true})
	ctx, ada := t.Context(), l.User(t, "ada")
	id := must(l.Admin.CreateSeason(ctx, seasontest.Game, table{"name": "Typo", "timezone": "Europe/Oslo", "submissions_close_at": "2072-06-01"})).ID()
	if got := must(l.Admin.Season(ctx, id)).SubmissionsCloseAt; !got.Equal(time.Date(2072, 6, 1, 22, 0, 0, 0, time.UTC)) {
		t.Fatal(got)
	}
	seasontest.Refused(l.Admin.CreateSeason(ctx, seasontest.Game, table{"name": "Late", "submissions_close_at": "2020-06-01"}))(t, "invalid_season", "the end of 1 Jun 2020 (UTC), has passed")
	soon := time.Now().Add(time.Hour).Truncate(time.Second)
	must(l.Admin.ChangeSeason(ctx, id, table{"submissions_close_at": soon.Add(time.Hour)}))
	if got := must(l.Admin.Extend(ctx, id, client.Extension{Until: soon})).SubmissionsCloseAt; !got.Equal(soon) {
		t.Fatal(got)
	}
	seasontest.Refused(l.Admin.Extend(ctx, id, client.Extension{Until: time.Now().Add(-time.Millisecond)}))(t, "deadline_past", "(Europe/Oslo)")

	// So does one participant's, and the season's own takes it away.
	l.Exec("INSERT INTO participants (season_id, user_id) SELECT s.id, u.id FROM seasons s, users u WHERE u.handle = 'ada'")
	for _, until := range []time.Time{soon.AddDate(45, 0, 0), soon.Add(time.Hour), soon} {
		must(l.Admin.Extend(ctx, id, client.Extension{Until: until, Owner: "ada"}))
		if got := must(ada.Eligibility(ctx, seasontest.Game, client.SubmissionTarget{Season: id.Slug})).Deadline; !got.Equal(until) {
			t.Fatalf("got %v, want %v", got, until)
		}
	}
	if l.Count("participants WHERE close_at IS NOT NULL") > 0 {
		t.Fatal("the extension stays")
	}
}

func TestRulesChangeUntilACompetitorEnters(t *testing.T) {
	l := seasontest.Start(t, somatest.Options{})
	ctx, id := t.Context(), l.Season(t, seasontest.Game, seasontest.Brief(nil), seasontest.Duel)
	l.Settle(id, 4)
	old := l.AwaitMatches(t, id, 4)

	must(l.Admin.ChangeSeason(ctx, id, table{"rules": table{"rating": table{"prior_mu": 1000}}}))
	if rows := l.Table(id); rows[0].Mu < 990 || rows[0].Matches < 4 {
		t.Fatalf("the ratings were not folded again: %+v", rows)
	}
	must(l.Admin.ChangeSeason(ctx, id, table{
		"rules": table{"execution": table{"max_turns": 2}}, "weight_classes": []table{{"class": "large", "max_bytes": 1 << 24}},
	}))
	l.DB.Await(t, "the baselines to be admitted again", func() bool { return len(l.Table(id)) == 2 })
	for _, row := range l.Settle(id, 4) {
		if row.Class != "large" || l.Count("matches WHERE status = 'rated' AND turns > 2") > 0 {
			t.Fatalf("it counts what was played under the old rules: %+v", row)
		}
	}
	must(l.Admin.Replay(ctx, old[0].MatchID))
	l.AuditClean(id)

	ada := l.User(t, "ada")
	l.Verdict(ada, id, "broken", client.Files{Program: []byte("not a program")})
	must(l.Admin.ChangeSeason(ctx, id, table{"rules": table{"closure": table{"policy": "admin"}}}))
	l.Enter(ada, id, "first", seasontest.Rider("N"))
	seasontest.Refused(l.Admin.ChangeSeason(ctx, id, table{"rules": table{"execution": table{"max_turns": 9}}}))(t, "season_frozen", "rules.execution.max_turns")
	must(l.Admin.ChangeSeason(ctx, id, table{"rules": table{"entries": table{"cooldown_s": 3600, "max_per_user": 7}}}))
	seasontest.Refused(l.Submit(ada, id, "second", seasontest.Rider("S")))(t, "cooling_down", "(UTC)")
}

func TestOlderSettingsUndoNothing(t *testing.T) {
	l := seasontest.Start(t, somatest.Options{NoWorker: true})
	ctx := t.Context()
	first := must(l.Admin.CreateSeason(ctx, seasontest.Game, table{"name": "Course", "submissions_close_at": "2072-06-01"}))
	id, file := first.ID(), first.Season
	private := must(l.Admin.ChangeSeason(ctx, id, table{"visibility": "private"}))

	file.Description = "edited in an older tab"
	seasontest.Refused(l.Admin.SaveSeason(ctx, id, file, client.SettingsOrigin{Revision: first.Revision}))(t, "settings_changed")
	seasontest.Refused(l.Admin.SaveSeason(ctx, id, file, client.SettingsOrigin{File: true}))(t, "settings_changed", "visibility from private back to public")
	seasontest.Refused(l.Anonymous.Season(ctx, id))(t, "unknown_season")

	// A file that agrees is taken, and may then change its mind.
	agreeing := private.Season
	agreeing.Description = "edited in the file"
	must(l.Admin.SaveSeason(ctx, id, agreeing, client.SettingsOrigin{File: true}))
	must(l.Admin.SaveSeason(ctx, id, file, client.SettingsOrigin{File: true}))
	must(l.Anonymous.Season(ctx, id))

	extended := must(l.Admin.Extend(ctx, id, client.Extension{Until: file.SubmissionsCloseAt.Add(time.Hour)}))
	seasontest.Refused(l.Admin.SaveSeason(ctx, id, file, client.SettingsOrigin{File: true}))(t, "settings_changed", "submissions_close_at")
	if got := must(l.Admin.SaveSeason(ctx, id, file, client.SettingsOrigin{File: true, Revision: extended.Revision})); !got.SubmissionsCloseAt.Equal(file.SubmissionsCloseAt) {
		t.Fatal("it cannot be undone knowingly")
	}
}

func TestOnlyASeasonThatNobodyEnteredIsDeleted(t *testing.T) {
	l := seasontest.Start(t, somatest.Options{})
	ctx, ada := t.Context(), l.User(t, "ada")
	kept := l.Season(t, seasontest.Game, seasontest.Brief(nil, table{"name": "Kept"}), seasontest.Duel)
	l.Enter(ada, kept, "entered", seasontest.Rider("N"))
	seasontest.Refused(0, l.Admin.DeleteSeason(ctx, kept))(t, "season_entered")

	id := l.Season(t, seasontest.Game, seasontest.Brief(nil, seasontest.Endless), seasontest.Duel)
	l.Verdict(ada, id, "broken", client.Files{Program: []byte("not a program")})
	l.AwaitMatches(t, id, 10)
	seasontest.Refused(0, ada.DeleteSeason(ctx, id))(t, "forbidden")
	check(t, l.Admin.DeleteSeason(ctx, id))

	seasontest.Refused(l.Admin.Season(ctx, id))(t, "unknown_season")
	rows := must(l.DB.Pool.Query(ctx, `SELECT table_name::text FROM information_schema.columns
		WHERE table_schema = 'public' AND column_name = 'season_id' AND table_name <> 'audit_log'`))
	for _, name := range must(pgx.CollectRows(rows, pgx.RowTo[string])) {
		if n := l.Count(name + " WHERE season_id NOT IN (SELECT id FROM seasons)"); n > 0 {
			t.Errorf("%d rows of %s are left", n, name)
		}
	}
	must(l.Admin.AuditLog(ctx, client.Page{}))
	l.AwaitMatches(t, l.Season(t, seasontest.Game, seasontest.Brief(nil), seasontest.Duel), 1) // Its address is free again.
	l.Settle(kept, 4)
	l.AuditClean(kept)
}
