package roster

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
)

// Why a version is set aside. It comes back by itself once the cause is gone.
// The views and queries on entrants name these codes too.
const (
	codeNotAParticipant = "NOT_A_PARTICIPANT"
	codeStandsElsewhere = "STANDS_ELSEWHERE"
	// codeRemoved is for a season that anyone may enter, where being off the list bars nobody.
	codeRemoved = "REMOVED"
)

// SettleLineup leaves in play just the entries of owners that somebody stands for.
// A closed season stays as it is.
func SettleLineup(ctx context.Context, t *season.Tx) error {
	if t.ClosedAt != nil {
		return nil
	}
	rows, err := t.DB.VersionsOutOfPlace(ctx, t.ID)
	return season.Each(rows, err, func(row db.VersionsOutOfPlaceRow) error {
		switch {
		case row.Version.Status == lifecycle.Withdrawn:
			return comeBack(ctx, t, row.Version)
		case row.StandsElsewhere:
			return setAside(ctx, t, row.Version, codeStandsElsewhere, "those who sent it stand in this season with another entry or team")
		}
		return setAside(ctx, t, row.Version, codeNotAParticipant, "no participant of this season stands for it")
	})
}

func setAside(ctx context.Context, t *season.Tx, v db.Version, code, why string) error {
	if err := retract(ctx, t, v, lifecycle.Withdraw, code, why); err != nil {
		return err
	}
	return t.Audit(ctx, "version.set_aside", v.ID.String(), map[string]any{"reason": why})
}

func comeBack(ctx context.Context, t *season.Tx, v db.Version) error {
	if err := restore(ctx, t, v); err != nil {
		return err
	}
	return t.Audit(ctx, "version.restore", v.ID.String(), nil)
}

// FollowList makes a season's entries follow a change of its list. Removed are
// those who were just taken off it.
func FollowList(ctx context.Context, s *season.Service, actor, id uuid.UUID, removed ...uuid.UUID) error {
	return s.Edit(ctx, actor, id, func(t *season.Tx) error {
		if t.ClosedAt != nil {
			return nil
		}
		return season.Each(removed, SettleLineup(ctx, t), func(user uuid.UUID) error { return dismiss(ctx, t, user) })
	})
}

// dismiss sets aside what a removed participant still has in play.
func dismiss(ctx context.Context, t *season.Tx, user uuid.UUID) error {
	versions, err := t.DB.VersionsOfOwner(ctx, user, t.ID)
	return season.Each(withPlace(versions), err, func(v db.Version) error {
		return setAside(ctx, t, v, codeRemoved, "an admin removed its owner from this season")
	})
}

func withPlace(versions []db.Version) []db.Version {
	return slices.DeleteFunc(versions, func(v db.Version) bool { return !season.HasPlace(v) })
}

// SettleLineups does [SettleLineup] for each running season that needs it, whatever changed.
func SettleLineups(ctx context.Context, s *season.Service) error {
	seasons, failures := season.DecodeAll(s.DB.LiveSeasons(ctx))
	for _, live := range seasons {
		misplaced, err := s.DB.VersionsOutOfPlace(ctx, live.ID)
		if len(misplaced) > 0 {
			err = FollowList(ctx, s, season.Server, live.ID)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}
