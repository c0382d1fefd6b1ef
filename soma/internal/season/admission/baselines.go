package admission

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
)

// baselinePrefix and a baseline's slug make the handle of its owner, which is how the slug is kept.
const baselinePrefix = "baseline-"

// BaselineSlug returns the address of the baseline whose owner has that handle.
func BaselineSlug(owner string) string { return strings.TrimPrefix(owner, baselinePrefix) }

// baselinesOf lists the season's baselines, without those that were rejected.
func baselinesOf(ctx context.Context, t *season.Tx) ([]db.BaselinesRow, error) {
	rows, err := t.DB.Baselines(ctx, t.ID)
	return slices.DeleteFunc(rows, func(row db.BaselinesRow) bool {
		return row.Version.Status == lifecycle.Rejected || row.Version.Status == lifecycle.Disqualified
	}), err
}

// FindBaseline returns the season's baseline that has that slug, or else that name.
func FindBaseline(ctx context.Context, t *season.Tx, word string) (db.Version, bool, error) {
	rows, err := baselinesOf(ctx, t)
	for _, is := range []func(db.BaselinesRow) bool{
		func(row db.BaselinesRow) bool { return BaselineSlug(row.Handle) == word },
		func(row db.BaselinesRow) bool { return naming.Same(row.Name, word) },
		func(row db.BaselinesRow) bool { return BaselineSlug(row.Handle) == naming.Slug(word, "") },
	} {
		if i := slices.IndexFunc(rows, is); i >= 0 {
			return rows[i].Version, true, nil
		}
	}
	return db.Version{}, false, err
}

// newBaselineSlug derives an address that no other baseline of the season has.
func newBaselineSlug(ctx context.Context, t *season.Tx, name string) (string, error) {
	rows, err := baselinesOf(ctx, t)
	if slices.ContainsFunc(rows, func(row db.BaselinesRow) bool { return naming.Same(row.Name, name) }) {
		return "", refusal.Conflict.New("baseline_exists", "the season has a baseline %q already", name)
	}
	return naming.Free(naming.Slug(name, "unnamed"), func(slug string) bool {
		return slices.ContainsFunc(rows, func(row db.BaselinesRow) bool { return BaselineSlug(row.Handle) == slug })
	}), err
}

// AddBaseline sends an entry of the organiser's to admission, and with enabled on into play.
func AddBaseline(ctx context.Context, t *season.Tx, name string, entry Entry, enabled bool) (db.Version, error) {
	name, err := roster.CleanName(name)
	if err != nil {
		return db.Version{}, err
	}
	if err := t.RequireLive(); err != nil {
		return db.Version{}, err
	}
	slug, err := newBaselineSlug(ctx, t, name)
	if err != nil {
		return db.Version{}, err
	}
	owner, err := t.DB.EnsureBaselineOwner(ctx, baselinePrefix+slug)
	if errors.Is(err, pgx.ErrNoRows) {
		return db.Version{}, refusal.Conflict.New("baseline_exists", "a user has the handle baseline-%s", slug)
	}
	if err != nil {
		return db.Version{}, err
	}
	model, err := roster.EnsureModel(ctx, t, owner, name)
	if err != nil {
		return db.Version{}, err
	}
	version, err := insertVersion(ctx, t, model, entry, db.InsertVersionParams{Baseline: true, Enabling: enabled, SubmittedAt: t.Now})
	if err != nil {
		return version, err
	}
	return version, t.Audit(ctx, "baseline.upload", slug, map[string]any{"enabled": enabled, "weights_hash": version.Fingerprint})
}

// ToggleBaseline puts a baseline in or out of play, by its slug or its name.
func ToggleBaseline(ctx context.Context, t *season.Tx, slug string, enabled bool) (db.Version, error) {
	v, found, err := FindBaseline(ctx, t, slug)
	if !found {
		return v, cmp.Or(err, refusal.Unknown("baseline"))
	}
	if err := t.RequireLive(); err != nil {
		return v, err
	}
	switch {
	case v.Status == lifecycle.Testing:
		v.Enabling = enabled
		err = roster.SaveVersion(ctx, t, v)
	case enabled && v.Status == lifecycle.Disabled:
		err = roster.Play(ctx, t, v, lifecycle.Enable, nil, 0)
	case !enabled && v.Status == lifecycle.Active:
		err = roster.Remove(ctx, t, v, lifecycle.Disable, "BASELINE_DISABLED")
	default:
		return v, nil
	}
	if err != nil {
		return v, err
	}
	return v, t.Audit(ctx, map[bool]string{true: "baseline.enable", false: "baseline.disable"}[enabled], slug, nil)
}

// UploadBaseline stores an entry that one of the season's admins sent, and makes it a baseline.
func UploadBaseline(ctx context.Context, s *season.Service, in season.Season, admin uuid.UUID, name string, entry Entry, enabled bool) (v db.Version, err error) {
	anyKind := ladder.Season{WeightClasses: in.Spec.WeightClasses}
	anyKind.Rules.Entries.Kinds = []string{entry.Kind}
	if err := entry.checkFit(anyKind); err != nil {
		return v, err
	}
	if err := Keep(ctx, s, admin.String(), entry); err != nil {
		return v, err
	}
	return season.EditFor(ctx, s, admin, in.ID, func(t *season.Tx) (db.Version, error) {
		return AddBaseline(ctx, t, name, entry, enabled)
	})
}
