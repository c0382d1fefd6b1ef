package account

import (
	"cmp"
	"context"
	"net/http"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

const tagAdmin = "Administration"

func (s *Service) mountUsers() {
	web.Route(s.api, web.Op{Access: auth.Admin, Op: route.Op{Pattern: "GET /v1/admin-check", ID: "check-admin", Summary: "Answer 204 to an admin, for a proxy that guards other services",
		Tag: tagAdmin}}, func(context.Context, *route.None) (*route.None, error) { return nil, nil })
	web.Route(s.api, web.Op{Access: auth.Admin, Op: route.Op{Pattern: "GET /v1/admin/users", ID: "list-users", Summary: "List accounts", Tag: tagAdmin}}, s.users)
	web.Route(s.api, web.Op{Access: auth.Admin, Op: route.Op{Pattern: "POST /v1/admin/users", ID: "invite-user", Summary: "Make an account, and a link with which to take it over",
		Tag: tagAdmin, Status: http.StatusCreated}}, s.inviteUser)
	web.Route(s.api, web.Op{Access: auth.Admin, Op: route.Op{Pattern: "GET /v1/admin/users/{id}", ID: "get-user", Summary: "An account", Tag: tagAdmin}}, s.user)
	web.Route(s.api, web.Op{Access: auth.Admin, Op: route.Op{Pattern: "PATCH /v1/admin/users/{id}", ID: "change-user", Summary: "Change a role, or suspend an account",
		Tag: tagAdmin}}, s.changeUser)
	web.Route(s.api, web.Op{Access: auth.Admin, Op: route.Op{Pattern: "DELETE /v1/admin/users/{id}", ID: "delete-user", Summary: "Delete an account", Tag: tagAdmin}}, s.deleteUser)
	web.Route(s.api, web.Op{Access: auth.SeasonAdmin, Op: route.Op{Pattern: "POST /v1/admin/users/{id}/reset", ID: "reset-password", Summary: "Make a link that sets a new password",
		Tag: tagAdmin, Status: http.StatusCreated}}, s.resetLink)
}

func (s *Service) users(ctx context.Context, in *client.UserQuery) (*route.JSON[client.UserList], error) {
	ids, err := s.q.SearchUsers(ctx, in.Cursor, in.Search, int32(in.Limit+1))
	if err != nil {
		return nil, err
	}
	var list client.UserList
	list.Users, err = describeUsers(ctx, s.q, ids...)
	if len(list.Users) > in.Limit {
		list.Users, list.NextCursor = list.Users[:in.Limit], list.Users[in.Limit-1].Handle
	}
	return route.Reply(list, err)
}

func (s *Service) inviteUser(ctx context.Context, in *body[client.Invitee]) (*route.JSON[client.Link], error) {
	var link client.Link
	err := s.write(ctx, func(t txn) error {
		user, err := t.createUser(ctx, db.CreateUserParams{Handle: in.Body.Handle, Role: roleCompetitor, DisplayName: in.Body.DisplayName})
		if err != nil {
			return err
		}
		if link, err = t.makeLink(ctx, user, kindInvitation); err != nil {
			return err
		}
		return t.audit(ctx, "user.invite", user.Handle, nil)
	})
	return route.Reply(link, err)
}

// ByUser is exported because huma fills no embedded struct that is not.
type ByUser struct {
	ID string `path:"id" maxLength:"100" doc:"The account's id or handle."`
}

func (s *Service) user(ctx context.Context, in *ByUser) (*route.JSON[client.User], error) {
	user, err := findPerson(ctx, s.q, in.ID)
	if err != nil {
		return nil, err
	}
	return route.Reply(describeUser(ctx, s.q, user.ID))
}

type changeUserInput struct {
	ByUser
	Body client.UserChange
}

func (s *Service) changeUser(ctx context.Context, in *changeUserInput) (*route.JSON[client.User], error) {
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
		return nil, err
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

func (s *Service) deleteUser(ctx context.Context, in *ByUser) (*route.None, error) {
	user, err := findPerson(ctx, s.q, in.ID)
	if err != nil {
		return nil, err
	}
	return nil, s.erase(ctx, user)
}
