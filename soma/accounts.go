package soma

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/store"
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
	config := account.Config{
		SignUp:    cmp.Or(strings.ToLower(settings.SignUp), account.SignUpOpen),
		Passwords: rateOf(settings.Rates, settings.Rates.Passwords, 1, 300),
		Models:    s.ladder.ModelsOf,

		SettleLineup: func(ctx context.Context, id uuid.UUID, removed ...uuid.UUID) error {
			return roster.FollowList(ctx, s.seasons, auth.From(ctx).UserID, id, removed...)
		},
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Providers)) {
		provider, err := providerOf(name, settings.Providers[name])
		if err != nil {
			return fmt.Errorf("providers.%s: %w", name, err)
		}
		config.Providers = append(config.Providers, provider)
	}
	if s.accounts, err = account.Mount(s.api, config); err != nil {
		return err
	}
	s.seasons.ForgetList = account.ForgetList
	s.loops = append(s.loops, s.accounts.Sweep)
	return nil
}

var providerName = regexp.MustCompile(`^[a-z0-9-]{1,40}$`)

func providerOf(name string, p config.Provider) (account.Provider, error) {
	kind := strings.ToLower(p.Kind)
	resolved := account.Provider{
		Name: name, Label: cmp.Or(p.Label, name), GitHub: kind == "github" || kind == "" && name == "github",
		Issuer: p.Issuer, ClientID: p.ClientID, ClientSecret: p.ClientSecret, Admins: p.Admins,
	}
	if resolved.GitHub {
		resolved.Label, resolved.Issuer = cmp.Or(p.Label, "GitHub"), cmp.Or(p.Issuer, account.GitHubURL)
	}
	issuer, err := url.Parse(resolved.Issuer)
	switch {
	case !providerName.MatchString(name) || name == "password":
		return resolved, errors.New(`a name has lower-case letters, digits and hyphens, and is not "password"`)
	case !resolved.GitHub && kind != "" && kind != "oidc":
		return resolved, fmt.Errorf("kind %q is not github or oidc", p.Kind)
	case err != nil || issuer.Host == "" || issuer.Scheme != "https" && issuer.Scheme != "http":
		return resolved, fmt.Errorf("issuer %q should look like https://id.example", p.Issuer)
	case p.ClientID == "":
		return resolved, errors.New("client_id is missing")
	case resolved.ClientSecret == "" && p.ClientSecretEnv != "":
		return resolved, fmt.Errorf("the environment variable %s is not set", p.ClientSecretEnv)
	case resolved.ClientSecret == "":
		return resolved, errors.New("client_secret is missing")
	}
	return resolved, nil
}
