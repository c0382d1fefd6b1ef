// Package ladderapi is the ladder's routes under /v1. It reads, and decides who
// may see what; every write goes to the packages under season.
package ladderapi

import (
	"cmp"
	"context"
	"net/http"
	"runtime"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/wait"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/frames"
	"github.com/rung-ladder/rung/soma/internal/season"
	"github.com/rung-ladder/rung/soma/internal/season/admission"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// verdictWait is how long an upload waits for its verdict before it answers 202.
const verdictWait = 3 * time.Second

// Routes holds what the handlers share.
type Routes struct {
	web     *web.API
	db      *db.Queries
	seasons *season.Service
	desk    admission.Desk
	frames  *frames.Cache
	decodes prometheus.Counter
	// unpacked holds [unpackedBytes].
	unpacked *semaphore.Weighted
}

// Register adds the ladder's routes and gauges to an API.
func Register(api *web.API, seasons *season.Service, frameCacheBytes int) *Routes {
	r := &Routes{web: api, db: db.New(api.DB), seasons: seasons, unpacked: semaphore.NewWeighted(unpackedBytes)}
	r.frames = frames.New(r.decode, frameCacheBytes, max(runtime.GOMAXPROCS(0)/2, 1))
	r.decodes = prometheus.NewCounter(prometheus.CounterOpts{Name: "rung_frame_decodes_total", Help: "Times that a cartridge was run to decode frames."})
	r.serverRoutes(api)
	r.runtimeRoutes(api)
	r.seasonRoutes(api)
	r.playRoutes(api)
	r.fileRoutes(api)
	describeKinds(api)
	api.Metrics.MustRegister(queueGauges{r}, r.decodes)
	return r
}

// InGame is, or is embedded in, the input of a route whose path names a game.
type InGame struct {
	Game string `path:"game" maxLength:"100"`
}

// Inputs of routes that take JSON.
type (
	gameBody[T any] struct {
		InGame
		Body T
	}
	idBody[T any] struct {
		web.ByID
		Body T
	}
)

// only returns what a look-up of one thing found.
func only[T any](found []T, err error, thing string) (none T, _ error) {
	if err != nil || len(found) == 0 {
		return none, cmp.Or(err, refusal.Unknown(thing))
	}
	return found[0], nil
}

// named looks up the one thing that has an id.
func named[T any](ctx context.Context, thing, text string, describe describer[T]) (none T, err error) {
	id, err := store.ParseID(text, thing)
	if err != nil {
		return none, err
	}
	found, err := describe(ctx, []uuid.UUID{id})
	return only(found, err, thing)
}

// edit changes the season of a route under [web.SeasonPath].
func (r *Routes) edit(ctx context.Context, change func(*season.Tx) error) error {
	return r.seasons.Edit(ctx, auth.From(ctx).UserID, web.SeasonID(ctx), change)
}

// editFor is [Routes.edit] for a change that has a result.
func editFor[T any](ctx context.Context, r *Routes, change func(*season.Tx) (T, error)) (T, error) {
	return season.EditFor(ctx, r.seasons, auth.From(ctx).UserID, web.SeasonID(ctx), change)
}

// uploaded is the answer to an upload that was not refused.
type uploaded[T any] struct {
	Status   int
	Location string `header:"Location"`
	Body     T
}

// awaitVerdict fetches an upload until it is decided or the wait is over.
// Fetch returns the refusal of one that was turned down.
func awaitVerdict[T any](ctx context.Context, location string, decidedStatus int, fetch func() (thing T, decided bool, err error)) (*uploaded[T], error) {
	web.Release(ctx)
	deadline := time.Now().Add(verdictWait)
	for pause := 20 * time.Millisecond; ; pause += pause / 3 {
		thing, decided, err := fetch()
		switch {
		case err != nil:
			return nil, err
		case decided:
			return &uploaded[T]{decidedStatus, location, thing}, nil
		case time.Now().After(deadline):
			return &uploaded[T]{http.StatusAccepted, location, thing}, nil
		case !wait.Sleep(ctx, pause):
			return nil, ctx.Err()
		}
	}
}

func errCursor() error {
	return refusal.Invalid.New("invalid_cursor", "the cursor is not one that this list gave")
}

// offsetOf reads a cursor that counts the rows before a page.
func offsetOf(page client.Page) (int, error) {
	if page.Cursor == "" {
		return 0, nil
	}
	offset, err := strconv.ParseUint(page.Cursor, 10, 30)
	if err != nil {
		return 0, errCursor()
	}
	return int(offset), nil
}

// A describer returns those of the things with some ids that the caller may see.
type describer[T any] func(context.Context, []uuid.UUID) ([]T, error)

type idQuery func(cursor uuid.UUID, size int) ([]uuid.UUID, error)

// paged reads a page of a list whose cursor is the last id of the page before, or first on its first page.
func paged[T any](ctx context.Context, page client.Page, first uuid.UUID, describe describer[T], query idQuery) (things []T, next string, err error) {
	cursor, err := uuid.Parse(cmp.Or(page.Cursor, first.String()))
	if err != nil {
		return nil, "", errCursor()
	}
	ids, err := query(cursor, page.Limit+1)
	if err != nil {
		return nil, "", err
	}
	if len(ids) > page.Limit {
		ids, next = ids[:page.Limit], ids[page.Limit-1].String()
	}
	things, err = describe(ctx, ids)
	return things, next, err
}
