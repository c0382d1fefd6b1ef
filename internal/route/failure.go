package route

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/rung-ladder/rung/internal/refusal"
)

// statuses gives each class of refusal its HTTP status.
var statuses = map[refusal.Class]int{
	refusal.Malformed:       http.StatusBadRequest,
	refusal.Conflict:        http.StatusConflict,
	refusal.Forbidden:       http.StatusForbidden,
	refusal.Gone:            http.StatusGone,
	refusal.NotFound:        http.StatusNotFound,
	refusal.TooLarge:        http.StatusRequestEntityTooLarge,
	refusal.TooSlow:         http.StatusRequestTimeout,
	refusal.TooMany:         http.StatusTooManyRequests,
	refusal.Unauthenticated: http.StatusUnauthorized,
	refusal.Invalid:         http.StatusUnprocessableEntity,
	refusal.Unavailable:     http.StatusServiceUnavailable,
	refusal.Full:            http.StatusInsufficientStorage,
}

// statusGone is logged for a client that left before its answer.
const statusGone = 499

// A Failure is all that a caller may be told of an error, before a protocol words it.
type Failure struct {
	// Status is HTTP's. It is 500 for a fault of the server.
	Status int
	// Code and Detail are as in a [refusal.Error].
	Code, Detail string
	// RetryAt is when the same request may succeed, or zero if that is not known.
	RetryAt time.Time
	// Causes are the mistakes in a request that does not fit its schema.
	Causes []Cause
	// Err is the error itself, in which a dialect may look for its own types. Its text may hold secrets.
	Err error
}

// A Cause is one mistake in a request. It never holds the value, which may be a password.
type Cause struct {
	// Place is a path such as "seats[0].id", or "" for the whole.
	Place string
	// Message says what is wrong there.
	Message string
}

func (f *Failure) Error() string { return f.Code + ": " + f.Detail }

// RetryAfter returns the whole seconds until RetryAt, which are at least 1, or 0 if that is not known.
func (f *Failure) RetryAfter() int {
	if f.RetryAt.IsZero() {
		return 0
	}
	return max(1, int(math.Ceil(time.Until(f.RetryAt).Seconds())))
}

// maxCausesTold is how many causes a failure's detail spells out.
const maxCausesTold = 5

func invalid(code string, causes ...Cause) *Failure {
	var told []string
	for _, cause := range causes[:min(len(causes), maxCausesTold)] {
		told = append(told, strings.TrimPrefix(cause.Place+": "+cause.Message, ": "))
	}
	return &Failure{Status: http.StatusUnprocessableEntity, Code: code, Detail: strings.Join(told, "; "), Causes: causes}
}

// Explain decides what a caller is told of an error, and logs it if it is the server's fault.
func (s *Server) Explain(ctx context.Context, err error) *Failure {
	failure, known := failureOf(err)
	if !known && s.config.Explain != nil {
		failure, known = failureOf(s.config.Explain(ctx, err))
	}
	switch {
	case known:
	case ctx.Err() != nil:
		failure = Failure{Status: statusGone, Code: "cancelled"}
	default:
		s.Log.ErrorContext(ctx, "a request failed", "error", err)
		failure = Failure{Status: http.StatusInternalServerError, Code: "internal", Detail: "the server's log has the cause"}
	}
	failure.Err = err
	return &failure
}

func failureOf(err error) (_ Failure, known bool) {
	if refused, ok := refusal.As(err); ok {
		return Failure{Status: statuses[refused.Class], Code: refused.Code, Detail: refused.Detail, RetryAt: refused.RetryAt}, true
	}
	if failure, ok := errors.AsType[*Failure](err); ok {
		return *failure, true
	}
	if big, ok := errors.AsType[*http.MaxBytesError](err); ok {
		detail := fmt.Sprintf("the body is over this route's limit of %d bytes", big.Limit)
		return Failure{Status: http.StatusRequestEntityTooLarge, Code: "too_large", Detail: detail}, true
	}
	return Failure{}, false
}

// Instead is an error with which a handler writes its whole answer itself, as when it passes a request on.
type Instead func(http.ResponseWriter, *http.Request)

func (Instead) Error() string { return "the request is answered in another way" }

// Refuse answers with an error, in the dialect of the API that the request's path lies under.
func (s *Server) Refuse(w http.ResponseWriter, r *http.Request, err error) {
	if instead, ok := errors.AsType[Instead](err); ok {
		instead(w, r)
		return
	}
	api, failure := s.APIOf(r), s.Explain(r.Context(), err)
	api.allowOrigins(w)
	if seconds := failure.RetryAfter(); seconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(seconds))
	}
	status, body := api.word(w.Header(), failure)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
}
