package catalog

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/kalam"
	"github.com/rung-ladder/rung/kalam/live"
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
		if errors.As(err, new(*arcade.Problem)) {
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

// ladderBundle returns an uploaded cartridge, if a trusted key signed it.
func (c *Catalog) ladderBundle(ctx context.Context, engineDigest string) (*cartridge.Bundle, error) {
	row, err := c.queries.Cartridge(ctx, engineDigest)
	if err != nil {
		return nil, orNotFound(err, "cartridge")
	}
	keys, err := c.queries.TrustKeys(ctx)
	if err != nil {
		return nil, err
	}
	trusted := make([]ed25519.PublicKey, len(keys))
	for i, key := range keys {
		trusted[i] = key
	}
	bundle, err := c.signedBundle(ctx, row.ArchiveDigest, trusted)
	if err != nil {
		return nil, err
	}
	var terms cartridge.Terms
	err = json.Unmarshal(row.Terms, &terms)
	return bundle.WithHead(terms.Head), err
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
	limits := c.box.Limits()
	spec.Runtime = arcade.Runtime{Type: "wasm-component", Artifact: bundle.Digest, MemoryMiB: min(1024, limits.MaxMemoryBytes>>20), FuelPerTick: limits.FuelBackstop}
	config := map[string]any{"slug": bundle.Slug, "boards": about.Boards, "head": about.Head}
	spec.Extensions = []arcade.Extension{{ID: CartridgeExtension, Config: encode(config)}}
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
	if slices.ContainsFunc(views, func(view json.RawMessage) bool { return bytes.Contains(view, []byte(`"to_move"`)) }) {
		mode = arcade.TurnBased
	}
	players := max(1, live.DefaultBoard(bundle.Manifest).Players)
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

// Opponents lists the bots that can play a release.
func (c *Catalog) Opponents(ctx context.Context, releaseID string) ([]arcade.Opponent, error) {
	r, err := c.release(ctx, releaseID)
	if err != nil {
		return nil, err
	}
	opponents := []arcade.Opponent{{Name: live.RandomBot, Bot: arcade.Bot{Baseline: live.RandomBot}}}
	if r.document != nil {
		return opponents, nil
	}
	game, done, err := c.Open(ctx, releaseID)
	if err != nil {
		return nil, err
	}
	defer done()
	for _, name := range game.Cartridge.Baselines() {
		if name != live.RandomBot {
			opponents = append(opponents, arcade.Opponent{Name: name, Bot: arcade.Bot{Baseline: name}})
		}
	}
	entries, err := c.queries.PublicEntries(ctx, game.Cartridge.Slug, nil)
	for _, entry := range entries {
		opponents = append(opponents, arcade.Opponent{Name: entryName(entry.Handle, entry.Name, entry.Number), Bot: arcade.Bot{Entry: entry.ID.String()}})
	}
	return opponents, err
}

func entryName(handle, name string, number int) string {
	return fmt.Sprintf("%s/%s v%d", handle, name, number)
}

// Entrant lends a baseline of the game, or an entry of one of its public seasons.
func (c *Catalog) Entrant(ctx context.Context, game *live.Game, bot arcade.Bot) (kalam.Entrant, string, func(), error) {
	if files, ok := game.Cartridge.Baseline(bot.Baseline); ok {
		entry, release, err := c.entries.Borrow(context.WithValue(ctx, shippedFiles{}, files), files.Digests())
		return entry, bot.Baseline, release, err
	}
	id, err := uuid.Parse(bot.Entry)
	if err != nil || game.Manifest.Spec.Runtime.Artifact == "" {
		return nil, "", nil, orNotFound(pgx.ErrNoRows, "baseline or public entry of this game")
	}
	rows, err := c.queries.PublicEntries(ctx, game.Cartridge.Slug, &id)
	if err != nil || len(rows) == 0 {
		return nil, "", nil, orNotFound(cmp.Or(err, pgx.ErrNoRows), "public entry of this game")
	}
	row := rows[0]
	digests := cartridge.EntryDigests{WeightsHash: row.WeightsHash, ManifestHash: row.ManifestHash}
	if row.Kind == cartridge.KindProgram {
		digests = cartridge.EntryDigests{ProgramHash: row.WeightsHash}
	}
	entry, release, err := c.entries.Borrow(ctx, digests)
	return entry, entryName(row.Handle, row.Name, row.Number), release, err
}

// shippedFiles is the context key of a baseline's files, which are in its bundle and not the database.
type shippedFiles struct{}

func (c *Catalog) entryFiles(ctx context.Context, digests cartridge.EntryDigests) (files cartridge.EntryFiles, err error) {
	if files, ok := ctx.Value(shippedFiles{}).(cartridge.EntryFiles); ok {
		return files, nil
	}
	if digests.ProgramHash != "" {
		files.Program, err = c.queries.Artifact(ctx, digests.ProgramHash)
	} else if files.Model, err = c.queries.Artifact(ctx, digests.WeightsHash); err == nil {
		files.Manifest, err = c.queries.Artifact(ctx, digests.ManifestHash)
	}
	return files, err
}
