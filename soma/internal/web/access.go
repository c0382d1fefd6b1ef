package web

import (
	"context"
	"errors"
	"net/http"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
)

var accessDocs = map[auth.Access]string{
	auth.Public:      "Anyone may call it; the answer holds only what the caller may see.",
	auth.Reader:      "Needs a session or any token.",
	auth.Submitter:   "Needs a session, or a token with the submit scope.",
	auth.InPerson:    "Needs a session; an API token will not do.",
	auth.SeasonAdmin: "For admins of the season or of the server; a token needs the admin scope.",
	auth.Admin:       "For admins of the server; a token needs the admin scope.",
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
func (a *API) enterSeason(r *http.Request, access auth.Access) (context.Context, error) {
	ctx, caller := r.Context(), auth.From(r.Context())
	season, err := db.New(a.DB).SeasonBySlug(ctx, r.PathValue("game"), r.PathValue("slug"))
	switch {
	case errors.Is(err, pgx.ErrNoRows), err == nil && !caller.Sees(season.ID, season.Visibility):
		return nil, refusal.Unknown("season")
	case err != nil:
		return nil, err
	case access == auth.SeasonAdmin && !caller.AdminOf(season.ID):
		return nil, refusal.Forbidden.New("forbidden", "only an admin of this season may do this")
	}
	return context.WithValue(ctx, seasonKey{}, season.ID), nil
}
