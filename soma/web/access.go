package web

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/web/db"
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

var accessDocs = map[Access]string{
	Public:      "Anyone may call it; the answer holds only what the caller may see.",
	Reader:      "Needs a session or any token.",
	Submitter:   "Needs a session, or a token with the submit scope.",
	InPerson:    "Needs a session; an API token will not do.",
	SeasonAdmin: "For admins of the season or of the server; a token needs the admin scope.",
	Admin:       "For admins of the server; a token needs the admin scope.",
}

// Require returns a 401 or 403 unless the caller has the access.
func (c Caller) Require(access Access) error {
	switch {
	case c.refused == inHeader, c.refused == inCookie && access != Public:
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

// SeasonPath is how a route names a season. The frame answers 404 on every
// route under it for a season that the caller may not see.
const SeasonPath = "/v1/games/{game}/seasons/{slug}"

// InSeason is embedded in the input of a route under [SeasonPath].
type InSeason struct {
	Game string `path:"game" maxLength:"100"`
	Slug string `path:"slug" maxLength:"100"`
}

type seasonKey struct{}

// SeasonID returns the season of a route under [SeasonPath].
func SeasonID(ctx context.Context) uuid.UUID {
	id, _ := ctx.Value(seasonKey{}).(uuid.UUID)
	return id
}

// enterSeason checks the caller against the season in the path, and notes its id.
func (a *API) enterSeason(r *http.Request, access Access) (context.Context, error) {
	ctx, caller := r.Context(), From(r.Context())
	season, err := db.New(a.DB).FindSeason(ctx, db.FindSeasonParams{Game: r.PathValue("game"), Slug: r.PathValue("slug")})
	switch {
	case errors.Is(err, pgx.ErrNoRows), err == nil && !caller.Sees(season.ID, season.Visibility):
		return nil, refusal.Unknown("season")
	case err != nil:
		return nil, err
	case access == SeasonAdmin && !caller.AdminOf(season.ID):
		return nil, refusal.Forbidden.New("forbidden", "only an admin of this season may do this")
	}
	return context.WithValue(ctx, seasonKey{}, season.ID), nil
}
