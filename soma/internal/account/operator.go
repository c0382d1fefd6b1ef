package account

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/internal/auditlog"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

const operatorTokenName = "admin.token"

// AdminToken returns a token with every scope for the account "admin", which it
// makes on a server that has no admin. That is previous, while it has a month left.
// It returns no token, and changes nothing, once that account has been suspended,
// demoted or deleted.
func (s *Service) AdminToken(ctx context.Context, previous string) (string, error) {
	return answer(ctx, s, func(t txn) (string, error) {
		if err := t.CreateFirstAdmin(ctx, operatorHandle); err != nil {
			return "", err
		}
		admin, err := t.UserByHandle(ctx, operatorHandle)
		if errors.Is(err, pgx.ErrNoRows) {
			return "", nil
		}
		if err != nil || admin.Role != roleAdmin || admin.SuspendedAt != nil {
			return "", err
		}
		return t.renewOperatorToken(ctx, admin.ID, previous)
	})
}

func (t txn) renewOperatorToken(ctx context.Context, admin uuid.UUID, previous string) (string, error) {
	old, err := t.CredentialByHash(ctx, web.HashSecret(previous), []string{kindToken})
	switch {
	case errors.Is(err, pgx.ErrNoRows), err == nil && old.Credential.UserID != admin:
	case err != nil:
		return "", err
	case old.Credential.ExpiresAt.After(time.Now().AddDate(0, 1, 0)):
		return previous, nil
	default:
		if _, err := t.Revoke(ctx, old.Credential.ID, admin, []string{kindToken}); err != nil {
			return "", err
		}
	}
	return t.issueOperatorToken(ctx, admin)
}

func (t txn) issueOperatorToken(ctx context.Context, admin uuid.UUID) (string, error) {
	token, _, err := t.issue(ctx, admin, kindToken, operatorTokenName, maxTokenDays, auth.ScopeRead, auth.ScopeSubmit, auth.ScopeAdmin)
	if err != nil {
		return "", err
	}
	return token, t.audit(ctx, "token.create", operatorHandle, map[string]string{"name": operatorTokenName})
}

// RecoverAdmin makes the account "admin" an admin in good standing, and returns
// a token that is then the only way into it. Its password, providers, sessions
// and tokens are dropped, since their theft may be why it was shut.
func RecoverAdmin(ctx context.Context, pool *pgxpool.Pool) (token string, err error) {
	err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		t := txn{db.New(tx), tx}
		admin, err := t.UserByHandle(ctx, operatorHandle)
		if errors.Is(err, pgx.ErrNoRows) {
			admin, err = t.CreateUser(ctx, db.CreateUserParams{Handle: operatorHandle, Role: roleCompetitor})
		}
		if err != nil {
			return err
		}
		if err := t.RecoverAdmin(ctx, admin.ID); err != nil {
			return err
		}
		before := client.UserChange{Role: admin.Role, Suspended: new(admin.SuspendedAt != nil)}
		after := client.UserChange{Role: roleAdmin, Suspended: new(false)}
		if err := t.audit(ctx, "user.recover", operatorHandle, auditlog.Changed(before, after)); err != nil {
			return err
		}
		token, err = t.issueOperatorToken(ctx, admin.ID)
		return err
	})
	return token, err
}
