package season

import (
	"context"
	"crypto/rand"
	"reflect"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/internal/db"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func invalidSeason(err error) error {
	return web.Invalid("invalid_season", "%s", strings.ReplaceAll(err.Error(), "\n", "; "))
}

// Create opens a season on its game's active engine. Settings are the keys that
// differ from the default, in which the weight classes are the previous season's.
func (s *Service) Create(ctx context.Context, game string, settings map[string]any) (row db.Season, err error) {
	defer s.wake()
	err = pgx.BeginFunc(ctx, s.pool, func(conn pgx.Tx) error {
		q := db.New(conn)
		found, err := q.Game(ctx, game)
		if err != nil {
			return web.OrNotFound(err, "game")
		}
		spec := ladder.DefaultSeason()
		earlier, err := q.Seasons(ctx, game, true, nil)
		if err != nil {
			return err
		}
		if len(earlier) > 0 {
			spec.WeightClasses = earlier[0].Spec.WeightClasses
		}
		if spec, err = lay(spec, settings, time.Now().UTC().Truncate(time.Second)); err != nil {
			return err
		}
		slug, err := newSlug(spec, earlier)
		if err != nil {
			return err
		}
		spec.Slug = "" // The row has it.
		row, err = q.InsertSeason(ctx, db.InsertSeasonParams{
			ID: newID(), Game: game, Slug: slug, Name: spec.Name, EngineDigest: found.ActiveEngineDigest, Spec: spec,
			Visibility: spec.Visibility, Entry: spec.Entry, RetentionDays: spec.Rules.Replays.RetentionDays,
			SubmissionsOpenAt: spec.SubmissionsOpenAt, SubmissionsCloseAt: spec.SubmissionsCloseAt, Secret: []byte(rand.Text()),
		})
		if store.Violates(err, "seasons_game_slug_key") {
			return web.Conflict("season_exists", "%s has a season %s already", game, slug)
		}
		if err != nil {
			return err
		}
		return web.Audit(ctx, conn, "season.create", row.ID, row.Slug, spec)
	})
	return row, err
}

// lay puts settings over base, with opens for a window that has no start.
func lay(base ladder.Season, settings map[string]any, opens time.Time) (ladder.Season, error) {
	spec, err := base.With(settings)
	if err != nil {
		return spec, invalidSeason(err)
	}
	if spec.SubmissionsOpenAt.IsZero() {
		spec.SubmissionsOpenAt = opens
	}
	if err := spec.Validate(); err != nil {
		return spec, invalidSeason(err)
	}
	return spec, nil
}

// Change lays settings over the season's own or, with replace, over the default.
func (t *Tx) Change(ctx context.Context, settings map[string]any, replace bool) error {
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
	if err != nil {
		return err
	}
	if spec.Slug != "" && spec.Slug != t.Slug {
		return web.Conflict("season_frozen", "slug: it is %s, and never changes", t.Slug)
	}
	spec.Slug = "" // The row has it.
	if err := t.checkChange(ctx, spec); err != nil {
		return err
	}
	t.Spec, t.rosterChanged = spec, t.ClosedAt == nil
	return web.Audit(ctx, t.conn, "season.change", t.ID, t.Slug, settings)
}

// checkChange refuses to change what competitors have relied on.
func (t *Tx) checkChange(ctx context.Context, spec ladder.Season) error {
	old := t.Spec
	frozen := func(key, why string) error { return web.Conflict("season_frozen", "%s: %s", key, why) }
	const opened = "it is fixed once the season has opened"
	if spec.Name != old.Name {
		return frozen("name", "it never changes")
	}
	if State(t.Season, t.Now) == "scheduled" && t.LogSeq == 0 {
		return nil
	}
	if key := changedBlock(old.Rules, spec.Rules); key != "" && (State(t.Season, t.Now) != "scheduled" || key == "rules.rating") {
		return frozen(key, opened)
	}
	switch {
	case State(t.Season, t.Now) == "scheduled":
		return nil
	case !reflect.DeepEqual(spec.WeightClasses, old.WeightClasses):
		return frozen("weight_classes", opened)
	case !spec.SubmissionsOpenAt.Equal(old.SubmissionsOpenAt):
		return frozen("submissions_open_at", opened)
	case spec.SubmissionsCloseAt.Before(old.SubmissionsCloseAt):
		return frozen("submissions_close_at", "it is "+old.SubmissionsCloseAt.Format(time.RFC3339)+", and can only move later")
	case spec.SubmissionsCloseAt.After(old.SubmissionsCloseAt):
		return t.requireExtendable(ctx)
	}
	return nil
}

// changedBlock names a rule block that differs, rating first. What is kept and
// what is published decide no result, so they may always change.
func changedBlock(old, fresh ladder.Rules) string {
	if old.Rating != fresh.Rating {
		return "rules.rating"
	}
	fresh.Replays, fresh.Entries.PublishAfterClose = old.Replays, old.Entries.PublishAfterClose
	a, b := reflect.ValueOf(old), reflect.ValueOf(fresh)
	for i := range a.NumField() {
		if !reflect.DeepEqual(a.Field(i).Interface(), b.Field(i).Interface()) {
			return "rules." + a.Type().Field(i).Tag.Get("json")
		}
	}
	return ""
}

func (t *Tx) requireExtendable(ctx context.Context) error {
	if err := t.requireLive(); err != nil {
		return err
	}
	running, _, err := t.rounds(ctx)
	if err == nil && running != nil && running.Kind == finals {
		return web.Conflict("finals_started", "the finals have begun")
	}
	return err
}

// Extend moves the deadline later: for the user or team with a handle, or with none for all.
func (t *Tx) Extend(ctx context.Context, handle string, until time.Time) error {
	if err := t.requireExtendable(ctx); err != nil {
		return err
	}
	until = until.UTC()
	if !until.After(t.Spec.SubmissionsCloseAt) || until.Year() > 9999 {
		return web.Invalid("not_later", "until must be after the season's deadline, %s", t.Spec.SubmissionsCloseAt.Format(time.RFC3339))
	}
	if handle == "" {
		t.Spec.SubmissionsCloseAt = until
		return t.audit(ctx, "season.extend", t.Slug, map[string]any{"until": until})
	}
	user, err := t.participant(ctx, handle)
	if err != nil {
		return err
	}
	if err := t.db.ExtendFor(ctx, t.ID, user.ID, &until); err != nil {
		return err
	}
	return t.audit(ctx, "season.extend", user.Handle, map[string]any{"until": until})
}

// Feature makes this the season that its game shows first.
func (t *Tx) Feature(ctx context.Context) error {
	if err := t.db.UnfeatureSeasons(ctx, t.Game); err != nil {
		return err
	}
	err := t.db.FeatureSeason(ctx, t.ID)
	if store.Violates(err, "seasons_featured") {
		return web.Conflict("try_again", "another season was featured at the same moment")
	}
	if err != nil {
		return err
	}
	return t.audit(ctx, "season.feature", t.Slug, nil)
}
