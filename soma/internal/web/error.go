package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/disk"
)

// word is the dialect of the ladder's API.
func word(h http.Header, f *route.Failure) (int, client.Error) {
	if f.Status == http.StatusUnauthorized {
		h.Set("WWW-Authenticate", "Bearer")
	}
	told := client.Error{Code: f.Code, Detail: f.Detail}
	if !f.RetryAt.IsZero() {
		told.RetryAt = &f.RetryAt
	}
	return f.Status, told
}

// explain is [route.Config.Explain]. A page passes on what either API told it.
func (a *API) explain(ctx context.Context, err error) error {
	if told, ok := errors.AsType[*client.Error](err); ok {
		return &route.Failure{Status: told.Status, Code: told.Code, Detail: told.Detail, RetryAt: *cmp.Or(told.RetryAt, new(time.Time))}
	}
	if told, ok := errors.AsType[*arcade.Problem](err); ok {
		return &route.Failure{Status: told.Status, Code: strings.ToLower(told.Code), Detail: told.Detail}
	}
	if full, ok := disk.FullIn(err); ok {
		if !errors.Is(err, full) {
			a.Disk.Failed(full)
		}
		a.Log.ErrorContext(ctx, "a disk is full", "error", err)
		return refusal.Full.New("disk_full", "%v, so this was not stored; tell an admin of the server, and send it again later", full)
	}
	return a.explainDatabase(ctx, err)
}

func (a *API) explainDatabase(ctx context.Context, err error) error {
	var state string
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok {
		state = refused.Code
	}
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return refusal.NotFound.New("not_found", "")
	case state == "22021", state == "22P05": // Postgres's text cannot hold them.
		return refusal.Invalid.New("invalid_request", "text must be UTF-8 with no NUL character")
	case ctx.Err() == nil && store.Away(err):
		a.Log.WarnContext(ctx, "the database is away or busy", "error", err)
		return refusal.Unavailable.Until(time.Now().Add(time.Second), "unavailable", "the database is away or busy; try again")
	}
	return err
}
