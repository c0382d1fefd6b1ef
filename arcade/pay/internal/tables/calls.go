package tables

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
)

// An Offer is something that a wallet can do by sending these transactions itself.
type Offer struct {
	Label string `json:"label"`
	Calls []Call `json:"calls"`
}

type Call struct {
	To   common.Address `json:"to"`
	Data hexutil.Bytes  `json:"data"`
}

func call(k chain.Contract, method string, args ...any) Call {
	data, err := k.ABI.Pack(method, args...)
	if err != nil {
		panic(err) // The arguments are ours.
	}
	return Call{k.Address, data}
}

// walletCalls lists a wallet's offers, with bounties and bets of the query's amount.
func (t *table) walletCalls(r *route.Call) (any, error) {
	ctx, escrow, units := r.Context(), t.chain.Escrow, r.URL.Query().Get("amount")
	if !common.IsHexAddress(r.PathValue("address")) || units != "" && !unitsPattern.MatchString(units) {
		return nil, refusal.Invalid.New("invalid", "the path ends in an address, and amount is a whole number of atomic units")
	}
	wallet, amount := common.HexToAddress(r.PathValue("address")), Economy{StakeUnits: "0" + units}.stake()
	pool, err := t.chain.Pool(ctx, t.Pool, t.Seats, nil)
	if err != nil {
		return nil, err
	}
	positive := func(method string, args ...any) bool {
		n, failed := chain.Read[*big.Int](ctx, escrow, nil, method, args...)
		err = errors.Join(err, failed)
		return failed == nil && n.Sign() > 0
	}
	offers := []Offer{}
	offer := func(open bool, label string, deposit *big.Int, method string, args ...any) {
		if o := (Offer{Label: label}); open && (deposit == nil || deposit.Sign() > 0) {
			if deposit != nil {
				o.Calls = []Call{call(t.chain.USDC, "approve", escrow.Address, deposit)}
			}
			o.Calls = append(o.Calls, call(escrow, method, args...))
			offers = append(offers, o)
		}
	}
	open, ended := pool.Status == chain.Funding, pool.Status == chain.Settled || pool.Status == chain.Voided
	for i, seat := range pool.Seats {
		offer(open && !seat.Taken, fmt.Sprint("Approve and stake seat ", i+1), t.Economy.stake(), "stake", t.Pool, chain.SeatHash(i))
		offer(open && t.Economy.SpectatorBets && seat.Recipient != common.Address{}, fmt.Sprint("Bet on seat ", i+1), amount, "placeBet", t.Pool, chain.SeatHash(i), amount)
	}
	offer(open && t.Economy.Bounties, "Add to the prize", amount, "fundBounty", t.Pool, amount)
	offer(pool.Status == chain.Voided && positive("refundable", t.Pool, wallet), "Claim your refund", nil, "claimRefund", t.Pool)
	claimed, failed := chain.Read[bool](ctx, escrow, nil, "betClaimed", t.Pool, wallet)
	won := positive("bets", t.Pool, pool.Winner, wallet) || pool.Backed.Sign() == 0 && positive("totalBets", t.Pool, wallet)
	offer(ended && !claimed && won, "Claim your bet", nil, "claimBet", t.Pool)
	offer(positive("claimable", t.chain.Token, wallet), "Withdraw your balance", nil, "withdraw", t.chain.Token, wallet)
	return map[string]any{"offers": offers}, errors.Join(err, failed)
}
