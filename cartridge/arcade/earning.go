package arcade

import (
	"encoding/json"
	"slices"
	"strings"
)

// PaymentsExtension is the id under which a manifest carries its [Earning].
const PaymentsExtension = "https://arcade.agentcommons.io/extensions/payments/v0alpha1"

const (
	wholeBps     = 10_000
	maxRoyalties = 8
)

// Earning is a creator's terms for paid play. Addresses and royalties are by network.
type Earning struct {
	Mode            string               `json:"mode"`
	AllowedModes    []string             `json:"allowedModes,omitempty"`
	FeeBps          int                  `json:"feeBps,omitempty"`
	CreatorShareBps int                  `json:"creatorShareBps"`
	Payouts         map[string]string    `json:"payouts,omitempty"`
	SpectatorBets   bool                 `json:"spectatorBets"`
	Royalties       map[string][]Royalty `json:"royalties,omitempty"`
}

// A Royalty is an earlier creator's part of the creator's share.
type Royalty struct {
	Recipient string `json:"recipient"`
	Bps       int    `json:"bps"`
}

// Earning returns the release's terms, whose mode is "free" if it has none.
func (m Manifest) Earning() Earning {
	for _, extension := range m.Spec.Extensions {
		if terms := (Earning{CreatorShareBps: 7000}); extension.ID == PaymentsExtension && json.Unmarshal(extension.Config, &terms) == nil {
			return terms
		}
	}
	return Earning{Mode: "free"}
}

// Remix returns the terms of a paid remix, with the royalties that it owes: its
// source's own, and the source's share of what those leave.
func (e Earning) Remix(source Earning, licence Distribution) (Earning, error) {
	refuse := func(message string) (Earning, error) {
		return e, Invalid(Violation{Field: "monetization", Code: "invalid", Message: message})
	}
	if !licence.CommercialUse {
		return refuse("the source's licence allows only free remixes")
	}
	if source.Mode != "free" && e.CreatorShareBps < source.CreatorShareBps {
		return refuse("the creator's share may not be lower than the source's")
	}
	e.Royalties = map[string][]Royalty{}
	for network := range e.Payouts {
		owed, left, payout := slices.Clone(source.Royalties[network]), wholeBps, source.Payouts[network]
		if payout == "" && (licence.RevenueShareBPS > 0 || len(source.Royalties) > 0) {
			return refuse("the source is owed a royalty, and has no payout address on " + network)
		}
		for _, royalty := range owed {
			left -= royalty.Bps
		}
		share := left * licence.RevenueShareBPS / wholeBps
		if i := slices.IndexFunc(owed, func(r Royalty) bool { return strings.EqualFold(r.Recipient, payout) }); i >= 0 {
			owed[i].Bps += share
		} else if share > 0 {
			owed = append(owed, Royalty{payout, share})
		}
		if len(owed) > maxRoyalties {
			return refuse("a game may owe at most 8 royalties")
		}
		if len(owed) > 0 {
			e.Royalties[network] = owed
		}
	}
	return e, nil
}
