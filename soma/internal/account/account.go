// Package account serves who people are and what they may do: passwords and
// providers, sessions and tokens, teams, a season's participants and admins,
// the keys that the server trusts, and the audit log.
package account

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/throttle"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// Who may make an account.
const (
	SignUpOpen      = "open"
	SignUpProviders = "providers"
	SignUpClosed    = "closed"
)

// Config sets up a [Service].
type Config struct {
	SignUp    string
	Providers []Provider
	// Passwords limits each address on the routes that take one.
	Passwords throttle.Rate
	// Models lists an owner's models, as the caller in the context may see them.
	Models func(ctx context.Context, owner uuid.UUID) ([]client.Model, error)
	// SettleLineup makes a season's entries follow its list, from which some were just removed.
	SettleLineup func(ctx context.Context, season uuid.UUID, removed ...uuid.UUID) error
}

// A Service holds the routes of accounts.
type Service struct {
	api    *web.API
	q      *db.Queries
	config Config
	hasher *hasher
}

// Mount adds the routes to api.
func Mount(api *web.API, config Config) (*Service, error) {
	switch config.SignUp {
	case SignUpOpen, SignUpProviders, SignUpClosed:
	default:
		return nil, fmt.Errorf("sign_up: %q is not open, providers or closed", config.SignUp)
	}
	s := &Service{api: api, q: db.New(api.DB), config: config, hasher: newHasher()}
	s.mountSignIn()
	s.mountProviders()
	s.mountMe()
	s.mountTokens()
	s.mountTeams()
	s.mountUsers()
	s.mountRoster()
	s.mountTrust()
	s.mountAudit()
	return s, nil
}

// Sweep deletes expired sessions, tokens and links every hour, until ctx ends.
func (s *Service) Sweep(ctx context.Context) error {
	hourly := time.NewTicker(time.Hour)
	defer hourly.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-hourly.C:
			if err := s.q.SweepCredentials(ctx); err != nil {
				s.api.Log.WarnContext(ctx, "could not delete expired credentials", "error", err)
			}
		}
	}
}

// A txn is a transaction with our queries on it.
type txn struct {
	*db.Queries
	tx pgx.Tx
}

func (s *Service) write(ctx context.Context, body func(txn) error) error {
	return pgx.BeginFunc(ctx, s.api.DB, func(tx pgx.Tx) error { return body(txn{db.New(tx), tx}) })
}

// audit records a write, under the season in the route's path if there is one.
func (t txn) audit(ctx context.Context, action, target string, detail any) error {
	return web.Audit(ctx, t.tx, action, web.SeasonID(ctx), target, detail)
}

// body is the input of a route that takes JSON and nothing else.
type body[T any] struct{ Body T }
