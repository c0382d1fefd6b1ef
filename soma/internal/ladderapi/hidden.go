package ladderapi

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
)

func errHidden() error {
	return refusal.Forbidden.New("forbidden", "the season's standings are hidden until it closes")
}

// splitSealed parts the seasons that show the caller their standings from those that do not.
func (r *Routes) splitSealed(ctx context.Context, seasons []uuid.UUID) (shown, sealed []uuid.UUID, err error) {
	hiding, err := r.db.HidingSeasons(ctx, seasons)
	sealed = slices.DeleteFunc(hiding, auth.From(ctx).AdminOf)
	shown = slices.DeleteFunc(seasons, func(id uuid.UUID) bool { return slices.Contains(sealed, id) })
	return shown, sealed, err
}

// page returns the next matches to filter. Of a sealed season it reads only the
// caller's own, so that not even a cursor tells of another's.
func (s *search) page(ctx context.Context, from mark, size int) ([]mark, error) {
	page, err := s.scan(from, size)
	if err != nil || len(s.sealed) == 0 {
		return page, err
	}
	for _, owner := range auth.From(ctx).Owners() {
		own, err := marks(s.db.ScanOwner(ctx, db.ScanOwnerParams{Key: owner, Seasons: s.sealed, At: from.FinishedAt, Before: from.ID, Size: size}))
		if err != nil {
			return nil, err
		}
		page = append(page, own...)
	}
	slices.SortFunc(page, func(a, b mark) int {
		return cmp.Or(b.FinishedAt.Compare(a.FinishedAt), bytes.Compare(b.ID[:], a.ID[:]))
	})
	return page[:min(len(page), size)], nil
}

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

// hidesStandings reports whether ratings in a season are kept from the caller.
func hidesStandings(ctx context.Context, s season.Season) bool {
	return s.Spec.Rules.Standings.Visibility == "hidden_until_close" && s.ClosedAt == nil && !auth.From(ctx).AdminOf(s.ID)
}
