// Package catalog keeps the games of the Arcade host: projects and their
// revisions, signed releases, and the compiled cartridges that tables play.
package catalog

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"strings"
	"sync"

	"github.com/go-jose/go-jose/v4"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/budget"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/lend"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/store/db"
	"github.com/rung-ladder/rung/internal/warm"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/runtime/sandbox"
	"github.com/rung-ladder/rung/soma"
)

// A Catalog may be shared by goroutines.
type Catalog struct {
	pool       *pgxpool.Pool
	queries    *db.Queries
	blobs      *blobs.Store
	checkQuota func(ctx context.Context, actor string, bytes int) error
	// box runs the ladder's cartridges and entries, and scripts the rules of projects.
	box, scripts *sandbox.Sandbox
	key          ed25519.PrivateKey
	// listings are those of the examples.
	listings []listing

	releases *lru.Cache[string, *release]
	drafts   *lend.Cache[string, *cartridge.Bundle]
	shelf    *kalam.Shelf
	runtimes *warm.Set
	fetcher  *fetch.Fetcher
	memory   *budget.Memory
	// oneBuild keeps authors from taking every core from the tables.
	oneBuild sync.Mutex
}

// New makes the host's key if the database has none.
func New(ctx context.Context, frame soma.Frame, memory *budget.Memory, scripts *sandbox.Sandbox) (*Catalog, error) {
	c := &Catalog{
		pool: frame.DB, queries: db.New(frame.DB), blobs: blobs.New(frame.DB), checkQuota: frame.CheckQuota,
		box: frame.Sandbox, scripts: scripts, shelf: frame.Shelf, fetcher: frame.Fetcher, memory: memory,
	}
	c.runtimes = warm.New(c.loadRuntime, frame.Routes.Log)
	c.releases, _ = lru.New[string, *release](256) // It fails only for a size below 1.
	c.drafts = lend.NewPlain[string, *cartridge.Bundle](16)
	seed := make([]byte, ed25519.SeedSize)
	rand.Read(seed)
	seed, err := c.queries.HostKey(ctx, seed)
	if err != nil {
		return nil, err
	}
	c.key = ed25519.NewKeyFromSeed(seed)
	return c, nil
}

func (c *Catalog) publicKey() ed25519.PublicKey { return c.key.Public().(ed25519.PublicKey) }

func (c *Catalog) keyID() string {
	return "host-" + strings.TrimPrefix(digest.Of(c.publicKey()), "sha256:")[:16]
}

// Keys returns the key set that verifies releases.
func (c *Catalog) Keys() jose.JSONWebKeySet {
	return jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: c.publicKey(), KeyID: c.keyID(), Algorithm: "EdDSA", Use: "sig"}}}
}

// seal finishes a release's manifest, and returns the row that stores it.
func (c *Catalog) seal(id string, m arcade.Manifest) (row db.InsertReleaseParams, err error) {
	m.APIVersion, m.Kind, m.Spec.Schemas = arcade.APIVersion, "Game", map[string]arcade.SchemaRef{}
	for _, key := range []string{"config", "publicState", "observation", "action", "event", "result"} {
		m.Spec.Schemas[key] = arcade.SchemaRef{URI: "/v1/releases/" + id + "/schemas/" + key}
	}
	if m.Metadata.Digest, err = m.Hash(); err != nil {
		return row, err
	}
	text, err := arcade.Canonical(rawjson.Of(m))
	signature := arcade.Signature{Algorithm: "Ed25519", KeyID: c.keyID(), Value: base64.RawURLEncoding.EncodeToString(ed25519.Sign(c.key, text))}
	return db.InsertReleaseParams{ID: id, GameID: m.Metadata.ID, Manifest: text, Signature: rawjson.Of(signature)}, err
}

func notFound(thing string) error { return refuse.NotFound("There is no such %s.", thing) }

func orNotFound(err error, thing string) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return notFound(thing)
	}
	return err
}
