package roster

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"golang.org/x/text/unicode/norm"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/entrant"
)

const (
	maxNameRunes      = 64
	maxModelsPerOwner = 1000
)

// CleanName trims the name of a model or a baseline, and refuses one that cannot be shown.
func CleanName(name string) (string, error) {
	name = strings.TrimSpace(name)
	switch {
	case name == "":
		return "", refusal.Invalid.New("name_required", "the entry needs a name")
	case !utf8.ValidString(name), utf8.RuneCountInString(name) > maxNameRunes, strings.ContainsFunc(name, func(r rune) bool {
		return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}):
		return "", refusal.Invalid.New("name_invalid", "a name is one line of at most %d characters", maxNameRunes)
	}
	return name, nil
}

func errNameTaken(name string) error {
	return refusal.Conflict.New("model_name_taken", "the owner has an entry %q in this game already", name)
}

// CreateModel names an entry.
func CreateModel(ctx context.Context, s *season.Service, game string, owner uuid.UUID, name string) (db.Model, error) {
	if _, err := s.DB.Game(ctx, game); err != nil {
		return db.Model{}, store.OrUnknown(err, "game")
	}
	return createModel(ctx, s.DB, game, owner, name)
}

func createModel(ctx context.Context, q *db.Queries, game string, owner uuid.UUID, name string) (db.Model, error) {
	name, err := CleanName(name)
	if err != nil {
		return db.Model{}, err
	}
	switch count, err := q.CountModels(ctx, owner); {
	case err != nil:
		return db.Model{}, err
	case count >= maxModelsPerOwner:
		return db.Model{}, refusal.Conflict.New("too_many_models", "an owner has at most %d entries", maxModelsPerOwner)
	}
	model, err := q.InsertModel(ctx, season.NewID(), game, owner, name)
	if errors.Is(err, pgx.ErrNoRows) {
		err = errNameTaken(name)
	}
	return model, err
}

// ModelNamed finds a model in either encoding of its name's accents, since a keyboard and a folder may differ in that.
func ModelNamed(ctx context.Context, q *db.Queries, owner uuid.UUID, game, name string) (db.Model, error) {
	name = strings.TrimSpace(name)
	return q.ModelByName(ctx, db.ModelByNameParams{
		OwnerID: owner, Game: game, Name: name, Composed: norm.NFC.String(name), Decomposed: norm.NFD.String(name),
	})
}

// EnsureModel returns the owner's model of that name, locked, and makes it if need be.
func EnsureModel(ctx context.Context, t *season.Tx, owner uuid.UUID, name string) (db.Model, error) {
	model, err := ModelNamed(ctx, t.DB, owner, t.Game, name)
	if errors.Is(err, pgx.ErrNoRows) {
		return createModel(ctx, t.DB, t.Game, owner, name)
	}
	if err != nil {
		return model, err
	}
	return t.DB.LockModel(ctx, model.ID) // Its versions are numbered across seasons.
}

// ChangeModel renames or retires a model. A retired one's versions leave their
// seasons, and return with it to those that are still open to the user.
func ChangeModel(ctx context.Context, s *season.Service, model db.Model, user uuid.UUID, change client.ModelChange) (err error) {
	if err := checkSayOver(ctx, s, model.ID, user); err != nil {
		return err
	}
	if change.Name != nil {
		if model.Name, err = CleanName(*change.Name); err != nil {
			return err
		}
	}
	if change.Retired != nil && *change.Retired != (model.RetiredAt != nil) {
		model.RetiredAt = nil
		if *change.Retired {
			model.RetiredAt = new(s.Clock.Now())
		}
	}
	err = s.DB.SaveModel(ctx, model.ID, model.Name, model.RetiredAt)
	if store.Violates(err, "models_name") {
		return errNameTaken(model.Name)
	}
	switch {
	case err != nil || change.Retired == nil:
		return err
	case *change.Retired:
		return WithdrawRetired(ctx, s)
	}
	return bringBack(ctx, s, model.ID, user)
}

const codeRetired = "MODEL_RETIRED"

// checkSayOver refuses a change to a team's model by a member who has no say in a season where it plays.
func checkSayOver(ctx context.Context, s *season.Service, model, user uuid.UUID) error {
	versions, err := s.DB.LiveVersionsOfModel(ctx, model)
	return season.Each(withPlace(versions), err, func(v db.Version) error {
		in, err := season.Decode(s.DB.Season(ctx, v.SeasonID))
		if err != nil {
			return err
		}
		return entrant.CheckSay(ctx, s.DB, in, user, v)
	})
}

// editEach changes a query's versions one by one, each as it is under its season's lock, if that still runs.
func editEach(ctx context.Context, s *season.Service, versions []db.Version, err error, change func(*season.Tx, db.Version) error) error {
	return season.Each(versions, err, func(listed db.Version) error {
		return s.Edit(ctx, season.Server, listed.SeasonID, func(t *season.Tx) error {
			v, err := t.DB.Version(ctx, listed.ID)
			if err != nil || t.ClosedAt != nil {
				return err
			}
			return change(t, v)
		})
	})
}

// WithdrawRetired takes the versions of retired models out of the seasons that run.
func WithdrawRetired(ctx context.Context, s *season.Service) error {
	versions, err := s.DB.RetiredVersions(ctx)
	return editEach(ctx, s, versions, err, func(t *season.Tx, v db.Version) error {
		model, err := t.DB.Model(ctx, v.ModelID)
		if err != nil || model.RetiredAt == nil || !season.HasPlace(v) {
			return err
		}
		return retract(ctx, t, v, lifecycle.Withdraw, codeRetired, "its entry was retired")
	})
}

func leftByRetiring(v db.Version) bool {
	return v.Status == lifecycle.Withdrawn && v.RejectCode == codeRetired
}

// bringBack returns a model's versions to each season that would take a
// submission from the user. One that cannot return says why in its detail.
func bringBack(ctx context.Context, s *season.Service, model, user uuid.UUID) error {
	versions, err := s.DB.LiveVersionsOfModel(ctx, model)
	versions = slices.DeleteFunc(versions, func(v db.Version) bool { return !leftByRetiring(v) })
	return editEach(ctx, s, versions, err, func(t *season.Tx, v db.Version) error {
		if !leftByRetiring(v) {
			return nil
		}
		err := unretire(ctx, t, v, user)
		if refused, ok := refusal.As(err); ok {
			v.RejectDetail = "its entry was retired, and it could not come back: " + refused.Detail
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
