package season

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/db"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// BaselineSlug returns a baseline's name as it stands in addresses.
func BaselineSlug(name string) string { return naming.Slug(name, "") }

// baseline returns the season's baseline of that slug, unless it was rejected.
func (t *Tx) baseline(ctx context.Context, slug string) (db.Version, bool, error) {
	rows, err := t.db.Baselines(ctx, t.ID)
	i := slices.IndexFunc(rows, func(row db.BaselinesRow) bool {
		return BaselineSlug(row.Name) == slug && row.Version.Status != ladder.Rejected && row.Version.Status != ladder.Disqualified
	})
	if i < 0 {
		return db.Version{}, false, err
	}
	return rows[i].Version, true, nil
}

// addBaseline sends an entry of the organiser's to admission, and with enabled on into play.
func (t *Tx) addBaseline(ctx context.Context, name string, entry Entry, enabled bool) (db.Version, error) {
	name, err := CleanName(name)
	if err != nil {
		return db.Version{}, err
	}
	slug := BaselineSlug(name)
	if slug == "" {
		return db.Version{}, web.Invalid("name_invalid", "a baseline's name needs at least one of a-z or 0-9")
	}
	if err := t.requireLive(); err != nil {
		return db.Version{}, err
	}
	switch _, taken, err := t.baseline(ctx, slug); {
	case err != nil:
		return db.Version{}, err
	case taken:
		return db.Version{}, web.Conflict("baseline_exists", "the season has a baseline %s already", slug)
	}
	owner, err := t.db.EnsureBaselineOwner(ctx, "baseline-"+slug)
	if errors.Is(err, pgx.ErrNoRows) {
		return db.Version{}, web.Conflict("baseline_exists", "a user has the handle baseline-%s", slug)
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

// ToggleBaseline puts a baseline in or out of play.
func (t *Tx) ToggleBaseline(ctx context.Context, slug string, enabled bool) (db.Version, error) {
	v, found, err := t.baseline(ctx, slug)
	if err == nil && !found {
		err = web.NotFound("baseline")
	}
	if err == nil {
		err = t.requireLive()
	}
	if err != nil {
		return v, err
	}
	switch {
	case v.Status == ladder.Testing:
		v.Enabling = enabled
		err = t.saveVersion(ctx, v)
	case enabled && v.Status == ladder.Disabled:
		err = t.play(ctx, v, ladder.Enable, nil, 0)
	case !enabled && v.Status == ladder.Active:
		err = t.remove(ctx, v, ladder.Disable, "BASELINE_DISABLED")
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
			return added, web.Invalid("not_shipped", "the cartridge ships no board %q; it has: %s", id, strings.Join(Shipped(bundle).Boards, ", "))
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
			return added, web.Invalid("not_shipped", "the cartridge ships no baseline %q; it has: %s", name, strings.Join(bundle.Baselines(), ", "))
		}
		if _, has, err := t.baseline(ctx, BaselineSlug(name)); err != nil {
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
