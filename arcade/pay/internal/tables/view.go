package tables

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/cartridge/arcade"
)

const (
	trust = "The contract checks the accounting, not the game: this service's resolver reports the winner, " +
		"and anyone can check its report against the replay."
	shownEvents = 100
)

// A View is a table as anyone may see it.
type View struct {
	Record
	Published    bool              `json:"published"`
	OpenSeats    bool              `json:"openSeats"`
	Recipients   []common.Address  `json:"recipients"`
	Funded       []bool            `json:"funded"`
	Payments     []chain.Deposit   `json:"payments"`
	Entry        *Door             `json:"entry,omitempty"`
	Autoplay     []string          `json:"autoplay"`
	Sequence     int               `json:"sequence"`
	State        json.RawMessage   `json:"state"`
	Events       []arcade.Event    `json:"events"`
	Transactions []common.Hash     `json:"transactions"`
	Accounting   *chain.Accounting `json:"accounting,omitempty"`
	Replay       json.RawMessage   `json:"replay,omitempty"`
	Trust        string            `json:"trust"`
}

// A Door says how to take a seat with no transaction of one's own.
type Door struct {
	Path    string         `json:"path"`
	Method  string         `json:"method"`
	Network string         `json:"network"`
	Asset   common.Address `json:"asset"`
	PayTo   common.Address `json:"payTo"`
	Amount  string         `json:"amount"`
}

func (t *table) path() string { return "/v1/economy/matches/" + t.ID }

func (t *table) door() *Door {
	door := &Door{t.path() + "/entry", "x402", t.chain.CAIP2(), t.chain.Token, t.chain.Contract, t.Economy.StakeUnits}
	if t.Economy.StakeUnits == "0" {
		door.Method = "signed-command"
	} else if !t.chain.AuthorizedEntry {
		return nil
	}
	return door
}

// view needs mu held.
func (t *table) view() View {
	v := View{
		Record: t.Record, Published: true, OpenSeats: t.Reserved == nil, Entry: t.door(), Trust: trust,
		Payments: append([]chain.Deposit{}, t.deposits...), Transactions: append([]common.Hash{}, t.transactions...),
		Autoplay: []string{}, Events: []arcade.Event{},
	}
	for i, seat := range t.pool.Seats {
		v.Recipients, v.Funded = append(v.Recipients, seat.Recipient), append(v.Funded, seat.Taken)
		if t.onAutoplay(i) {
			v.Autoplay = append(v.Autoplay, fmt.Sprint(i))
		}
	}
	if t.game != nil {
		events := t.game.Replay().Events
		events = slices.Clone(events[max(0, len(events)-shownEvents):])
		v.Sequence, v.Events = t.game.StateSequence, slices.DeleteFunc(events, func(e arcade.Event) bool { return e.Visibility != "public" })
	}
	if t.pool.Status == chain.Settled || t.pool.Status == chain.Voided {
		v.Accounting = new(t.pool.Accounting())
	}
	if t.Stage == pending || t.Stage == settled {
		v.Replay = t.replay
	} else {
		v.Seed = ""
	}
	return v
}

func (t *table) show(_ string, err error) (any, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.view(), err
}

type lobby struct {
	ID              string `json:"id"`
	Game            string `json:"game"`
	ReleaseID       string `json:"releaseId"`
	Mode            string `json:"mode"`
	Network         string `json:"network"`
	StakeUnits      string `json:"stakeUnits"`
	OpenSeats       int    `json:"openSeats"`
	FundingDeadline int64  `json:"fundingDeadline"`
	Entry           *Door  `json:"entry,omitempty"`
}

func (s *Service) lobbies() []lobby {
	lobbies := []lobby{}
	for _, t := range s.unsettled() {
		t.mu.Lock()
		if t.Stage == funding && t.Reserved == nil && !t.full() && t.FundingDeadline-t.now() > entryMargin {
			open := t.Seats - int(t.pool.PaidSeats.Int64())
			lobbies = append(lobbies, lobby{t.ID, t.Game, t.ReleaseID, t.Mode, t.Economy.Network, t.Economy.StakeUnits, open, t.FundingDeadline, t.door()})
		}
		t.mu.Unlock()
	}
	slices.SortFunc(lobbies, func(a, b lobby) int {
		return cmp.Or(cmp.Compare(a.FundingDeadline, b.FundingDeadline), cmp.Compare(a.ID, b.ID))
	})
	return lobbies[:min(len(lobbies), 50)]
}
