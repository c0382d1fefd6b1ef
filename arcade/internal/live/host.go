// Package live runs matches that people and agents play as they happen.
//
// A [Table] gives a [rounds.Round] seats, sessions, time and durability. A [Host] owns
// tables on behalf of one process, and takes over those of a process that dies.
package live

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"regexp"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/singleflight"

	"github.com/rung-ladder/rung/arcade/internal/bots"
	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/arcade/internal/socket"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/store/db"
)

// A Library lends a host games and opponents, until their release is called. A
// refusal that [refuse.Lasts] means that one can never be had.
type Library interface {
	Open(ctx context.Context, releaseID string) (game *rounds.Game, release func(), err error)
	bots.Library
}

// Config is a host's settings. A field left at zero has its default.
type Config struct {
	// Lease is how long a silent node keeps its matches. Shorter recovers sooner,
	// and mistakes a pause for a death more often. Default 5s.
	Lease time.Duration
	// IdleTimeout ends a match that no player attends. A lobby has five times as long. Default 60s.
	IdleTimeout time.Duration
	// StrategyLease is how long a script runs after its last review. Default 60s.
	StrategyLease time.Duration
	// MaxTables bounds the unfinished matches that this node starts, and
	// MaxRealtime those of them that tick. Defaults 2,000 and 64.
	MaxTables, MaxRealtime int
	// MaxOwned bounds one actor's unfinished matches on all nodes. Default 16.
	MaxOwned int
	// Memory is the process's budget, which bots draw on. It must be set.
	Memory *budget.Memory
	// Ended, if set, returns those of the credentials that are no longer good.
	// Their tickets and sessions then end: see [Table.Ticket].
	Ended func(ctx context.Context, credentials []string) ([]string, error)
	// OnTick, if set, is told how long after its time each tick ended, or was forgotten.
	OnTick func(late time.Duration)
	Log    *slog.Logger
}

// A Host owns live tables for one process. Any number may share a database: each
// match has one owner, and passes to another host when that one dies.
type Host struct {
	config  Config
	log     *slog.Logger
	pool    *pgxpool.Pool
	queries *db.Queries
	library Library
	node    string
	stable  *bots.Stable

	work    sync.WaitGroup
	loading singleflight.Group
	// matchmaking keeps waiters for the database's lock from using up the pool.
	matchmaking sync.Mutex

	mu     sync.Mutex
	tables map[string]*Table
	// playing has the unfinished matches, and whether each ticks.
	playing map[string]bool
	// admitted has the credentials that each table has given tickets for.
	admitted map[admission]struct{}
	closed   bool
}

// Elsewhere is the error for a match that another node owns.
type Elsewhere struct{ URL string }

func (e *Elsewhere) Error() string { return "the match is on the node at " + e.URL }

// NewHost joins the nodes of a migrated database. Call [Host.Run] next.
func NewHost(ctx context.Context, pool *pgxpool.Pool, library Library, config Config) (*Host, error) {
	config.Lease, config.IdleTimeout = cmp.Or(config.Lease, 5*time.Second), cmp.Or(config.IdleTimeout, time.Minute)
	config.StrategyLease = cmp.Or(config.StrategyLease, time.Minute)
	config.MaxTables, config.MaxRealtime, config.MaxOwned = cmp.Or(config.MaxTables, 2000), cmp.Or(config.MaxRealtime, 64), cmp.Or(config.MaxOwned, 16)
	machine, _ := os.Hostname() // It only tells a restart from another machine with the same address.
	h := &Host{
		config: config, log: cmp.Or(config.Log, slog.Default()), pool: pool, queries: db.New(pool), library: library,
		node: machine + "/" + arcade.NewID("node"), tables: map[string]*Table{}, playing: map[string]bool{},
		admitted: map[admission]struct{}{}, stable: bots.NewStable(library, config.Memory),
	}
	return h, h.queries.RegisterNode(ctx, h.node, "")
}

var matchID = regexp.MustCompile(`^mat_[0-9a-f]{24}$`)

// Table returns a match's table, and takes the match over if it has no owner.
// If another node owns it the error is an [*Elsewhere].
func (h *Host) Table(ctx context.Context, id string) (*Table, error) {
	if t := h.loaded(id); t != nil {
		return t, nil
	}
	if !matchID.MatchString(id) {
		return nil, refuse.NotFound("There is no such match.")
	}
	t, err, _ := h.loading.Do(id, func() (any, error) {
		if t := h.loaded(id); t != nil {
			return t, nil
		}
		return h.load(context.WithoutCancel(ctx), id)
	})
	if err != nil {
		return nil, err
	}
	return t.(*Table), nil
}

func (h *Host) loaded(id string) *Table {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.tables[id]
}

func (h *Host) load(ctx context.Context, id string) (*Table, error) {
	h.mu.Lock()
	closed := h.closed
	h.mu.Unlock()
	if closed {
		return nil, unavailable()
	}
	adopted, err := h.queries.AdoptTable(ctx, h.node, id)
	if err == nil {
		return h.restore(ctx, adopted.Record, adopted.Epoch)
	}
	if !errors.Is(err, pgx.ErrNoRows) {
		return nil, err
	}
	row, err := h.queries.LocateTable(ctx, id)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil, refuse.NotFound("There is no such match.")
	case err != nil:
		return nil, err
	case row.Over:
		return h.restore(ctx, row.Record, 0)
	case row.URL == "":
		return nil, unavailable()
	}
	return nil, &Elsewhere{row.URL}
}

// keep makes a table known, and runs its first operation before any other.
func (h *Host) keep(t *Table, first func()) {
	_ = t.do(func() error { // A table that cannot be saved closes, and its users are told so.
		h.mu.Lock()
		closed := h.closed
		if h.tables[t.Match.ID] = t; !t.sealed {
			h.playing[t.Match.ID] = arcade.Ticks(t.Match.Mode)
		}
		h.mu.Unlock()
		if closed {
			t.close(socket.ServerShutdown)
		} else {
			first()
		}
		return nil
	})
}

// retire frees the place of a match that is over.
func (h *Host) retire(t *Table) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.playing, t.Match.ID)
}

func (h *Host) forget(t *Table) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.tables, t.Match.ID)
	delete(h.playing, t.Match.ID)
}

// Playing counts this node's unfinished matches.
func (h *Host) Playing() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.playing)
}

// List returns up to 200 unfinished matches of all nodes, the latest updated
// first: those that the actor owns or sits in or, for "", the public ones.
func (h *Host) List(ctx context.Context, actor string) ([]arcade.ListedMatch, error) {
	return rawjson.Rows[arcade.ListedMatch](h.queries.ListTables(ctx, actor))
}
