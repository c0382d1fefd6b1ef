package client

import (
	"context"
	"net/http"
	"strconv"
	"time"
)

// A TrustKey is an Ed25519 key whose signature lets a cartridge run, until it is retired.
type TrustKey struct {
	KeyID     string     `json:"key_id"`
	PublicKey string     `json:"public_key" doc:"Base64 of its 32 bytes."`
	Label     string     `json:"label"`
	AddedAt   time.Time  `json:"added_at"`
	RetiredAt *time.Time `json:"retired_at"`
}

// A TrustKeyList holds every key that the server trusts or once did.
type TrustKeyList struct {
	Keys []TrustKey `json:"keys"`
}

// A NewTrustKey asks the server to trust a key.
type NewTrustKey struct {
	PublicKey string `json:"public_key" maxLength:"1000" doc:"Base64 of its 32 bytes, PEM, or an ssh-ed25519 line."`
	Label     string `json:"label,omitempty" maxLength:"100"`
}

// TrustKeys lists the keys, oldest first.
func (c *Client) TrustKeys(ctx context.Context) ([]TrustKey, error) {
	list, err := get[TrustKeyList](ctx, c, path("/trust-keys"))
	return list.Keys, err
}

// Trust adds a key, or brings back a retired one.
func (c *Client) Trust(ctx context.Context, key NewTrustKey) (TrustKey, error) {
	return call[TrustKey](ctx, c, http.MethodPost, path("/trust-keys"), key)
}

// RetireKey stops trusting a key. Without force it refuses while a cartridge depends on it.
func (c *Client) RetireKey(ctx context.Context, id string, force bool) error {
	return c.send(ctx, http.MethodDelete, path("/trust-keys/%s", id)+"?force="+strconv.FormatBool(force), nil)
}
