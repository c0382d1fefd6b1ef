package account

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

type signedIn struct {
	Cookie http.Cookie `header:"Set-Cookie"`
	Body   client.SignedIn
}

// enter starts a session for the user that find returns, in one transaction.
func (s *Service) enter(ctx context.Context, find func(txn) (db.User, error)) (*signedIn, error) {
	session, err := answer(ctx, s, func(t txn) (client.SignedIn, error) {
		user, err := find(t)
		if err != nil {
			return client.SignedIn{}, err
		}
		return t.startSession(ctx, user)
	})
	return &signedIn{*web.SessionCookie(ctx, session.Token, session.ExpiresAt), session}, err
}

func errSignUpClosed() error {
	return refusal.Forbidden.New("sign_up_closed", "this server makes accounts by invitation; ask its admin")
}

func (s *Service) signUp(ctx context.Context, in *route.JSON[client.NewUser]) (*signedIn, error) {
	if s.config.SignUp != signUpOpen {
		return nil, errSignUpClosed()
	}
	if err := s.limitPasswords(ctx); err != nil {
		return nil, err
	}
	hash, err := s.hash(ctx, in.Body.Password)
	if err != nil {
		return nil, err
	}
	return s.enter(ctx, func(t txn) (db.User, error) {
		return t.createUser(ctx, db.CreateUserParams{Handle: in.Body.Handle, Role: roleCompetitor, DisplayName: in.Body.DisplayName, PasswordHash: hash})
	})
}

func (s *Service) signIn(ctx context.Context, in *route.JSON[client.Credentials]) (*signedIn, error) {
	if err := s.limitPasswords(ctx); err != nil {
		return nil, err
	}
	handle := strings.TrimSpace(in.Body.Handle)
	user, err := s.q.UserByHandle(ctx, handle)
	if errors.Is(err, pgx.ErrNoRows) { // Guesses at it run out like those at any other.
		user, err = db.User{ID: uuid.NewSHA1(uuid.Nil, []byte(strings.ToLower(handle)))}, nil
	}
	if err != nil {
		return nil, err
	}
	wrong := refusal.Unauthenticated.New("wrong_password", "the handle or the password is wrong")
	if right, err := s.checkPassword(ctx, user, in.Body.Password); err != nil {
		return nil, err
	} else if !right {
		return nil, wrong
	}
	return s.enter(ctx, func(t txn) (db.User, error) {
		now, err := t.LockUser(ctx, user.ID)
		if err == nil && now.PasswordHash != user.PasswordHash { // It was changed while we hashed.
			err = wrong
		}
		return now, err
	})
}

type signedOut struct {
	Cookie http.Cookie `header:"Set-Cookie"`
}

func (s *Service) signOut(ctx context.Context, _ *route.None) (*signedOut, error) {
	caller := auth.From(ctx)
	_, err := s.q.Revoke(ctx, caller.CredentialID, caller.UserID, []string{kindSession, kindToken})
	return &signedOut{*web.SessionCookie(ctx, "", time.Time{})}, err
}

func spentLink(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return refusal.NotFound.New("unknown_link",
			"the link is wrong, used or expired; if you have used it, sign in with your handle and password, or else ask an admin for another")
	}
	return err
}

func (s *Service) findLink(ctx context.Context, token string) (db.CredentialByHashRow, error) {
	if err := s.limitPasswords(ctx); err != nil {
		return db.CredentialByHashRow{}, err
	}
	link, err := s.q.CredentialByHash(ctx, web.HashSecret(strings.TrimSpace(token)), linkKinds)
	return link, spentLink(err)
}

func (s *Service) inspectLink(ctx context.Context, in *route.JSON[client.LinkToken]) (client.Link, error) {
	found, err := s.findLink(ctx, in.Body.Token)
	if err != nil {
		return client.Link{}, err
	}
	return describeLink(ctx, s.q, found)
}

// describeLink names an invitation's season and row, while the season still lists it.
func describeLink(ctx context.Context, q *db.Queries, found db.CredentialByHashRow) (client.Link, error) {
	link, season := client.Link{Handle: found.Handle, Kind: found.Credential.Kind, ExpiresAt: found.Credential.ExpiresAt}, found.Credential.SeasonID
	if season == nil {
		return link, nil
	}
	row, err := q.Listing(ctx, *season, found.Credential.UserID)
	if errors.Is(err, pgx.ErrNoRows) {
		return link, nil
	} else if err != nil {
		return link, err
	}
	title, err := q.Season(ctx, *season)
	link.Season, link.SeasonName, link.ListedName = title.Game+"/"+title.Slug, title.Name, row.Name
	return link, err
}

// redeemLink also ends every session, token, key and link of the account, since a
// reset is the remedy for a stolen password.
func (s *Service) redeemLink(ctx context.Context, in *route.JSON[client.Redemption]) (*signedIn, error) {
	found, err := s.findLink(ctx, in.Body.Token)
	if err != nil {
		return nil, err
	}
	hash, err := s.hash(ctx, in.Body.Password)
	if err != nil {
		return nil, err
	}
	link := found.Credential
	return s.enter(ctx, func(t txn) (db.User, error) {
		user, err := t.LockUser(ctx, link.UserID)
		if err != nil {
			return user, spentLink(err)
		}
		if _, err := t.Revoke(ctx, link.ID, user.ID, linkKinds); err != nil {
			return user, spentLink(err)
		}
		if link.Reach != nil { // The account may have gained something elsewhere since the link was made.
			if err := t.checkReach(ctx, user, link.Reach); err != nil {
				return user, err
			}
		}
		ended := []string{kindSession, kindAccessKey, kindInvitation, kindReset}
		if user.PasswordHash != "" && user.Handle != operatorHandle { // The operator's token is in a file that scripts read.
			ended = append(ended, kindToken)
		}
		if err := t.RevokeAll(ctx, user.ID, ended, uuid.Nil); err != nil {
			return user, err
		}
		if err := t.ForgetAttempts(ctx, guessKeys(ctx, user)); err != nil {
			return user, err
		}
		return user, t.SetPassword(ctx, user.ID, hash)
	})
}
