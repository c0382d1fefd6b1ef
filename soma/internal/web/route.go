package web

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store/db"
)

// An Op describes a route of the ladder, and says who may call it.
type Op struct {
	route.Op
	Access auth.Access
}

// A Tag groups routes in the description.
type Tag string

// Op describes a route of the group. Its path is under /v1, unless it starts with S, which stands for [SeasonPath].
func (tag Tag) Op(access auth.Access, pattern, id, summary string) Op {
	method, path, _ := strings.Cut(pattern, " ")
	if rest, ok := strings.CutPrefix(path, "S"); ok {
		path = SeasonPath + rest
	} else {
		path = "/v1" + path
	}
	return Op{Access: access, Op: route.Op{Pattern: method + " " + path, ID: id, Summary: summary, Tag: string(tag)}}
}

// Creating makes a route answer 201.
func (op Op) Creating() Op {
	op.Status = http.StatusCreated
	return op
}

// Route is [route.Add] for the ladder's API. It turns away a caller who lacks the
// access, or may not see the season in the path, before any of the body is read.
func Route[In, Out any](a *API, op Op, handler func(context.Context, *In) (*Out, error)) {
	who, stated := accessDocs[op.Access]
	if !stated {
		panic("web: " + op.Pattern + " does not say who may call it")
	}
	inSeason := strings.Contains(op.Pattern, " "+SeasonPath)
	op.Guard = func(r *http.Request) (context.Context, error) {
		if err := auth.From(r.Context()).Require(op.Access); err != nil || !inSeason {
			return r.Context(), err
		}
		return a.enterSeason(r, op.Access)
	}
	operation := route.Add(a.ladder, op.Op, handler)
	operation.Description = who
	operation.Extensions = map[string]any{"x-access": string(op.Access)}
	operation.Security = []map[string][]string{{"token": {}}, {"session": {}}}
	if op.Access == auth.Public {
		operation.Security = append(operation.Security, map[string][]string{})
	}
}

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
