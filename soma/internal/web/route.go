package web

import (
	"context"
	"net/http"
	"strings"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/route"
)

// An Op describes a route of the ladder, and says who may call it.
type Op struct {
	route.Op
	Access auth.Access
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
