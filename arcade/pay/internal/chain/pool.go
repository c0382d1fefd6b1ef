package chain

import (
	"context"
	"fmt"
	"math/big"
	"strings"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/rung-ladder/rung/internal/rawjson"
)

// The states of a pool.
const (
	Absent uint8 = iota
	Funding
	Locked
	Settled
	Voided
)

// Royalty, Terms and Account are the contract's structs, field for field.
type (
	Royalty struct {
		Recipient common.Address `json:"recipient"`
		Bps       uint16         `json:"bps"`
	}
	Terms struct {
		Token, Resolver, Treasury           common.Address
		FundingDeadline, SettlementDeadline uint64
		FeeBps                              uint16
		Stake                               *big.Int
		Bounties, Betting                   bool
		RulesHash                           [32]byte
		Creator                             common.Address
		CreatorShareBps                     uint16
		Royalties                           []Royalty
	}
	Account struct {
		Terms                                  Terms
		Status                                 uint8
		PrizePool, BetPool, PaidSeats          *big.Int
		Winner, ResultHash                     [32]byte
		RemainingBetShares, RemainingBetPayout *big.Int
	}
)

// A Seat is who holds one of a pool's seats, and who may play it.
type Seat struct {
	Recipient, Controller common.Address
	Taken                 bool
}

// A Pool is one match's money, as of one block.
type Pool struct {
	Account
	Seats []Seat
	// Backed is the sum of the bets on the winner.
	Backed *big.Int
}

// Pool reads a pool at a block, or with nil at the newest.
func (c *Chain) Pool(ctx context.Context, id common.Hash, seats int, block *big.Int) (p Pool, err error) {
	if p.Account, err = Read[Account](ctx, c.Escrow, block, "getMatch", id); err != nil {
		return p, err
	}
	p.Seats = make([]Seat, seats)
	for i := range p.Seats {
		seat := &p.Seats[i]
		if seat.Recipient, err = Read[common.Address](ctx, c.Escrow, block, "recipient", id, SeatHash(i)); err != nil {
			return p, err
		}
		if seat.Controller, err = Read[common.Address](ctx, c.Escrow, block, "controller", id, SeatHash(i)); err != nil {
			return p, err
		}
		seat.Taken = seat.Controller != common.Address{} // Taking a seat sets one, and nothing clears it.
	}
	p.Backed, err = Read[*big.Int](ctx, c.Escrow, block, "outcomePool", id, p.Winner)
	return p, err
}

// JSON encodes v as JavaScript's JSON.stringify does, which is what hashes and signatures cover.
func JSON(v any) []byte {
	text, err := rawjson.Encode(v)
	if err != nil {
		panic(err) // Callers pass our own types, and JSON that has been parsed.
	}
	return text
}

// Hash is the keccak256 of a JSON list.
func Hash(items ...any) common.Hash { return crypto.Keccak256Hash(JSON(items)) }

// SeatID names a seat, counting from 0, as the rules know it.
func SeatID(seat int) string { return fmt.Sprint("sea_player_", seat+1) }

// SeatHash names it on chain.
func SeatHash(seat int) common.Hash { return crypto.Keccak256Hash([]byte(SeatID(seat))) }

// PoolID names a match's pool.
func (d Deployment) PoolID(matchID, documentDigest string) common.Hash {
	return Hash("arcade-pool-v1", d.ChainID, strings.ToLower(d.Contract.Hex()), matchID, documentDigest, 1)
}

// An Allocation is one share of a settled pool.
type Allocation struct {
	Role        string         `json:"role"`
	Recipient   common.Address `json:"recipient"`
	AmountUnits string         `json:"amountUnits"`
}

// Accounting says where a pool's money goes.
type Accounting struct {
	Status               string       `json:"status"`
	PrizePoolUnits       string       `json:"prizePoolUnits"`
	SpectatorPoolUnits   string       `json:"spectatorPoolUnits"`
	SpectatorPayoutUnits string       `json:"spectatorPayoutUnits"`
	FeeUnits             string       `json:"feeUnits"`
	Allocations          []Allocation `json:"allocations"`
}

// Accounting repeats the contract's arithmetic for a pool that has ended.
func (p Pool) Accounting() Accounting {
	a := Accounting{"refundable", p.PrizePool.String(), p.BetPool.String(), p.BetPool.String(), "0", []Allocation{}}
	if p.Status != Settled {
		return a
	}
	share := func(amount *big.Int, bps uint16) *big.Int {
		return new(big.Int).Div(new(big.Int).Mul(amount, big.NewInt(int64(bps))), big.NewInt(10_000))
	}
	less := func(x, y *big.Int) *big.Int { return new(big.Int).Sub(x, y) }
	allot := func(role string, to common.Address, amount *big.Int) {
		if amount.Sign() > 0 {
			a.Allocations = append(a.Allocations, Allocation{role, to, amount.String()})
		}
	}
	prizeFee, betFee := share(p.PrizePool, p.Terms.FeeBps), new(big.Int)
	if p.Backed.Sign() > 0 {
		betFee = share(less(p.BetPool, p.Backed), p.Terms.FeeBps)
	}
	fee := new(big.Int).Add(prizeFee, betFee)
	a.Status, a.FeeUnits, a.SpectatorPayoutUnits = "allocated", fee.String(), less(p.BetPool, betFee).String()
	for i, seat := range p.Seats {
		if SeatHash(i) == p.Winner {
			allot("winner", seat.Recipient, less(p.PrizePool, prizeFee))
		}
	}
	creatorFee := share(fee, p.Terms.CreatorShareBps)
	left := creatorFee
	for _, royalty := range p.Terms.Royalties {
		allot("royalty", royalty.Recipient, share(creatorFee, royalty.Bps))
		left = less(left, share(creatorFee, royalty.Bps))
	}
	allot("creator", p.Terms.Creator, left)
	allot("platform", p.Terms.Treasury, less(fee, creatorFee))
	return a
}
