package settings

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
	"github.com/rung-ladder/rung/soma/internal/season/rating"
)

// Revision names a season's settings. It changes whenever they do.
func Revision(spec ladder.Season) string {
	encoded, _ := json.Marshal(spec) // They were stored as JSON.
	return strings.TrimPrefix(digest.Of(encoded), "sha256:")[:16]
}

// Change lays settings over the season's own or, with replace, over the default.
func Change(ctx context.Context, t *season.Tx, settings map[string]any, replace bool, origin client.SettingsOrigin) error {
	if origin.Revision != "" && origin.Revision != Revision(t.Spec) {
		return refusal.Conflict.New("settings_changed", "the settings have changed since you opened them, so nothing was saved; load them again, and repeat your edit")
	}
	spec, err := laid(t, settings, replace)
	if err != nil {
		return err
	}
	if origin.File {
		if err := takeFile(ctx, t, spec, origin.Revision != ""); err != nil {
			return err
		}
	}
	old := t.Spec
	if len(auditlog.Changes(old, spec)) == 0 {
		return nil
	}
	if err := checkChange(ctx, t, spec); err != nil {
		return err
	}
	t.Spec, t.RosterChanged = spec, t.ClosedAt == nil
	if err := queue.PinRuntimes(ctx, t.DB, t.ID, spec.Rules.Entries.Kinds...); err != nil {
		return err
	}
	if err := adjustTo(ctx, t, old); err != nil {
		return err
	}
	return t.Audit(ctx, "season.change", t.Slug, auditlog.Changed(old, spec))
}

func laid(t *season.Tx, settings map[string]any, replace bool) (ladder.Season, error) {
	base := t.Spec
	if replace {
		base = ladder.DefaultSeason()
		base.WeightClasses = t.Spec.WeightClasses
		base.Rules.Entries.Kinds = t.Rules().Entries.DefaultKinds()
	}
	opens := t.Spec.SubmissionsOpenAt
	if t.Now.Before(opens) {
		opens = t.Now.UTC().Truncate(time.Second)
	}
	spec, err := lay(base, settings, opens)
	if err == nil && spec.Slug != "" && spec.Slug != t.Slug {
		err = frozen("slug", "it is "+t.Slug+", and never changes")
	}
	spec.Slug = "" // The row has it.
	return spec, err
}

// takeFile records what a file says. Unless its sender knows the present settings,
// it refuses a file that still has the old value of something changed since.
func takeFile(ctx context.Context, t *season.Tx, spec ladder.Season, knowing bool) error {
	last, err := season.DecodeSpec(t.DB.SeasonFile(ctx, t.ID))
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	var undone []string
	if err == nil && !knowing {
		edited := auditlog.Changes(last, spec)
		for _, change := range auditlog.Changes(t.Spec, spec) {
			if !slices.ContainsFunc(edited, func(e auditlog.Change) bool { return e.Field == change.Field }) {
				from, to := cmp.Or(change.From, "nothing"), cmp.Or(change.To, "nothing")
				undone = append(undone, fmt.Sprintf("%s from %v back to %v", change.Field, from, to))
			}
		}
	}
	if undone != nil {
		return refusal.Conflict.New("settings_changed", "the season has changed since its file was last applied, and the file would set %s; "+
			"put the change in the file, or undo it with --force", strings.Join(undone, ", and "))
	}
	stored, err := json.Marshal(spec)
	if err != nil {
		return err
	}
	return t.DB.SaveSeasonFile(ctx, t.ID, stored)
}

func frozen(key, why string) error { return refusal.Conflict.New("season_frozen", "%s: %s", key, why) }

// deciding returns the settings that results depend on, which competitors have relied on.
func deciding(spec ladder.Season) ladder.Season {
	return ladder.Season{SubmissionsOpenAt: spec.SubmissionsOpenAt, Rules: spec.Rules.Deciding(), WeightClasses: spec.WeightClasses}
}

func checkChange(ctx context.Context, t *season.Tx, spec ladder.Season) error {
	if spec.Name != t.Spec.Name {
		return frozen("name", "it never changes")
	}
	if changes := auditlog.Changes(deciding(t.Spec), deciding(spec)); len(changes) > 0 {
		switch entered, err := t.DB.CompetitorEntered(ctx, t.ID); {
		case err != nil:
			return err
		case t.ClosedAt != nil:
			return frozen(changes[0].Field, "the season has closed")
		case entered:
			return frozen(changes[0].Field, "it decides results, and so is fixed now that a competitor has entered")
		}
		if err := t.RequireExtendable(ctx); err != nil {
			return err
		}
	}
	return checkDeadline(ctx, t, t.Spec.SubmissionsCloseAt, spec.SubmissionsCloseAt)
}

// adjustTo brings what the baselines have played in line with rules that differ from old.
func adjustTo(ctx context.Context, t *season.Tx, old ladder.Season) error {
	terms := func(s ladder.Season) []any {
		r := s.Rules.Deciding()
		return []any{s.WeightClasses, r.Entries, r.Classes, r.Graph, r.Execution, r.Pairing.ForfeitStrikes}
	}
	if !reflect.DeepEqual(terms(old), terms(t.Spec)) {
		if err := startOver(ctx, t); err != nil {
			return err
		}
	}
	if old.Rules.Rating == t.Rules().Rating {
		return nil
	}
	return rating.Refold(ctx, t, 1)
}

// PatchEngine moves the season to another engine of its game, which checks the boards in play anew.
func PatchEngine(ctx context.Context, t *season.Tx, patch client.EnginePatch) error {
	if err := t.RequireLive(); err != nil {
		return err
	}
	engine, err := t.DB.AcceptedCartridge(ctx, patch.EngineDigest)
	if err != nil {
		return store.OrUnknown(err, "cartridge")
	}
	if engine.Game != t.Game {
		return refusal.Conflict.New("engine_mismatch", "that engine is of %s, not of %s", engine.Game, t.Game)
	}
	previous := t.EngineDigest
	t.EngineDigest = patch.EngineDigest
	if err := queue.Cancel(ctx, t, queue.Cancellation{Reason: "ENGINE_RETIRED", Statuses: queue.Unrated, Kinds: queue.EveryKind}); err != nil {
		return err
	}
	boards, err := t.DB.Boards(ctx, false, t.ID)
	boards = slices.DeleteFunc(boards, func(b db.BoardsRow) bool { return !b.Enabled && b.Status != lifecycle.Checking })
	if err := season.Each(boards, err, func(b db.BoardsRow) error { return queue.OrderBoardCheck(ctx, t, b.ID) }); err != nil {
		return err
	}
	count := 0
	if patch.Void {
		matches, err := t.DB.MatchesOfOtherEngines(ctx, t.ID, t.EngineDigest)
		if err != nil {
			return err
		}
		if count, err = rating.Void(ctx, t, matches, patch.Reason); err != nil {
			return err
		}
	}
	return t.Audit(ctx, "season.patch_engine", t.EngineDigest, map[string]any{
		"changes": []auditlog.Change{{Field: "engine", From: previous, To: t.EngineDigest}}, "voided": count, "reason": patch.Reason,
	})
}
