package season

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/store/db"
)

// Why a version is set aside. It comes back by itself once the cause is gone.
// The views and queries on entrants name these codes too.
const (
	codeNotAParticipant = "NOT_A_PARTICIPANT"
	codeStandsElsewhere = "STANDS_ELSEWHERE"
	// codeRemoved is for a season that anyone may enter, where being off the list bars nobody.
	codeRemoved = "REMOVED"
)

// settleLineup leaves in play just the entries of owners that somebody stands for.
// A closed season stays as it is.
func (t *Tx) settleLineup(ctx context.Context) error {
	if t.ClosedAt != nil {
		return nil
	}
	rows, err := t.db.VersionsOutOfPlace(ctx, t.ID)
	for i := 0; i < len(rows) && err == nil; i++ {
		switch v := rows[i].Version; {
		case v.Status == lifecycle.Withdrawn:
			err = t.comeBack(ctx, v)
		case rows[i].StandsElsewhere:
			err = t.setAside(ctx, v, codeStandsElsewhere, "those who sent it stand in this season with another entry or team")
		default:
			err = t.setAside(ctx, v, codeNotAParticipant, "no participant of this season stands for it")
		}
	}
	return err
}

func (t *Tx) setAside(ctx context.Context, v db.Version, code, why string) error {
	if err := t.retract(ctx, v, lifecycle.Withdraw, code, why); err != nil {
		return err
	}
	return t.audit(ctx, "version.set_aside", v.ID.String(), map[string]any{"reason": why})
}

func (t *Tx) comeBack(ctx context.Context, v db.Version) error {
	if err := t.restore(ctx, v); err != nil {
		return err
	}
	return t.audit(ctx, "version.restore", v.ID.String(), nil)
}

// SettleLineup makes a season's entries follow a change of its list. Removed are
// those who were just taken off it.
func (s *Service) SettleLineup(ctx context.Context, actor, id uuid.UUID, removed ...uuid.UUID) error {
	return s.Edit(ctx, actor, id, func(t *Tx) error {
		err := t.settleLineup(ctx)
		for i := 0; i < len(removed) && err == nil && t.ClosedAt == nil; i++ {
			err = t.dismiss(ctx, removed[i])
		}
		return err
	})
}

// dismiss sets aside what a removed participant still has in play.
func (t *Tx) dismiss(ctx context.Context, user uuid.UUID) error {
	versions, err := t.db.VersionsOfOwner(ctx, user, t.ID)
	for i := 0; i < len(versions) && err == nil; i++ {
		if inSeason(versions[i]) {
			err = t.setAside(ctx, versions[i], codeRemoved, "an admin removed its owner from this season")
		}
	}
	return err
}

// SettleLineups does the same for each running season that needs it, whatever changed.
func (s *Service) SettleLineups(ctx context.Context) error {
	seasons, failures := DecodeAll(s.db.LiveSeasons(ctx))
	for _, season := range seasons {
		misplaced, err := s.db.VersionsOutOfPlace(ctx, season.ID)
		if len(misplaced) > 0 {
			err = s.SettleLineup(ctx, Server, season.ID)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}
