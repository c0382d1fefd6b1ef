package catalog

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
)

// A release is what never changes of one.
type release struct {
	db.ReleaseRow
	signed   arcade.SignedManifest
	document *arcade.Document
}

func (c *Catalog) release(ctx context.Context, id string) (*release, error) {
	if r, ok := c.releases.Get(id); ok {
		return r, nil
	}
	if draftID.MatchString(id) {
		return c.draft(ctx, id)
	}
	row, err := c.queries.Release(ctx, id)
	if err != nil {
		return nil, orNotFound(err, "release")
	}
	r := &release{ReleaseRow: row}
	if err := cmp.Or(decode(row.Manifest, &r.signed.Manifest), decode(row.Signature, &r.signed.Signature), decode(row.Document, &r.document)); err != nil {
		return nil, err
	}
	r.Manifest, r.Document = nil, nil
	c.releases.Add(id, r)
	return r, nil
}

func (c *Catalog) describe(id string, m *arcade.Manifest) arcade.Release {
	status := "published"
	if c.quarantined(*m) {
		status = "quarantined"
	}
	return arcade.Release{ID: id, GameID: m.Metadata.ID, Version: m.Metadata.Version, Digest: m.Metadata.Digest, Status: status, Profiles: m.Spec.Profiles}
}

func (c *Catalog) Release(ctx context.Context, id string) (arcade.Release, error) {
	signed, err := c.Manifest(ctx, id)
	return c.describe(id, &signed.Manifest), err
}

// Manifest returns a release's manifest with the host's signature.
func (c *Catalog) Manifest(ctx context.Context, id string) (arcade.SignedManifest, error) {
	r, err := c.release(ctx, id)
	if err != nil {
		return arcade.SignedManifest{}, err
	}
	return r.signed, nil
}

// StudioRelease returns a project's release with its source.
func (c *Catalog) StudioRelease(ctx context.Context, id string) (arcade.StudioRelease, error) {
	r, err := c.release(ctx, id)
	if err != nil || r.document == nil || r.isDraft() {
		return arcade.StudioRelease{}, orNotFound(cmp.Or(err, pgx.ErrNoRows), "release of a project")
	}
	return arcade.StudioRelease{
		ID: id, ProjectID: *r.ProjectID, Revision: *r.Revision, Document: *r.document, Digest: r.signed.Manifest.Spec.Runtime.Digest,
		Manifest: r.signed.Manifest, OwnerID: r.OwnerID, Distribution: r.document.Terms(), PublishedAt: r.PublishedAt.UTC(),
	}, nil
}

// CheckPublished refuses a release whose game has been withdrawn.
func (c *Catalog) CheckPublished(ctx context.Context, id string) error {
	published, err := c.queries.IsPublished(ctx, id)
	if err == nil && !published {
		return refusal.Conflict.New("GAME_UNPUBLISHED", "This game has been unpublished.")
	}
	return orNotFound(err, "release")
}

// Games returns the latest manifest of each published game that can be played.
func (c *Catalog) Games(ctx context.Context) ([]arcade.Manifest, error) {
	if err := c.listCartridges(ctx); err != nil {
		return nil, err
	}
	games, err := rawjson.Rows[arcade.Manifest](c.queries.Catalog(ctx))
	hidden := func(m arcade.Manifest) bool { return c.quarantined(m) || c.listingOf(m.Metadata.ID).Unlisted }
	return slices.DeleteFunc(games, hidden), err
}

// Releases returns a published game's latest manifest and its releases, the newest first.
func (c *Catalog) Releases(ctx context.Context, gameID string) (latest arcade.Manifest, releases []arcade.Release, err error) {
	if err := c.listCartridges(ctx); err != nil {
		return latest, nil, err
	}
	rows, err := c.queries.GameReleases(ctx, gameID)
	if err != nil || len(rows) == 0 {
		return latest, nil, orNotFound(cmp.Or(err, pgx.ErrNoRows), "game")
	}
	for i, row := range rows {
		var m arcade.Manifest
		if err := json.Unmarshal(row.Manifest, &m); err != nil {
			return latest, nil, err
		}
		if releases = append(releases, c.describe(row.ID, &m)); i == 0 {
			latest = m
		}
	}
	return latest, releases, nil
}

// Schema returns the JSON Schema that a release's manifest names by key. Where
// the game declares none, it allows anything.
func (c *Catalog) Schema(ctx context.Context, id, key string) (json.RawMessage, error) {
	r, err := c.release(ctx, id)
	if err != nil {
		return nil, err
	}
	if _, ok := r.signed.Manifest.Spec.Schemas[key]; !ok {
		return nil, notFound("schema")
	}
	declared := map[string]json.RawMessage{}
	if r.document != nil {
		declared["config"] = r.document.ConfigurationSchema
	} else {
		game, done, err := c.Open(ctx, id)
		if err != nil {
			return nil, err
		}
		defer done()
		if schemas := game.Cartridge.Manifest.Schemas; game.Document == nil {
			declared["observation"], declared["action"] = schemas.View, schemas.Action
		}
	}
	if declared[key] == nil {
		return json.RawMessage(`{"$schema":"https://json-schema.org/draft/2020-12/schema"}`), nil
	}
	return declared[key], nil
}

// Document returns the game document of a project's release or a JavaScript cartridge's.
func (c *Catalog) Document(ctx context.Context, id string) (*arcade.Document, error) {
	r, err := c.release(ctx, id)
	if err != nil {
		return nil, err
	}
	if r.document != nil {
		return r.document, nil
	}
	game, done, err := c.Open(ctx, id)
	if err != nil {
		return nil, err
	}
	defer done()
	if game.Document == nil {
		return nil, notFound("presentation")
	}
	return game.Document, nil
}

var draftID = regexp.MustCompile(`^rel_draft_([0-9a-f]{24})_(\d{1,9})_[0-9a-f]{32}$`)

// DraftID returns a release id under which tables can play an unpublished
// revision. It cannot be guessed, and shows that revision to whoever has it.
func (c *Catalog) DraftID(projectID string, revision int) string {
	name := fmt.Sprintf("rel_draft_%s_%d", arcade.Suffix(projectID), revision)
	mac := hmac.New(sha256.New, c.key.Seed())
	mac.Write([]byte(name))
	return fmt.Sprintf("%s_%.16x", name, mac.Sum(nil))
}

// draft returns the release that a draft's id stands for. It has no row, and is in no list.
func (c *Catalog) draft(ctx context.Context, id string) (*release, error) {
	parts := draftID.FindStringSubmatch(id)
	revision, _ := strconv.Atoi(parts[2])
	p := arcade.Project{ID: "prj_" + parts[1], Revision: revision}
	if !hmac.Equal([]byte(id), []byte(c.DraftID(p.ID, revision))) {
		return nil, notFound("release")
	}
	text, err := c.queries.ProjectDocument(ctx, p.ID, revision)
	if err := cmp.Or(err, decode(text, &p.Document)); err != nil {
		return nil, orNotFound(err, "release")
	}
	row, err := c.seal(id, projectManifest(&p))
	r := &release{document: &p.Document}
	return r, cmp.Or(err, decode(row.Manifest, &r.signed.Manifest), decode(row.Signature, &r.signed.Signature))
}

func (r *release) isDraft() bool { return r.ID == "" }
