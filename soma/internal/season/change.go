package season

import (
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
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/client"
)

// Revision names a season's settings. It changes whenever they do.
func Revision(spec ladder.Season) string {
	encoded, _ := json.Marshal(spec) // They were stored as JSON.
	return strings.TrimPrefix(digest.Of(encoded), "sha256:")[:16]
}

// Change lays settings over the season's own or, with replace, over the default.
func (t *Tx) Change(ctx context.Context, settings map[string]any, replace bool, origin client.SettingsOrigin) error {
	if origin.Revision != "" && origin.Revision != Revision(t.Spec) {
		return refusal.Conflict.New("settings_changed", "the settings have changed since you opened them, so nothing was saved; load them again, and repeat your edit")
	}
	spec, err := t.laid(settings, replace)
	if err != nil {
		return err
	}
	if origin.File {
		if err := t.takeFile(ctx, spec, origin.Revision != ""); err != nil {
			return err
		}
	}
	old := t.Spec
	if len(auditlog.Changes(old, spec)) == 0 {
		return nil
	}
	if err := t.checkChange(ctx, spec); err != nil {
		return err
	}
	t.Spec, t.rosterChanged = spec, t.ClosedAt == nil
	if err := t.adjustTo(ctx, old); err != nil {
		return err
	}
	return t.audit(ctx, "season.change", t.Slug, auditlog.Changed(old, spec))
}

func (t *Tx) laid(settings map[string]any, replace bool) (ladder.Season, error) {
	base := t.Spec
	if replace {
		base = ladder.DefaultSeason()
		base.WeightClasses = t.Spec.WeightClasses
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
func (t *Tx) takeFile(ctx context.Context, spec ladder.Season, knowing bool) error {
	last, err := decodeSpec(t.db.SeasonFile(ctx, t.ID))
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	var undone []string
	if err == nil && !knowing {
		edited := auditlog.Changes(last, spec)
		for _, change := range auditlog.Changes(t.Spec, spec) {
			if !slices.ContainsFunc(edited, func(e auditlog.Change) bool { return e.Field == change.Field }) {
				undone = append(undone, fmt.Sprintf("%s from %s back to %s", change.Field, shown(change.From), shown(change.To)))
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
	return t.db.SaveSeasonFile(ctx, t.ID, stored)
}

func shown(value any) string {
	if value == nil {
		return "nothing"
	}
	return fmt.Sprint(value)
}

func frozen(key, why string) error { return refusal.Conflict.New("season_frozen", "%s: %s", key, why) }

// deciding returns the settings that results depend on, which competitors have relied on.
func deciding(spec ladder.Season) ladder.Season {
	return ladder.Season{SubmissionsOpenAt: spec.SubmissionsOpenAt, Rules: spec.Rules.Deciding(), WeightClasses: spec.WeightClasses}
}

func (t *Tx) checkChange(ctx context.Context, spec ladder.Season) error {
	if spec.Name != t.Spec.Name {
		return frozen("name", "it never changes")
	}
	if changes := auditlog.Changes(deciding(t.Spec), deciding(spec)); len(changes) > 0 {
		switch entered, err := t.db.CompetitorEntered(ctx, t.ID); {
		case err != nil:
			return err
		case t.ClosedAt != nil:
			return frozen(changes[0].Field, "the season has closed")
		case entered:
			return frozen(changes[0].Field, "it decides results, and so is fixed now that a competitor has entered")
		}
		if err := t.requireExtendable(ctx); err != nil {
			return err
		}
	}
	return t.checkDeadline(ctx, t.Spec.SubmissionsCloseAt, spec.SubmissionsCloseAt)
}

// adjustTo brings what the baselines have played in line with rules that differ from old.
func (t *Tx) adjustTo(ctx context.Context, old ladder.Season) error {
	terms := func(s ladder.Season) []any {
		r := s.Rules.Deciding()
		return []any{s.WeightClasses, r.Entries, r.Classes, r.Graph, r.Execution, r.Pairing.ForfeitStrikes}
	}
	if !reflect.DeepEqual(terms(old), terms(t.Spec)) {
		if err := t.startOver(ctx); err != nil {
			return err
		}
	}
	if old.Rules.Rating == t.rules().Rating {
		return nil
	}
	return t.refold(ctx, 1)
}
