// Package tables runs paid matches: it makes their pools, seats those who pay,
// plays the game on the arcade's own rounds, and reports the result on chain.
//
// The chain decides a table's stage. Each table is tended by a loop that reads
// its pool at a confirmed block and takes whatever step is due, so a restart
// needs no recovery of its own.
package tables

import (
	"context"
	"crypto/ecdsa"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/arcade/pay/internal/records"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/lend"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// Each table costs the resolver gas, and a game's memory.
const (
	maxTables     = 200
	maxHostTables = 8
	// idleGames bounds the releases that stay compiled while no table plays them.
	idleGames = 16
)

type Config struct {
	// Origin is the service's public origin, which signed commands name.
	Origin   string
	Resolver *ecdsa.PrivateKey
	// Chains are by the network's name.
	Chains map[string]*chain.Chain
	// Hosts, if there are any, alone may open tables.
	Hosts    []common.Address
	Releases func(ctx context.Context, id string) (*arcade.StudioRelease, error)
	Sandbox  *sandbox.Sandbox
	Fetcher  *fetch.Fetcher
	// Poll is how often a table's pool is read.
	Poll time.Duration
}

// A Service holds the tables of one ledger.
type Service struct {
	config Config
	ledger *records.Ledger
	jobs   *river.Client[pgx.Tx]

	// life ends the loops, which tending counts.
	life    context.Context
	tending sync.WaitGroup

	mu   sync.Mutex
	open map[string]*table // those not yet settled

	creating, loading sync.Mutex
	games             *lend.Cache[string, *rounds.Game]
}

// Start takes up every unsettled table. They are tended until ctx ends; then call [Service.Wait].
func Start(ctx context.Context, l *records.Ledger, config Config) (_ *Service, err error) {
	s := &Service{config: config, ledger: l, life: ctx, open: map[string]*table{}}
	s.games = lend.New[string](idleGames, func(game *rounds.Game) { game.Cartridge.Close() })
	if s.jobs, err = s.newQueue(); err != nil {
		return nil, err
	}
	ids, err := l.Unsettled(ctx)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		t, err := s.table(ctx, id)
		if err != nil {
			return nil, err
		}
		s.adopt(t)
	}
	return s, s.jobs.Start(ctx)
}

// Wait returns once everything has stopped.
func (s *Service) Wait() {
	s.tending.Wait()
	<-s.jobs.Stopped()
}

var errUnknownTable = refusal.Unknown("table")

func (s *Service) stored(ctx context.Context, id string) (*table, error) {
	if len(id) < 4 || id[:4] != "mat_" || !uuidPattern.MatchString(id[4:]) {
		return nil, errUnknownTable
	}
	row, err := s.ledger.Table(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, errUnknownTable
	}
	if err != nil {
		return nil, err
	}
	t := &table{s: s, replay: row.Replay, changed: make(chan struct{})}
	if err := json.Unmarshal(row.Record, &t.Record); err != nil {
		return nil, err
	}
	if t.chain = s.config.Chains[t.Economy.Network]; t.chain == nil || t.chain.Contract != t.Deployment.Contract {
		return nil, refusal.Invalid.New("unsupported_network", "%s is on the escrow %s of %s, which this service is not set up for", id, t.Deployment.Contract, t.Economy.Network)
	}
	return t, nil
}

func (s *Service) table(ctx context.Context, id string) (*table, error) {
	s.mu.Lock()
	t := s.open[id]
	s.mu.Unlock()
	if t != nil {
		return t, nil
	}
	t, err := s.stored(ctx, id)
	if err != nil {
		return nil, err
	}
	return t, t.look(ctx)
}

func (s *Service) unsettled() []*table {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.open))
}

func (s *Service) adopt(t *table) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[t.ID] = t
	s.tending.Go(func() {
		t.tend(s.life)
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.open, t.ID)
	})
}

// create saves a table, or returns the one that the same request made before.
func (s *Service) create(ctx context.Context, host common.Address, request Request) (*table, error) {
	if len(s.config.Hosts) > 0 && !slices.Contains(s.config.Hosts, host) {
		return nil, refusal.Forbidden.New("forbidden", "this wallet may not host tables here")
	}
	s.creating.Lock()
	defer s.creating.Unlock()
	id, asked := matchID(request.ID), chain.Hash(host, request)
	switch t, err := s.table(ctx, id); {
	case err == nil && t.RequestHash != asked:
		return nil, refusal.Conflict.New("id_reused", "a table with this id has another host or other terms")
	case !errors.Is(err, errUnknownTable):
		return t, err
	}
	if open := s.unsettled(); len(open) >= maxTables || len(slices.DeleteFunc(open, func(t *table) bool { return t.Host != host })) >= maxHostTables {
		return nil, refusal.Conflict.New("too_many_tables", "at most %d tables may be open, and %d of one host", maxTables, maxHostTables)
	}
	t := &table{s: s, chain: s.config.Chains[request.Economy.Network], changed: make(chan struct{})}
	t.Record = Record{
		ID: id, RequestHash: asked, Host: host, ReleaseID: request.ReleaseID, Economy: request.Economy, Reserved: request.Recipients,
		StartWhenReady: request.StartWhenReady != nil && *request.StartWhenReady, Stage: prepared,
	}
	if err := t.draft(ctx); err != nil {
		return nil, err
	}
	if err := t.save(ctx, t.Record); err != nil {
		return nil, err
	}
	s.adopt(t)
	return t, nil
}

// draft fills in a new table's record from its release and its chain.
func (t *table) draft(ctx context.Context) error {
	if t.chain == nil {
		return refusal.Invalid.New("unsupported_network", "this service has no escrow on the network %.50q", t.Economy.Network)
	}
	release, _, err := t.s.release(ctx, t.ReleaseID)
	if err != nil {
		return err
	}
	if t.Revenue, err = revenueOf(release, t.Economy); err != nil {
		return err
	}
	game, giveBack, err := t.s.game(ctx, t.ReleaseID)
	if err != nil {
		return err
	}
	defer giveBack()
	seats, err := game.Seats("player", json.RawMessage("{}"))
	if t.Seats = len(seats); err != nil || t.Seats < 2 || t.Seats > 64 {
		return refusal.Invalid.New("unfit_game", "a paid game has from 2 to 64 seats in its default configuration")
	}
	if t.Reserved != nil && len(t.Reserved) != t.Seats {
		return refusal.Invalid.New("invalid", "this game needs %d recipients", t.Seats)
	}
	head, err := t.chain.Confirmed(ctx)
	if err != nil {
		return err
	}
	var seed [32]byte
	_, _ = rand.Read(seed[:]) // It cannot fail.
	t.Game, t.Mode, t.ReleaseDigest = release.Document.Title, release.Manifest.Spec.Mode, release.Digest
	t.Seed, t.AutoplayUntil = hex.EncodeToString(seed[:]), make([]int64, t.Seats)
	t.Deployment, t.FromBlock = t.chain.Deployment, head.Number.Uint64()
	t.Pool, t.Commitment = t.chain.PoolID(t.ID, t.ReleaseDigest), chain.Hash(t.ID, t.Seed)
	t.RulesHash = t.rulesHash()
	t.FundingDeadline = max(time.Now().Unix(), int64(head.Time)) + t.Economy.FundingSeconds
	t.SettlementDeadline = t.FundingDeadline + t.Economy.SettlementSeconds
	return nil
}
