package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// The kinds of credential.
const (
	kindSession    = "session"
	kindToken      = "token"
	kindAccessKey  = "access_key"
	kindInvitation = "invitation"
	kindReset      = "reset"
)

var linkKinds = []string{kindInvitation, kindReset}

const (
	sessionDays      = 30
	invitationDays   = 30
	resetDays        = 2
	defaultTokenDays = 90
	maxTokenDays     = 366
	defaultKeyDays   = 30

	// maxCredentials is how many of each kind an account may hold, but for access keys.
	maxCredentials = 100
	maxKeys        = 50
)

// issue makes a credential, and returns the secret that only its holder will have.
func (t txn) issue(ctx context.Context, user uuid.UUID, kind, name string, days int, scopes ...string) (string, db.Credential, error) {
	return t.issueAs(ctx, db.CreateCredentialParams{UserID: user, Kind: kind, Name: oneLine(name), Scopes: scopes, Days: int32(days)})
}

func (t txn) issueAs(ctx context.Context, credential db.CreateCredentialParams) (string, db.Credential, error) {
	secret := "rung_" + credential.Kind + "_" + rand.Text()
	credential.Hash = web.HashSecret(secret)
	credential.Scopes = append([]string{}, credential.Scopes...)
	row, err := t.CreateCredential(ctx, credential)
	if err != nil {
		return "", row, err
	}
	return secret, row, t.KeepNewest(ctx, credential.UserID, credential.Kind, maxCredentials)
}

func (t txn) startSession(ctx context.Context, user db.User) (client.SignedIn, error) {
	if user.SuspendedAt != nil {
		return client.SignedIn{}, refusal.Forbidden.New("suspended", "an admin has suspended this account")
	}
	secret, row, err := t.issue(ctx, user.ID, kindSession, auth.From(ctx).UserAgent, sessionDays)
	if err != nil {
		return client.SignedIn{}, err
	}
	described, err := describeUser(ctx, t.Queries, user.ID)
	return client.SignedIn{Token: secret, ExpiresAt: row.ExpiresAt, User: described}, err
}

// makeLink makes a link that gives a row of a season, or that works only
// while its account keeps within some seasons. Either may be nil.
func (t txn) makeLink(ctx context.Context, user db.User, kind string, season *uuid.UUID, reach []uuid.UUID) (client.Link, error) {
	days := invitationDays
	if kind == kindReset {
		days = resetDays
	}
	secret, row, err := t.issueAs(ctx, db.CreateCredentialParams{UserID: user.ID, Kind: kind, SeasonID: season, Reach: reach, Days: int32(days)})
	return client.Link{Handle: user.Handle, Kind: kind, URL: auth.From(ctx).BaseURL + "/join?token=" + secret, ExpiresAt: row.ExpiresAt}, err
}

func (s *Service) sessions(ctx context.Context, _ *route.None) (client.SessionList, error) {
	caller := auth.From(ctx)
	rows, err := s.q.Credentials(ctx, caller.UserID, kindSession)
	return client.SessionList{Sessions: route.Each(rows, func(row db.Credential) client.Session {
		return client.Session{
			SessionID: row.ID.String(), UserAgent: row.Name, Current: row.ID == caller.CredentialID,
			CreatedAt: row.CreatedAt, LastUsedAt: *cmp.Or(row.LastUsedAt, &row.CreatedAt), ExpiresAt: row.ExpiresAt,
		}
	})}, err
}

func describeToken(row db.Credential) client.Token {
	return client.Token{
		TokenID: row.ID.String(), Kind: row.Kind, Name: row.Name, Scopes: row.Scopes,
		CreatedAt: row.CreatedAt, LastUsedAt: row.LastUsedAt, ExpiresAt: row.ExpiresAt,
	}
}

func (s *Service) tokens(ctx context.Context, _ *route.None) (client.TokenList, error) {
	rows, err := s.q.Credentials(ctx, auth.From(ctx).UserID, kindToken)
	if err != nil {
		return client.TokenList{}, err
	}
	keys, err := s.q.Credentials(ctx, auth.From(ctx).UserID, kindAccessKey)
	return client.TokenList{Tokens: route.Each(append(rows, keys...), describeToken)}, err
}

func (s *Service) createToken(ctx context.Context, in *route.JSON[client.NewToken]) (client.Token, error) {
	caller := auth.From(ctx)
	scopes := slices.Compact(slices.Sorted(slices.Values(in.Body.Scopes)))
	powerful := slices.Contains(scopes, auth.ScopeAdmin)
	if powerful && caller.Require(auth.SeasonAdmin) != nil {
		return client.Token{}, refusal.Forbidden.New("forbidden", "only an admin may make a token with the admin scope")
	}
	return answer(ctx, s, func(t txn) (token client.Token, err error) {
		if _, err := t.LockUser(ctx, caller.UserID); err != nil {
			return token, err
		}
		if held, err := t.Credentials(ctx, caller.UserID, kindToken); err != nil {
			return token, err
		} else if len(held) >= maxCredentials {
			return token, refusal.Conflict.New("too_many_tokens", "an account holds at most %d tokens; revoke one", maxCredentials)
		}
		secret, row, err := t.issue(ctx, caller.UserID, kindToken, in.Body.Name, cmp.Or(in.Body.Days, defaultTokenDays), scopes...)
		token = describeToken(row)
		token.Token = secret
		if err != nil || !powerful {
			return token, err
		}
		return token, t.audit(ctx, "token.create", caller.Handle, map[string]string{"name": row.Name})
	})
}

// revoke ends a credential of the kind, by which refusals name it, or of one of the others.
func (s *Service) revoke(kind string, others ...string) func(context.Context, *web.ByID) error {
	return func(ctx context.Context, in *web.ByID) error {
		id, err := store.ParseID(in.ID, kind)
		if err == nil {
			_, err = s.q.Revoke(ctx, id, auth.From(ctx).UserID, append([]string{kind}, others...))
		}
		return store.OrUnknown(err, kind)
	}
}

// keyPrefix starts the secret of an access key: a credential that works only in the Arcade.
const keyPrefix = "arc_"

// CreateKey makes an access key for an actor of the Arcade, who is the caller if
// that is signed in. A key that an API token makes ends with that token.
func (s *Service) CreateKey(ctx context.Context, actor string, in arcade.NewAccessKey) (arcade.AccessKey, error) {
	secret := make([]byte, 32)
	rand.Read(secret)
	key := arcade.AccessKey{ID: arcade.NewID("key"), Name: oneLine(in.Name), Scopes: in.Scopes, Token: keyPrefix + base64.RawURLEncoding.EncodeToString(secret)}
	err := s.write(ctx, func(t txn) error {
		madeBy, err := t.lockMaker(ctx)
		if err != nil {
			return err
		}
		if held, err := t.Keys(ctx, actor); err != nil {
			return err
		} else if len(held) >= maxKeys {
			return refusal.Conflict.New("too_many_keys", "An account may have %d keys. Revoke one first.", maxKeys)
		}
		row, err := t.CreateKey(ctx, db.CreateKeyParams{
			Hash: web.HashSecret(key.Token), KeyID: key.ID, Actor: actor, Account: auth.From(ctx).UserID, MadeBy: madeBy,
			Name: key.Name, Scopes: key.Scopes, Days: int32(cmp.Or(in.Days, defaultKeyDays)),
		})
		key.CreatedAt, key.ExpiresAt = row.CreatedAt.UTC(), row.ExpiresAt.UTC()
		return err
	})
	return key, err
}

// lockMaker keeps a new password or a revocation from passing a key that is being
// made. It returns the caller's API token, or nil for any other kind of caller.
func (t txn) lockMaker(ctx context.Context) (*uuid.UUID, error) {
	caller := auth.From(ctx)
	if !caller.SignedIn() {
		return nil, nil
	}
	_, noUser := t.LockUser(ctx, caller.UserID)
	maker, noMaker := t.LockMaker(ctx, caller.CredentialID)
	switch err := cmp.Or(noUser, noMaker); {
	case errors.Is(err, pgx.ErrNoRows):
		return nil, refusal.Unauthenticated.New("session_revoked", "the session or token has just been revoked")
	case err != nil || maker.Kind != kindToken:
		return nil, err
	}
	return &maker.ID, nil
}

// Keys lists an actor's access keys, the newest first.
func (s *Service) Keys(ctx context.Context, actor string) ([]arcade.AccessKey, error) {
	rows, err := s.q.Keys(ctx, actor)
	return route.Each(rows, func(row db.KeysRow) arcade.AccessKey {
		return arcade.AccessKey{ID: row.KeyID, Name: row.Name, Scopes: row.Scopes, CreatedAt: row.CreatedAt.UTC(), ExpiresAt: row.ExpiresAt.UTC()}
	}), err
}

// RevokeKey ends one of an actor's access keys.
func (s *Service) RevokeKey(ctx context.Context, actor, id string) error {
	revoked, err := s.q.RevokeKey(ctx, id, actor)
	if err == nil && revoked == 0 {
		return refusal.NotFound.New("unknown_key", "You have no such key.")
	}
	return err
}

// Ended returns those of the credentials' ids that would be refused now. It is
// for whoever keeps a connection open past the request that was checked.
func (s *Service) Ended(ctx context.Context, ids []string) ([]string, error) {
	return s.q.EndedCredentials(ctx, ids)
}
