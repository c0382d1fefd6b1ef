package tables

import (
	"encoding/json"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/ethereum/go-ethereum/common"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/refusal"
)

const feeBps = 250

// Economy is the host's terms. The order of the fields is part of the rules' hash.
type Economy struct {
	Mode              string `json:"mode"`
	Network           string `json:"network"`
	StakeUnits        string `json:"stakeUnits"`
	Bounties          bool   `json:"bounties"`
	SpectatorBets     bool   `json:"spectatorBets"`
	FeeBps            int    `json:"feeBps"`
	FundingSeconds    int64  `json:"fundingSeconds"`
	SettlementSeconds int64  `json:"settlementSeconds"`
}

// A Request asks for a table. Without recipients its seats go to whoever pays.
type Request struct {
	ID             string   `json:"id"`
	ReleaseID      string   `json:"releaseId"`
	Recipients     []string `json:"recipients,omitempty"`
	Economy        Economy  `json:"economy"`
	StartWhenReady *bool    `json:"startWhenReady,omitempty"`
}

func defaultRequest() Request {
	return Request{Economy: Economy{Mode: "free", FeeBps: feeBps, FundingSeconds: 600, SettlementSeconds: 3600}}
}

var (
	uuidPattern  = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	unitsPattern = regexp.MustCompile(`^(0|[1-9]\d{0,29})$`)
)

func (r Request) check(host common.Address) error {
	e, holders := r.Economy, map[common.Address]bool{}
	for _, text := range r.Recipients {
		if common.IsHexAddress(text) {
			holders[common.HexToAddress(text)] = true
		}
	}
	delete(holders, common.Address{})
	switch {
	case !uuidPattern.MatchString(r.ID):
		return refusal.Invalid.New("invalid", "id must be a UUID")
	case r.ReleaseID == "":
		return refusal.Invalid.New("invalid", "releaseId is missing")
	case e.Mode != "escrow":
		return refusal.Invalid.New("invalid", `economy.mode must be "escrow" here; free matches are played on the arcade itself`)
	case !unitsPattern.MatchString(e.StakeUnits):
		return refusal.Invalid.New("invalid", "economy.stakeUnits must be a whole number of atomic units, as a string")
	case e.StakeUnits == "0" && !e.Bounties:
		return refusal.Invalid.New("invalid", "a table with no stake is sponsored, and needs bounties")
	case e.FeeBps != feeBps:
		return refusal.Invalid.New("invalid", "economy.feeBps must be %d", feeBps)
	case e.FundingSeconds < 60 || e.FundingSeconds > 3600:
		return refusal.Invalid.New("invalid", "economy.fundingSeconds must be from 60 to 3600")
	case e.SettlementSeconds < 120 || e.SettlementSeconds > 86400:
		return refusal.Invalid.New("invalid", "economy.settlementSeconds must be from 120 to 86400")
	case len(holders) != len(r.Recipients):
		return refusal.Invalid.New("invalid", "recipients must be different addresses, none of them zero")
	case len(holders) > 0 && common.HexToAddress(r.Recipients[0]) != host:
		return refusal.Invalid.New("invalid", "the first recipient must be the signer")
	}
	return nil
}

func (e Economy) stake() *big.Int {
	stake, _ := new(big.Int).SetString(e.StakeUnits, 10) // It has been checked.
	return stake
}

// Revenue is the creator's terms on one network, from the release alone.
type Revenue struct {
	Creator         string           `json:"creator"`
	CreatorShareBps uint16           `json:"creatorShareBps"`
	ReleaseDigest   string           `json:"releaseDigest"`
	Royalties       []arcade.Royalty `json:"royalties"`
}

func revenueOf(release *arcade.StudioRelease, e Economy) (Revenue, error) {
	earning, mode := release.Manifest.Earning(), "staked"
	if e.StakeUnits == "0" {
		mode = "sponsored"
	}
	switch {
	case !slices.Contains(earning.AllowedModes, mode):
		return Revenue{}, refusal.Forbidden.New("not_allowed", "the game's creator does not allow %s tables", mode)
	case e.SpectatorBets && !earning.SpectatorBets:
		return Revenue{}, refusal.Forbidden.New("not_allowed", "the game's creator does not allow bets")
	case earning.Payouts[e.Network] == "":
		return Revenue{}, refusal.Forbidden.New("not_allowed", "the game's creator has no payout address on %s", e.Network)
	}
	digest, err := release.Manifest.Hash()
	return Revenue{earning.Payouts[e.Network], uint16(earning.CreatorShareBps), digest, append([]arcade.Royalty{}, earning.Royalties[e.Network]...)}, err
}

// A Record is a table as it is stored. All but the seed is public.
type Record struct {
	ID                 string           `json:"id"`
	Game               string           `json:"game"`
	Mode               string           `json:"mode"`
	ReleaseID          string           `json:"releaseId"`
	ReleaseDigest      string           `json:"releaseDigest"`
	Economy            Economy          `json:"economy"`
	Revenue            Revenue          `json:"revenue"`
	Host               common.Address   `json:"host"`
	Seats              int              `json:"seats"`
	Reserved           []string         `json:"reserved"`
	Commitment         common.Hash      `json:"commitment"`
	RulesHash          common.Hash      `json:"rulesHash"`
	Pool               common.Hash      `json:"pool"`
	Deployment         chain.Deployment `json:"deployment"`
	FromBlock          uint64           `json:"fromBlock"`
	RequestHash        common.Hash      `json:"requestHash"`
	Stage              string           `json:"stage"`
	FundingDeadline    int64            `json:"fundingDeadline"`
	SettlementDeadline int64            `json:"settlementDeadline"`
	StartWhenReady     bool             `json:"startWhenReady"`
	ReadyAt            int64            `json:"readyAt,omitempty"`
	// AutoplayUntil holds, for each seat, until when the scorer plays it.
	AutoplayUntil []int64         `json:"autoplayUntil"`
	Ticks         int             `json:"ticks"`
	Result        json.RawMessage `json:"result,omitempty"`
	RuntimeError  string          `json:"runtimeError,omitempty"`
	Seed          string          `json:"seed,omitempty"`
}

// The stages of a table, in order.
const (
	prepared = "prepared"
	funding  = "funding"
	playing  = "playing"
	pending  = "settlement-pending"
	settled  = "settled"
)

func (r *Record) rulesHash() common.Hash {
	return chain.Hash(r.ReleaseDigest, r.Revenue, r.Economy, r.Reserved, r.Commitment)
}

func (r *Record) terms(resolver, treasury common.Address) chain.Terms {
	terms := chain.Terms{
		Token: r.Deployment.Token, Resolver: resolver, Treasury: treasury,
		FundingDeadline: uint64(r.FundingDeadline), SettlementDeadline: uint64(r.SettlementDeadline),
		FeeBps: feeBps, Stake: r.Economy.stake(), Bounties: r.Economy.Bounties, Betting: r.Economy.SpectatorBets, RulesHash: r.RulesHash,
		Creator: common.HexToAddress(r.Revenue.Creator), CreatorShareBps: r.Revenue.CreatorShareBps, Royalties: []chain.Royalty{},
	}
	for _, royalty := range r.Revenue.Royalties {
		terms.Royalties = append(terms.Royalties, chain.Royalty{Recipient: common.HexToAddress(royalty.Recipient), Bps: uint16(royalty.Bps)})
	}
	return terms
}

// winnerOf returns the seat that a result names, or -1: then everyone is refunded.
func winnerOf(result json.RawMessage, seats int) int {
	var fields map[string]any
	_ = json.Unmarshal(result, &fields) // A result may be any JSON.
	for seat := range seats {
		if fields["winnerSeatId"] == chain.SeatID(seat) {
			return seat
		}
	}
	return -1
}

func matchID(uuid string) string { return "mat_" + strings.ToLower(uuid) }
