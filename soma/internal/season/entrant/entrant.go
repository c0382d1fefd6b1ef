// Package entrant says who may enter a season, and for whom. A person stands in a season
// once: alone, or in one team. The view "entrants" says who does, and this package
// refuses what would make it twice.
package entrant

import (
	"context"
	"errors"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/season"
)

// An entrant is where one person stands in a season.
type entrant struct {
	db.EntrantRow
	// takesPart is false, and the rest empty, for someone who is no participant.
	takesPart bool
}

func entrantOf(ctx context.Context, q *db.Queries, seasonID, user uuid.UUID) (entrant, error) {
	row, err := q.Entrant(ctx, seasonID, user)
	if errors.Is(err, pgx.ErrNoRows) {
		return entrant{}, nil
	}
	return entrant{row, true}, err
}

func (e entrant) standsFor(owner uuid.UUID) bool { return e.Bound && e.OwnerID == owner }

func restricted(s season.Season) bool { return s.Spec.Entry == "restricted" }

// OwnerFor returns whom a person enters a season for: their team in it, or else themselves.
func OwnerFor(ctx context.Context, q *db.Queries, seasonID, user uuid.UUID) (uuid.UUID, error) {
	e, err := entrantOf(ctx, q, seasonID, user)
	if !e.takesPart {
		return user, err
	}
	return e.OwnerID, nil
}

// IsDisqualified reports whether a person, or the team that they stand with, is disqualified from a season.
func IsDisqualified(ctx context.Context, q *db.Queries, seasonID, user uuid.UUID) (bool, error) {
	e, err := entrantOf(ctx, q, seasonID, user)
	return e.Disqualified, err
}

func errDisqualified(s season.Season) error {
	return refusal.Conflict.New("disqualified", "you are disqualified from %s", s.Slug)
}

// CheckOwner refuses to enter for an owner that the sender does not stand for, unless
// they are free to. A team's first entry binds all its members, so each must be free.
func CheckOwner(ctx context.Context, q *db.Queries, s season.Season, a Applicant) error {
	sender, err := entrantOf(ctx, q, s.ID, a.User)
	switch {
	case err != nil:
		return err
	case sender.Disqualified:
		return errDisqualified(s)
	case sender.standsFor(a.Owner):
		return nil
	case sender.Bound && sender.OwnerID == a.User:
		return refusal.Conflict.New("stands_elsewhere", "you have an entry of your own in %s; withdraw it before you enter for a team", s.Slug)
	case sender.Bound:
		return refusal.Conflict.New("stands_elsewhere", "you stand in %s with the team %s, and can enter only for it", s.Slug, sender.Owner)
	}
	members, err := q.TeamMembers(ctx, a.Owner)
	return season.Each(members, err, func(m db.TeamMembersRow) error { return checkMember(ctx, q, s, s.Slug, a.Owner, m) })
}

// checkMember refuses a person who is not free to stand for a team. Name is what the refusal calls the season.
func checkMember(ctx context.Context, q *db.Queries, s season.Season, name string, team uuid.UUID, m db.TeamMembersRow) error {
	e, err := entrantOf(ctx, q, s.ID, m.ID)
	switch {
	case err != nil || e.standsFor(team):
		return err
	case restricted(s) && !e.takesPart, e.Disqualified: // A disqualification is not for classmates to learn of.
		return refusal.Conflict.New("member_not_a_participant", "%s cannot take part in %s, and each member of a team must", m.Handle, name)
	case e.Bound && e.OwnerID == m.ID:
		return refusal.Conflict.New("member_stands_elsewhere", "%s has an entry of their own in %s, and must withdraw it first", m.Handle, name)
	case e.Bound:
		return refusal.Conflict.New("member_stands_elsewhere", "%s stands in %s with the team %s", m.Handle, name, e.Owner)
	case len(s.Spec.Providers) == 0:
		return nil
	}
	allowed, err := q.SignsInBy(ctx, m.ID, s.Spec.Providers)
	if err == nil && !allowed {
		return refusal.Conflict.New("member_not_a_participant", "%s must sign in by %s to take part in %s", m.Handle, strings.Join(s.Spec.Providers, " or "), name)
	}
	return err
}

// CheckSay refuses a member who has no say over their team's entry in a season.
func CheckSay(ctx context.Context, q *db.Queries, s season.Season, user uuid.UUID, v db.Version) error {
	if v.OwnerID == user {
		return nil
	}
	e, err := entrantOf(ctx, q, s.ID, user)
	switch {
	case err != nil:
		return err
	case e.Disqualified:
		return errDisqualified(s)
	case restricted(s) && !e.takesPart:
		return refusal.Forbidden.New("forbidden", "the entry plays in a season that you are not in")
	}
	return nil
}

// Participant returns the person or team with a handle, or else the season's
// team of that name. It refuses one who does not take part.
func Participant(ctx context.Context, t *season.Tx, handle string) (db.OwnerByHandleRow, error) {
	user, err := t.DB.OwnerByHandle(ctx, handle)
	if errors.Is(err, pgx.ErrNoRows) {
		user, err = teamNamed(ctx, t, handle)
	}
	if err != nil {
		return user, store.OrUnknown(err, "user")
	}
	takesPart, err := t.DB.TakesPart(ctx, t.ID, user.ID)
	if err == nil && !takesPart {
		err = refusal.Conflict.New("not_a_participant", "%s is not a participant of %s; check the handle, or add them to the season first", user.Handle, t.Slug)
	}
	return user, err
}

// teamNamed finds one of the season's teams by the name that its pages show.
func teamNamed(ctx context.Context, t *season.Tx, name string) (none db.OwnerByHandleRow, err error) {
	teams, err := t.DB.SeasonTeams(ctx, t.ID)
	if err != nil {
		return none, err
	}
	handles := lo.FilterMap(teams, func(team db.SeasonTeamsRow, _ int) (string, bool) {
		return team.Handle, team.DisplayName != "" && naming.Same(team.DisplayName, name)
	})
	switch len(handles) {
	case 0:
		return none, pgx.ErrNoRows
	case 1:
		return t.DB.OwnerByHandle(ctx, handles[0])
	}
	return none, refusal.Conflict.New("ambiguous_name", "several teams are named %s; give one of their handles: %s", name, strings.Join(handles, ", "))
}
