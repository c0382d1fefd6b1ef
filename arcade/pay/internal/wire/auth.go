package wire

import (
	"context"
	"crypto/ecdsa"
	"time"

	"github.com/ethereum/go-ethereum/accounts"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/hexutil"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/internal/refusal"
)

// Auth is a wallet's signature on a command.
type Auth struct {
	Address   common.Address `json:"address"`
	ExpiresAt int64          `json:"expiresAt"`
	Signature hexutil.Bytes  `json:"signature"`
}

// A Command is what an [Auth] signs, by EIP-191. The order of the fields is part of it.
type Command struct {
	Domain    string `json:"domain"`
	MatchID   string `json:"matchId"`
	Operation string `json:"operation"`
	Body      any    `json:"body"`
	ExpiresAt int64  `json:"expiresAt"`
}

// Empty is the body of a command that has none.
type Empty struct{}

func (c Command) digest(expiresAt int64) []byte {
	c.ExpiresAt = expiresAt
	return accounts.TextHash(chain.JSON(c))
}

// Sign signs the command for a minute.
func (c Command) Sign(key *ecdsa.PrivateKey) Auth {
	expires := time.Now().Add(time.Minute).UnixMilli()
	return Auth{chain.Address(key), expires, chain.Sign(key, c.digest(expires))}
}

// Check passes if auth signs the command with any of the bodies, which are forms
// of one. A contract wallet is asked on the chain, if there is one.
func (c Command) Check(ctx context.Context, auth Auth, on *chain.Chain, bodies ...any) error {
	if left := auth.ExpiresAt - time.Now().UnixMilli(); left < 0 || left > 300_000 {
		return refusal.Unauthenticated.New("unauthenticated", "auth.expiresAt must be within the next five minutes, in milliseconds")
	}
	var digests [][]byte
	for _, c.Body = range bodies {
		digests = append(digests, c.digest(auth.ExpiresAt))
		if chain.SignedBy(auth.Address, digests[len(digests)-1], auth.Signature) {
			return nil
		}
	}
	for _, digest := range digests {
		if on != nil && on.WalletAccepts(ctx, auth.Address, digest, auth.Signature) {
			return nil
		}
	}
	return refusal.Unauthenticated.New("unauthenticated", "the signature is not that of %s on this %s command for %s", auth.Address, c.Operation, c.Domain)
}
