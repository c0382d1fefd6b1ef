package web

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

	"github.com/danielgtaylor/huma/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/disk"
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

// wireError is a [client.Error] as huma wants it.
type wireError client.Error

func (e *wireError) Error() string  { return (*client.Error)(e).Error() }
func (e *wireError) GetStatus() int { return e.Status }

func (e *wireError) headers() http.Header {
	h := http.Header{}
	if e.RetryAt != nil {
		h.Set("Retry-After", strconv.Itoa(max(1, int(math.Ceil(time.Until(*e.RetryAt).Seconds())))))
	}
	if e.Status == http.StatusUnauthorized {
		h.Set("WWW-Authenticate", "Bearer")
	}
	return h
}

// huma words its own refusals through this variable, and offers no other way.
func init() { huma.NewError = humaError }

func humaError(status int, message string, causes ...error) huma.StatusError {
	const maxCauses = 5
	var details []string
	for _, cause := range causes[:min(len(causes), maxCauses)] {
		// The value is left out: it may be a password.
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			details = append(details, strings.TrimPrefix(detail.Location+": "+detail.Message, ": "))
		} else if cause != nil {
			details = append(details, cause.Error())
		}
	}
	e := &wireError{Status: status, Code: "invalid_request", Detail: message}
	if len(details) > 0 {
		e.Detail = strings.Join(details, "; ")
	}
	switch status {
	case http.StatusRequestEntityTooLarge:
		e.Code = "too_large"
	case http.StatusInternalServerError: // Handlers' errors never come here, so the body broke off.
		e.Status = http.StatusBadRequest
	}
	return e
}

// statusGone is logged for a client that left before its answer.
const statusGone = 499

// refusal decides what a caller is told of an error.
func (a *API) refusal(ctx context.Context, err error) *wireError {
	if refused, ok := refusal.As(err); ok {
		told := &wireError{Status: statuses[refused.Class], Code: refused.Code, Detail: refused.Detail}
		if !refused.RetryAt.IsZero() {
			told.RetryAt = &refused.RetryAt
		}
		return told
	}
	if told, ok := errors.AsType[*client.Error](err); ok { // A page passes on what the API told it.
		return (*wireError)(told)
	}
	if big, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &wireError{Status: http.StatusRequestEntityTooLarge, Code: "too_large",
			Detail: fmt.Sprintf("the body is over this route's limit of %d bytes", big.Limit)}
	}
	if full, ok := disk.FullIn(err); ok {
		if !errors.Is(err, full) {
			a.Disk.Failed(full)
		}
		a.Log.ErrorContext(ctx, "a disk is full", "error", err)
		return &wireError{Status: http.StatusInsufficientStorage, Code: "disk_full",
			Detail: full.Error() + ", so this was not stored; tell an admin of the server, and send it again later"}
	}
	var state string
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok {
		state = refused.Code
	}
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return &wireError{Status: http.StatusNotFound, Code: "not_found"}
	case state == "22021", state == "22P05": // Postgres's text cannot hold them.
		return &wireError{Status: http.StatusUnprocessableEntity, Code: "invalid_request",
			Detail: "text must be UTF-8 with no NUL character"}
	case ctx.Err() != nil:
		return &wireError{Status: statusGone, Code: "cancelled"}
	case store.Away(err):
		a.Log.WarnContext(ctx, "the database is away or busy", "error", err)
		return &wireError{Status: http.StatusServiceUnavailable, Code: "unavailable",
			Detail: "the database is away or busy; try again", RetryAt: new(time.Now().Add(time.Second))}
	}
	a.Log.ErrorContext(ctx, "a request failed", "error", err)
	return &wireError{Status: http.StatusInternalServerError, Code: "internal", Detail: "the server's log has the cause"}
}

// WriteError answers as a route would if its handler returned err.
func (a *API) WriteError(w http.ResponseWriter, r *http.Request, err error) {
	for _, d := range a.dialects {
		if strings.HasPrefix(r.URL.Path, d.prefix) {
			d.write(w, r, err)
			return
		}
	}
	refusal := a.refusal(r.Context(), err)
	for name, values := range refusal.headers() {
		w.Header()[name] = values
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(refusal.Status)
	_ = json.NewEncoder(w).Encode(refusal) // It fails only if the client has gone.
}
