package admission_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/soma/internal/season/seasontest"
)

func wantStatus(b *seasontest.Bench, id uuid.UUID, status lifecycle.VersionStatus, code string) {
	b.T.Helper()
	if v := b.Version(id); v.Status != status || v.RejectCode != code {
		b.T.Fatalf("the version is %s %s (%s), want %s %s", v.Status, v.RejectCode, v.RejectDetail, status, code)
	}
}

func TestATrialPromotesWhateverItsRankAndIsThenListed(t *testing.T) {
	b := seasontest.NewBench(t, nil)
	first := b.Enter("ada")
	v := must(b.Submit("ada", "bot"))
	wantStatus(b, v.ID, lifecycle.Testing, "")
	trial := b.Admit(v)
	wantStatus(b, v.ID, lifecycle.Verified, "")
	wantStatus(b, first, lifecycle.Active, "")

	b.Finish(trial, 1)
	b.Step()
	wantStatus(b, v.ID, lifecycle.Active, "")
	wantStatus(b, first, lifecycle.Superseded, "")
	if !slices.Contains(b.IDs("SELECT id FROM matches WHERE listed"), trial) || b.Season().MatchesPlayed != 0 {
		t.Error("the trial is not listed, or was counted as a ladder match")
	}
}

func TestAForfeitedTrialRejectsAndStaysUnlisted(t *testing.T) {
	b := seasontest.NewBench(t, nil)
	v := must(b.Submit("ada", "bot"))
	trial := b.Admit(v)
	b.Finish(trial, 0)
	b.Exec("UPDATE match_seats SET forfeited = true WHERE seat = 0")
	b.Step()
	wantStatus(b, v.ID, lifecycle.Rejected, "FORFEIT")
	if listed := b.IDs("SELECT id FROM matches WHERE listed"); len(listed) > 0 {
		t.Errorf("%v is listed", listed)
	}
}

func TestOnlyAnEntrysOwnFaultCostsQuota(t *testing.T) {
	b := seasontest.NewBench(t, table{"entries": table{"versions_max_per_user": 1}, "pairing": table{"trials_max": 2}})
	unanswered := must(b.Submit("ada", "bot"))
	b.Exec("UPDATE checks SET status = 'failed' WHERE subject_id = $1", unanswered.ID)
	b.Step()
	wantStatus(b, unanswered.ID, lifecycle.Rejected, "TIMED_OUT")

	unplayed := must(b.Submit("ada", "bot"))
	b.Admit(unplayed)
	for range 2 {
		wantStatus(b, unplayed.ID, lifecycle.Verified, "")
		b.Exec("UPDATE matches SET status = 'failed' WHERE status = 'pending'")
		b.Step()
	}
	wantStatus(b, unplayed.ID, lifecycle.Rejected, "UNPLAYABLE")

	// This is a report as earlier releases stored it.
	broken := must(b.Submit("ada", "bot"))
	b.Exec(`UPDATE checks SET status = 'reported', report = $2 WHERE subject_id = $1`, broken.ID,
		`{"entry": {"kind": "program", "size_bytes": 9, "failure": {"code": "PROGRAM_FAILED", "detail": "case 0: it trapped"}}}`)
	b.Step()
	wantStatus(b, broken.ID, lifecycle.Rejected, "PROGRAM_FAILED")
	_, err := b.Submit("ada", "bot")
	b.WantRefusal(err, "too_many_versions")
}

func TestWhatTheDoorRefusesIsNotStored(t *testing.T) {
	b := seasontest.NewBench(t, table{"classes": table{"allow": []string{"nano"}}})
	must(b.Submit("ada", "bot"))
	for code, model := range map[string]string{"version_in_flight": "bot", "name_required": " ", "CLASS_NOT_OFFERED": "heavy"} {
		program := bytes.Repeat([]byte(code), 10_000)
		_, err := b.SubmitFile("ada", model, program)
		b.WantRefusal(err, code)
		if must(b.Seasons.Blobs.Hold(t.Context(), blobs.FileOf(program).Digest)) {
			t.Errorf("what was refused as %s is stored", code)
		}
	}
}

func TestACopyIsRefusedAndAuditedUnderItsSender(t *testing.T) {
	b := seasontest.NewBench(t, table{"unique_weights": table{}})
	must(b.SubmitFile("ada", "bot", []byte("original")))
	_, err := b.SubmitFile("bob", "bot", []byte("original"))
	b.WantRefusal(err, "weights_already_entered")
	if len(b.IDs("SELECT u.id FROM audit_log a JOIN users u ON u.id = a.actor_id WHERE action = 'entry.copy' AND handle = 'bob'")) != 1 {
		t.Error("the audit log does not name bob")
	}
}
