// Package grants keeps agents' wallets. An agent never sees its key, and can have
// it sign only x402 payments and game commands, within a grant from its owner.
package grants

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"math/big"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/arcade/pay/internal/records"
	"github.com/rung-ladder/rung/arcade/pay/internal/tables"
	"github.com/rung-ladder/rung/arcade/pay/internal/wire"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
)

type Config struct {
	// Origin is this service's own, and Origins the others that agents may pay.
	Origin  string
	Origins []string
	// SealingKey encrypts the wallets' keys. It has 32 bytes.
	SealingKey []byte
	Chains     map[string]*chain.Chain
	Tables     *tables.Service
}

type service struct {
	Config
	ledger *records.Ledger
	seal   cipher.AEAD
	self   http.Handler
}

// Mount adds /v1/wallets to server, through which it also reaches the tables.
func Mount(server *wire.Server, l *records.Ledger, config Config) error {
	block, err := aes.NewCipher(config.SealingKey)
	if err != nil {
		return err
	}
	s := &service{Config: config, ledger: l, self: server.Mux}
	if s.seal, err = cipher.NewGCMWithRandomNonce(block); err != nil {
		return err
	}
	const agent = " /v1/wallets/agent/{agent}"
	server.Add("POST"+agent, s.claimWallet)
	server.Add("POST"+agent+"/sweep", s.byOwner(s.sweep))
	server.Add("POST"+agent+"/payment-sessions", s.byOwner(s.createGrant))
	server.Add("GET"+agent+"/payment-sessions", s.byOwner(s.listGrants))
	server.Add("GET"+agent+"/payment-sessions/{id}/attempts", s.byOwner(s.listAttempts))
	server.Add("DELETE"+agent+"/payment-sessions/{id}", s.byOwner(s.revoke))
	server.Add("POST"+agent+"/x402-fetch", s.byAgent(s.fetch))
	server.Add("POST"+agent+"/arcade/deposit", s.byAgent(s.deposit))
	server.Add("POST"+agent+"/arcade/observation", s.byAgent(s.observe))
	server.Add("POST"+agent+"/arcade/action", s.byAgent(s.act))
	return nil
}

var agentID = regexp.MustCompile(`^[\w.-]{1,100}$`)

func hashOf(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:]
}

func bearer(r *route.Call) []byte {
	return hashOf(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
}

// claimWallet makes an agent's wallet for whoever signs first, and gives its owner a fresh token.
func (s *service) claimWallet(r *route.Call) (any, error) {
	var auth wire.Auth
	if err := wire.Decode(r.Sent, &auth); err != nil {
		return nil, err
	}
	agent := r.PathValue("agent")
	if !agentID.MatchString(agent) {
		return nil, refusal.Invalid.New("invalid", "an agent's id has up to 100 letters, digits, dots, hyphens and underscores")
	}
	if err := (wire.Command{Domain: s.Origin, MatchID: agent, Operation: "wallet"}).Check(r.Context(), auth, nil, wire.Empty{}); err != nil {
		return nil, err
	}
	key, err := crypto.GenerateKey()
	if err != nil {
		return nil, err
	}
	token := "owner_" + rand.Text()
	wallet, err := s.ledger.ClaimWallet(r.Context(), agent, auth.Address.Hex(), hashOf(token), chain.Address(key).Hex(),
		s.seal.Seal(nil, nil, crypto.FromECDSA(key), []byte(agent)))
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, refusal.Forbidden.New("forbidden", "this agent has another owner")
	}
	return map[string]string{"walletId": agent, "address": wallet.Address, "ownerToken": token}, err
}

func (s *service) wallet(r *route.Call) (wallet records.Wallet, err error) {
	if err = pgx.ErrNoRows; agentID.MatchString(r.PathValue("agent")) {
		wallet, err = s.ledger.Wallet(r.Context(), r.PathValue("agent"))
	}
	if errors.Is(err, pgx.ErrNoRows) {
		err = refusal.Unknown("agent")
	}
	return wallet, err
}

func (s *service) unseal(wallet records.Wallet) (*ecdsa.PrivateKey, error) {
	key, err := s.seal.Open(nil, nil, wallet.SealedKey, []byte(wallet.AgentID))
	if err != nil {
		return nil, errors.New("the wallet key is not the one that sealed " + wallet.AgentID)
	}
	return crypto.ToECDSA(key)
}

func (s *service) byOwner(handle func(*route.Call, records.Wallet) (any, error)) wire.Route {
	return func(r *route.Call) (any, error) {
		wallet, err := s.wallet(r)
		if err != nil {
			return nil, err
		}
		if subtle.ConstantTimeCompare(bearer(r), wallet.OwnerHash) != 1 {
			return nil, refusal.Forbidden.New("forbidden", "only the agent's owner may do this")
		}
		if id := r.PathValue("id"); id != "" && !agentID.MatchString(id) {
			return nil, refusal.Unknown("grant")
		}
		return handle(r, wallet)
	}
}

// chainOf returns the chain of an x402 network's name, if signed transfers work there.
func (s *service) chainOf(network string) (*chain.Chain, error) {
	for _, c := range s.Chains {
		if c.CAIP2() == network && c.AuthorizedEntry {
			return c, nil
		}
	}
	return nil, refusal.Invalid.New("unsupported_network", "this service takes no x402 payments on %.50q", network)
}

// sweep sends all that a wallet holds to its owner.
func (s *service) sweep(r *route.Call, wallet records.Wallet) (any, error) {
	var in struct {
		Network string `json:"network"`
	}
	if err := wire.Decode(r.Sent, &in); err != nil {
		return nil, err
	}
	c, err := s.chainOf(in.Network)
	if err != nil {
		return nil, err
	}
	key, err := s.unseal(wallet)
	if err != nil {
		return nil, err
	}
	balance, err := chain.Read[*big.Int](r.Context(), c.USDC, nil, "balanceOf", chain.Address(key))
	if err != nil {
		return nil, err
	}
	if balance.Sign() == 0 {
		return nil, refusal.Conflict.New("empty_wallet", "the wallet is empty")
	}
	transaction, err := s.Tables.Relay(r.Context(), c.Name(), c.SignTransfer(key, common.HexToAddress(wallet.Owner), balance, time.Now().Add(10*time.Minute)))
	return map[string]string{"transaction": transaction, "amountUnits": balance.String()}, err
}
