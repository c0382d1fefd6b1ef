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

const codeRetired = "MODEL_RETIRED"

// checkSayOver refuses a change to a team's model by a member who has no say in a season where it plays.
func checkSayOver(ctx context.Context, s *season.Service, model, user uuid.UUID) error {
	versions, err := s.DB.LiveVersionsOfModel(ctx, model)
	if err != nil {
		return err
	}
	for _, v := range versions {
		if !season.HasPlace(v) {
			continue
		}
		in, err := season.Decode(s.DB.Season(ctx, v.SeasonID))
		if err != nil {
			return err
		}
		if err := entrant.CheckSay(ctx, s.DB, in, user, v); err != nil {
			return err
		}
	}
	return nil
}

// editEach changes versions one by one, each as it is under its season's lock, if that still runs.
func editEach(ctx context.Context, s *season.Service, versions []db.Version, change func(*season.Tx, db.Version) error) (err error) {
	for i := 0; i < len(versions) && err == nil; i++ {
		err = s.Edit(ctx, season.Server, versions[i].SeasonID, func(t *season.Tx) error {
			v, err := t.DB.Version(ctx, versions[i].ID)
			if err != nil || t.ClosedAt != nil {
				return err
			}
			return change(t, v)
		})
	}
	return err
}

// WithdrawRetired takes the versions of retired models out of the seasons that run.
func WithdrawRetired(ctx context.Context, s *season.Service) error {
	versions, err := s.DB.RetiredVersions(ctx)
	if err != nil {
		return err
	}
	return editEach(ctx, s, versions, func(t *season.Tx, v db.Version) error {
		model, err := t.DB.Model(ctx, v.ModelID)
		if err != nil || model.RetiredAt == nil || !season.HasPlace(v) {
			return err
		}
		return retract(ctx, t, v, lifecycle.Withdraw, codeRetired, "its model was retired")
	})
}

func leftByRetiring(v db.Version) bool {
	return v.Status == lifecycle.Withdrawn && v.RejectCode == codeRetired
}

// bringBack returns a model's versions to each season that would take a
// submission from the user. One that cannot return says why in its detail.
func bringBack(ctx context.Context, s *season.Service, model, user uuid.UUID) error {
	versions, err := s.DB.LiveVersionsOfModel(ctx, model)
	if err != nil {
		return err
	}
	versions = slices.DeleteFunc(versions, func(v db.Version) bool { return !leftByRetiring(v) })
	return editEach(ctx, s, versions, func(t *season.Tx, v db.Version) error {
		if !leftByRetiring(v) {
			return nil
		}
		err := unretire(ctx, t, v, user)
		if refused, ok := refusal.As(err); ok {
			v.RejectDetail = "its model was retired, and it could not come back: " + refused.Detail
			return SaveVersion(ctx, t, v)
		}
		return err
	})
}

func unretire(ctx context.Context, t *season.Tx, v db.Version, user uuid.UUID) error {
	if err := checkChoice(ctx, t, v, user); err != nil {
		return err
	}
	if err := checkFallback(ctx, t, v); err != nil {
		return err
	}
	v, err := undone(v)
	if err != nil {
		return err
	}
	return putBack(ctx, t, v)
}
