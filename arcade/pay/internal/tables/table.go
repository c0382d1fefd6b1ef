package tables

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/wait"
)

// readyDelay leaves sponsors and bettors a moment once the seats are paid.
const readyDelay = 10 * time.Second

type table struct {
	s     *Service
	chain *chain.Chain

	// stepping lets one caller at a time read the chain and write to it.
	stepping sync.Mutex

	// mu guards the rest. The terms in the record never change.
	mu sync.Mutex
	Record
	pool         chain.Pool
	block        uint64
	blockTime    int64
	deposits     []chain.Deposit
	transactions []common.Hash
	game         *game
	replay       []byte
	controls     []control
	// changed is closed, and replaced, at each change.
	changed chan struct{}
}

func (t *table) announce() {
	close(t.changed)
	t.changed = make(chan struct{})
}

// save stores a record, and only then adopts what may change in it. The caller holds mu.
func (t *table) save(ctx context.Context, r Record) error {
	if err := t.s.ledger.SaveTable(context.WithoutCancel(ctx), r.ID, r.Stage, chain.JSON(r), t.replay); err != nil {
		return err
	}
	t.Stage, t.ReadyAt, t.AutoplayUntil, t.Ticks, t.Result, t.RuntimeError = r.Stage, r.ReadyAt, r.AutoplayUntil, r.Ticks, r.Result, r.RuntimeError
	t.announce()
	return nil
}

func (t *table) moveTo(ctx context.Context, stage string, result json.RawMessage) error {
	r := t.Record
	r.Stage = stage
	if r.Result == nil {
		r.Result = result
	}
	return t.save(ctx, r)
}

func outcome(word string) json.RawMessage { return chain.JSON(map[string]string{"outcome": word}) }

// look reads the pool at a confirmed block.
func (t *table) look(ctx context.Context) error {
	head, err := t.chain.Confirmed(ctx)
	if err != nil {
		return err
	}
	t.mu.Lock()
	seen := t.pool.Seats != nil && t.block >= head.Number.Uint64()
	t.mu.Unlock()
	if seen {
		return nil
	}
	pool, err := t.chain.Pool(ctx, t.Pool, t.Seats, head.Number)
	if err != nil {
		return err
	}
	deposits, transactions, err := t.chain.History(ctx, t.Pool, t.FromBlock, head.Number)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(transactions) != len(t.transactions) {
		t.announce()
	}
	t.pool, t.deposits, t.transactions, t.block, t.blockTime = pool, deposits, transactions, head.Number.Uint64(), int64(head.Time)
	return nil
}

// now is in Unix seconds. A local chain's clock stands still between blocks, and may be set ahead.
func (t *table) now() int64 { return max(time.Now().Unix(), t.blockTime) }

func (t *table) full() bool {
	return t.Reserved != nil && t.Economy.StakeUnits == "0" || !slices.ContainsFunc(t.pool.Seats, func(s chain.Seat) bool { return !s.Taken })
}

// tend takes the table's steps until it is settled.
func (t *table) tend(ctx context.Context) {
	for range wait.Tries(ctx, t.s.config.Poll, t.s.config.Poll) {
		stage, err := t.advance(ctx, nil)
		if stage == settled {
			return
		}
		if err != nil && ctx.Err() == nil {
			slog.Warn("a table is held up", "table", t.ID, "stage", stage, "error", err)
		}
	}
}

// advance takes every step that is due, after first, which may be nil.
func (t *table) advance(ctx context.Context, first func() error) (stage string, err error) {
	t.stepping.Lock()
	defer t.stepping.Unlock()
	if first != nil {
		if err = t.look(ctx); err == nil {
			err = first()
		}
	}
	for wrote := ""; err == nil; {
		if err = t.look(ctx); err != nil {
			break
		}
		var op string
		t.mu.Lock()
		before := t.Stage
		op, err = t.step(ctx)
		stage = t.Stage
		t.mu.Unlock()
		if op != "" && op != wrote && err == nil {
			_, err = t.write(ctx, write{Op: op})
			wrote = op
		} else if stage == before {
			break
		}
	}
	return stage, err
}

// step moves the table to the stage that its pool calls for, or names the write that is due.
func (t *table) step(ctx context.Context) (op string, err error) {
	status, now := t.pool.Status, t.now()
	switch {
	case t.Stage == settled:
	case status == chain.Settled, status == chain.Voided:
		err = t.moveTo(ctx, settled, outcome("voided"))
	case status == chain.Absent && now >= t.FundingDeadline:
		err = t.moveTo(ctx, settled, outcome("unfilled"))
	case status == chain.Absent:
		op = opCreate
	case t.Stage == pending:
		op = opFinish
	case t.Stage == prepared:
		err = t.moveTo(ctx, funding, nil)
	case status == chain.Funding && now >= t.FundingDeadline:
		err = t.moveTo(ctx, pending, outcome("unfilled"))
	case status == chain.Locked && now >= t.SettlementDeadline:
		err = t.moveTo(ctx, pending, outcome("expired"))
	case status == chain.Locked && t.Stage == funding:
		err = t.moveTo(ctx, playing, nil)
	case status == chain.Locked && t.game == nil && t.RuntimeError == "":
		err = t.deal(ctx)
	case status == chain.Funding && t.StartWhenReady && t.full() && t.ReadyAt == 0:
		r := t.Record
		r.ReadyAt = time.Now().Add(readyDelay).UnixMilli()
		err = t.save(ctx, r)
	case status == chain.Funding && t.ReadyAt != 0 && time.Now().UnixMilli() >= t.ReadyAt:
		op = opLock
	}
	return op, err
}

// start locks the pool. The game begins once that is confirmed.
func (t *table) start(ctx context.Context) error {
	t.mu.Lock()
	stage, full := t.Stage, t.full()
	t.mu.Unlock()
	switch {
	case stage == playing:
		return nil
	case stage != funding:
		return refusal.Conflict.New("not_funding", "the table is not funding")
	case !full:
		return refusal.Conflict.New("seating", "a seat is still open")
	}
	_, err := t.write(ctx, write{Op: opLock})
	return err
}

// cancel refunds everyone, unless the pool is locked.
func (t *table) cancel(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Stage != funding || t.pool.Status != chain.Funding {
		return refusal.Conflict.New("not_funding", "the table is not funding")
	}
	return t.moveTo(ctx, pending, outcome("canceled"))
}

// seatOf returns the seat that a wallet holds or, failing that, controls. The caller holds mu.
func (t *table) seatOf(wallet common.Address) (int, error) {
	seat := slices.IndexFunc(t.pool.Seats, func(s chain.Seat) bool { return s.Recipient == wallet })
	if seat < 0 {
		seat = slices.IndexFunc(t.pool.Seats, func(s chain.Seat) bool { return s.Controller == wallet })
	}
	if seat < 0 {
		return 0, refusal.Forbidden.New("forbidden", "this wallet neither holds nor controls a seat")
	}
	return seat, nil
}

// setAutoplay hands a seat to the scorer until a time in milliseconds. The caller holds mu.
func (t *table) setAutoplay(ctx context.Context, seat int, until int64) error {
	r := t.Record
	r.AutoplayUntil = slices.Clone(r.AutoplayUntil)
	r.AutoplayUntil[seat] = until
	return t.save(ctx, r)
}
