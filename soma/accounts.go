package soma

import (
	"context"
	"crypto/ed25519"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/internal/account"
	"github.com/rung-ladder/rung/soma/internal/season/roster"
)

// AdminToken returns an API token with every scope for the account "admin",
// which it makes on a new server. Given a previous one that is good for another
// month, it returns that. It returns none once the account has been suspended,
// demoted or deleted: see [RecoverAdmin].
func (s *Server) AdminToken(ctx context.Context, previous string) (string, error) {
	return s.accounts.AdminToken(ctx, strings.TrimSpace(previous))
}

// RecoverAdmin makes the account "admin" an admin again, with an audit line, and
// returns a token that is then the only way into it. Servers may be running.
func RecoverAdmin(ctx context.Context, pool *pgxpool.Pool) (string, error) {
	if err := store.CheckSchema(ctx, pool); err != nil {
		return "", err
	}
	return account.RecoverAdmin(ctx, pool)
}

// Trust lets the cartridges that key has signed run. A key that an admin has retired stays retired.
func (s *Server) Trust(ctx context.Context, key ed25519.PublicKey, label string) error {
	return s.accounts.Trust(ctx, key, label)
}

func (s *Server) addAccounts(settings config.Server) (err error) {
	s.seasons.ForgetList = account.ForgetList
	s.every(time.Hour, time.Hour, "could not delete expired credentials", db.New(s.api.DB).SweepCredentials)
	s.accounts, err = account.Mount(s.api, account.Config{
		SignUp:    settings.SignUp,
		Providers: settings.Providers,
		Models:    s.ladder.ModelsOf,

		SettleLineup: func(ctx context.Context, id uuid.UUID, removed ...uuid.UUID) error {
			return roster.FollowList(ctx, s.seasons, auth.From(ctx).UserID, id, removed...)
		},
	})
	return err
}
