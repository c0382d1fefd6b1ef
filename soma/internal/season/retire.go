package season

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
)

const codeRetired = "MODEL_RETIRED"

// checkSayOver refuses a change to a team's model by a member who has no say in a season where it plays.
func (s *Service) checkSayOver(ctx context.Context, model, user uuid.UUID) error {
	versions, err := s.db.LiveVersionsOfModel(ctx, model)
	if err != nil {
		return err
	}
	for _, v := range versions {
		if !inSeason(v) {
			continue
		}
		season, err := Decode(s.db.Season(ctx, v.SeasonID))
		if err != nil {
			return err
		}
		if err := checkSay(ctx, s.db, season, user, v); err != nil {
			return err
		}
	}
	return nil
}

// editEach changes versions one by one, each as it is under its season's lock, if that still runs.
func (s *Service) editEach(ctx context.Context, versions []db.Version, change func(*Tx, db.Version) error) (err error) {
	for i := 0; i < len(versions) && err == nil; i++ {
		err = s.Edit(ctx, Server, versions[i].SeasonID, func(t *Tx) error {
			v, err := t.db.Version(ctx, versions[i].ID)
			if err != nil || t.ClosedAt != nil {
				return err
			}
			return change(t, v)
		})
	}
	return err
}

// WithdrawRetired takes the versions of retired models out of the seasons that run.
func (s *Service) WithdrawRetired(ctx context.Context) error {
	versions, err := s.db.RetiredVersions(ctx)
	if err != nil {
		return err
	}
	return s.editEach(ctx, versions, func(t *Tx, v db.Version) error {
		model, err := t.db.Model(ctx, v.ModelID)
		if err != nil || model.RetiredAt == nil || !inSeason(v) {
			return err
		}
		return t.retract(ctx, v, lifecycle.Withdraw, codeRetired, "its model was retired")
	})
}

func leftByRetiring(v db.Version) bool {
	return v.Status == lifecycle.Withdrawn && v.RejectCode == codeRetired
}

// bringBack returns a model's versions to each season that would take a
// submission from the user. One that cannot return says why in its detail.
func (s *Service) bringBack(ctx context.Context, model, user uuid.UUID) error {
	versions, err := s.db.LiveVersionsOfModel(ctx, model)
	if err != nil {
		return err
	}
	versions = slices.DeleteFunc(versions, func(v db.Version) bool { return !leftByRetiring(v) })
	return s.editEach(ctx, versions, func(t *Tx, v db.Version) error {
		if !leftByRetiring(v) {
			return nil
		}
		err := t.unretire(ctx, v, user)
		if refused, ok := refusal.As(err); ok {
			v.RejectDetail = "its model was retired, and it could not come back: " + refused.Detail
			return t.saveVersion(ctx, v)
		}
		return err
	})
}

func (t *Tx) unretire(ctx context.Context, v db.Version, user uuid.UUID) error {
	if err := t.checkChoice(ctx, v, user); err != nil {
		return err
	}
	if err := t.checkFallback(ctx, v); err != nil {
		return err
	}
	v, err := undone(v)
	if err != nil {
		return err
	}
	return t.putBack(ctx, v)
}
