package tables

import (
	"cmp"
	"context"
	"math/big"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/arcade/pay/internal/wire"
	"github.com/rung-ladder/rung/arcade/pay/internal/x402"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
)

// entryMargin is the least funding time, in seconds, that an entry needs.
const entryMargin = 30

// An Entry asks for a seat. Seats count from 1 here, and 0 is any.
type Entry struct {
	Seat       int    `json:"seat,omitempty"`
	Controller string `json:"controller,omitempty"`
	Autoplay   *bool  `json:"autoplay,omitempty"`
	// Player lets a client that lost its answer find its seat again, with no second payment.
	Player common.Address `json:"player,omitzero"`
	Auth   *wire.Auth     `json:"auth,omitempty"`
}

// Seated is the answer to an entry.
type Seated struct {
	Seat        int            `json:"seat"`
	Player      common.Address `json:"player"`
	Controller  common.Address `json:"controller"`
	Transaction string         `json:"transaction,omitempty"`
	Network     string         `json:"network"`
	Table       View           `json:"table"`
}

func (t *table) enter(r *route.Call) (any, error) {
	var e Entry
	if err := wire.Decode(r.Sent, &e); err != nil {
		return nil, err
	}
	if e.Seat < 0 || e.Seat > t.Seats || e.Controller != "" && (!common.IsHexAddress(e.Controller) || common.HexToAddress(e.Controller) == common.Address{}) {
		return nil, refusal.Invalid.New("invalid", "seat is from 1 to %d, and controller is an address", t.Seats)
	}
	ctx := r.Context()
	var transaction string
	_, err := t.advance(ctx, func() (err error) {
		job, err := t.admit(ctx, &e, r.Header.Get(x402.HeaderSignature))
		if job == nil {
			return err
		}
		if transaction, err = t.write(ctx, *job); err != nil {
			return err
		}
		if err := t.look(ctx); err != nil {
			return err
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		if job.Seat < 0 || t.pool.Seats[job.Seat].Recipient != job.Holder || e.Autoplay == nil || !*e.Autoplay {
			return nil
		}
		return t.setAutoplay(ctx, job.Seat, 1000*t.SettlementDeadline)
	})
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	seat := t.heldBy(e.Player)
	if seat < 0 {
		return nil, refusal.Conflict.New("seating", "this payment holds no seat here: it paid for another table, or has gone back to its wallet")
	}
	if e.Seat != 0 && e.Seat != seat+1 {
		return nil, refusal.Conflict.New("seating", "this wallet holds seat %d already", seat+1)
	}
	r.Answer.Set(x402.HeaderResponse, x402.Encode(x402.Receipt{Success: true, Transaction: transaction, Network: t.chain.CAIP2(), Payer: e.Player}))
	return Seated{seat + 1, e.Player, t.pool.Seats[seat].Controller, transaction, t.chain.CAIP2(), t.view()}, nil
}

func (t *table) heldBy(wallet common.Address) int {
	return slices.IndexFunc(t.pool.Seats, func(s chain.Seat) bool { return s.Taken && s.Recipient == wallet })
}

// vacancy returns the seat that an entry would take, or -1 and why there is none.
func (t *table) vacancy(e *Entry) (seat int, held bool, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.heldBy(e.Player) >= 0 {
		return -1, true, nil
	}
	if t.Stage != funding || t.FundingDeadline-t.now() <= entryMargin {
		return -1, false, refusal.Conflict.New("not_funding", "the table takes no more entries")
	}
	for i, s := range t.pool.Seats {
		theirs := t.Reserved == nil || e.Player == s.Recipient || e.Player == common.Address{}
		if !s.Taken && theirs && (e.Seat == 0 || e.Seat == i+1) {
			return i, false, nil
		}
	}
	return -1, false, refusal.Conflict.New("seating", `no such seat is open; if you have paid for one, name your wallet as "player" to find it`)
}

// admit finds out who enters, and returns the write that seats them, if one is needed.
func (t *table) admit(ctx context.Context, e *Entry, payment string) (*write, error) {
	if t.Economy.StakeUnits == "0" {
		return t.admitSponsored(ctx, e)
	}
	if !t.chain.AuthorizedEntry {
		return nil, refusal.Invalid.New("unsupported_network", "this token has no signed transfers; approve the escrow and call stake")
	}
	price := x402.NewPrice(t.chain.Deployment, t.chain.Contract, t.Economy.StakeUnits)
	ask := func(reason string) error {
		return x402.Ask(t.s.config.Origin+t.path()+"/entry", "A seat at "+t.Game, price, reason)
	}
	transfer, reason := x402.Read(payment, price, t.chain.Deployment)
	if reason != "" {
		if _, held, err := t.vacancy(e); held || err != nil {
			return nil, err
		}
		return nil, ask(reason)
	}
	e.Player = transfer.Authorization.From
	seat, held, full := t.vacancy(e)
	job := &write{Op: opEnter, Seat: seat, Holder: e.Player, Controller: cmp.Or(common.HexToAddress(e.Controller), e.Player), Transfer: &transfer}

	// Money that has moved is seen to whatever the time, the balance or the table.
	used, err := t.chain.Used(ctx, transfer)
	switch {
	case err != nil:
		return nil, err
	case used:
		// Its signature is public by now, so its bearer may not say who plays.
		job.Controller, e.Autoplay = e.Player, nil
		return job, nil
	case held || full != nil:
		return nil, full
	}
	if reason, err := payable(ctx, t.chain, transfer); err != nil {
		return nil, err
	} else if reason != "" {
		return nil, ask(reason)
	}
	return job, nil
}

// payable returns why an unused transfer would fail, if it would.
func payable(ctx context.Context, c *chain.Chain, transfer chain.Transfer) (reason string, err error) {
	if !x402.Timely(transfer, time.Now()) {
		return "invalid_payment_window", nil
	}
	balance, err := chain.Read[*big.Int](ctx, c.USDC, nil, "balanceOf", transfer.Authorization.From)
	if err == nil && balance.Cmp(transfer.Tuple().Value) < 0 {
		return "insufficient_funds", nil
	}
	return "", err
}

func (t *table) admitSponsored(ctx context.Context, e *Entry) (*write, error) {
	if e.Auth == nil || t.Reserved != nil {
		return nil, refusal.Invalid.New("invalid", "a sponsored seat takes a signed entry command, unless the seats are reserved")
	}
	signed := *e
	signed.Auth = nil
	if err := t.command("entry").Check(ctx, *e.Auth, t.chain, signed); err != nil {
		return nil, err
	}
	e.Player = e.Auth.Address
	seat, _, err := t.vacancy(e)
	if seat < 0 {
		return nil, err
	}
	return &write{Op: opEnter, Seat: seat, Holder: e.Player, Controller: cmp.Or(common.HexToAddress(e.Controller), e.Player)}, nil
}
