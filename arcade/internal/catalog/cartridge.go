package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/runtime/model"
)

// CartridgeExtension tells a client a cartridge's slug, boards and head.
const CartridgeExtension = "https://github.com/rung-ladder/rung/extensions/cartridge/v1"

var semver = regexp.MustCompile(`^\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)

// listCartridges gives a release to each of the ladder's games that lacks one.
func (c *Catalog) listCartridges(ctx context.Context) error {
	unlisted, err := c.queries.UnlistedCartridges(ctx)
	if err != nil {
		return err
	}
	for _, digest := range unlisted {
		bundle, err := c.ladderBundle(ctx, digest)
		if refuse.Lasts(err) {
			continue // It is listed once its key is trusted again.
		}
		if err != nil {
			return err
		}
		id := fmt.Sprintf("rel_cartridge_%s_%.12s", bundle.Slug, strings.TrimPrefix(digest, "sha256:"))
		row, err := c.seal(id, c.cartridgeManifest(bundle))
		if row.EngineDigest = digest; err == nil {
			_, err = c.queries.InsertRelease(ctx, row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ladderBundle returns an uploaded cartridge, unless it is quarantined.
func (c *Catalog) ladderBundle(ctx context.Context, engine string) (*cartridge.Bundle, error) {
	head, err := c.headOf(ctx, engine)
	if err != nil {
		return nil, err
	}
	bundle, err := c.shelf.Bundle(ctx, engine)
	if err != nil {
		return nil, shelfProblem(err)
	}
	return bundle.WithHead(head), nil
}

// headOf returns a cartridge's own head, or the one that came with its upload.
func (c *Catalog) headOf(ctx context.Context, engine string) (*model.Head, error) {
	terms, err := c.queries.DefaultTerms(ctx, engine)
	if err != nil {
		return nil, orNotFound(err, "cartridge")
	}
	return model.CompileHead(terms.Head)
}

// quarantined reports whether a release is of a cartridge that this node will not run.
func (c *Catalog) quarantined(m arcade.Manifest) bool {
	return c.withdrawn(m.Spec.Runtime.Artifact) != nil
}

// documentOf returns the game document of a JavaScript cartridge, or nil.
func documentOf(bundle *cartridge.Bundle) *arcade.Document {
	text, _ := bundle.File(cartridge.DocumentFile)
	if doc, err := arcade.ParseDocument(text); err == nil && doc.HasRules() {
		return &doc
	}
	return nil
}

func (c *Catalog) cartridgeManifest(bundle *cartridge.Bundle) arcade.Manifest {
	about := bundle.Manifest
	spec := turnSpec(bundle)
	if doc := documentOf(bundle); doc != nil {
		spec = doc.Spec()
	}
	limits := c.box.Config().Limits
	spec.Runtime = arcade.Runtime{Type: "wasm-component", Artifact: bundle.Digest, MemoryMiB: min(1024, limits.MaxMemoryBytes>>20), FuelPerTick: limits.FuelBackstop}
	config := map[string]any{"slug": bundle.Slug, "boards": about.Boards, "head": about.Head}
	spec.Extensions = []arcade.Extension{{ID: CartridgeExtension, Config: rawjson.Of(config)}}
	if !semver.MatchString(about.Version) {
		about.Version = "0.0.0"
	}
	return arcade.Manifest{Spec: spec, Metadata: arcade.Metadata{
		ID: "gam_cartridge_" + bundle.Slug, Namespace: "rung.cartridges", Version: about.Version,
		Slug:  strings.Join(strings.FieldsFunc(bundle.Slug, func(r rune) bool { return r == '-' }), "-"),
		Title: cut(about.Name, 120), Summary: cut(cmp.Or(about.About.Tagline, about.Name), 500),
		Publisher: arcade.Publisher{ID: "pub_ladder", Name: "This ladder"}, Tags: []string{"cartridge", spec.Mode, "agents"},
	}}
}

// turnSpec is for a cartridge of whole turns. It is turn-based if its views say who is to move.
func turnSpec(bundle *cartridge.Bundle) arcade.Spec {
	mode := arcade.Simultaneous
	views, _ := bundle.Observations()
	if slices.ContainsFunc(views, func(view json.RawMessage) bool { return rawjson.Member(view, "to_move") != nil }) {
		mode = arcade.TurnBased
	}
	players := max(1, rounds.DefaultBoard(bundle.Manifest).Players)
	seats := arcade.Seating{Min: players, Max: players, Roles: []arcade.Role{{ID: "player", Title: "Player", Count: players}}, Spectators: true}
	for _, board := range bundle.Manifest.Boards {
		seats.Max = max(seats.Max, board.Players)
	}
	return arcade.Spec{
		Mode: mode, Profiles: []string{"base-v1", arcade.Profile(mode), "replay-v1", "generic-controls-v1", "policy-v1"}, Seats: seats,
		Clock:        arcade.Clock{TurnTimeoutMS: 60_000, MaxDurationSeconds: 4 * 3600},
		Presentation: arcade.Presentation{Generic: true, Bridge: "semantic-v1"},
		Policy:       arcade.Policy{Tiers: []string{"declarative"}, MaxDecisionsPerSecond: 10, MemoryKiB: 16},
	}
}
