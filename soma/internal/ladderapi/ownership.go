package ladderapi

import (
	"context"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/soma/internal/season"
)

// ownsIn reports whether what an owner has in a season is the caller's. Nothing
// in a private season is an outsider's, whatever team they are in.
func ownsIn(ctx context.Context, s season.Season, owner uuid.UUID) bool {
	caller := auth.From(ctx)
	return caller.Owns(owner) && caller.Sees(s.ID, s.Visibility)
}

// seenSeasons returns the id of every season that the caller may see.
func (r *Routes) seenSeasons(ctx context.Context) ([]uuid.UUID, error) {
	caller := auth.From(ctx)
	return r.db.SeasonIDs(ctx, "", "", caller.Admin, caller.Seasons())
}
