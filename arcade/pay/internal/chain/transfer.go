package chain

import (
	"context"
	"crypto/ecdsa"
	"crypto/rand"
	"math/big"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"
	"github.com/ethereum/go-ethereum/common/math"
	"github.com/ethereum/go-ethereum/core/types"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/signer/core/apitypes"
)

// The EIP-712 domain of USDC on every listed network, and of the test token.
const (
	TokenName    = "USDC"
	TokenVersion = "2"
)

// A Transfer is a signed EIP-3009 transfer, as x402 carries it.
type Transfer struct {
	Signature     hexutil.Bytes `json:"signature"`
	Authorization Authorization `json:"authorization"`
}

// An Authorization is what a [Transfer] signs.
type Authorization struct {
	From        common.Address   `json:"from"`
	To          common.Address   `json:"to"`
	Value       *math.Decimal256 `json:"value"`
	ValidAfter  *math.Decimal256 `json:"validAfter"`
	ValidBefore *math.Decimal256 `json:"validBefore"`
	Nonce       common.Hash      `json:"nonce"`
}

// Whole reports whether no part of t is missing.
func (t Transfer) Whole() bool {
	a := t.Authorization
	return len(t.Signature) == crypto.SignatureLength &&
		!slices.ContainsFunc([]*math.Decimal256{a.Value, a.ValidAfter, a.ValidBefore}, func(n *math.Decimal256) bool { return n == nil || (*big.Int)(n).Sign() < 0 })
}

// Digest is what the payer signs.
func (d Deployment) Digest(a Authorization) []byte {
	digest, _, err := apitypes.TypedDataAndHash(apitypes.TypedData{
		Types: apitypes.Types{
			"EIP712Domain": {
				{Name: "name", Type: "string"}, {Name: "version", Type: "string"},
				{Name: "chainId", Type: "uint256"}, {Name: "verifyingContract", Type: "address"},
			},
			"TransferWithAuthorization": {
				{Name: "from", Type: "address"}, {Name: "to", Type: "address"}, {Name: "value", Type: "uint256"},
				{Name: "validAfter", Type: "uint256"}, {Name: "validBefore", Type: "uint256"}, {Name: "nonce", Type: "bytes32"},
			},
		},
		PrimaryType: "TransferWithAuthorization",
		Domain:      apitypes.TypedDataDomain{Name: TokenName, Version: TokenVersion, ChainId: math.NewHexOrDecimal256(d.ChainID), VerifyingContract: d.Token.Hex()},
		Message: apitypes.TypedDataMessage{
			"from": a.From.Hex(), "to": a.To.Hex(), "value": a.Value.String(),
			"validAfter": a.ValidAfter.String(), "validBefore": a.ValidBefore.String(), "nonce": a.Nonce.Hex(),
		},
	})
	if err != nil {
		panic(err) // Each field of a whole transfer fits its type.
	}
	return digest
}

// SignTransfer signs a transfer that is good for a while.
func (d Deployment) SignTransfer(key *ecdsa.PrivateKey, to common.Address, value *big.Int, until time.Time) Transfer {
	a := Authorization{From: Address(key), To: to, Value: (*math.Decimal256)(value), ValidAfter: math.NewDecimal256(0), ValidBefore: math.NewDecimal256(until.Unix())}
	_, _ = rand.Read(a.Nonce[:]) // It cannot fail.
	return Transfer{Sign(key, d.Digest(a)), a}
}

// Sign signs a digest as wallets do, with v as 27 or 28.
func Sign(key *ecdsa.PrivateKey, digest []byte) []byte {
	signature, _ := crypto.Sign(digest, key) // It fails only for a digest of another length.
	signature[crypto.RecoveryIDOffset] += 27
	return signature
}

// SignedBy reports whether the key of an account made a signature.
func SignedBy(account common.Address, digest, signature []byte) bool {
	if len(signature) != crypto.SignatureLength {
		return false
	}
	signature = slices.Clone(signature)
	signature[crypto.RecoveryIDOffset] %= 27
	public, err := crypto.SigToPub(digest, signature)
	return err == nil && crypto.PubkeyToAddress(*public) == account
}

// WalletAccepts asks a contract wallet whether a signature is its own (EIP-1271).
func (c *Chain) WalletAccepts(ctx context.Context, wallet common.Address, digest, signature []byte) bool {
	selector := crypto.Keccak256([]byte("isValidSignature(bytes32,bytes)"))[:4]
	word := func(n int) []byte { return common.BigToHash(big.NewInt(int64(n))).Bytes() }
	call := slices.Concat(selector, digest, word(64), word(len(signature)), common.RightPadBytes(signature, (len(signature)+31)/32*32))
	answer, err := c.RPC.CallContract(ctx, ethereum.CallMsg{To: &wallet, Data: call}, nil)
	return err == nil && slices.Equal(answer, common.RightPadBytes(selector, 32))
}

// A Tuple is a [Transfer] as the escrow takes it.
type Tuple struct {
	From                           common.Address
	Value, ValidAfter, ValidBefore *big.Int
	Nonce                          [32]byte
	V                              uint8
	R, S                           [32]byte
}

func (t Transfer) Tuple() Tuple {
	a, s := t.Authorization, t.Signature
	return Tuple{a.From, (*big.Int)(a.Value), (*big.Int)(a.ValidAfter), (*big.Int)(a.ValidBefore), a.Nonce, s[64]%27 + 27, [32]byte(s), [32]byte(s[32:])}
}

// Relay sends a transfer straight to the token.
func (c *Chain) Relay(ctx context.Context, key *ecdsa.PrivateKey, t Transfer) (*types.Receipt, error) {
	u := t.Tuple()
	return c.USDC.Send(ctx, key, "transferWithAuthorization", u.From, t.Authorization.To, u.Value, u.ValidAfter, u.ValidBefore, u.Nonce, u.V, u.R, u.S)
}

// Used reports whether the token has spent or cancelled a transfer's nonce.
func (c *Chain) Used(ctx context.Context, t Transfer) (bool, error) {
	return Read[bool](ctx, c.USDC, nil, "authorizationState", t.Authorization.From, t.Authorization.Nonce)
}

// Credited reports whether the escrow has given a seat, or the money back, for a transfer.
func (c *Chain) Credited(ctx context.Context, t Transfer) (bool, error) {
	return Read[bool](ctx, c.Escrow, nil, "creditedAuthorization", c.Token, t.Authorization.From, t.Authorization.Nonce)
}

// Arrived reports whether this very transfer has moved its money since a block.
// A nonce reads as used also when it was cancelled, or spent on another transfer.
func (c *Chain) Arrived(ctx context.Context, t Transfer, since uint64) (bool, error) {
	a, events := t.Authorization, c.USDC.ABI.Events
	from, to := common.BytesToHash(a.From[:]), common.BytesToHash(a.To[:])
	used, err := c.RPC.FilterLogs(ctx, ethereum.FilterQuery{
		FromBlock: new(big.Int).SetUint64(since), Addresses: []common.Address{c.Token},
		Topics: [][]common.Hash{{events["AuthorizationUsed"].ID}, {from}, {a.Nonce}},
	})
	if err != nil || len(used) == 0 {
		return false, err
	}
	receipt, err := c.RPC.TransactionReceipt(ctx, used[0].TxHash)
	if err != nil {
		return false, err
	}
	// The token logs the transfer right after the nonce, so one transfer cannot stand for two nonces.
	return slices.ContainsFunc(receipt.Logs, func(l *types.Log) bool {
		return l.Index == used[0].Index+1 && l.Address == c.Token &&
			slices.Equal(l.Topics, []common.Hash{events["Transfer"].ID, from, to}) && new(big.Int).SetBytes(l.Data).Cmp((*big.Int)(a.Value)) == 0
	}), nil
}

// A Deposit is money that entered a pool: for a seat (kind 0), as a bounty (1) or as a bet (2).
type Deposit struct {
	Hash   common.Hash    `json:"hash"`
	Payer  common.Address `json:"payer"`
	Kind   uint8          `json:"kind"`
	Seat   common.Hash    `json:"seat"`
	Amount string         `json:"amount"`
}

// History returns a pool's deposits and all its transactions between two blocks.
func (c *Chain) History(ctx context.Context, pool common.Hash, from uint64, to *big.Int) (deposits []Deposit, transactions []common.Hash, err error) {
	logs, err := c.RPC.FilterLogs(ctx, ethereum.FilterQuery{
		FromBlock: new(big.Int).SetUint64(from), ToBlock: to, Addresses: []common.Address{c.Contract}, Topics: [][]common.Hash{nil, {pool}},
	})
	for _, l := range logs {
		transactions = append(transactions, l.TxHash)
		if l.Topics[0] == c.Escrow.ABI.Events["Deposited"].ID {
			deposits = append(deposits, Deposit{
				l.TxHash, common.BytesToAddress(l.Topics[2][:]), l.Data[31], common.Hash(l.Data[32:]), new(big.Int).SetBytes(l.Data[64:]).String(),
			})
		}
	}
	return deposits, slices.Compact(transactions), err
}
