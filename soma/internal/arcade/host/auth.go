package host

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/soma/internal/arcade/db"
	"github.com/rung-ladder/rung/soma/internal/web"
)

var (
	allScopes  = []string{arcade.ScopeProjectsRead, arcade.ScopeProjectsWrite, arcade.ScopePublish, arcade.ScopePlay, arcade.ScopeKeys}
	localToken = regexp.MustCompile(`^local:[A-Za-z0-9_-]{3,120}$`)
	subject    = regexp.MustCompile(`^[!-~]{1,180}$`)
)

const maxKeys = 50

func errUnauthenticated(detail string) error {
	return arcade.Refuse(401, "AUTHENTICATION_REQUIRED", "%s", detail)
}

// Authorize returns the caller, who must have the scope unless it is "". A bad
// token is refused even then.
func (s *Server) Authorize(r *http.Request, scope string) (arcade.Actor, error) {
	actor, err := s.identify(r)
	if err == nil && scope != "" {
		err = permit(actor, scope)
	}
	return actor, err
}

func permit(actor arcade.Actor, scope string) error {
	if actor.ID == "" {
		return errUnauthenticated("Sign in, or send a token as Authorization: Bearer.")
	}
	if scope != AnyScope && !slices.Contains(actor.Scopes, scope) {
		return arcade.Refuse(403, "AUTHORIZATION_DENIED", "The token lacks the scope %s.", scope)
	}
	return nil
}

// identify gives each kind of token ids of its own, so that none can pass for another.
func (s *Server) identify(r *http.Request) (arcade.Actor, error) {
	if caller := web.From(r.Context()); caller.SignedIn() {
		actor := arcade.Actor{ID: caller.UserID.String(), Provider: "account", Scopes: allScopes[:1]}
		if slices.Contains(caller.Scopes, web.ScopeSubmit) {
			actor.Scopes = allScopes
		}
		return actor, nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	switch token = strings.TrimSpace(token); {
	case !strings.EqualFold(scheme, "Bearer"):
		return arcade.Actor{}, nil
	case strings.HasPrefix(token, "arc_"):
		key, err := s.queries.KeyHolder(r.Context(), web.HashSecret(token))
		if !errors.Is(err, pgx.ErrNoRows) {
			return arcade.Actor{ID: key.ActorID, Provider: "access-key", Scopes: key.Scopes}, err
		}
	case localToken.MatchString(token) && s.config.LocalActors:
		return arcade.Actor{ID: token, Provider: "local", Scopes: allScopes}, nil
	case strings.Count(token, ".") == 2 && s.config.Issuer != "":
		return s.identifyJWT(r.Context(), token)
	}
	return arcade.Actor{}, errUnauthenticated("The token is unknown, expired or revoked.")
}

// identifyJWT narrows the scopes to those of the protocol's that the token's
// scope claim lists, if it lists any.
func (s *Server) identifyJWT(ctx context.Context, token string) (arcade.Actor, error) {
	verifier, err := s.jwtVerifier()
	if err != nil {
		s.log.Warn("the Arcade's JWT issuer cannot be reached", "err", err)
		return arcade.Actor{}, arcade.Refuse(503, "SERVICE_UNAVAILABLE", "The token's issuer cannot be reached.")
	}
	var claims struct{ Scope string }
	verified, err := verifier.Verify(ctx, token)
	if err != nil || verified.Claims(&claims) != nil || !subject.MatchString(verified.Subject) {
		return arcade.Actor{}, errUnauthenticated("The token is not a current one of this host's issuer.")
	}
	scopes := slices.DeleteFunc(strings.Fields(claims.Scope), func(scope string) bool { return !slices.Contains(allScopes, scope) })
	if len(scopes) == 0 {
		scopes = allScopes
	}
	return arcade.Actor{ID: "jwt:" + verified.Subject, Provider: "jwt", Scopes: scopes}, nil
}

func (s *Server) jwtVerifier() (*oidc.IDTokenVerifier, error) {
	s.verifierMu.Lock()
	defer s.verifierMu.Unlock()
	if s.verifier != nil {
		return s.verifier, nil
	}
	ctx := oidc.ClientContext(context.Background(), &http.Client{Timeout: 10 * time.Second})
	config := &oidc.Config{ClientID: s.config.Audience, SupportedSigningAlgs: []string{oidc.RS256, oidc.PS256, oidc.ES256, oidc.ES384, oidc.EdDSA}}
	if s.config.JWKS != "" {
		s.verifier = oidc.NewVerifier(s.config.Issuer, oidc.NewRemoteKeySet(ctx, s.config.JWKS), config)
		return s.verifier, nil
	}
	provider, err := oidc.NewProvider(ctx, s.config.Issuer)
	if err == nil {
		s.verifier = provider.Verifier(config)
	}
	return s.verifier, err
}

type keyList struct {
	Keys []arcade.AccessKey `json:"keys"`
}

type revocation struct {
	Revoked bool `json:"revoked"`
}

func (s *Server) addKeys() {
	Route(s, Op{Pattern: "GET /v1/me", Summary: "Who the token stands for", Scope: AnyScope},
		func(_ context.Context, c *Call, _ None) (arcade.Actor, error) { return c.Actor, nil })

	Route(s, Op{Pattern: "GET /v1/access-keys", Summary: "List access keys", Scope: arcade.ScopeKeys},
		func(ctx context.Context, c *Call, _ None) (keyList, error) {
			rows, err := s.queries.Keys(ctx, c.Actor.ID)
			list := keyList{Keys: []arcade.AccessKey{}}
			for _, row := range rows {
				list.Keys = append(list.Keys, arcade.AccessKey{ID: row.ID, Name: row.Name, Scopes: row.Scopes, CreatedAt: row.CreatedAt.UTC(), ExpiresAt: row.ExpiresAt.UTC()})
			}
			return list, err
		})

	Route(s, Op{Pattern: "POST /v1/access-keys", Summary: "Make an access key", Scope: arcade.ScopeKeys, Status: 201}, s.createKey)

	Route(s, Op{Pattern: "DELETE /v1/access-keys/{id}", Summary: "Revoke an access key", Scope: arcade.ScopeKeys},
		func(ctx context.Context, c *Call, _ None) (revocation, error) {
			deleted, err := s.queries.DeleteKey(ctx, c.PathValue("id"), c.Actor.ID)
			if err == nil && deleted == 0 {
				err = arcade.Refuse(404, "NOT_FOUND", "You have no such key.")
			}
			return revocation{true}, err
		})
}

func (s *Server) createKey(ctx context.Context, c *Call, in arcade.NewAccessKey) (arcade.AccessKey, error) {
	if slices.ContainsFunc(in.Scopes, func(scope string) bool { return scope == arcade.ScopeKeys || !slices.Contains(c.Actor.Scopes, scope) }) {
		return arcade.AccessKey{}, arcade.Refuse(403, "AUTHORIZATION_DENIED", "A key can neither manage keys nor have a scope that its maker lacks.")
	}
	if in.Days == 0 {
		in.Days = 30
	}
	secret := make([]byte, 32)
	rand.Read(secret)
	key := arcade.AccessKey{ID: arcade.NewID("key"), Name: in.Name, Scopes: in.Scopes, Token: "arc_" + base64.RawURLEncoding.EncodeToString(secret)}
	row, err := s.queries.InsertKey(ctx, db.InsertKeyParams{
		ID: key.ID, ActorID: c.Actor.ID, TokenHash: web.HashSecret(key.Token), Name: in.Name, Scopes: in.Scopes, Days: in.Days, Most: maxKeys,
	})
	if errors.Is(err, pgx.ErrNoRows) {
		err = arcade.Refuse(409, "CONFLICT", "An account may have %d keys. Revoke one first.", maxKeys)
	}
	key.CreatedAt, key.ExpiresAt = row.CreatedAt.UTC(), row.ExpiresAt.UTC()
	return key, err
}
