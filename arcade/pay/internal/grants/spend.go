package grants

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ecdsa"
	"encoding/json"
	"errors"
	"io"
	"math/big"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/arcade/pay/internal/tables"
	"github.com/rung-ladder/rung/arcade/pay/internal/wire"
	"github.com/rung-ladder/rung/arcade/pay/internal/x402"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
)

const maxAnswerBytes = 16 << 20

// A spender is an agent under one live grant.
type spender struct {
	grant
	key *ecdsa.PrivateKey
}

func (s *service) byAgent(handle func(*route.Call, spender) (any, error)) wire.Route {
	return func(r *route.Call) (any, error) {
		wallet, err := s.wallet(r)
		if err != nil {
			return nil, err
		}
		row, err := s.ledger.LiveGrant(r.Context(), wallet.AgentID, bearer(r))
		if errors.Is(err, pgx.ErrNoRows) {
			return nil, refusal.Unauthenticated.New("unauthenticated", "the grant is unknown, expired or revoked")
		}
		if err != nil {
			return nil, err
		}
		key, err := s.unseal(wallet)
		if err != nil {
			return nil, err
		}
		return handle(r, spender{grantOf(row), key})
	}
}

// An order is a request that may need paying for.
type order struct {
	IdempotencyKey string          `json:"idempotencyKey"`
	URL            string          `json:"url"`
	Method         string          `json:"method"`
	Body           json.RawMessage `json:"body"`
}

// An answer is what the other side said. A body that is not JSON comes as a string.
type answer struct {
	Status int `json:"status"`
	Body   any `json:"body"`
	header http.Header
}

// outside follows no redirect, which could lead anywhere.
var outside = &http.Client{Timeout: 3 * time.Minute, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (s *service) send(ctx context.Context, origin string, o order, payment string) (answer, error) {
	req, err := http.NewRequestWithContext(ctx, cmp.Or(o.Method, http.MethodPost), o.URL, bytes.NewReader(o.Body))
	if err != nil {
		return answer{}, refusal.Invalid.New("invalid", "%v", err)
	}
	req.Header.Set("Content-Type", "application/json")
	if payment != "" {
		req.Header.Set(x402.HeaderSignature, payment)
	}
	var resp *http.Response
	if origin == s.Origin {
		recorder := httptest.NewRecorder()
		s.self.ServeHTTP(recorder, req)
		resp = recorder.Result()
	} else if resp, err = outside.Do(req); err != nil {
		return answer{}, refusal.Conflict.New("no_answer", "no answer from %s; repeat the request with the same idempotencyKey", origin)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswerBytes))
	if json.Valid(body) {
		return answer{resp.StatusCode, json.RawMessage(body), resp.Header}, err
	}
	return answer{resp.StatusCode, string(body), resp.Header}, err
}

func (s *service) fetch(r *route.Call, who spender) (any, error) {
	var o order
	if err := wire.Decode(r.Sent, &o); err != nil {
		return nil, err
	}
	if u, err := url.Parse(o.URL); err != nil || u.Scheme+"://"+u.Host != who.Policy.Origin || who.Policy.MatchID != "" {
		return nil, refusal.Forbidden.New("outside_grant", "the grant does not cover this URL")
	}
	return s.buy(r.Context(), who, o)
}

// buy pays at most once for an idempotency key: a repeat sends the first signature again.
func (s *service) buy(ctx context.Context, who spender, o order) (answer, error) {
	if !agentID.MatchString(o.IdempotencyKey) {
		return answer{}, refusal.Invalid.New("invalid", "idempotencyKey has 1 to 100 letters, digits, dots, hyphens and underscores")
	}
	request := chain.Hash(o).Bytes()
	attempt, err := s.ledger.Attempt(ctx, who.ID, o.IdempotencyKey)
	if errors.Is(err, pgx.ErrNoRows) {
		unpaid, failed := s.send(ctx, who.Policy.Origin, o, "")
		if failed != nil || unpaid.Status != http.StatusPaymentRequired {
			return unpaid, failed
		}
		if err := s.sign(ctx, who, o.IdempotencyKey, request, unpaid.header.Get(x402.HeaderRequired)); err != nil {
			return answer{}, err
		}
		attempt, err = s.ledger.Attempt(ctx, who.ID, o.IdempotencyKey)
	}
	if err != nil {
		return answer{}, err
	}
	if !bytes.Equal(attempt.Request, request) {
		return answer{}, refusal.Conflict.New("id_reused", "another request had this idempotencyKey")
	}
	paid, err := s.send(ctx, who.Policy.Origin, o, attempt.Payment)
	if err == nil && paid.Status < http.StatusMultipleChoices {
		err = s.ledger.Confirm(ctx, who.ID, o.IdempotencyKey)
	}
	return paid, err
}

// allowed returns the first of a challenge's prices that the policy covers.
func (p Policy) allowed(header string) (x402.Price, int64, error) {
	var challenge x402.Challenge
	if x402.Decode(header, &challenge) == nil && challenge.Version == x402.Version {
		for _, price := range challenge.Accepts {
			amount, err := strconv.ParseInt(price.Amount, 10, 64)
			if err == nil && amount > 0 && amount <= p.MaxPaymentUnits &&
				price.Scheme == "exact" && price.Network == p.Network && price.Asset == p.Asset && price.PayTo == p.PayTo {
				return price, amount, nil
			}
		}
	}
	return x402.Price{}, 0, refusal.Forbidden.New("outside_grant", "the price is outside the grant")
}

var errRepeated = errors.New("a request with the same key was quicker")

// sign reserves the amount and stores the signature, both or neither. The
// reservation is never released: whoever has seen the signature can still use it.
func (s *service) sign(ctx context.Context, who spender, key string, request []byte, challenge string) error {
	price, amount, err := who.Policy.allowed(challenge)
	if err != nil {
		return err
	}
	c, err := s.chainOf(price.Network)
	if err != nil {
		return err
	}
	err = pgx.BeginFunc(ctx, s.ledger.Pool, func(tx pgx.Tx) error {
		q := s.ledger.WithTx(tx)
		reserved, err := q.Reserve(ctx, amount, who.ID)
		if err != nil {
			return err
		}
		if _, err := q.Attempt(ctx, who.ID, key); err == nil {
			return errRepeated
		}
		if reserved == 0 {
			return refusal.Forbidden.New("outside_grant", "the grant has too little left")
		}
		until := time.Now().Add(time.Duration(min(max(price.MaxTimeoutSeconds, 30), 600)) * time.Second)
		payment := x402.Payment{Version: x402.Version, Accepted: price, Payload: c.SignTransfer(who.key, price.PayTo, big.NewInt(amount), until)}
		return q.AddAttempt(ctx, who.ID, key, request, amount, x402.Encode(payment))
	})
	if errors.Is(err, errRepeated) {
		return nil
	}
	return err
}

func (s *service) tableURL(who spender, path string) (string, error) {
	if who.Policy.MatchID == "" {
		return "", refusal.Forbidden.New("outside_grant", "the grant is not for a match")
	}
	return s.Origin + "/v1/economy/matches/" + who.Policy.MatchID + path, nil
}

func (s *service) signCommand(who spender, operation string, body any) wire.Auth {
	return wire.Command{Domain: s.Origin, MatchID: who.Policy.MatchID, Operation: operation, Body: body}.Sign(who.key)
}

// deposit takes the grant's seat.
func (s *service) deposit(r *route.Call, who spender) (any, error) {
	var in struct {
		IdempotencyKey string `json:"idempotencyKey"`
		Autoplay       *bool  `json:"autoplay"`
	}
	url, err := s.tableURL(who, "/entry")
	if err := cmp.Or(err, wire.Decode(r.Sent, &in)); err != nil {
		return nil, err
	}
	entry := tables.Entry{Seat: who.Policy.Seat, Autoplay: in.Autoplay, Player: chain.Address(who.key)}
	// A sponsored seat costs only a signed command. A staked one ignores it, and asks to be paid.
	signed := entry
	signed.Auth = new(s.signCommand(who, "entry", entry))
	if free, err := s.send(r.Context(), s.Origin, order{URL: url, Body: chain.JSON(signed)}, ""); err != nil || free.Status == http.StatusOK {
		return free, err
	}
	return s.buy(r.Context(), who, order{IdempotencyKey: in.IdempotencyKey, URL: url, Body: chain.JSON(entry)})
}

func (s *service) observe(r *route.Call, who spender) (any, error) {
	url, err := s.tableURL(who, "/observation")
	if err != nil {
		return nil, err
	}
	return s.send(r.Context(), s.Origin, order{URL: url, Body: chain.JSON(s.signCommand(who, "observation", wire.Empty{}))}, "")
}

func (s *service) act(r *route.Call, who spender) (any, error) {
	var move tables.Move
	url, err := s.tableURL(who, "/actions")
	if err := cmp.Or(err, wire.Decode(r.Sent, &move)); err != nil {
		return nil, err
	}
	return s.send(r.Context(), s.Origin, order{URL: url, Body: chain.JSON(map[string]any{"body": move, "auth": s.signCommand(who, "action", move)})}, "")
}
