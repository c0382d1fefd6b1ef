// Package settings creates and deletes seasons, and changes what their organisers decide.
package settings

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/queue"
)

func invalidSeason(err error) error {
	return refusal.Invalid.New("invalid_season", "%s", strings.ReplaceAll(err.Error(), "\n", "; "))
}

// Create opens a season on its game's active engine. Settings are the keys that
// differ from the default, in which the weight classes are the previous season's.
func Create(ctx context.Context, s *season.Service, actor uuid.UUID, game string, settings map[string]any) (row season.Season, err error) {
	defer s.Wake()
	err = pgx.BeginFunc(ctx, s.Pool, func(conn pgx.Tx) error {
		q := db.New(conn)
		found, err := q.Game(ctx, game)
		if err != nil {
			return store.OrUnknown(err, "game")
		}
		spec := ladder.DefaultSeason()
		earlier, err := season.DecodeAll(q.Seasons(ctx, game, true, nil))
		if err != nil {
			return err
		}
		if len(earlier) > 0 {
			spec.WeightClasses = earlier[0].Spec.WeightClasses
		}
		if spec, err = lay(spec, settings, s.Clock.Now().UTC().Truncate(time.Second)); err != nil {
			return err
		}
		slug, err := newSlug(spec, earlier)
		if err != nil {
			return err
		}
		spec.Slug = "" // The row has it.
		stored, err := json.Marshal(spec)
		if err != nil {
			return err
		}
		row, err = season.Decode(q.InsertSeason(ctx, db.InsertSeasonParams{
			ID: season.NewID(), Game: game, Slug: slug, Name: spec.Name, EngineDigest: found.ActiveEngineDigest, SpecJSON: stored,
			Visibility: spec.Visibility, Entry: spec.Entry, RetentionDays: spec.Rules.Replays.RetentionDays,
			SubmissionsOpenAt: spec.SubmissionsOpenAt, SubmissionsCloseAt: spec.SubmissionsCloseAt, Secret: []byte(rand.Text()),
		}))
		if store.Violates(err, "seasons_game_slug_key") {
			return refusal.Conflict.New("season_exists", "%s has a season %s already", game, slug)
		}
		if err != nil {
			return err
		}
		if err := queue.PinRuntimes(ctx, q, row.ID, spec.Rules.Entries.Kinds...); err != nil {
			return err
		}
		if err := q.SaveSeasonFile(ctx, row.ID, stored); err != nil {
			return err
		}
		return auditlog.Write(ctx, conn, actor, "season.create", row.ID, row.Slug, spec)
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
		if deadline := spec.SubmissionsCloseAt; !deadline.IsZero() && !deadline.After(opens) {
			return spec, refusal.Invalid.New("invalid_season", "submissions_close_at: the deadline, %s, has passed", spec.ShowDeadline(deadline))
		}
	}
	if err := spec.Validate(); err != nil {
		return spec, invalidSeason(err)
	}
	return spec, nil
}

// Feature makes this the season that its game shows first.
func Feature(ctx context.Context, t *season.Tx) error {
	if err := t.DB.UnfeatureSeasons(ctx, t.Game); err != nil {
		return err
	}
	err := t.DB.FeatureSeason(ctx, t.ID)
	if store.Violates(err, "seasons_featured") {
		return refusal.Conflict.New("try_again", "another season was featured at the same moment")
	}
	if err != nil {
		return err
	}
	return t.Audit(ctx, "season.feature", t.Slug, nil)
}

// newSlug returns the address of a new season: the one that it gives, or one
// derived from its name. A season that gives none is known to its file by its
// name, which must therefore be new to the game.
func newSlug(spec ladder.Season, earlier []season.Season) (string, error) {
	if spec.Slug != "" {
		return spec.Slug, nil
	}
	for _, other := range earlier {
		if naming.Same(other.Name, spec.Name) {
			return "", refusal.Conflict.New("season_exists", "%s/%s has the name %q already; choose another name, or give a slug", other.Game, other.Slug, other.Name)
		}
	}
	return naming.Free(naming.Slug(spec.Name, "season"), func(slug string) bool {
		return slices.ContainsFunc(earlier, func(other season.Season) bool { return other.Slug == slug })
	}), nil
}
