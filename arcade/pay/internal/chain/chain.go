// Package chain talks to the escrow and its token on one EVM chain, and only
// ever on a test network or a local one.
package chain

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	_ "embed"
	"encoding/json"
	"fmt"
	"math/big"
	"sync"
	"time"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/accounts/abi/bind/v2"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/ethclient"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/wait"
)

// A Network is a chain on which paid play is allowed.
type Network struct {
	Name string
	// Token is its USDC. A local chain has none, and gets a test token.
	Token common.Address
	// SignedTransfers says that the token has EIP-3009.
	SignedTransfers bool
}

const (
	localID  = 31337
	hederaID = 296
)

var networks = map[int64]Network{
	84532:    {"base-sepolia", common.HexToAddress("0x036CbD53842c5426634e7929541eC2318f3dCF7e"), true},
	5042002:  {"arc-testnet", common.HexToAddress("0x3600000000000000000000000000000000000000"), true},
	11142220: {"celo-sepolia", common.HexToAddress("0x01C5C0122039549AD1493B8220cABEdD739BC44E"), true},
	hederaID: {"hedera-testnet", common.BigToAddress(big.NewInt(429274)), false},
	localID:  {Name: "local", SignedTransfers: true},
}

// A Deployment is an escrow on a chain. It is public.
type Deployment struct {
	ChainID  int64          `json:"chainId" toml:"chain_id"`
	Contract common.Address `json:"contract" toml:"contract"`
	Token    common.Address `json:"token" toml:"token"`
	// AuthorizedEntry allows x402. Without it players approve the token and stake.
	AuthorizedEntry bool `json:"authorizedEntry" toml:"authorized_entry"`
	// Confirmations is how deep a block must be before it is believed; 1 is the newest. Default 2.
	Confirmations uint64 `json:"confirmations" toml:"confirmations"`
}

// CAIP2 is the chain's name in x402.
func (d Deployment) CAIP2() string { return fmt.Sprint("eip155:", d.ChainID) }

//go:embed contracts/artifacts.json
var artifactsJSON []byte

type artifact struct {
	ABI  abi.ABI
	Code hexutil.Bytes
}

var artifacts = func() (a struct{ ArcadeEscrow, TestToken artifact }) {
	if err := json.Unmarshal(artifactsJSON, &a); err != nil {
		panic(err)
	}
	return a
}()

// A Chain is a connection to a deployment.
type Chain struct {
	Deployment
	RPC *ethclient.Client
	// Escrow and USDC are the two contracts.
	Escrow, USDC Contract

	sending sync.Mutex
}

// Dial connects, and refuses any chain but a listed one. With d.ChainID 0 it takes the node's.
func Dial(ctx context.Context, url string, d Deployment) (*Chain, error) {
	rpc, err := ethclient.DialContext(ctx, url)
	if err != nil {
		return nil, err
	}
	id, err := rpc.ChainID(ctx)
	switch {
	case err != nil:
	case !id.IsInt64() || networks[id.Int64()].Name == "":
		err = fmt.Errorf("chain %s is not a listed test network or a local one; rung-pay never handles real money", id)
	case d.ChainID != 0 && d.ChainID != id.Int64():
		err = fmt.Errorf("the node is of chain %s, not %d", id, d.ChainID)
	}
	if err != nil {
		rpc.Close()
		return nil, err
	}
	d.ChainID = id.Int64()
	d.Confirmations = cmp.Or(d.Confirmations, 2)
	c := &Chain{RPC: rpc}
	c.use(d)
	return c, nil
}

func (c *Chain) use(d Deployment) {
	c.Deployment = d
	c.Escrow = Contract{c, d.Contract, artifacts.ArcadeEscrow.ABI}
	c.USDC = Contract{c, d.Token, artifacts.TestToken.ABI}
}

// Name is the network's usual name.
func (c *Chain) Name() string { return networks[c.ChainID].Name }

// Address returns the account of a key.
func Address(key *ecdsa.PrivateKey) common.Address { return crypto.PubkeyToAddress(key.PublicKey) }

// Confirmed returns the newest block that is deep enough to believe.
func (c *Chain) Confirmed(ctx context.Context) (*types.Header, error) {
	head, err := c.RPC.HeaderByNumber(ctx, nil)
	if err != nil || c.Confirmations == 1 {
		return head, err
	}
	return c.RPC.HeaderByNumber(ctx, big.NewInt(max(0, head.Number.Int64()-int64(c.Confirmations)+1)))
}

// A Contract is one of the two, by the names in its source.
type Contract struct {
	chain   *Chain
	Address common.Address
	ABI     abi.ABI
}

func (k Contract) bound() *bind.BoundContract {
	return bind.NewBoundContract(k.Address, k.ABI, k.chain.RPC, k.chain.RPC, k.chain.RPC)
}

// Read calls a view at a block, or with nil at the newest.
func Read[T any](ctx context.Context, k Contract, block *big.Int, method string, args ...any) (value T, err error) {
	var out []any
	if err := k.bound().Call(&bind.CallOpts{Context: ctx, BlockNumber: block}, &out, method, args...); err != nil {
		return value, fmt.Errorf("%s: %w", method, err)
	}
	return *abi.ConvertType(out[0], new(T)).(*T), nil
}

const revertedCode = "reverted"

// revert is a contract's refusal. The same call would be refused again.
func revert(method, reason string) error {
	return refusal.Conflict.New(revertedCode, "%s was refused on chain: %s", method, reason)
}

// Send makes one transaction and waits until it is confirmed. Transactions go one at a time.
func (k Contract) Send(ctx context.Context, key *ecdsa.PrivateKey, method string, args ...any) (*types.Receipt, error) {
	return k.chain.send(ctx, key, method, func(opts *bind.TransactOpts) (*types.Transaction, error) {
		return k.bound().Transact(opts, method, args...)
	})
}

func (c *Chain) send(ctx context.Context, key *ecdsa.PrivateKey, what string, submit func(*bind.TransactOpts) (*types.Transaction, error)) (*types.Receipt, error) {
	c.sending.Lock()
	defer c.sending.Unlock()
	opts := bind.NewKeyedTransactor(key, big.NewInt(c.ChainID))
	opts.Context = ctx
	tx, err := submit(opts)
	if data, reverted := ethclient.RevertErrorData(err); reverted {
		return nil, revert(what, reasonOf(data))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", what, err)
	}
	for range wait.Tries(ctx, 2*time.Millisecond, time.Second) {
		if receipt, err := c.RPC.TransactionReceipt(ctx, tx.Hash()); err == nil {
			if receipt.Status != types.ReceiptStatusSuccessful {
				return nil, revert(what, "transaction "+tx.Hash().Hex()+" reverted")
			}
			if deep, err := c.Confirmed(ctx); err == nil && deep.Number.Cmp(receipt.BlockNumber) >= 0 {
				return receipt, nil
			}
		}
	}
	return nil, fmt.Errorf("%s: transaction %s is not confirmed yet: %w", what, tx.Hash(), ctx.Err())
}

func reasonOf(data []byte) string {
	if reason, err := abi.UnpackRevert(data); err == nil {
		return reason
	}
	for _, contract := range []abi.ABI{artifacts.ArcadeEscrow.ABI, artifacts.TestToken.ABI} {
		if known, err := contract.ErrorByID([4]byte(common.RightPadBytes(data, 4))); err == nil {
			return known.Name
		}
	}
	return hexutil.Encode(data)
}

// Reverted reports whether err is a contract's refusal.
func Reverted(err error) bool {
	refused, ok := refusal.As(err)
	return ok && refused.Code == revertedCode
}

// Deploy makes an escrow whose owner is key's account, with one token and one
// resolver allowed. A local chain gets a test token.
func (c *Chain) Deploy(ctx context.Context, key *ecdsa.PrivateKey, resolver common.Address) (err error) {
	deploy := func(a artifact, args ...any) (address common.Address, err error) {
		input, err := a.ABI.Pack("", args...)
		if err != nil {
			return address, err
		}
		_, err = c.send(ctx, key, "deploy", func(opts *bind.TransactOpts) (tx *types.Transaction, err error) {
			address, tx, err = bind.DeployContract(opts, a.Code, c.RPC, input)
			return tx, err
		})
		return address, err
	}
	d := c.Deployment
	d.Token, d.AuthorizedEntry = networks[d.ChainID].Token, networks[d.ChainID].SignedTransfers
	if d.ChainID == localID {
		c.Confirmations, d.Confirmations = 1, 1 // It makes a block only for a transaction.
		if d.Token, err = deploy(artifacts.TestToken); err != nil {
			return err
		}
	}
	if d.Contract, err = deploy(artifacts.ArcadeEscrow, Address(key)); err != nil {
		return err
	}
	c.use(d)
	if d.ChainID == hederaID {
		if _, err := c.Escrow.Send(ctx, key, "associateHederaToken", d.Token); err != nil {
			return err
		}
	}
	if _, err := c.Escrow.Send(ctx, key, "setToken", d.Token, true); err != nil {
		return err
	}
	_, err = c.Escrow.Send(ctx, key, "setResolver", resolver, true)
	return err
}
