package season

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
)

// checkChoice refuses a change of what counts, by a user who could not submit for the version's owner now.
func (t *Tx) checkChoice(ctx context.Context, v db.Version, user uuid.UUID) error {
	a := Applicant{User: user, Owner: v.OwnerID, At: t.Now}
	if err := CheckDoor(ctx, t.db, t.Season, a); err != nil {
		return err
	}
	return checkOwner(ctx, t.db, t.Season, a)
}

// checkFallback keeps an owner from answering a disqualification with a version that is older, and out of play.
func (t *Tx) checkFallback(ctx context.Context, v db.Version) error {
	siblings, err := t.db.VersionsOfOwner(ctx, v.OwnerID, t.ID)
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
func (t *Tx) Choose(ctx context.Context, id uuid.UUID) error {
	v, err := t.db.Version(ctx, id)
	if err != nil {
		return err
	}
	if err := t.checkChoice(ctx, v, t.Actor); err != nil {
		return err
	}
	if err := move(&v, lifecycle.Choose); err != nil || v.Chosen {
		return err
	}
	if err := t.checkFallback(ctx, v); err != nil {
		return err
	}
	switch model, err := t.db.Model(ctx, v.ModelID); {
	case err != nil:
		return err
	case model.RetiredAt != nil:
		return refusal.Conflict.New("model_retired", "%s is retired", model.Name)
	}
	if err := t.db.Unchoose(ctx, t.ID, v.OwnerID); err != nil {
		return err
	}
	v.Chosen = true
	return t.saveVersion(ctx, v)
}

// Unchoose undoes [Tx.Choose], so that the owner's newest version in play counts again.
func (t *Tx) Unchoose(ctx context.Context, id uuid.UUID) error {
	v, err := t.db.Version(ctx, id)
	if err != nil || !v.Chosen {
		return err
	}
	if err := t.checkChoice(ctx, v, t.Actor); err != nil {
		return err
	}
	return t.db.Unchoose(ctx, t.ID, v.OwnerID)
}

// seatChosen leaves each owner whose deadline has passed with only their chosen version in
// play. For the finals and the close it does so regardless, and first settles who stands.
func (t *Tx) seatChosen(ctx context.Context, regardless bool) error {
	if regardless {
		if err := t.settleLineup(ctx); err != nil {
			return err
		}
	}
	chosen, err := t.db.ChosenToSeat(ctx, t.ID, regardless)
	for i := 0; i < len(chosen) && err == nil; i++ {
		err = t.seatAlone(ctx, chosen[i])
	}
	return err
}

func (t *Tx) seatAlone(ctx context.Context, v db.Version) error {
	siblings, err := t.db.VersionsOfOwner(ctx, v.OwnerID, t.ID)
	if err != nil {
		return err
	}
	for _, sibling := range siblings {
		if sibling.Status != lifecycle.Active || sibling.ID == v.ID {
			continue
		}
		if err := t.supersede(ctx, sibling, v.ID); err != nil {
			return err
		}
	}
	return t.play(ctx, v, lifecycle.Seat, nil, 0)
}
