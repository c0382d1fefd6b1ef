package catalog

import (
	"context"
	"crypto/ed25519"
	"errors"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/kalam/live"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// Open lends a release as a game, until release is called. Its signatures are
// checked whenever it is loaded.
func (c *Catalog) Open(ctx context.Context, id string) (game *live.Game, release func(), err error) {
	r, err := c.release(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	loaded, release, err := c.games.borrow(id, func() (*cartridge.Game, error) {
		bundle, err := c.bundleOf(ctx, r)
		if err != nil {
			return nil, err
		}
		if r.document == nil {
			return load(ctx, c.box, bundle)
		}
		return load(ctx, c.scripts, bundle)
	})
	if err != nil {
		return nil, nil, err
	}
	game = &live.Game{ReleaseID: id, Manifest: r.signed.Manifest, Cartridge: loaded, Document: r.document}
	if r.document == nil {
		game.Document = documentOf(loaded.Bundle)
	}
	return game, release, nil
}

func load(ctx context.Context, box *sandbox.Sandbox, bundle *cartridge.Bundle) (*cartridge.Game, error) {
	game, err := cartridge.Load(context.WithoutCancel(ctx), box, bundle)
	if refusal, ok := errors.AsType[*cartridge.Refusal](err); ok {
		return nil, arcade.Refuse(409, "GAME_NOT_LIVE_READY", "%s", refusal.Message)
	}
	return game, err
}

func (c *Catalog) bundleOf(ctx context.Context, r *release) (*cartridge.Bundle, error) {
	if r.document == nil {
		return c.ladderBundle(ctx, r.EngineDigest)
	}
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
	return c.signedBundle(ctx, *digest, []ed25519.PublicKey{c.publicKey()})
}

func (c *Catalog) signedBundle(ctx context.Context, archiveDigest string, trusted []ed25519.PublicKey) (*cartridge.Bundle, error) {
	archive, err := c.queries.Artifact(ctx, archiveDigest)
	if err != nil {
		return nil, err
	}
	bundle, err := cartridge.ReadArchive(archive)
	if err == nil {
		err = bundle.Verify(trusted)
	}
	if err != nil {
		return nil, arcade.Refuse(409, "GAME_NOT_LIVE_READY", "%v", err)
	}
	return bundle, nil
}

// store builds a document's rules, signs them and keeps them for every node.
func (c *Catalog) store(ctx context.Context, doc *arcade.Document) (digest string, err error) {
	bundle, err := c.build(ctx, doc)
	if err != nil {
		return "", err
	}
	archive, err := bundle.Sign(c.key).Archive()
	if err != nil {
		return "", err
	}
	digest = cartridge.Digest(archive)
	return digest, c.queries.PutArtifact(ctx, digest, archive)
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
	key := rules.Digest()
	built, err, _ := c.building.Do(key, func() (any, error) {
		if bundle, ok := c.drafts.Get(key); ok {
			return bundle, nil
		}
		c.oneBuild.Lock()
		defer c.oneBuild.Unlock()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), buildTime)
		defer cancel()
		engine, err := c.engine(ctx)
		if err != nil {
			return nil, arcade.Refuse(503, "SERVICE_UNAVAILABLE", "This host cannot run JavaScript games yet: %v", err)
		}
		bundle, err := script.Bundle(ctx, engine, "script", &rules)
		if err != nil {
			return nil, invalid("runtime.entryFile", "the rules cannot be packed: %.300v", err)
		}
		c.drafts.Add(key, bundle)
		return bundle, nil
	})
	bundle, _ := built.(*cartridge.Bundle)
	return bundle, err
}

// engine returns QuickJS. The first node to need it fetches it for all.
func (c *Catalog) engine(ctx context.Context) ([]byte, error) {
	if kept, err := c.queries.Artifact(ctx, script.EngineDigest); err == nil {
		return kept, nil
	}
	engine, err := script.Engine(ctx)
	if err != nil {
		return nil, err
	}
	return engine, c.queries.PutArtifact(ctx, script.EngineDigest, engine)
}

// idleGames are kept compiled while nothing plays them.
const idleGames = 16

// A shelf shares compiled games among their borrowers.
type shelf struct {
	mu    sync.Mutex
	slots map[string]*slot
	idle  *simplelru.LRU[string, *slot]
}

type slot struct {
	loading   sync.Mutex
	game      *cartridge.Game
	borrowers int
}

func newShelf() *shelf {
	s := &shelf{slots: map[string]*slot{}}
	s.idle, _ = simplelru.NewLRU(idleGames, func(key string, left *slot) { // Fails only for a size below 1.
		if left.borrowers == 0 {
			delete(s.slots, key)
			_ = left.game.Close() // Freeing code fails only if the sandbox has closed.
		}
	})
	return s
}

func (s *shelf) borrow(key string, load func() (*cartridge.Game, error)) (game *cartridge.Game, release func(), err error) {
	s.mu.Lock()
	if s.slots[key] == nil {
		s.slots[key] = &slot{}
	}
	held := s.slots[key]
	held.borrowers++
	s.idle.Remove(key)
	s.mu.Unlock()
	release = sync.OnceFunc(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if held.borrowers--; held.borrowers == 0 && held.game == nil {
			delete(s.slots, key)
		} else if held.borrowers == 0 {
			s.idle.Add(key, held)
		}
	})

	held.loading.Lock()
	defer held.loading.Unlock()
	if held.game == nil {
		if held.game, err = load(); err != nil {
			release()
			return nil, nil, err
		}
	}
	return held.game, release, nil
}
