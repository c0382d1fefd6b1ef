package account

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func (s *Service) users(ctx context.Context, in *client.UserQuery) (client.UserList, error) {
	ids, err := s.q.SearchUsers(ctx, in.Cursor, in.Search, int32(in.Limit+1))
	if err != nil {
		return client.UserList{}, err
	}
	var list client.UserList
	list.Users, err = describeUsers(ctx, s.q, ids...)
	if len(list.Users) > in.Limit {
		list.Users, list.NextCursor = list.Users[:in.Limit], list.Users[in.Limit-1].Handle
	}
	return list, err
}

func (s *Service) inviteUser(ctx context.Context, in *route.JSON[client.Invitee]) (client.Link, error) {
	return answer(ctx, s, func(t txn) (client.Link, error) {
		user, err := t.createUser(ctx, db.CreateUserParams{Handle: in.Body.Handle, Role: roleCompetitor, DisplayName: in.Body.DisplayName})
		if err == nil {
			err = t.audit(ctx, "user.invite", user.Handle, nil)
		}
		if err != nil {
			return client.Link{}, err
		}
		return t.makeLink(ctx, user, kindInvitation, nil, nil)
	})
}

// ByUser is exported because huma fills no embedded struct that is not.
type ByUser struct {
	ID string `path:"id" maxLength:"100" doc:"The account's id or handle."`
}

func (s *Service) user(ctx context.Context, in *ByUser) (client.User, error) {
	user, err := findPerson(ctx, s.q, in.ID)
	if err != nil {
		return client.User{}, err
	}
	return describeUser(ctx, s.q, user.ID)
}

func (s *Service) changeUser(ctx context.Context, in *struct {
	ByUser
	Body client.UserChange
}) (client.User, error) {
	err := s.write(ctx, func(t txn) error {
		user, err := findPerson(ctx, t.Queries, in.ID)
		if err != nil {
			return err
		}
		role, suspended := cmp.Or(in.Body.Role, user.Role), *cmp.Or(in.Body.Suspended, new(user.SuspendedAt != nil))
		if role != roleAdmin || suspended {
			err = t.keepAnAdmin(ctx, user.ID)
		} else if user.Role != roleAdmin {
			err = t.voidSeasonLinks(ctx, user, uuid.Nil)
		}
		if err != nil {
			return err
		}
		if err := t.SetStanding(ctx, role, suspended, user.ID); err != nil {
			return err
		}
		before := client.UserChange{Role: user.Role, Suspended: new(user.SuspendedAt != nil)}
		return t.audit(ctx, "user.change", user.Handle, auditlog.Changed(before, client.UserChange{Role: role, Suspended: &suspended}))
	})
	if err != nil {
		return client.User{}, err
	}
	return s.user(ctx, &in.ByUser)
}

// voidSeasonLinks is for an account that gains a power outside the season that
// invited it. That season's admins have seen its link, and must not gain it too.
func (t txn) voidSeasonLinks(ctx context.Context, user db.User, gainedIn uuid.UUID) error {
	if user.InvitedTo == nil || *user.InvitedTo == gainedIn {
		return nil
	}
	return t.RevokeAll(ctx, user.ID, []string{kindInvitation}, uuid.Nil)
}

func (s *Service) deleteUser(ctx context.Context, in *ByUser) error {
	user, err := findPerson(ctx, s.q, in.ID)
	if err != nil {
		return err
	}
	return s.erase(ctx, user)
}

func (t txn) stakesOf(ctx context.Context, seasons []uuid.UUID, user uuid.UUID) (db.StakesRow, error) {
	rows, err := t.Stakes(ctx, seasons, []uuid.UUID{user})
	if err != nil {
		return db.StakesRow{}, err
	}
	return rows[0], nil // Rows of users are never deleted.
}

// resettable holds the participants who have joined, and to whom the caller may give a reset link.
func (s *Service) resettable(ctx context.Context, participants []db.ClassListRow) (map[uuid.UUID]bool, error) {
	var joined []uuid.UUID
	for _, p := range participants {
		if p.Joined {
			joined = append(joined, p.ID)
		}
	}
	caller, may := auth.From(ctx), map[uuid.UUID]bool{}
	rows, err := s.q.Stakes(ctx, caller.Administers, joined)
	for _, stakes := range rows {
		may[stakes.ID] = caller.Admin || !stakes.Powerful && !stakes.Elsewhere
	}
	return may, err
}

// checkReach refuses unless those seasons hold all that an account has. Whoever
// has its link can become it, and must gain nothing that they do not administer.
func (t txn) checkReach(ctx context.Context, user db.User, seasons []uuid.UUID) error {
	stakes, err := t.stakesOf(ctx, seasons, user.ID)
	if err == nil && (stakes.Powerful || stakes.Elsewhere) {
		return refusal.Forbidden.New("account_elsewhere",
			"the account %s is also used outside this season, or its list did not make it; ask an admin of the server for the link", user.Handle)
	}
	return err
}

func (s *Service) resetLink(ctx context.Context, in *ByUser) (client.Link, error) {
	return answer(ctx, s, func(t txn) (none client.Link, err error) {
		user, err := findPerson(ctx, t.Queries, in.ID)
		if err != nil {
			return none, err
		}
		var reach []uuid.UUID
		auditedIn := uuid.Nil
		if caller := auth.From(ctx); !caller.Admin {
			if err := t.checkReach(ctx, user, caller.Administers); err != nil {
				return none, err
			}
			reach, auditedIn = caller.Administers, *user.InvitedTo
		}
		if err := t.RevokeAll(ctx, user.ID, linkKinds, uuid.Nil); err != nil {
			return none, err
		}
		if err := web.Audit(ctx, t.tx, "user.reset", auditedIn, user.Handle, nil); err != nil {
			return none, err
		}
		return t.makeLink(ctx, user, kindReset, nil, reach)
	})
}
