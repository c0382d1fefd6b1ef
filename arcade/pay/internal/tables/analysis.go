package tables

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/ethereum/go-ethereum/common"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/arcade/internal/strategy"
	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/arcade/pay/internal/wire"
	"github.com/rung-ladder/rung/arcade/pay/internal/x402"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/route"
)

const (
	unitsPerMove  = 10
	analysisTitle = "An analysis of a finished table's replay"
)

func (s *Service) listResources(*route.Call) (any, error) {
	resources := lo.Map(s.entryNetworks(), func(network string, _ int) string { return s.config.Origin + "/v1/analysis/" + network })
	return map[string]any{"x402Version": x402.Version, "description": analysisTitle, "resources": resources}, nil
}

// sellAnalysis is paid to the treasury, and never touches a pool.
func (s *Service) sellAnalysis(r *route.Call) (any, error) {
	var in struct {
		MatchID string `json:"matchId"`
	}
	if err := wire.Decode(r.Sent, &in); err != nil {
		return nil, err
	}
	ctx, network := r.Context(), r.PathValue("network")
	c := s.config.Chains[network]
	t, err := s.stored(ctx, in.MatchID)
	if err != nil {
		return nil, err
	}
	var replay arcade.Replay
	if c == nil || !c.AuthorizedEntry || json.Unmarshal(t.replay, &replay) != nil {
		return nil, refusal.Invalid.New("invalid", "an analysis needs a network with x402, and a table whose game has ended")
	}
	treasury, err := chain.Read[common.Address](ctx, c.Escrow, nil, "owner")
	if err != nil {
		return nil, err
	}
	price := x402.NewPrice(c.Deployment, treasury, fmt.Sprint(unitsPerMove*max(1, len(replay.Commands))))
	transfer, reason := x402.Read(r.Header.Get(x402.HeaderSignature), price, c.Deployment)
	if reason == "" {
		// One that is used may have paid for an answer that never came; the ledger knows.
		if used, err := c.Used(ctx, transfer); err != nil {
			return nil, err
		} else if !used {
			if reason, err = payable(ctx, c, transfer); err != nil {
				return nil, err
			}
		}
	}
	ask := func(reason string) error { return x402.Ask(s.config.Origin+r.URL.Path, analysisTitle, price, reason) }
	if reason != "" {
		return nil, ask(reason)
	}
	analysis, err := t.analyse(ctx, replay)
	if err != nil {
		return nil, err
	}
	transaction, err := s.Relay(ctx, network, transfer)
	if err != nil {
		return nil, err
	}
	a := transfer.Authorization
	if fresh, err := s.ledger.Purchase(ctx, fmt.Sprint(network, " ", a.From, " ", a.Nonce)); err != nil {
		return nil, err
	} else if fresh == 0 {
		return nil, ask("payment_already_used")
	}
	r.Answer.Set(x402.HeaderResponse, x402.Encode(x402.Receipt{Success: true, Transaction: transaction, Network: c.CAIP2(), Payer: a.From}))
	return analysis, nil
}

// A judged move is one action beside what else its seat could have done.
type judged struct {
	SeatID    string          `json:"seatId"`
	Played    json.RawMessage `json:"played"`
	Choices   int             `json:"choices"`
	Favourite json.RawMessage `json:"favourite"`
	Agrees    bool            `json:"agrees"`
	Feedback  json.RawMessage `json:"feedback,omitempty"`
}

func (t *table) analyse(ctx context.Context, replay arcade.Replay) (any, error) {
	rules, giveBack, err := t.s.game(ctx, t.ReleaseID)
	if err != nil {
		return nil, err
	}
	defer giveBack()
	g, err := newGame(ctx, rules, rounds.Setup{MatchID: t.ID, Seed: t.Seed, Configuration: replay.Configuration, Roster: replay.Roster})
	if err != nil {
		return nil, err
	}
	moves := []judged{}
	for i, command := range replay.Commands {
		action := command.Action
		if err := g.tickTo(ctx, command.Result.StateSequence-i-1); err != nil { // Each earlier state came of an action or a tick.
			return nil, err
		}
		seen, err := g.Observe(ctx, seatIndex(action))
		if err != nil {
			return nil, err
		}
		favourite := strategy.Favourite(seen)
		played, _ := arcade.Canonical(action.Payload)
		liked, _ := arcade.Canonical(favourite)
		if _, err := g.Act(ctx, action); err != nil {
			return nil, err
		}
		after, _ := g.Observe(ctx, seatIndex(action)) // Feedback is optional.
		moves = append(moves, judged{action.SeatID, action.Payload, len(seen.LegalActions), favourite, bytes.Equal(played, liked), after.Feedback})
	}
	return map[string]any{"matchId": t.ID, "result": t.Result, "moves": moves, "method": "each move beside the built-in scorer's choice"}, nil
}
