package season

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
)

// baselinePrefix and a baseline's slug make the handle of its owner, which is how the slug is kept.
const baselinePrefix = "baseline-"

// BaselineSlug returns the address of the baseline whose owner has that handle.
func BaselineSlug(owner string) string { return strings.TrimPrefix(owner, baselinePrefix) }

// baselines lists the season's baselines, without those that were rejected.
func (t *Tx) baselines(ctx context.Context) ([]db.BaselinesRow, error) {
	rows, err := t.db.Baselines(ctx, t.ID)
	return slices.DeleteFunc(rows, func(row db.BaselinesRow) bool {
		return row.Version.Status == lifecycle.Rejected || row.Version.Status == lifecycle.Disqualified
	}), err
}

// baseline returns the season's baseline that has that slug, or else that name.
func (t *Tx) baseline(ctx context.Context, word string) (db.Version, bool, error) {
	rows, err := t.baselines(ctx)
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
func (t *Tx) newBaselineSlug(ctx context.Context, name string) (string, error) {
	rows, err := t.baselines(ctx)
	if slices.ContainsFunc(rows, func(row db.BaselinesRow) bool { return naming.Same(row.Name, name) }) {
		return "", refusal.Conflict.New("baseline_exists", "the season has a baseline %q already", name)
	}
	return naming.Free(naming.Slug(name, "unnamed"), func(slug string) bool {
		return slices.ContainsFunc(rows, func(row db.BaselinesRow) bool { return BaselineSlug(row.Handle) == slug })
	}), err
}

// addBaseline sends an entry of the organiser's to admission, and with enabled on into play.
func (t *Tx) addBaseline(ctx context.Context, name string, entry Entry, enabled bool) (db.Version, error) {
	name, err := CleanName(name)
	if err != nil {
		return db.Version{}, err
	}
	if err := t.requireLive(); err != nil {
		return db.Version{}, err
	}
	slug, err := t.newBaselineSlug(ctx, name)
	if err != nil {
		return db.Version{}, err
	}
	owner, err := t.db.EnsureBaselineOwner(ctx, baselinePrefix+slug)
	if errors.Is(err, pgx.ErrNoRows) {
		return db.Version{}, refusal.Conflict.New("baseline_exists", "a user has the handle baseline-%s", slug)
	}
	if err != nil {
		return db.Version{}, err
	}
	model, err := t.ensureModel(ctx, owner, name)
	if err != nil {
		return db.Version{}, err
	}
	version, err := t.insertVersion(ctx, model, entry, db.InsertVersionParams{Baseline: true, Enabling: enabled, SubmittedAt: t.Now})
	if err != nil {
		return version, err
	}
	return version, t.audit(ctx, "baseline.upload", slug, map[string]any{"enabled": enabled, "weights_hash": version.WeightsHash})
}

// ToggleBaseline puts a baseline in or out of play, by its slug or its name.
func (t *Tx) ToggleBaseline(ctx context.Context, slug string, enabled bool) (db.Version, error) {
	v, found, err := t.baseline(ctx, slug)
	if err == nil && !found {
		err = refusal.Unknown("baseline")
	}
	if err == nil {
		err = t.requireLive()
	}
	if err != nil {
		return v, err
	}
	switch {
	case v.Status == lifecycle.Testing:
		v.Enabling = enabled
		err = t.saveVersion(ctx, v)
	case enabled && v.Status == lifecycle.Disabled:
		err = t.play(ctx, v, lifecycle.Enable, nil, 0)
	case !enabled && v.Status == lifecycle.Active:
		err = t.remove(ctx, v, lifecycle.Disable, "BASELINE_DISABLED")
	default:
		return v, nil
	}
	if err != nil {
		return v, err
	}
	return v, t.audit(ctx, map[bool]string{true: "baseline.enable", false: "baseline.disable"}[enabled], slug, nil)
}

// AddShipped puts boards and baselines of a bundle in play. It skips those that
// the season has, and returns the others.
func (t *Tx) AddShipped(ctx context.Context, shipment Shipment, wanted client.Shipped) (added client.Shipped, err error) {
	bundle := shipment.bundle
	for _, id := range wanted.Boards {
		board, ok := bundle.Board(id)
		if !ok {
			return added, refusal.Invalid.New("not_shipped", "the cartridge ships no board %q; it has: %s", id, strings.Join(Shipped(bundle).Boards, ", "))
		}
		if _, err := t.db.Board(ctx, t.ID, id); err == nil {
			continue
		} else if !errors.Is(err, pgx.ErrNoRows) {
			return added, err
		}
		if _, err := t.AddBoard(ctx, board, client.BoardOptions{Enabled: true}); err != nil {
			return added, err
		}
		added.Boards = append(added.Boards, id)
	}
	for _, name := range wanted.Baselines {
		entry, ok := shipment.baselines[name]
		if !ok {
			return added, refusal.Invalid.New("not_shipped", "the cartridge ships no baseline %q; it has: %s", name, strings.Join(bundle.Baselines(), ", "))
		}
		if _, has, err := t.baseline(ctx, name); err != nil {
			return added, err
		} else if has {
			continue
		}
		if _, err := t.addBaseline(ctx, name, entry, true); err != nil {
			return added, err
		}
		added.Baselines = append(added.Baselines, name)
	}
	return added, nil
}

// Shipped lists the boards and baselines inside a bundle.
func Shipped(bundle *cartridge.Bundle) client.Shipped {
	shipped := client.Shipped{Baselines: bundle.Baselines()}
	for _, board := range bundle.Boards() {
		shipped.Boards = append(shipped.Boards, board.ID)
	}
	return shipped
}
