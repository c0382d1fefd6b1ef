package catalog

import (
	"context"
	"crypto/ed25519"
	"errors"
	"time"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/blobs"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store"
)

// Open lends a release as a game, until release is called.
func (c *Catalog) Open(ctx context.Context, id string) (game *rounds.Game, release func(), err error) {
	r, err := c.release(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	game = &rounds.Game{ReleaseID: id, Manifest: r.signed.Manifest, Document: r.document}
	if r.document == nil {
		release, err = c.lendCartridge(ctx, r.EngineDigest, game)
	} else {
		game.Cartridge, release, err = c.lendRules(ctx, id, func() (*cartridge.Bundle, error) { return c.rulesOf(ctx, r) })
	}
	if err != nil {
		return nil, nil, err
	}
	return game, release, nil
}

// lendCartridge fills in a game of the ladder's.
func (c *Catalog) lendCartridge(ctx context.Context, engine string, game *rounds.Game) (release func(), err error) {
	head, err := c.headOf(ctx, engine)
	if err != nil {
		return nil, err
	}
	// No match may start under a key that was retired a moment ago.
	if err := c.shelf.Refresh(ctx); err != nil {
		return nil, err
	}
	loaded, release, err := c.shelf.Lend(context.WithoutCancel(ctx), engine)
	if err != nil {
		return nil, shelfProblem(err)
	}
	headed := *loaded
	headed.Bundle = loaded.WithHead(head)
	game.Cartridge, game.Document = &headed, documentOf(headed.Bundle)
	game.Withdrawn = func() error { return c.withdrawn(engine) }
	return release, nil
}

// shelfProblem words the shelf's refusals for a caller.
func shelfProblem(err error) error {
	if quarantine, ok := errors.AsType[*store.Quarantine](err); ok {
		return refuse.NotReady("This game is quarantined: %s", quarantine.Reason)
	}
	return orNotFound(err, "cartridge")
}

// withdrawn refuses a cartridge that has been put in quarantine.
func (c *Catalog) withdrawn(engine string) error {
	for _, quarantine := range c.shelf.Quarantined() {
		if quarantine.EngineDigest == engine {
			return shelfProblem(&quarantine)
		}
	}
	return nil
}

// lendRules lends a project's rules, which key names.
func (c *Catalog) lendRules(ctx context.Context, key string, read func() (*cartridge.Bundle, error)) (*cartridge.Game, func(), error) {
	return c.shelf.LendOther(key, func() (*cartridge.Game, error) {
		bundle, err := read()
		if err != nil {
			return nil, err
		}
		game, err := cartridge.Load(context.WithoutCancel(ctx), c.scripts, bundle)
		if refused, ok := refusal.As(err); ok {
			return nil, refuse.NotReady("%s", refused.Detail)
		}
		return game, err
	})
}

// rulesOf returns a project's release as a cartridge, which is built when it is first needed.
func (c *Catalog) rulesOf(ctx context.Context, r *release) (*cartridge.Bundle, error) {
	if r.isDraft() {
		return c.build(ctx, r.document)
	}
	digest := r.BundleDigest
	if digest == nil {
		built, err := c.store(ctx, r.document)
		if err != nil {
			return nil, err
		}
		if digest, err = c.queries.SetBundle(ctx, built, r.ID); err != nil {
			return nil, err
		}
	}
	archive, err := c.blobs.Get(ctx, *digest)
	if errors.Is(err, blobs.ErrDamaged) {
		return nil, refuse.NotReady("%v", err)
	}
	if err != nil {
		return nil, err
	}
	bundle, err := cartridge.ReadArchive(archive)
	if err == nil {
		err = bundle.Verify([]ed25519.PublicKey{c.publicKey()})
	}
	if err != nil {
		return nil, refuse.NotReady("%v", err)
	}
	return bundle, nil
}

// store builds a document's rules, signs them and keeps them for every node.
func (c *Catalog) store(ctx context.Context, doc *arcade.Document) (name string, err error) {
	bundle, err := c.build(ctx, doc)
	if err != nil {
		return "", err
	}
	archive, err := bundle.Sign(c.key).Archive()
	if err != nil {
		return "", err
	}
	file := blobs.FileOf(archive)
	return file.Digest, c.blobs.PutFile(ctx, file)
}

const buildTime = 90 * time.Second

// build packs a document's rules. A change to its presentation alone costs no new build.
func (c *Catalog) build(ctx context.Context, doc *arcade.Document) (*cartridge.Bundle, error) {
	if !doc.HasRules() {
		return nil, errNoRules()
	}
	rules := arcade.Document{Kind: doc.Kind, Title: "Rules", Play: doc.Play, Runtime: doc.Runtime, BoardSize: doc.BoardSize, WinLength: doc.WinLength, Marks: doc.Marks}
	if !doc.IsGrid() {
		source, _ := doc.File(doc.Runtime.EntryFile)
		rules.Files = []arcade.File{{Path: doc.Runtime.EntryFile, Content: source}}
	}
	return c.drafts.Get(rules.Digest(), func() (*cartridge.Bundle, error) { return c.pack(ctx, &rules) })
}

func (c *Catalog) pack(ctx context.Context, rules *arcade.Document) (*cartridge.Bundle, error) {
	c.oneBuild.Lock()
	defer c.oneBuild.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), buildTime)
	defer cancel()
	engine, err := c.fetcher.Get(ctx, fetch.QuickJS)
	if err != nil {
		return nil, refuse.Unavailable("This host cannot run JavaScript games yet. %s", refuse.Detail(err))
	}
	bundle, err := script.Bundle(ctx, engine, "script", rules)
	if err != nil {
		return nil, refuse.Field("runtime.entryFile", "the rules cannot be packed: %.300v", err)
	}
	return bundle, nil
}
