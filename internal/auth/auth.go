// Package auth says who made a request, and what they may do. The ladder's server
// finds that out once for each request; its routes, its pages and live play all read it here.
package auth

import (
	"context"
	"net/netip"
	"slices"

	"github.com/google/uuid"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/throttle"
)

// The scopes of an API token. Every token reads what its user may as a
// competitor, and a session has all three.
const (
	ScopeRead   = "read"
	ScopeSubmit = "submit"
	ScopeAdmin  = "admin"
)

// A Caller is whoever made a request. The zero Caller is anonymous.
//
// Its powers are those of the credential: with a token that lacks the admin
// scope, an admin is a competitor like any other.
type Caller struct {
	UserID uuid.UUID
	Handle string
	// Admin may do anything, in any season.
	Admin bool
	// Teams are those that the caller has joined.
	Teams []uuid.UUID
	// Administers and Participates hold ids of seasons.
	Administers, Participates []uuid.UUID
	Scopes                    []string
	// CredentialID is the session or token in use, and Session says which.
	CredentialID uuid.UUID
	Session      bool
	// Key is set if the credential is an access key instead. Only live play accepts one.
	Key *Key

	// Addr is the client's address, seen through any trusted proxies.
	Addr netip.Addr
	// BaseURL is where users reach the server, such as "https://ladder.example".
	BaseURL string
	// UserAgent is the request's header.
	UserAgent string

	// Refused is where a credential came that is not, or no longer, good.
	Refused Source
}

// A Key is what an access key stands for.
type Key struct {
	// Actor is an id in the Arcade's protocol, and Scopes are that protocol's.
	Actor  string
	Scopes []string
}

// A Source is the place in a request that a credential came in.
type Source int

const (
	Nowhere Source = iota
	InCookie
	InHeader
)

type callerKey struct{}

// From returns the caller of the request that ctx belongs to.
func From(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// As returns a context in which [From] gives caller.
func As(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// SignedIn reports whether the caller is anyone.
func (c Caller) SignedIn() bool { return c.UserID != uuid.Nil }

// Owners returns the caller's id and those of their teams; none if anonymous.
func (c Caller) Owners() []uuid.UUID {
	if !c.SignedIn() {
		return []uuid.UUID{}
	}
	return append([]uuid.UUID{c.UserID}, c.Teams...)
}

// Owns reports whether owner is the caller or one of their teams.
func (c Caller) Owns(owner uuid.UUID) bool { return slices.Contains(c.Owners(), owner) }

// AdminOf reports whether the caller administers a season, or the whole server.
func (c Caller) AdminOf(season uuid.UUID) bool {
	return c.Admin || slices.Contains(c.Administers, season)
}

// Sees reports whether a season with the given visibility exists for the caller.
func (c Caller) Sees(season uuid.UUID, visibility string) bool {
	return visibility == "public" || c.AdminOf(season) || slices.Contains(c.Participates, season)
}

// Seasons returns the seasons that the caller sees even if private. An admin sees all.
func (c Caller) Seasons() []uuid.UUID {
	return append(append([]uuid.UUID{}, c.Administers...), c.Participates...)
}

// Network names the client for limits.
func (c Caller) Network() string { return throttle.Network(c.Addr) }

// Access says who may call a route. Each route must state it.
type Access string

const (
	// Public is anyone. The handler hides what the caller may not see.
	Public Access = "public"
	// Reader is any session or token.
	Reader Access = "reader"
	// Submitter is a session, or a token with the submit scope.
	Submitter Access = "submitter"
	// InPerson is a session. It guards what would let a token outlive or outgrow itself.
	InPerson Access = "session"
	// SeasonAdmin is an admin of the server, or of the season in the path. Where
	// the path names none it is an admin of any, and the handler asks [Caller.AdminOf].
	SeasonAdmin Access = "season_admin"
	// Admin is an admin of the server.
	Admin Access = "admin"
)

// Require returns a refusal unless the caller has the access.
func (c Caller) Require(access Access) error {
	switch {
	case c.Refused == InHeader, c.Refused == InCookie && access != Public:
		return refusal.Unauthenticated.New("session_revoked", "the session or token is unknown, expired or revoked; sign in again")
	case access == Public:
		return nil
	case !c.SignedIn():
		return refusal.Unauthenticated.New("sign_in_required", "sign in, or send a token as Authorization: Bearer")
	}
	switch access {
	case Submitter:
		return c.requireScope(ScopeSubmit)
	case InPerson:
		if !c.Session {
			return refusal.Forbidden.New("session_required", "an API token cannot do this; sign in")
		}
	case SeasonAdmin, Admin:
		if err := c.requireScope(ScopeAdmin); err != nil {
			return err
		}
		if !c.Admin && (access == Admin || len(c.Administers) == 0) {
			return refusal.Forbidden.New("forbidden", "only an admin may do this")
		}
	}
	return nil
}

func (c Caller) requireScope(scope string) error {
	if !slices.Contains(c.Scopes, scope) {
		return refusal.Forbidden.New("scope_required", "the token lacks the %s scope", scope)
	}
	return nil
}
