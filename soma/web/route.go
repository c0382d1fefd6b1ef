package web

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/client"
)

// DefaultMaxBytes bounds a request's body unless its route says otherwise.
const DefaultMaxBytes = 1 << 20

// An Op describes a route.
type Op struct {
	// Pattern is as for [http.ServeMux], such as "GET /v1/matches/{id}".
	Pattern string
	// ID names it in generated clients, such as "get-match".
	ID      string
	Summary string
	Tag     string
	Access  auth.Access
	// Status is that of success. Default 200, or 204 with no body.
	Status int
	// Also lists other statuses that answer with the same body, such as 202.
	Also []int
	// Produces lists the types of a body that is not JSON, such as "text/csv".
	Produces []string
	// MaxBytes bounds the request's body. Default [DefaultMaxBytes].
	MaxBytes int64
	// Tweak changes anything else about the operation.
	Tweak func(*huma.Operation)
}

// Route adds a route to the API and to its description. In and Out are huma's
// input and output structs. The handler refuses with a [refusal.Error]; any
// other error is logged, and the caller learns nothing of it.
func Route[In, Out any](a *API, op Op, handler func(context.Context, *In) (*Out, error)) {
	operation := a.describe(op)
	huma.Register(a.huma, operation, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handler(ctx, in)
		if err != nil {
			refused := a.refusal(ctx, err)
			return nil, huma.ErrorWithHeaders(refused, refused.headers())
		}
		return out, nil
	})
	success := operation.Responses[strconv.Itoa(cmp.Or(op.Status, http.StatusOK))]
	if len(op.Produces) > 0 {
		success.Content = map[string]*huma.MediaType{}
		for _, mediaType := range op.Produces {
			success.Content[mediaType] = &huma.MediaType{}
		}
	}
	for _, status := range op.Also {
		also := *success
		also.Description = http.StatusText(status)
		operation.Responses[strconv.Itoa(status)] = &also
	}
}

func (a *API) describe(op Op) huma.Operation {
	who, stated := accessDocs[op.Access]
	if !stated {
		panic("web: " + op.Pattern + " does not say who may call it")
	}
	method, path, _ := strings.Cut(op.Pattern, " ")
	op.MaxBytes = cmp.Or(op.MaxBytes, DefaultMaxBytes)
	refused := a.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[wireError](), true, "")
	operation := huma.Operation{
		Method: method, Path: path, OperationID: op.ID, Summary: op.Summary, Description: who,
		DefaultStatus: op.Status, MaxBodyBytes: op.MaxBytes, BodyReadTimeout: bodyTimeout(op.MaxBytes),
		Security:    []map[string][]string{{"token": {}}, {"session": {}}},
		Extensions:  map[string]any{"x-access": string(op.Access)},
		Middlewares: huma.Middlewares{a.guard(op, strings.HasPrefix(path, SeasonPath))},
		Responses: map[string]*huma.Response{"default": {
			Description: "A refused",
			Content:     map[string]*huma.MediaType{"application/json": {Schema: refused}},
		}},
	}
	if op.Access == auth.Public {
		operation.Security = append(operation.Security, map[string][]string{})
	}
	if op.Tag != "" {
		operation.Tags = []string{op.Tag}
	}
	if op.Tweak != nil {
		op.Tweak(&operation)
	}
	return operation
}

// guard turns a request away before any of its body is read.
func (a *API) guard(op Op, inSeason bool) func(huma.Context, func(huma.Context)) {
	return func(hc huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(hc)
		ctx := r.Context()
		err := auth.From(ctx).Require(op.Access)
		if err == nil && inSeason {
			ctx, err = a.enterSeason(r, op.Access)
		}
		if err == nil {
			err = a.Receive(w, r.WithContext(ctx), op.MaxBytes, func(w http.ResponseWriter, r *http.Request) {
				next(humago.NewContext(hc.Operation(), r, w))
			})
		}
		if err != nil {
			a.WriteError(w, r, err)
		}
	}
}

// bodyTimeout gives a body 30 seconds, and one more for each 128 KiB that it may hold.
func bodyTimeout(maxBytes int64) time.Duration {
	return 30*time.Second + time.Duration(maxBytes>>17)*time.Second
}

func boundBody(w http.ResponseWriter, r *http.Request, maxBytes int64) error {
	if r.ContentLength > maxBytes {
		return &http.MaxBytesError{Limit: maxBytes}
	}
	if r.ContentLength != 0 {
		r.Body = http.MaxBytesReader(w, r.Body, maxBytes)
		// A request made in process has no connection to set it on.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout(maxBytes)))
	}
	return nil
}

// noRoute answers under /v1 where no route does.
func (a *API) noRoute(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if _, pattern := a.mux.Handler(&http.Request{Method: method, URL: r.URL}); pattern != r.Pattern {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		a.WriteError(w, r, refusal.NotFound.New("not_found", "no such route; /openapi.json lists them"))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	a.WriteError(w, r, &client.Error{Status: http.StatusMethodNotAllowed, Code: "method_not_allowed", Detail: "this route takes " + strings.Join(allowed, ", ")})
}
