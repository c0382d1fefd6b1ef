package tables

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/arcade/pay/internal/records"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/wait"
)

// The kinds of write.
const (
	opCreate = "create"
	opEnter  = "enter"
	opLock   = "lock"
	opFinish = "finish"
	opRelay  = "relay"
)

const writeTimeout = 2 * time.Minute

// A write is a River job for one change on chain. It reads the contract first
// and does nothing if the change is there, so it may run any number of times.
type write struct {
	Op      string `json:"op"`
	Network string `json:"network"`
	Table   string `json:"table,omitempty"`
	// Seat is -1 where there is none to be had, and a transfer is only to be given back.
	Seat       int             `json:"seat"`
	Holder     common.Address  `json:"holder,omitzero"`
	Controller common.Address  `json:"controller,omitzero"`
	Transfer   *chain.Transfer `json:"transfer,omitempty"`
}

func (write) Kind() string { return "chain_write" }

// written is a write's output. A refusal is final, so it is no error to River.
type written struct{ Transaction, Refusal string }

func (s *Service) newQueue() (*river.Client[pgx.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[write]) error {
		var out written
		receipt, err := s.perform(ctx, job.Args)
		switch refused, final := refusal.As(err); {
		case final:
			out.Refusal = refused.Detail
		case err != nil:
			return err
		case receipt != nil:
			out.Transaction = receipt.TxHash.Hex()
		}
		return river.RecordOutput(ctx, out)
	}))
	queues := map[string]river.QueueConfig{}
	for network := range s.config.Chains {
		queues[network] = river.QueueConfig{MaxWorkers: 1}
	}
	return river.NewClient(riverpgxv5.New(s.ledger.Pool), &river.Config{
		Schema: records.Schema, Queues: queues, Workers: workers, Logger: slog.Default(), MaxAttempts: 8,
		FetchCooldown: 5 * time.Millisecond, JobTimeout: writeTimeout, RescueStuckJobsAfter: writeTimeout + time.Second,
	})
}

// write queues a job and waits for it. If ctx ends first, the job still runs.
func (s *Service) write(ctx context.Context, w write) (transaction string, err error) {
	queued, err := s.jobs.Insert(ctx, w, &river.InsertOpts{Queue: w.Network})
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	for range wait.Tries(ctx, 10*time.Millisecond, 250*time.Millisecond) {
		job, err := s.jobs.JobGet(ctx, queued.Job.ID)
		if err != nil {
			return "", err
		}
		if job.State == rivertype.JobStateCompleted {
			var out written
			if err = json.Unmarshal(job.Output(), &out); out.Refusal != "" {
				err = refusal.Conflict.New("not_written", "%s", out.Refusal)
			}
			return out.Transaction, err
		}
	}
	return "", ctx.Err()
}

func (t *table) write(ctx context.Context, w write) (string, error) {
	w.Network, w.Table = t.Economy.Network, t.ID
	return t.s.write(ctx, w)
}

// Relay has the resolver send a signed transfer to the token, and pay the gas.
func (s *Service) Relay(ctx context.Context, network string, transfer chain.Transfer) (transaction string, err error) {
	return s.write(ctx, write{Op: opRelay, Network: network, Transfer: &transfer})
}

func (s *Service) perform(ctx context.Context, w write) (*types.Receipt, error) {
	c, key := s.config.Chains[w.Network], s.config.Resolver
	if w.Op == opRelay {
		head, err := c.Confirmed(ctx)
		if err != nil {
			return nil, err
		}
		if arrived, err := c.Arrived(ctx, *w.Transfer, head.Number.Uint64()-min(head.Number.Uint64(), 1000)); arrived || err != nil {
			return nil, err
		}
		return c.Relay(ctx, key, *w.Transfer)
	}
	// What is stored is what counts: a result reaches the chain only with its replay saved.
	t, err := s.stored(ctx, w.Table)
	if err != nil {
		return nil, err
	}
	if t.pool, err = c.Pool(ctx, t.Pool, t.Seats, nil); err != nil {
		return nil, err
	}
	status, winner := t.pool.Status, winnerOf(t.Result, t.Seats)
	switch {
	case w.Op == opEnter:
		return t.performEntry(ctx, w)
	case w.Op == opCreate && status == chain.Absent && t.Stage == prepared:
		return t.performCreate(ctx)
	case w.Op == opLock && status == chain.Funding && t.Stage == funding:
		return c.Escrow.Send(ctx, key, "lock", t.Pool)
	case w.Op == opFinish && status == chain.Locked && winner >= 0 && t.replay != nil && t.now() < t.SettlementDeadline:
		return c.Escrow.Send(ctx, key, "settle", t.Pool, chain.SeatHash(winner), crypto.Keccak256Hash(t.replay))
	case w.Op == opFinish && (status == chain.Funding || status == chain.Locked):
		return c.Escrow.Send(ctx, key, "voidMatch", t.Pool)
	}
	return nil, nil
}

func (t *table) performCreate(ctx context.Context) (*types.Receipt, error) {
	escrow, key := t.chain.Escrow, t.s.config.Resolver
	treasury, err := chain.Read[common.Address](ctx, escrow, nil, "owner")
	if err != nil {
		return nil, err
	}
	terms, seats, holders := t.terms(chain.Address(key), treasury), make([][32]byte, t.Seats), []common.Address{}
	for i := range seats {
		seats[i] = chain.SeatHash(i)
	}
	if t.Reserved == nil {
		return escrow.Send(ctx, key, "createOpenMatch", t.Pool, terms, seats)
	}
	for _, holder := range t.Reserved {
		holders = append(holders, common.HexToAddress(holder))
	}
	return escrow.Send(ctx, key, "createMatch", t.Pool, terms, seats, holders)
}

func (t *table) performEntry(ctx context.Context, w write) (*types.Receipt, error) {
	c, key, seat := t.chain, t.s.config.Resolver, chain.SeatHash(w.Seat)
	if w.Transfer == nil {
		if t.pool.Seats[w.Seat].Recipient == w.Holder {
			return nil, nil
		}
		return c.Escrow.Send(ctx, key, "claimSeatFor", t.Pool, seat, w.Holder, w.Controller)
	}
	transfer := *w.Transfer
	if credited, err := c.Credited(ctx, transfer); credited || err != nil {
		return nil, err
	}
	receipt, refused := c.Escrow.Send(ctx, key, "stakeWithAuthorization", t.Pool, seat, w.Controller, transfer.Tuple())
	if !chain.Reverted(refused) {
		return receipt, refused
	}
	// Someone may have sent it straight to the token, even in the last moment.
	switch arrived, err := c.Arrived(ctx, transfer, t.FromBlock); {
	case err != nil:
		return nil, err
	case !arrived:
		return nil, refused
	}
	if credited, err := c.Credited(ctx, transfer); credited || err != nil { // By a transaction that an earlier try had sent.
		return nil, err
	}
	if receipt, err := c.Escrow.Send(ctx, key, "recoverAuthorizedStake", t.Pool, seat, w.Controller, transfer.Tuple()); !chain.Reverted(err) {
		return receipt, err
	}
	return c.Escrow.Send(ctx, key, "returnAuthorizedTransfer", c.Token, transfer.Tuple())
}
