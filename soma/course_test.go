package soma_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/seasonlog"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/storetest"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma/audit"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/somatest"
)

func TestInvitationsAndDeletion(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), startCourse(t)
	teacher := c.as("s")
	must(c.as("x").CreateTeam(ctx, client.NewTeam{Handle: "reds"}))

	refused(t, failure(teacher.Invite(ctx, c.season, []byte("handle\nann\nnot a handle\n"))), "handle_invalid")
	refused(t, failure(c.Admin.User(ctx, "ann")), "unknown_user")

	list := []byte("handle,participant_id,name,team\nann,s1,Ann Lee,reds\nben,s2,,Reds\na,s3,,\n")
	people := must(teacher.Invite(ctx, c.season, list))
	equal(t, "the row that names an account that exists", []string{people[0].Handle, people[0].Existing}, []string{"a-2", "a"})
	equal(t, "whether a stranger's team was kept out of it", strings.HasPrefix(people[1].Team, "reds-") && people[1].Team == people[2].Team, true)
	equal(t, "the name that outsiders see", must(c.Anonymous.Profile(ctx, "ann")).DisplayName, "")

	ann := holding(c.Ladder, must(c.Anonymous.RedeemLink(ctx, tokenIn(people[1].InvitationURL), somatest.Password)).Token)
	equal(t, "whom she submits for", must(ann.Eligibility(ctx, "cycles", client.SubmissionTarget{})).Owner, people[1].Team)
	refused(t, failure(ann.AddMember(ctx, people[1].Team, "x")), "forbidden")
	again := must(teacher.Invite(ctx, c.season, list))
	equal(t, "who gets a link the second time", []bool{again[1].InvitationURL != "", again[2].InvitationURL != ""}, []bool{false, true})

	must(c.Admin.ChangeUser(ctx, "ben", client.UserChange{Role: "admin"}))
	refused(t, failure(c.Anonymous.RedeemLink(ctx, tokenIn(again[2].InvitationURL), somatest.Password)), "unknown_link")
	equal(t, "a link to an admin", must(teacher.Invite(ctx, c.season, list))[2].InvitationURL, "")

	must(0, c.as("c").DeleteMe(ctx))
	refused(t, failure(c.as("c").Me(ctx)), "session_revoked")
	c.DB.Await(t, "the entry to leave", func() bool { return must(c.Admin.Version(ctx, c.version.VersionID)).Status == "withdrawn" })
	equal(t, "whether its results lost the name", strings.HasPrefix(must(c.Admin.Version(ctx, c.version.VersionID)).Owner, "deleted-"), true)
	equal(t, "models of the handle's next holder", len(must(c.User(t, "c").MyModels(ctx))), 0)
}

func TestBackupRestoreAndAuditAgree(t *testing.T) {
	t.Parallel()
	ctx, c := t.Context(), startCourse(t)
	var during, after bytes.Buffer
	must(store.WriteBackup(ctx, c.DB.Pool, &during)) // with matches in flight
	must(c.Admin.CloseSeason(ctx, c.season))
	c.DB.Await(t, "the close", func() bool { return must(c.Admin.Season(ctx, c.season)).State == "closed" })
	must(store.WriteBackup(ctx, c.DB.Pool, &after))

	restore := func(db storetest.Database, backup []byte) error {
		return failure(store.Restore(ctx, db.Pool, bytes.NewReader(backup), int64(len(backup))))
	}
	serve := func(backup []byte) *somatest.Ladder {
		db, damaged := storetest.Empty(t), bytes.Clone(backup)
		damaged[len(damaged)/2] ^= 1
		if restore(db, damaged) == nil || restore(db, backup[:len(backup)-100]) == nil {
			t.Error("a damaged backup was restored")
		}
		must(0, restore(db, backup))
		if err := restore(db, backup); err == nil || !strings.Contains(err.Error(), "not empty") {
			t.Errorf("restoring over a ladder: %v", err)
		}
		return somatest.Start(t, somatest.Options{DB: db})
	}
	box := must(sandbox.New(config.Sandbox{CacheDir: testenv.CacheDir()}))
	defer box.Close()
	check := func(server *client.Client) seasonlog.Audit {
		report := must(audit.Season(ctx, server, c.season, audit.Options{Sandbox: box}))
		if len(report.Findings) > 0 || report.Replays < 2 {
			t.Errorf("the audit: %+v", report)
		}
		return report
	}

	copied := holding(serve(after.Bytes()), c.tokens["a"])
	equal(t, "the audits", check(copied), check(c.Admin))
	equal(t, "the audit logs", must(copied.SeasonAuditLog(ctx, c.season, client.Page{})), must(c.Admin.SeasonAuditLog(ctx, c.season, client.Page{})))

	resumed := serve(during.Bytes())
	// So small a season settles in a second or two, perhaps before its backup, and then only the fill pairs it.
	more := must(resumed.Admin.Season(ctx, c.season)).MatchesPlayed + 2
	must(resumed.Admin.ChangeSeason(ctx, c.season, map[string]any{"fill": map[string]any{"enabled": true, "games": more + 10}}))
	resumed.AwaitMatches(t, c.season, int(more))
	check(resumed.Admin)
}
