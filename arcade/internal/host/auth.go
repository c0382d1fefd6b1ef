package host

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/google/uuid"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/route"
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

type actorKey struct{}

// actorOf returns whom a route's guard took the caller for.
func actorOf(ctx context.Context) arcade.Actor {
	actor, _ := ctx.Value(actorKey{}).(arcade.Actor)
	return actor
}

// authorize returns the guard of a route whose caller must have the scope, unless
// that is "". A bad token is refused even then.
func (s *Server) authorize(scope string) func(*http.Request) (context.Context, error) {
	return func(r *http.Request) (context.Context, error) {
		actor, err := s.identify(r)
		if err == nil && scope != "" {
			err = permit(actor, scope)
		}
		return context.WithValue(r.Context(), actorKey{}, actor), err
	}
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
	caller := auth.From(r.Context())
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	switch token = strings.TrimSpace(token); {
	case caller.SignedIn():
		actor := arcade.Actor{ID: caller.UserID.String(), Provider: "account", Scopes: allScopes[:1]}
		if slices.Contains(caller.Scopes, auth.ScopeSubmit) {
			actor.Scopes = allScopes
		}
		return actor, nil
	case !strings.EqualFold(scheme, "Bearer"):
		return arcade.Actor{}, nil
	case caller.Key != nil && s.accepts(caller.Key.Actor):
		return arcade.Actor{ID: caller.Key.Actor, Provider: "access-key", Scopes: caller.Key.Scopes}, nil
	case localToken.MatchString(token) && s.config.LocalActors:
		return arcade.Actor{ID: token, Provider: "local", Scopes: allScopes}, nil
	case strings.Count(token, ".") == 2 && s.config.JWTIssuer != "":
		return s.identifyJWT(r.Context(), token)
	}
	return arcade.Actor{}, errUnauthenticated("The token is unknown, expired or revoked.")
}

// accepts reports whether the host still takes that kind of actor, who may have made a key when it did.
func (s *Server) accepts(actor string) bool {
	if strings.HasPrefix(actor, jwtActor) {
		return s.config.JWTIssuer != ""
	}
	return s.config.LocalActors || !localToken.MatchString(actor)
}

// credentialOf returns the id of the caller's session, token or key, or "" if the server keeps none for them.
func credentialOf(ctx context.Context) string {
	if id := auth.From(ctx).CredentialID; id != uuid.Nil {
		return id.String()
	}
	return ""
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
	config := &oidc.Config{ClientID: s.config.JWTAudience, SupportedSigningAlgs: []string{oidc.RS256, oidc.PS256, oidc.ES256, oidc.ES384, oidc.EdDSA}}
	if s.config.JWKSURL != "" {
		s.verifier = oidc.NewVerifier(s.config.JWTIssuer, oidc.NewRemoteKeySet(ctx, s.config.JWKSURL), config)
		return s.verifier, nil
	}
	provider, err := oidc.NewProvider(ctx, s.config.JWTIssuer)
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
		func(_ context.Context, c *Call, _ route.None) (arcade.Actor, error) { return c.Actor, nil })

	Route(s, Op{Pattern: "GET /v1/access-keys", Summary: "List access keys", Scope: arcade.ScopeKeys},
		func(ctx context.Context, c *Call, _ route.None) (keyList, error) {
			keys, err := s.frame.Keys.Keys(ctx, c.Actor.ID)
			return keyList{keys}, err
		})

	Route(s, Op{Pattern: "POST /v1/access-keys", Summary: "Make an access key", Scope: arcade.ScopeKeys, Status: 201}, s.createKey)

	Route(s, Op{Pattern: "DELETE /v1/access-keys/{id}", Summary: "Revoke an access key", Scope: arcade.ScopeKeys},
		func(ctx context.Context, c *Call, _ route.None) (revocation, error) {
			return revocation{true}, s.frame.Keys.RevokeKey(ctx, c.Actor.ID, c.PathValue("id"))
		})
}

func (s *Server) createKey(ctx context.Context, c *Call, in arcade.NewAccessKey) (arcade.AccessKey, error) {
	if slices.ContainsFunc(in.Scopes, func(scope string) bool { return scope == arcade.ScopeKeys || !slices.Contains(c.Actor.Scopes, scope) }) {
		return arcade.AccessKey{}, arcade.Refuse(403, "AUTHORIZATION_DENIED", "A key can neither manage keys nor have a scope that its maker lacks.")
	}
	return s.frame.Keys.CreateKey(ctx, c.Actor.ID, in)
}
