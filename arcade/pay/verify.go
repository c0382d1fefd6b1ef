package pay

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/arcade/pay/internal/tables"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// A Settlement is how a pool was paid out.
type Settlement struct {
	matchID    string
	on         *chain.Chain
	accounting chain.Accounting
}

// Verify fetches a table's terms, game and replay from the service at server, checks each against
// the hashes that the node at rpc holds, and plays the game again. Any difference is an error.
func Verify(ctx context.Context, box *sandbox.Sandbox, fetcher *fetch.Fetcher, server, rpc, matchID string) (*Settlement, error) {
	address := strings.TrimRight(server, "/") + "/v1/economy/matches/" + url.PathEscape(matchID)
	var (
		table   tables.View
		release arcade.StudioRelease
	)
	if err := exchange(ctx, address, nil, &table); err != nil {
		return nil, err
	}
	if err := exchange(ctx, address+"/release", nil, &release); err != nil {
		return nil, err
	}
	table.ID = matchID
	on, err := chain.Dial(ctx, rpc, table.Deployment)
	if err != nil {
		return nil, err
	}
	defer on.RPC.Close()
	accounting, err := tables.Verify(ctx, on, box, fetcher, table, &release)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", matchID, err)
	}
	return &Settlement{matchID, on, accounting}, nil
}

// MarshalJSON gives the accounting as the service's API spells it.
func (s *Settlement) MarshalJSON() ([]byte, error) { return json.Marshal(s.accounting) }

// String names the escrow, and has a line for each share.
func (s *Settlement) String() string {
	text := fmt.Sprintf("%s agrees with its replay, on the escrow %s of %s", s.matchID, s.on.Contract, s.on.Name())
	for _, a := range s.accounting.Allocations {
		text += fmt.Sprintf("\n  %-8s  %s  %12s", a.Role, a.Recipient, a.AmountUnits)
	}
	return text
}
