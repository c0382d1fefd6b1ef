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
	"github.com/rung-ladder/rung/soma/client"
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

// Answering sets the status of success, and any others that come with the same body.
func (op Op) Answering(status int, also ...int) Op {
	op.Status, op.Also = status, also
	return op
}

// Creating makes a route answer 201.
func (op Op) Creating() Op { return op.Answering(http.StatusCreated) }

// Taking bounds the request's body.
func (op Op) Taking(maxBytes int64) Op {
	op.MaxBytes = maxBytes
	return op
}

// Producing gives the types of an answer that the handler encodes itself.
func (op Op) Producing(types ...string) Op {
	op.Produces = types
	return op
}

// A Handler takes huma's input struct. If it fails, its Out is not looked at.
type Handler[In, Out any] = func(context.Context, *In) (Out, error)

// Route adds a route that answers with what its handler returns, as JSON.
func Route[In, Body any](a *API, op Op, handler Handler[In, Body]) {
	Custom(a, op, func(ctx context.Context, in *In) (*route.JSON[Body], error) {
		body, err := handler(ctx, in)
		return &route.JSON[Body]{Body: body}, err
	})
}

// Act adds a route that answers with no body.
func Act[In any](a *API, op Op, act func(context.Context, *In) error) {
	Custom(a, op, func(ctx context.Context, in *In) (*route.None, error) { return nil, act(ctx, in) })
}

// Custom adds a route whose handler returns huma's output struct, to set a status or headers.
// Every route turns away a caller who lacks the access, or may not see the season in the
// path, before any of the body is read.
func Custom[In, Out any](a *API, op Op, handler Handler[In, *Out]) {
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

// With makes a handler of one that is given the thing which its path names.
func With[In interface{ Key() Key }, Key, Thing, Out any](
	find func(context.Context, Key) (Thing, error), handle func(context.Context, Thing, *In) (Out, error),
) Handler[In, Out] {
	return func(ctx context.Context, in *In) (none Out, err error) {
		thing, err := find(ctx, (*in).Key())
		if err != nil {
			return none, err
		}
		return handle(ctx, thing, in)
	}
}

// Show makes a handler that answers with the thing which its path names.
func Show[Thing any](find func(context.Context, string) (Thing, error)) Handler[ByID, Thing] {
	return func(ctx context.Context, in *ByID) (Thing, error) { return find(ctx, in.ID) }
}

// ByID is, or is embedded in, the input of a route whose path has an id.
type ByID struct {
	ID string `path:"id" maxLength:"100"`
}

// Key is what [With] looks up.
func (in ByID) Key() string { return in.ID }

// SeasonPath is how a route names a season. The frame answers 404 on every
// route under it for a season that the caller may not see.
const SeasonPath = "/v1/games/{game}/seasons/{slug}"

// InSeason is embedded in the input of a route under [SeasonPath].
type InSeason struct {
	Game string `path:"game" maxLength:"100"`
	Slug string `path:"slug" maxLength:"100"`
}

// Key is what [With] looks up.
func (in InSeason) Key() client.SeasonID { return client.SeasonID{Game: in.Game, Slug: in.Slug} }

// SeasonBody is the input of a route under [SeasonPath] that takes JSON.
type SeasonBody[T any] struct {
	InSeason
	Body T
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
