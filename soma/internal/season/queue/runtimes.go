package queue

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/terms"
)

// PinRuntimes gives a season the default build for each kind of script among kinds for which it has none.
// So a season from before scripts gets the build of the day on which it first lets them in.
func PinRuntimes(ctx context.Context, q *db.Queries, season uuid.UUID, kinds ...string) error {
	kinds = lo.Intersect(fetch.RuntimeKinds(), kinds)
	if len(kinds) == 0 {
		return nil
	}
	pinned, err := q.SeasonRuntimes(ctx, []uuid.UUID{season})
	if err != nil {
		return err
	}
	for _, kind := range kinds {
		if slices.ContainsFunc(pinned, func(p db.SeasonRuntimesRow) bool { return p.Kind == kind }) {
			continue
		}
		digest, err := store.DefaultRuntime(ctx, q, kind)
		if err == nil {
			err = q.PinSeasonRuntime(ctx, season, kind, digest)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// scripts has the build that each script runs on, by its version.
type scripts map[uuid.UUID]db.RuntimesOfVersionsRow

func scriptsAmong(ctx context.Context, q *db.Queries, versions []uuid.UUID) (scripts, error) {
	rows, err := q.RuntimesOfVersions(ctx, lo.Uniq(versions))
	return lo.KeyBy(rows, func(row db.RuntimesOfVersionsRow) uuid.UUID { return row.ID }), err
}

// stamp adds to terms the runtimes of those versions that are scripts.
func (s scripts) stamp(t terms.Terms, versions ...uuid.UUID) terms.Terms {
	for _, version := range versions {
		if script, ok := s[version]; ok {
			t = t.WithRuntime(script.Kind, script.Digest)
		}
	}
	return t
}
