package grants

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/ethereum/go-ethereum/common"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/arcade/pay/internal/records"
	"github.com/rung-ladder/rung/arcade/pay/internal/wire"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
)

// A Policy says what an agent may pay for.
type Policy struct {
	Network         string         `json:"network"`
	Asset           common.Address `json:"asset"`
	PayTo           common.Address `json:"payTo"`
	Origin          string         `json:"origin"`
	MaxPaymentUnits int64          `json:"maxPaymentUnits,string"`
	// MatchID and Seat tie the grant to one pool's seat. A grant that pays the escrow needs both.
	MatchID string `json:"matchId,omitempty"`
	Seat    int    `json:"seat,omitempty"`
}

// Terms are a grant as its owner gives it. They never change.
type Terms struct {
	WalletID         string    `json:"walletId,omitempty"`
	RuntimeSessionID string    `json:"runtimeSessionId,omitempty"`
	Policy           Policy    `json:"policy"`
	BudgetUnits      int64     `json:"budgetUnits,string"`
	ExpiresAt        time.Time `json:"expiresAt"`
}

type grant struct {
	ID string `json:"id"`
	Terms
	ReservedUnits int64  `json:"reservedUnits,string"`
	Revoked       bool   `json:"revoked"`
	AgentToken    string `json:"agentToken,omitempty"`
}

func grantOf(row records.Grant) grant {
	g := grant{ID: row.ID, ReservedUnits: row.Reserved, Revoked: row.Revoked}
	_ = json.Unmarshal(row.Terms, &g.Terms) // We wrote it.
	return g
}

func (s *service) check(t Terms) error {
	p := t.Policy
	c, err := s.chainOf(p.Network)
	switch {
	case err != nil:
		return err
	case p.Asset != c.Token:
		return refusal.Invalid.New("invalid", "policy.asset must be %s on this network", c.Token)
	case p.Origin != s.Origin && !slices.Contains(s.Origins, p.Origin):
		return refusal.Invalid.New("invalid", "policy.origin must be %s, or one that the operator has listed", s.Origin)
	case p.MaxPaymentUnits < 1 || t.BudgetUnits < 1:
		return refusal.Invalid.New("invalid", "budgetUnits and policy.maxPaymentUnits must be positive")
	case time.Until(t.ExpiresAt) <= 0 || time.Until(t.ExpiresAt) > 24*time.Hour:
		return refusal.Invalid.New("invalid", "expiresAt must be within the next 24 hours")
	case (p.PayTo == c.Contract) != (p.MatchID != ""), p.MatchID != "" && (!agentID.MatchString(p.MatchID) || p.Seat < 1 || p.Origin != s.Origin):
		return refusal.Invalid.New("invalid", "a grant that pays the escrow names this origin, a matchId and a seat, and no other grant does")
	}
	return nil
}

func (s *service) createGrant(r *route.Call, wallet records.Wallet) (any, error) {
	var terms Terms
	if err := wire.Decode(r.Sent, &terms); err != nil {
		return nil, err
	}
	if err := s.check(terms); err != nil {
		return nil, err
	}
	terms.WalletID = wallet.AgentID
	token := "agent_" + rand.Text()
	row, err := s.ledger.AddGrant(r.Context(), "pay_"+rand.Text(), wallet.AgentID, hashOf(token), chain.JSON(terms), terms.BudgetUnits, terms.ExpiresAt)
	g := grantOf(row)
	g.AgentToken = token
	r.Status = http.StatusCreated
	return g, err
}

func (s *service) listGrants(r *route.Call, wallet records.Wallet) (any, error) {
	rows, err := s.ledger.Grants(r.Context(), wallet.AgentID)
	grants := lo.Map(rows, func(row records.Grant, _ int) grant { return grantOf(row) })
	return map[string]any{"paymentSessions": grants}, err
}

func (s *service) listAttempts(r *route.Call, wallet records.Wallet) (any, error) {
	type attempt struct {
		IdempotencyKey string    `json:"idempotencyKey"`
		AmountUnits    int64     `json:"amountUnits,string"`
		Status         string    `json:"status"`
		At             time.Time `json:"at"`
	}
	rows, err := s.ledger.Attempts(r.Context(), wallet.AgentID, r.PathValue("id"))
	attempts := lo.Map(rows, func(row records.Attempt, _ int) attempt { return attempt{row.Key, row.Amount, row.Status, row.At} })
	return map[string]any{"attempts": attempts}, err
}

func (s *service) revoke(r *route.Call, wallet records.Wallet) (any, error) {
	found, err := s.ledger.Revoke(r.Context(), wallet.AgentID, r.PathValue("id"))
	if err == nil && found == 0 {
		err = refusal.Unknown("grant")
	}
	return map[string]bool{"revoked": true}, err
}
