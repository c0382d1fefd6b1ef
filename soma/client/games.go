package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/rung-ladder/rung/ladder"
)

// A Game is a slug with the cartridge that new seasons take.
type Game struct {
	Slug               string               `json:"slug"`
	Name               string               `json:"name"`
	ActiveEngineDigest string               `json:"active_engine_digest"`
	About              json.RawMessage      `json:"about" doc:"As in cartridge.json."`
	Limits             json.RawMessage      `json:"limits" doc:"As in cartridge.json."`
	Budgets            json.RawMessage      `json:"budgets" doc:"As in cartridge.json."`
	Season             *Season              `json:"season,omitempty" doc:"The featured season, else the newest that runs, else the newest."`
	WeightClasses      []ladder.WeightClass `json:"weight_classes" doc:"Those of that season."`
}

// A GameList holds every game, oldest first.
type GameList struct {
	Games []Game `json:"games"`
}

// The states of an uploaded cartridge or board.
const (
	Checking = "checking"
	Accepted = "accepted"
	Refused  = "refused"
)

// A Cartridge is one uploaded bundle of a game.
type Cartridge struct {
	Game         string    `json:"game"`
	EngineDigest string    `json:"engine_digest"`
	Status       string    `json:"status" enum:"checking,accepted,refused"`
	Code         string    `json:"code,omitempty" doc:"Why it was refused."`
	Detail       string    `json:"detail,omitempty"`
	Active       bool      `json:"active" doc:"Whether new seasons take it."`
	SizeBytes    int64     `json:"size_bytes"`
	AddedAt      time.Time `json:"added_at"`
}

// A CartridgeList holds cartridges, newest first.
type CartridgeList struct {
	Cartridges []Cartridge `json:"cartridges"`
}

// Shipped names boards and baselines that come inside a cartridge's bundle.
type Shipped struct {
	Boards    []string `json:"boards,omitempty" maxItems:"1000"`
	Baselines []string `json:"baselines,omitempty" maxItems:"1000"`
}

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

// Games lists the games.
func (c *Client) Games(ctx context.Context) ([]Game, error) {
	list, err := get[GameList](ctx, c, path("/games"))
	return list.Games, err
}

// Game returns one game.
func (c *Client) Game(ctx context.Context, game string) (Game, error) {
	return get[Game](ctx, c, path("/games/%s", game))
}

// Cartridges lists the accepted cartridges, and for an admin the others too.
func (c *Client) Cartridges(ctx context.Context) ([]Cartridge, error) {
	list, err := get[CartridgeList](ctx, c, path("/cartridges"))
	return list.Cartridges, err
}

// Cartridge returns the cartridge with an engine digest.
func (c *Client) Cartridge(ctx context.Context, digest string) (Cartridge, error) {
	return get[Cartridge](ctx, c, path("/cartridges/%s", digest))
}

// UploadCartridge sends a signed bundle's .tar.gz. A refusal is an [Error] with
// status 422. The result may still be [Checking]: see [Client.AwaitCartridge].
func (c *Client) UploadCartridge(ctx context.Context, archive []byte) (Cartridge, error) {
	return call[Cartridge](ctx, c, http.MethodPost, path("/cartridges"), payload{"application/gzip", archive})
}

// UploadCartridgeWithHead is [Client.UploadCartridge] for a cartridge that declares no head.
func (c *Client) UploadCartridgeWithHead(ctx context.Context, archive []byte, head json.RawMessage) (Cartridge, error) {
	return call[Cartridge](ctx, c, http.MethodPost, path("/cartridges")+"?head="+url.QueryEscape(string(head)), payload{"application/gzip", archive})
}

// AwaitCartridge returns a cartridge once it is accepted or refused.
func (c *Client) AwaitCartridge(ctx context.Context, digest string) (Cartridge, error) {
	return follow(ctx,
		func() (Cartridge, error) { return c.Cartridge(ctx, digest) },
		func(cartridge Cartridge) bool { return cartridge.Status != Checking }, nil)
}

// ActivateCartridge makes it the one that new seasons of its game take.
func (c *Client) ActivateCartridge(ctx context.Context, digest string) (Cartridge, error) {
	return call[Cartridge](ctx, c, http.MethodPost, path("/cartridges/%s/activate", digest), nil)
}

// Bundle downloads a cartridge's .tar.gz.
func (c *Client) Bundle(ctx context.Context, digest string) ([]byte, error) {
	return c.download(ctx, path("/cartridges/%s/bundle", digest))
}

// CartridgeFile downloads one file of a bundle, such as "viz/viz.js".
func (c *Client) CartridgeFile(ctx context.Context, digest, name string) ([]byte, error) {
	return c.download(ctx, path("/cartridges/%s/files/", digest)+(&url.URL{Path: name}).EscapedPath())
}

// Shipped lists the boards and baselines inside a bundle.
func (c *Client) Shipped(ctx context.Context, digest string) (Shipped, error) {
	return get[Shipped](ctx, c, path("/cartridges/%s/shipped", digest))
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
