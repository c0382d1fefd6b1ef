package auth

import (
	"slices"

	"github.com/rung-ladder/rung/internal/refusal"
)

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
