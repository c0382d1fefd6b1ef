package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// keyPrefix starts the secret of an access key: a credential that works only in the Arcade.
const keyPrefix = "arc_"

const (
	kindAccessKey  = "access_key"
	defaultKeyDays = 30
	maxKeys        = 50
)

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
	keys := make([]arcade.AccessKey, len(rows))
	for i, row := range rows {
		keys[i] = arcade.AccessKey{ID: row.KeyID, Name: row.Name, Scopes: row.Scopes, CreatedAt: row.CreatedAt.UTC(), ExpiresAt: row.ExpiresAt.UTC()}
	}
	return keys, err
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
