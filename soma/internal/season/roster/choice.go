package roster

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/entrant"
)

// checkChoice refuses a change of what counts, by a user who could not submit for the version's owner now.
func checkChoice(ctx context.Context, t *season.Tx, v db.Version, user uuid.UUID) error {
	a := entrant.Applicant{User: user, Owner: v.OwnerID, At: t.Now}
	if err := entrant.CheckDoor(ctx, t.DB, t.Season, a); err != nil {
		return err
	}
	return entrant.CheckOwner(ctx, t.DB, t.Season, a)
}

// checkFallback keeps an owner from answering a disqualification with a version that is older, and out of play.
func checkFallback(ctx context.Context, t *season.Tx, v db.Version) error {
	siblings, err := t.DB.VersionsOfOwner(ctx, v.OwnerID, t.ID)
	disqualifiedSince := func(s db.Version) bool {
		return s.Status == lifecycle.Disqualified && s.SubmittedAt.After(v.SubmittedAt)
	}
	if v.Status != lifecycle.Active && slices.ContainsFunc(siblings, disqualifiedSince) {
		return refusal.Conflict.New("disqualified", "a later version was disqualified, and an older one cannot take its place")
	}
	return err
}

// Choose makes a version the one that counts for its owner: in gauntlets at
// once, and on the table from the owner's deadline.
func Choose(ctx context.Context, t *season.Tx, id uuid.UUID) error {
	v, err := t.DB.Version(ctx, id)
	if err != nil {
		return err
	}
	if err := checkChoice(ctx, t, v, t.Actor); err != nil {
		return err
	}
	if err := Move(&v, lifecycle.Choose); err != nil || v.Chosen {
		return err
	}
	if err := checkFallback(ctx, t, v); err != nil {
		return err
	}
	switch model, err := t.DB.Model(ctx, v.ModelID); {
	case err != nil:
		return err
	case model.RetiredAt != nil:
		return refusal.Conflict.New("model_retired", "%s is retired", model.Name)
	}
	if err := t.DB.Unchoose(ctx, t.ID, v.OwnerID); err != nil {
		return err
	}
	v.Chosen = true
	return SaveVersion(ctx, t, v)
}

// Unchoose undoes [Choose], so that the owner's newest version in play counts again.
func Unchoose(ctx context.Context, t *season.Tx, id uuid.UUID) error {
	v, err := t.DB.Version(ctx, id)
	if err != nil || !v.Chosen {
		return err
	}
	if err := checkChoice(ctx, t, v, t.Actor); err != nil {
		return err
	}
	return t.DB.Unchoose(ctx, t.ID, v.OwnerID)
}

// SeatChosen leaves each owner whose deadline has passed with only their chosen version in
// play. For the finals and the close it does so regardless, and first settles who stands.
func SeatChosen(ctx context.Context, t *season.Tx, regardless bool) error {
	if regardless {
		if err := SettleLineup(ctx, t); err != nil {
			return err
		}
	}
	chosen, err := t.DB.ChosenToSeat(ctx, t.ID, regardless)
	return season.Each(chosen, err, func(v db.Version) error { return seatAlone(ctx, t, v) })
}

func seatAlone(ctx context.Context, t *season.Tx, v db.Version) error {
	siblings, err := t.DB.VersionsOfOwner(ctx, v.OwnerID, t.ID)
	others := slices.DeleteFunc(siblings, func(s db.Version) bool { return s.Status != lifecycle.Active || s.ID == v.ID })
	if err := season.Each(others, err, func(s db.Version) error { return supersede(ctx, t, s, v.ID) }); err != nil {
		return err
	}
	return Play(ctx, t, v, lifecycle.Seat, nil, 0)
}
