//go:build interop

package pay

import (
	"context"
	"crypto/ecdsa"
	"fmt"
	"math/big"
	"math/rand/v2"
	"os/exec"
	"testing"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/internal/testenv"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func equal(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s: got %v, want %s", what, got, want)
	}
}

// A bench is an escrow on an anvil of its own.
type bench struct {
	localChain
	t   *testing.T
	ctx context.Context
}

func newBench(t *testing.T) bench {
	rpc, wait, err := chain.StartAnvil(t.Context(), testenv.Tool(t, "node/node_modules/.bin/anvil"), 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(wait)
	return bench{must(newLocalChain(t.Context(), rpc, t.TempDir())), t, t.Context()}
}

func (b bench) balance(of common.Address) int64 {
	return must(chain.Read[*big.Int](b.ctx, b.USDC, nil, "balanceOf", of)).Int64()
}

func (b bench) amount(view string, args ...any) int64 {
	return must(chain.Read[*big.Int](b.ctx, b.Escrow, nil, view, args...)).Int64()
}

// payer makes an account that has approved the escrow for all that it has.
func (b bench) payer(units int64) *ecdsa.PrivateKey {
	key := must(b.newPlayer(b.ctx, units))
	must(b.USDC.Send(b.ctx, key, "approve", b.Contract, big.NewInt(1<<62)))
	return key
}

func (b bench) skip(seconds int) {
	must(0, b.RPC.Client().Call(nil, "evm_increaseTime", seconds))
	must(0, b.RPC.Client().Call(nil, "evm_mine"))
}

func (b bench) openPool(name any, stake int64, royalties ...chain.Royalty) common.Hash {
	id, now := chain.Hash(name), must(b.Confirmed(b.ctx)).Time
	must(b.Escrow.Send(b.ctx, b.resolver, "createOpenMatch", id, chain.Terms{
		Token: b.Token, Resolver: chain.Address(b.resolver), Treasury: chain.Address(b.owner), FundingDeadline: now + 600, SettlementDeadline: now + 1200,
		FeeBps: 250, Stake: big.NewInt(stake), Bounties: true, Betting: true, RulesHash: id,
		Creator: chain.Address(b.creator), CreatorShareBps: 7000, Royalties: royalties,
	}, [][32]byte{chain.SeatHash(0), chain.SeatHash(1)}))
	return id
}

func (b bench) send(key *ecdsa.PrivateKey, method string, args ...any) error {
	_, err := b.Escrow.Send(b.ctx, key, method, args...)
	if err != nil && !chain.Reverted(err) {
		b.t.Fatal(err)
	}
	return err
}

func TestInteropArtifactsMatchTheirSource(t *testing.T) {
	testenv.Tool(t, "node/node_modules/.bin/solcjs")
	t.Parallel()
	if out, err := exec.Command("python3", "internal/chain/contracts/compile.py", "--check").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestInteropEscrowArithmeticAndDeadlines(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	first, second := common.Address{1}, common.Address{2}
	id := b.openPool("sums", 1_000_000, chain.Royalty{Recipient: first, Bps: 3000}, chain.Royalty{Recipient: second, Bps: 1400})
	winner, loser, early, late := b.payer(1_000_000), b.payer(2_033_334), b.payer(100_000), b.payer(200_000)
	must(0, b.send(winner, "stake", id, chain.SeatHash(0)))
	must(0, b.send(loser, "stake", id, chain.SeatHash(1)))
	must(0, b.send(loser, "fundBounty", id, big.NewInt(333_333)))
	must(0, b.send(loser, "placeBet", id, chain.SeatHash(1), big.NewInt(700_001)))
	must(0, b.send(early, "placeBet", id, chain.SeatHash(0), big.NewInt(100_000)))
	must(0, b.send(late, "placeBet", id, chain.SeatHash(0), big.NewInt(200_000)))
	must(0, b.send(b.resolver, "lock", id))
	equal(t, "a player's own report", b.send(loser, "settle", id, chain.SeatHash(1), id), "reverted: settle was refused on chain: Unauthorized")
	must(0, b.send(b.resolver, "settle", id, chain.SeatHash(0), id))

	var paid, shown []any
	for _, a := range must(b.Pool(b.ctx, id, 2, nil)).Accounting().Allocations {
		must(0, b.send(loser, "withdraw", b.Token, a.Recipient))
		paid, shown = append(paid, b.balance(a.Recipient)), append(shown, a.AmountUnits)
	}
	equal(t, "winner, royalties, creator and treasury", paid, "[2275000 15924 7431 29728 22750]")
	equal(t, "the accounting", shown, fmt.Sprint(paid))
	must(0, b.send(early, "claimBet", id))
	must(0, b.send(late, "claimBet", id))
	equal(t, "the bettors, and what is left", []int64{b.balance(chain.Address(early)), b.balance(chain.Address(late)), b.balance(b.Contract)}, "[327500 655001 0]")

	// The resolver vanishes after the lock.
	id = b.openPool("gone", 300_000)
	must(0, b.send(early, "stake", id, chain.SeatHash(0)))
	must(0, b.send(late, "stake", id, chain.SeatHash(1)))
	must(0, b.send(b.resolver, "lock", id))
	b.skip(700)
	equal(t, "voiding early", b.send(loser, "voidMatch", id), "reverted: voidMatch was refused on chain: Unauthorized")
	b.skip(600)
	must(0, b.send(loser, "voidMatch", id))
	must(0, b.send(loser, "claimRefundFor", id, chain.Address(early)))
	must(0, b.send(late, "claimRefund", id))
	equal(t, "after the refunds", []int64{b.balance(chain.Address(early)), b.balance(chain.Address(late)), b.balance(b.Contract)}, "[327500 655001 0]")

	// A cancelled authorization reads as used, and must not be paid from a pool.
	id = b.openPool("cancelled", 1000)
	must(0, b.send(late, "stake", id, chain.SeatHash(0)))
	cancelled := b.SignTransfer(early, b.Contract, big.NewInt(1000), time.Now().Add(time.Hour))
	must(b.USDC.Send(b.ctx, early, "cancelOwnAuthorization", cancelled.Authorization.Nonce))
	equal(t, "crediting it", b.send(b.resolver, "recoverAuthorizedStake", id, chain.SeatHash(1), first, cancelled.Tuple()), "reverted: recoverAuthorizedStake was refused on chain: InvalidDeposit")
	equal(t, "returning it", b.send(b.resolver, "returnAuthorizedTransfer", b.Token, cancelled.Tuple()), "reverted: returnAuthorizedTransfer was refused on chain: InvalidDeposit")
}

// Random calls by random callers. What is owed is summed from each pool's and
// account's own records, and a call may enrich only the account that it names.
func TestInteropEscrowOwesWhatItHolds(t *testing.T) {
	t.Parallel()
	b, random := newBench(t), rand.New(rand.NewPCG(7, 7))
	keys := []*ecdsa.PrivateKey{b.payer(1e9), b.payer(1e9), b.payer(1e9), b.owner, b.creator, b.resolver}
	balances := func() (all []int64) {
		for _, key := range keys {
			all = append(all, b.balance(chain.Address(key)))
		}
		return all
	}
	done := map[string]int{}
	for round := range 6 {
		stake := 1 + random.Int64N(1e6)
		id, before := b.openPool(round, stake, chain.Royalty{Recipient: chain.Address(keys[0]), Bps: 3333}), balances()
		for step := range 40 {
			caller, named, seat := keys[random.IntN(3)], random.IntN(5), chain.SeatHash(random.IntN(2))
			whom, sum := chain.Address(keys[named]), big.NewInt(1+random.Int64N(1e6))
			signed := b.SignTransfer(caller, b.Contract, big.NewInt(stake), time.Now().Add(time.Hour)).Tuple()
			end := []any{b.resolver, "settle", id, seat, id}
			if round%2 == 1 {
				end = []any{keys[random.IntN(6)], "voidMatch", id}
			}
			calls := [][]any{
				{caller, "stake", id, seat}, {b.resolver, "stakeWithAuthorization", id, seat, whom, signed},
				{caller, "placeBet", id, seat, sum}, {caller, "fundBounty", id, sum},
				{b.resolver, "lock", id}, end, end,
				{caller, "withdraw", b.Token, whom}, {caller, "claimBetFor", id, whom}, {caller, "claimRefundFor", id, whom},
			}
			call := calls[random.IntN(min(len(calls), 3+step/3))] // Later calls join in as the round goes on.
			if b.send(call[0].(*ecdsa.PrivateKey), call[1].(string), call[2:]...) != nil {
				continue
			}
			done[call[1].(string)]++
			after := balances()
			for i := range keys {
				if after[i] > before[i] && (i != named || call[len(call)-1] != whom) {
					t.Fatalf("%s paid account %d", call[1], i)
				}
			}
			before = after
			if held, owed := b.balance(b.Contract), b.owes(id, keys); held != owed || held != b.amount("owed", b.Token) {
				t.Fatalf("after %s the escrow holds %d and owes %d", call[1], held, owed)
			}
		}
		_ = b.send(b.owner, "voidMatch", id) // Each of these is refused where there is nothing to do.
		for _, key := range keys[:5] {
			_, _, _ = b.send(key, "claimRefund", id), b.send(key, "claimBet", id), b.send(key, "withdraw", b.Token, chain.Address(key))
		}
		equal(t, "what is left once all have claimed", b.balance(b.Contract), "0")
	}
	equal(t, fmt.Sprint("kinds of call that succeeded, in ", done), len(done), "10")
}

func (b bench) owes(id common.Hash, keys []*ecdsa.PrivateKey) (sum int64) {
	pool := must(b.Pool(b.ctx, id, 0, nil))
	for _, key := range keys {
		who := crypto.PubkeyToAddress(key.PublicKey)
		sum += b.amount("claimable", b.Token, who)
		if pool.Status != chain.Settled {
			sum += b.amount("refundable", id, who)
		}
		if pool.Backed.Sign() == 0 && !must(chain.Read[bool](b.ctx, b.Escrow, nil, "betClaimed", id, who)) {
			sum += b.amount("totalBets", id, who)
		}
	}
	if pool.Backed.Sign() > 0 {
		sum += pool.RemainingBetPayout.Int64()
	}
	return sum
}
