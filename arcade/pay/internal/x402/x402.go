// Package x402 holds the messages of x402 version 2, for the scheme "exact" on EVM chains.
package x402

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"math/big"
	"strings"
	"time"

	"github.com/ethereum/go-ethereum/common"

	"github.com/rung-ladder/rung/arcade/pay/internal/chain"
)

// The headers. Each holds base64 of JSON.
const (
	HeaderRequired  = "PAYMENT-REQUIRED"
	HeaderSignature = "PAYMENT-SIGNATURE"
	HeaderResponse  = "PAYMENT-RESPONSE"
)

const (
	Version        = 2
	maxHeaderBytes = 16 << 10
)

// A Price is one way to pay.
type Price struct {
	Scheme            string         `json:"scheme"`
	Network           string         `json:"network"`
	Asset             common.Address `json:"asset"`
	Amount            string         `json:"amount"`
	PayTo             common.Address `json:"payTo"`
	MaxTimeoutSeconds int64          `json:"maxTimeoutSeconds"`
	Extra             map[string]any `json:"extra"`
}

// NewPrice asks for an amount of a deployment's token.
func NewPrice(d chain.Deployment, to common.Address, amount string) Price {
	return Price{"exact", d.CAIP2(), d.Token, amount, to, 120, map[string]any{"name": chain.TokenName, "version": chain.TokenVersion}}
}

type Resource struct {
	URL         string `json:"url"`
	Description string `json:"description"`
	MimeType    string `json:"mimeType"`
}

// A Challenge is a 402's header and body.
type Challenge struct {
	Version  int      `json:"x402Version"`
	Reason   string   `json:"error"`
	Resource Resource `json:"resource"`
	Accepts  []Price  `json:"accepts"`
}

func (c *Challenge) Error() string { return c.Reason }

// Ask returns a challenge, as an error.
func Ask(url, description string, price Price, reason string) error {
	return &Challenge{Version, reason, Resource{url, description, "application/json"}, []Price{price}}
}

type Payment struct {
	Version  int            `json:"x402Version"`
	Accepted Price          `json:"accepted"`
	Payload  chain.Transfer `json:"payload"`
}

type Receipt struct {
	Success     bool           `json:"success"`
	Transaction string         `json:"transaction"`
	Network     string         `json:"network"`
	Payer       common.Address `json:"payer"`
}

func Encode(v any) string { return base64.StdEncoding.EncodeToString(chain.JSON(v)) }

func Decode(header string, v any) error {
	if len(header) > maxHeaderBytes {
		return errors.New("the header is too long")
	}
	text, err := base64.StdEncoding.DecodeString(strings.TrimSpace(header))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, v)
}

// Read returns the transfer in a payment of the price, or why it is none. It
// leaves time and funds alone, which do not matter for a transfer already made.
func Read(header string, price Price, d chain.Deployment) (_ chain.Transfer, reason string) {
	var p Payment
	err := Decode(header, &p)
	got, a := p.Accepted, p.Payload.Authorization
	switch {
	case header == "":
		reason = HeaderSignature + " header is required"
	case err != nil || p.Version != Version || !p.Payload.Whole():
		reason = "invalid_payload"
	case got.Scheme != price.Scheme || got.Network != price.Network || got.Asset != price.Asset || got.PayTo != price.PayTo ||
		got.Amount != price.Amount || a.To != price.PayTo || a.Value.String() != price.Amount:
		reason = "invalid_payment_requirements"
	case !chain.SignedBy(a.From, d.Digest(a), p.Payload.Signature):
		reason = "invalid_signature"
	}
	return p.Payload, reason
}

// Timely reports whether a transfer is good now, for long enough to relay and for no more than ten minutes.
func Timely(t chain.Transfer, now time.Time) bool {
	after, before := (*big.Int)(t.Authorization.ValidAfter), (*big.Int)(t.Authorization.ValidBefore)
	at := func(seconds int64) *big.Int { return big.NewInt(now.Unix() + seconds) }
	return after.Cmp(at(0)) <= 0 && before.Cmp(at(20)) >= 0 && before.Cmp(at(600)) <= 0
}
