package route

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/samber/lo"
)

// An Op describes a route.
type Op struct {
	// Pattern is as for [http.ServeMux], without the API's prefix, such as "GET /v1/matches/{id}".
	Pattern string
	// ID names the route in generated clients, such as "get-match".
	ID string
	// Summary says what it does, and Tag groups it with others.
	Summary, Tag string
	// Status is that of success. Default 200, or 204 with no body.
	Status int
	// Also lists other statuses that answer with the same body, such as 202.
	Also []int
	// Produces lists the types of a body that is not JSON, such as "text/csv".
	Produces []string
	// MaxBytes bounds the request's body. Default [Protocol.MaxBytes].
	MaxBytes int64
	// Guard, unless it is nil, runs before any of the body is read. It refuses
	// the request, or returns the handler's context.
	Guard func(*http.Request) (context.Context, error)
	// Unchecked leaves a JSON body for the handler to check.
	Unchecked bool
}

// Add adds a route to an API, and returns its description. In and Out are huma's
// input and output structs. The handler refuses with a [refusal.Error]; any
// other error is logged, and the caller learns nothing of it.
func Add[In, Out any](a *API, op Op, handler func(context.Context, *In) (*Out, error)) *huma.Operation {
	huma.Register(a.huma, a.describe(op), func(ctx context.Context, in *In) (*Out, error) {
		out, err := handler(ctx, in)
		if err != nil {
			return nil, handlerError{err}
		}
		return out, nil
	})
	describeSuccess(a.latest, op)
	return a.latest
}

func (a *API) describe(op Op) huma.Operation {
	method, path, _ := strings.Cut(op.Pattern, " ")
	op.MaxBytes = cmp.Or(op.MaxBytes, a.MaxBytes)
	operation := huma.Operation{
		Method: method, Path: path, OperationID: op.ID, Summary: op.Summary,
		DefaultStatus: op.Status, MaxBodyBytes: op.MaxBytes, BodyReadTimeout: BodyTimeout(op.MaxBytes),
		Middlewares: huma.Middlewares{a.guard(op)}, SkipValidateBody: op.Unchecked,
		Responses: map[string]*huma.Response{"default": {Description: "Refused", Content: asJSON(a.refused)}},
	}
	if op.Tag != "" {
		operation.Tags = []string{op.Tag}
	}
	return operation
}

func asJSON(schema *huma.Schema) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{"application/json": {Schema: schema}}
}

func describeSuccess(operation *huma.Operation, op Op) {
	success := operation.Responses[strconv.Itoa(operation.DefaultStatus)]
	if len(op.Produces) > 0 {
		success.Content = lo.Associate(op.Produces, func(mediaType string) (string, *huma.MediaType) { return mediaType, &huma.MediaType{} })
	}
	for _, status := range op.Also {
		also := *success
		also.Description = http.StatusText(status)
		operation.Responses[strconv.Itoa(status)] = &also
	}
}

// guard lets a request in, and then its body.
func (a *API) guard(op Op) func(huma.Context, func(huma.Context)) {
	return func(hc huma.Context, next func(huma.Context)) {
		r, w := humago.Unwrap(hc)
		a.allowOrigins(w)
		if op.Guard != nil {
			ctx, err := op.Guard(r)
			if err != nil {
				a.server.Refuse(w, r, err)
				return
			}
			r = r.WithContext(ctx)
		}
		err := a.server.config.Receive(w, r, op.MaxBytes, func(w http.ResponseWriter, r *http.Request) {
			next(&exchange{humaContext: humago.NewContext(hc.Operation(), r, w)})
		})
		if err != nil {
			a.server.Refuse(w, r, err)
		}
	}
}

// JSON is a route's input or output that is a body alone.
type JSON[T any] struct{ Body T }

// Each maps rows, and never to nil, which JSON would show as null.
func Each[Row, Out any](rows []Row, convert func(Row) Out) []Out {
	return lo.Map(rows, func(row Row, _ int) Out { return convert(row) })
}

// None is the input or output of a route that has none.
type None struct{}

// DefaultMaxBytes bounds a request's body unless its route says otherwise.
const DefaultMaxBytes = 1 << 20

// BodyTimeout gives a body 30 seconds, and one more for each 128 KiB that it may hold.
func BodyTimeout(maxBytes int64) time.Duration {
	return 30*time.Second + time.Duration(maxBytes>>17)*time.Second
}

// Bound limits a request's body in size and time. It refuses one that says it is too large.
func Bound(w http.ResponseWriter, r *http.Request, maxBytes int64) error {
	if r.ContentLength > maxBytes {
		return &http.MaxBytesError{Limit: maxBytes}
	}
	if r.ContentLength != 0 {
		r.Body = http.MaxBytesReader(w, r.Body, maxBytes)
		// A request made in process has no connection to set it on.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(BodyTimeout(maxBytes)))
	}
	return nil
}

func receiveBounded(w http.ResponseWriter, r *http.Request, maxBytes int64, next http.HandlerFunc) error {
	err := Bound(w, r, maxBytes)
	if err == nil {
		next(w, r)
	}
	return err
}
