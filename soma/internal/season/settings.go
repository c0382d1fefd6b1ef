package season

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/ladder"
)

func invalidSeason(err error) error {
	return refusal.Invalid.New("invalid_season", "%s", strings.ReplaceAll(err.Error(), "\n", "; "))
}

// Create opens a season on its game's active engine. Settings are the keys that
// differ from the default, in which the weight classes are the previous season's.
func (s *Service) Create(ctx context.Context, actor uuid.UUID, game string, settings map[string]any) (row Season, err error) {
	defer s.wake()
	err = pgx.BeginFunc(ctx, s.pool, func(conn pgx.Tx) error {
		q := db.New(conn)
		found, err := q.Game(ctx, game)
		if err != nil {
			return store.OrUnknown(err, "game")
		}
		spec := ladder.DefaultSeason()
		earlier, err := DecodeAll(q.Seasons(ctx, game, true, nil))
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
		row, err = Decode(q.InsertSeason(ctx, db.InsertSeasonParams{
			ID: newID(), Game: game, Slug: slug, Name: spec.Name, EngineDigest: found.ActiveEngineDigest, SpecJSON: stored,
			Visibility: spec.Visibility, Entry: spec.Entry, RetentionDays: spec.Rules.Replays.RetentionDays,
			SubmissionsOpenAt: spec.SubmissionsOpenAt, SubmissionsCloseAt: spec.SubmissionsCloseAt, Secret: []byte(rand.Text()),
		}))
		if store.Violates(err, "seasons_game_slug_key") {
			return refusal.Conflict.New("season_exists", "%s has a season %s already", game, slug)
		}
		if err != nil {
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
func (t *Tx) Feature(ctx context.Context) error {
	if err := t.db.UnfeatureSeasons(ctx, t.Game); err != nil {
		return err
	}
	err := t.db.FeatureSeason(ctx, t.ID)
	if store.Violates(err, "seasons_featured") {
		return refusal.Conflict.New("try_again", "another season was featured at the same moment")
	}
	if err != nil {
		return err
	}
	return t.audit(ctx, "season.feature", t.Slug, nil)
}
