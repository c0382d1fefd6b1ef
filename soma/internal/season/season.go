// Package season is a season's row and its locked transaction, a [Tx]. Every change to a
// season is one such transaction, so any number of servers may run clocks and take requests at once.
//
// The packages below it make the decisions. Each imports only those before it:
//
//	queue      hands matches and checks to workers, and takes them back
//	rating     folds results into ratings and final standings
//	entrant    says who may enter, and for whom
//	roster     moves versions on and off the table
//	admission  takes uploads through their check and their trial
//	schedule   decides who meets whom, and when a season closes
//	settings   creates, changes and deletes seasons
//	stock      keeps the cartridges and boards that seasons play with
//	clock      runs them all
package season

import (
	"context"
	"io"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/store"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/kalam"
)

// A Service is what one server's work on seasons shares.
type Service struct {
	Shelf *kalam.Shelf
	Blobs *blobs.Store
	// Clock is what windows and deadlines are held against outside a [Tx].
	Clock store.Clock
	// ForgetList removes what a season's list made, in the transaction that deletes the season.
	ForgetList func(ctx context.Context, tx pgx.Tx, season uuid.UUID) error

	Pool *pgxpool.Pool
	DB   *db.Queries
	Jobs *river.Client[pgx.Tx] // inserts, and works nothing
	Log  *slog.Logger

	entropy io.Reader
	woken   chan struct{}
}

// New returns a service. Entropy seeds the randomness of each [Tx], and is read from several goroutines.
func New(pool *pgxpool.Pool, shelf *kalam.Shelf, log *slog.Logger, entropy io.Reader) (*Service, error) {
	s := &Service{Shelf: shelf, Blobs: blobs.New(pool), Pool: pool, DB: db.New(pool), Log: log, entropy: entropy, woken: make(chan struct{}, 1)}
	var err error
	// The cooldown is also the least time between two notices of new jobs.
	s.Jobs, err = river.NewClient(riverpgxv5.New(pool), &river.Config{
		FetchCooldown: time.Millisecond, Logger: log, Test: river.TestConfig{Time: s.Clock.ForRiver(time.Second)},
	})
	return s, err
}

// NewID returns an id that sorts by age, which lists page by.
func NewID() uuid.UUID { return uuid.Must(uuid.NewV7()) }

// Woken receives after a change that the clock should act on at once.
func (s *Service) Woken() <-chan struct{} { return s.woken }

// Wake has the clock look at every season now.
func (s *Service) Wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}
