package account

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func (s *Service) me(ctx context.Context, _ *route.None) (client.User, error) {
	return describeUser(ctx, s.q, auth.From(ctx).UserID)
}

func (s *Service) changeMe(ctx context.Context, in *route.JSON[client.ProfileChange]) (client.User, error) {
	if name := in.Body.DisplayName; name != nil {
		if err := s.q.SetDisplayName(ctx, auth.From(ctx).UserID, oneLine(*name)); err != nil {
			return client.User{}, err
		}
	}
	return s.me(ctx, nil)
}

func (s *Service) changePassword(ctx context.Context, in *route.JSON[client.PasswordChange]) error {
	caller := auth.From(ctx)
	user, err := s.q.UserByID(ctx, caller.UserID)
	if err != nil {
		return err
	}
	if user.PasswordHash != "" {
		if right, err := s.checkPassword(ctx, user, in.Body.Current); err != nil {
			return err
		} else if !right {
			return refusal.Forbidden.New("wrong_password", "the current password is wrong")
		}
	}
	hash, err := s.hash(ctx, in.Body.Password)
	if err != nil {
		return err
	}
	return s.write(ctx, func(t txn) error {
		if err := t.SetPassword(ctx, user.ID, hash); err != nil {
			return err
		}
		return t.RevokeAll(ctx, user.ID, []string{kindSession, kindAccessKey, kindInvitation, kindReset}, caller.CredentialID)
	})
}

func (s *Service) deleteMe(ctx context.Context, _ *route.None) (*signedOut, error) {
	user, err := s.q.UserByID(ctx, auth.From(ctx).UserID)
	if err != nil {
		return nil, err
	}
	return &signedOut{*web.SessionCookie(ctx, "", time.Time{})}, s.erase(ctx, user)
}

func (s *Service) profile(ctx context.Context, in *struct {
	Username string `path:"username" maxLength:"100"`
}) (client.Profile, error) {
	user, err := s.q.UserByHandle(ctx, in.Username)
	if err != nil {
		return client.Profile{}, store.OrUnknown(err, "user")
	}
	profile := client.Profile{Handle: user.Handle, Role: user.Role, CreatedAt: user.CreatedAt}
	if profile.Models, err = s.config.Models(ctx, user.ID); err != nil {
		return client.Profile{}, err
	}
	// A season's list gave these names. Outsiders see only that of a team in a public season.
	caller := auth.From(ctx)
	if user.InvitedTo != nil && !caller.Owns(user.ID) && !caller.Sees(*user.InvitedTo, "private") {
		season, err := s.q.Season(ctx, *user.InvitedTo)
		if errors.Is(err, pgx.ErrNoRows) { // It was deleted.
			err = nil
		}
		if user.Role == roleTeam && caller.Sees(*user.InvitedTo, season.Visibility) {
			profile.DisplayName = user.DisplayName
		}
		return profile, err
	}
	team, err := describeTeam(ctx, s.q, user)
	profile.DisplayName, profile.Members = user.DisplayName, team.Members
	return profile, err
}
