// Package account serves who people are and what they may do: passwords and
// providers, sessions and tokens, teams, a season's participants and admins,
// the keys that the server trusts, and the audit log.
package account

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/semaphore"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// Who may make an account.
const (
	signUpOpen      = "open"
	signUpProviders = "providers"
	signUpClosed    = "closed"
)

// Config sets up a [Service].
type Config struct {
	// SignUp and Providers are as in [config.Server].
	SignUp    string
	Providers map[string]config.Provider
	// Models lists an owner's models, as the caller in the context may see them.
	Models func(ctx context.Context, owner uuid.UUID) ([]client.Model, error)
	// SettleLineup makes a season's entries follow its list, from which some were just removed.
	SettleLineup func(ctx context.Context, season uuid.UUID, removed ...uuid.UUID) error
}

// A Service holds the routes of accounts.
type Service struct {
	api       *web.API
	q         *db.Queries
	config    Config
	providers map[string]provider
	hashing   *semaphore.Weighted
}

// Mount adds the routes to api.
func Mount(api *web.API, config Config) (_ *Service, err error) {
	config.SignUp = cmp.Or(strings.ToLower(config.SignUp), signUpOpen)
	if !slices.Contains([]string{signUpOpen, signUpProviders, signUpClosed}, config.SignUp) {
		return nil, fmt.Errorf("sign_up: %q is not open, providers or closed", config.SignUp)
	}
	s := &Service{api: api, q: db.New(api.DB), config: config, providers: map[string]provider{}, hashing: semaphore.NewWeighted(hashesAtOnce)}
	for _, name := range slices.Sorted(maps.Keys(config.Providers)) {
		if s.providers[name], err = providerOf(name, config.Providers[name]); err != nil {
			return nil, fmt.Errorf("providers.%s: %w", name, err)
		}
	}
	s.ownRoutes(api)
	s.adminRoutes(api)
	return s, nil
}

// A txn is a transaction with our queries on it.
type txn struct {
	*db.Queries
	tx pgx.Tx
}

func (s *Service) write(ctx context.Context, body func(txn) error) error {
	return pgx.BeginFunc(ctx, s.api.DB, func(tx pgx.Tx) error { return body(txn{db.New(tx), tx}) })
}

// answer is [Service.write] for a transaction that has a result.
func answer[T any](ctx context.Context, s *Service, body func(txn) (T, error)) (result T, err error) {
	err = s.write(ctx, func(t txn) (err error) {
		result, err = body(t)
		return err
	})
	return result, err
}

// audit records a write, under the season in the route's path if there is one.
func (t txn) audit(ctx context.Context, action, target string, detail any) error {
	return web.Audit(ctx, t.tx, action, web.SeasonID(ctx), target, detail)
}
