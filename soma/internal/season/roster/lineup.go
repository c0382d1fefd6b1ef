package roster

import (
	"context"
	"errors"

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
	for i := 0; i < len(rows) && err == nil; i++ {
		switch v := rows[i].Version; {
		case v.Status == lifecycle.Withdrawn:
			err = comeBack(ctx, t, v)
		case rows[i].StandsElsewhere:
			err = setAside(ctx, t, v, codeStandsElsewhere, "those who sent it stand in this season with another entry or team")
		default:
			err = setAside(ctx, t, v, codeNotAParticipant, "no participant of this season stands for it")
		}
	}
	return err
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
		err := SettleLineup(ctx, t)
		for i := 0; i < len(removed) && err == nil && t.ClosedAt == nil; i++ {
			err = dismiss(ctx, t, removed[i])
		}
		return err
	})
}

// dismiss sets aside what a removed participant still has in play.
func dismiss(ctx context.Context, t *season.Tx, user uuid.UUID) error {
	versions, err := t.DB.VersionsOfOwner(ctx, user, t.ID)
	for i := 0; i < len(versions) && err == nil; i++ {
		if season.HasPlace(versions[i]) {
			err = setAside(ctx, t, versions[i], codeRemoved, "an admin removed its owner from this season")
		}
	}
	return err
}

// SettleLineups does the same for each running season that needs it, whatever changed.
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
