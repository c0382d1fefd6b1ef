package settings

import (
	"context"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
)

// PatchRuntime moves a season's scripts of one kind to an accepted build. Their
// matches that are not yet counted are cancelled, and their admissions begin again.
func PatchRuntime(ctx context.Context, t *season.Tx, build db.Runtime, reason string) error {
	if err := t.RequireLive(); err != nil {
		return err
	}
	pinned, err := t.DB.SeasonRuntimes(ctx, []uuid.UUID{t.ID})
	previous, _ := lo.Find(pinned, func(p db.SeasonRuntimesRow) bool { return p.Kind == build.Kind })
	if err != nil || previous.Digest == build.Digest {
		return err
	}
	if err := t.DB.LeaveSeasonRuntime(ctx, t.ID, build.Kind); err != nil {
		return err
	}
	if err := t.DB.PinSeasonRuntime(ctx, t.ID, build.Kind, build.Digest); err != nil {
		return err
	}
	if err := t.DB.CancelMatchesOnRuntime(ctx, t.ID, build.Kind); err != nil {
		return err
	}
	if err := checkAgain(ctx, t, build.Kind); err != nil {
		return err
	}
	return t.Audit(ctx, "season.patch_runtime", build.Digest, map[string]any{
		"changes": []auditlog.Change{{Field: build.Kind, From: previous.Digest, To: build.Digest}}, "reason": reason,
	})
}

// checkAgain orders anew the admissions of a kind that are under way.
func checkAgain(ctx context.Context, t *season.Tx, kind string) error {
	waiting, err := t.VersionsIn(ctx, lifecycle.Testing)
	waiting = lo.Filter(waiting, func(v db.Version, _ int) bool { return v.Kind == kind })
	return season.Each(waiting, err, func(v db.Version) error {
		if err := t.DB.DropChecksOf(ctx, v.ID); err != nil {
			return err
		}
		return queue.OrderAdmission(ctx, t, v)
	})
}
