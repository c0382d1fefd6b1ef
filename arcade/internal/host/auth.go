package host

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/soma/account"
)

var (
	allScopes  = []string{arcade.ScopeProjectsRead, arcade.ScopeProjectsWrite, arcade.ScopePublish, arcade.ScopePlay, arcade.ScopeKeys}
	localToken = regexp.MustCompile(`^local:[A-Za-z0-9_-]{3,120}$`)
	subject    = regexp.MustCompile(`^[!-~]{1,180}$`)
)

// jwtActor starts the id of an issuer's subject.
const jwtActor = "jwt:"

func errUnauthenticated(detail string) error {
	return arcade.Refuse(401, "AUTHENTICATION_REQUIRED", "%s", detail)
}

// Authorize returns the caller, who must have the scope unless it is "". A bad
// token is refused even then.
func (s *Server) Authorize(r *http.Request, scope string) (arcade.Actor, error) {
	actor, _, err := s.identify(r)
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
// Credential is the token's id among the accounts' credentials, or "" if it is not one.
func (s *Server) identify(r *http.Request) (actor arcade.Actor, credential string, err error) {
	if caller := auth.From(r.Context()); caller.SignedIn() {
		actor := arcade.Actor{ID: caller.UserID.String(), Provider: "account", Scopes: allScopes[:1]}
		if slices.Contains(caller.Scopes, auth.ScopeSubmit) {
			actor.Scopes = allScopes
		}
		return actor, caller.CredentialID.String(), nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	switch token = strings.TrimSpace(token); {
	case !strings.EqualFold(scheme, "Bearer"):
	case strings.HasPrefix(token, account.KeyPrefix):
		return s.identifyKey(r.Context(), token)
	case localToken.MatchString(token) && s.config.LocalActors:
		actor = arcade.Actor{ID: token, Provider: "local", Scopes: allScopes}
	case strings.Count(token, ".") == 2 && s.config.Issuer != "":
		actor, err = s.identifyJWT(r.Context(), token)
	default:
		err = errUnknownToken()
	}
	return actor, "", err
}

func errUnknownToken() error { return errUnauthenticated("The token is unknown, expired or revoked.") }

// identifyKey refuses the keys of a kind of actor that the host no longer accepts.
func (s *Server) identifyKey(ctx context.Context, token string) (actor arcade.Actor, credential string, err error) {
	holder, err := s.config.Accounts.KeyHolder(ctx, token)
	switch {
	case err != nil:
		return actor, "", err
	case holder == nil,
		localToken.MatchString(holder.Actor) && !s.config.LocalActors,
		strings.HasPrefix(holder.Actor, jwtActor) && s.config.Issuer == "":
		return actor, "", errUnknownToken()
	}
	return arcade.Actor{ID: holder.Actor, Provider: "access-key", Scopes: holder.Scopes}, holder.CredentialID.String(), nil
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
	return arcade.Actor{ID: jwtActor + verified.Subject, Provider: "jwt", Scopes: scopes}, nil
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
			keys, err := s.config.Accounts.Keys(ctx, c.Actor.ID)
			return keyList{keys}, err
		})

	Route(s, Op{Pattern: "POST /v1/access-keys", Summary: "Make an access key", Scope: arcade.ScopeKeys, Status: 201}, s.createKey)

	Route(s, Op{Pattern: "DELETE /v1/access-keys/{id}", Summary: "Revoke an access key", Scope: arcade.ScopeKeys},
		func(ctx context.Context, c *Call, _ None) (revocation, error) {
			return revocation{true}, s.config.Accounts.RevokeKey(ctx, c.Actor.ID, c.PathValue("id"))
		})
}

func (s *Server) createKey(ctx context.Context, c *Call, in arcade.NewAccessKey) (arcade.AccessKey, error) {
	if slices.ContainsFunc(in.Scopes, func(scope string) bool { return scope == arcade.ScopeKeys || !slices.Contains(c.Actor.Scopes, scope) }) {
		return arcade.AccessKey{}, arcade.Refuse(403, "AUTHORIZATION_DENIED", "A key can neither manage keys nor have a scope that its maker lacks.")
	}
	return s.config.Accounts.CreateKey(ctx, c.Actor.ID, in)
}
