package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/rung-ladder/rung/arcade/internal/dryrun"
	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/arcade/internal/rounds"
	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/store/db"
)

const extensions = "https://arcade.agentcommons.io/extensions/"

func (c *Catalog) releaseID(p *arcade.Project) string {
	if fixed := c.listingOf(p.ID).FirstRelease; fixed != "" && p.Revision == 1 {
		return fixed
	}
	return fmt.Sprintf("rel_%s_%d_%.12s", arcade.Suffix(p.ID), p.Revision, strings.TrimPrefix(p.Digest, "sha256:"))
}

func projectManifest(p *arcade.Project) arcade.Manifest {
	doc := &p.Document
	m := arcade.Manifest{Spec: doc.Spec(), Metadata: arcade.Metadata{
		ID: "gam_" + arcade.Suffix(p.ID), Namespace: "io.agentcommons.arcade.creators", Slug: strings.ReplaceAll(p.ID, "_", "-"),
		Version: fmt.Sprintf("0.1.%d", p.Revision), Title: doc.Title, Summary: cut(cmp.Or(strings.TrimSpace(doc.Description), doc.Title), 500),
		Thumbnail: doc.Thumbnail, Publisher: arcade.Publisher{ID: cut("pub_"+p.OwnerID, 200), Name: "Arcade creator"},
		Tags: []string{"browser", "interactive", "agents"},
	}}
	if doc.IsGrid() {
		m.Metadata.Tags = []string{"grid", "turn-based", "agents"}
	}
	extend := func(name string, config json.RawMessage) {
		if config != nil {
			m.Spec.Extensions = append(m.Spec.Extensions, arcade.Extension{ID: extensions + name, Config: config})
		}
	}
	var declared struct {
		Genres                              []string
		World, Presentation, Teams, Economy json.RawMessage
	}
	var earning struct{ Mode string }
	_, _ = decode(doc.Capabilities, &declared), decode(doc.Monetization, &earning) // Both have passed their schemas.
	extend("world/v1", declared.World)
	extend("presentation/v1", declared.Presentation)
	extend("teams/v1", declared.Teams)
	extend("economy/v1", declared.Economy)
	extend("payments/v0alpha1", doc.Monetization)
	if p.ForkedFrom != nil {
		extend("remix-royalties/v0alpha1", rawjson.Of(map[string]string{"sourceReleaseId": p.ForkedFrom.ReleaseID, "sourceDigest": p.ForkedFrom.Digest}))
	}
	if earning.Mode == "revenue-share" {
		m.Metadata.Tags = append(m.Metadata.Tags, "creator-earnings")
	}
	m.Metadata.Tags = append(m.Metadata.Tags, declared.Genres...)
	return m
}

// cut keeps at most n UTF-16 code units, which is how clients measure text.
func cut(text string, n int) string {
	for i, r := range text {
		if n -= 1 + min(1, int(r>>16)); n < 0 {
			return text[:i]
		}
	}
	return text
}

// insertRelease reports false if the revision was released before.
func (c *Catalog) insertRelease(ctx context.Context, q *db.Queries, p *arcade.Project, bundleDigest *string) (bool, error) {
	manifest := projectManifest(p)
	if err := c.oweRoyalties(ctx, p, &manifest); err != nil {
		return false, err
	}
	row, err := c.seal(c.releaseID(p), manifest)
	if err != nil {
		return false, err
	}
	row.ProjectID, row.Revision, row.BundleDigest = &p.ID, &p.Revision, bundleDigest
	inserted, err := q.InsertRelease(ctx, row)
	if err != nil {
		return false, err
	}
	return inserted > 0, q.SetPublished(ctx, p.ID, true)
}

// Draft lends a project's current revision as a game, until release is called.
func (c *Catalog) Draft(ctx context.Context, p *arcade.Project) (game *rounds.Game, release func(), err error) {
	bundle, err := c.build(ctx, &p.Document)
	if err != nil {
		return nil, nil, err
	}
	loaded, release, err := c.lendRules(ctx, bundle.Digest, func() (*cartridge.Bundle, error) { return bundle, nil })
	if err != nil {
		return nil, nil, err
	}
	return &rounds.Game{ReleaseID: c.releaseID(p), Manifest: projectManifest(p), Cartridge: loaded, Document: &p.Document}, release, nil
}

// Test runs the runtime test on a project's current revision.
func (c *Catalog) Test(ctx context.Context, p *arcade.Project, request arcade.NewRuntimeTest) (arcade.RuntimeTest, error) {
	game, release, err := c.Draft(ctx, p)
	if err != nil {
		return arcade.RuntimeTest{}, err
	}
	defer release()
	report, err := dryrun.Rehearse(ctx, game, request)
	if message, ok := rounds.RulesFault(err); ok {
		err = refuse.Field("runtime", "%s", message)
	}
	return report, err
}

// smokeSteps are played before a release, to catch rules that fail at once.
const smokeSteps = 3

// Publish releases a revision, once it compiles and its rules start. It reports
// whether the release is new.
func (c *Catalog) Publish(ctx context.Context, actor, id string, revision int) (released arcade.StudioRelease, fresh bool, err error) {
	p, err := c.Project(ctx, actor, id, owner)
	if err != nil {
		return released, false, err
	}
	if err := isCurrent(&p, revision); err != nil {
		return released, false, err
	}
	digest, err := c.prepare(ctx, &p)
	if err != nil {
		return released, false, err
	}
	_, err = c.change(ctx, actor, id, owner, func(q *db.Queries, now *arcade.Project) (err error) {
		if err = isCurrent(now, revision); err == nil {
			fresh, err = c.insertRelease(ctx, q, &p, &digest)
		}
		return err
	})
	if err != nil {
		return released, false, err
	}
	released, err = c.StudioRelease(ctx, c.releaseID(&p))
	return released, fresh, err
}

// prepare checks that a revision can be played, and stores its cartridge.
func (c *Catalog) prepare(ctx context.Context, p *arcade.Project) (bundleDigest string, err error) {
	if err := c.checkQuota(ctx, p.OwnerID, 0); err != nil {
		return "", err
	}
	if !p.Document.HasRules() {
		return "", errNoRules()
	}
	if p.Document.Thumbnail == "" {
		return "", refusal.Invalid.New("THUMBNAIL_REQUIRED", "A game needs a thumbnail to be published.")
	}
	if _, _, err := script.Page(&p.Document); err != nil {
		return "", refuse.Field("files", "%v", err)
	}
	report, err := c.Test(ctx, p, arcade.NewRuntimeTest{Steps: smokeSteps})
	if err != nil {
		return "", err
	}
	if report.Status == arcade.Failed {
		return "", refuse.Field("runtime", "%s", report.Warnings[0])
	}
	return c.store(ctx, &p.Document)
}

func errNoRules() error {
	return refuse.NotReady("The document has no runtime, so it can only be previewed.")
}

// Publication says whether a project is in the catalog.
func (c *Catalog) Publication(ctx context.Context, actor, id string) (arcade.Publication, error) {
	p, err := c.Project(ctx, actor, id, Read)
	if err != nil || p.ReleaseID == "" {
		return arcade.Publication{ProjectID: id}, err
	}
	published, err := c.queries.IsPublished(ctx, p.ReleaseID)
	return arcade.Publication{ProjectID: id, IsPublished: published}, err
}

// Unpublish hides a game and stops new matches of it. Running ones go on. An
// admin may do it to any project, whatever its revision.
func (c *Catalog) Unpublish(ctx context.Context, actor, id string, revision int, admin bool) (arcade.Publication, error) {
	if rows, err := c.queries.ProjectRevisions(ctx, id, 1); admin && err == nil && len(rows) > 0 && rows[0].OwnerID != actor {
		actor, revision = rows[0].OwnerID, rows[0].Revision
	}
	_, err := c.change(ctx, actor, id, owner, func(q *db.Queries, p *arcade.Project) error {
		if err := isCurrent(p, revision); err != nil {
			return err
		}
		return q.SetPublished(ctx, id, false)
	})
	return arcade.Publication{ProjectID: id}, err
}

// oweRoyalties writes into a paid remix's terms what it owes to its sources.
func (c *Catalog) oweRoyalties(ctx context.Context, p *arcade.Project, m *arcade.Manifest) error {
	if p.ForkedFrom == nil || m.Earning().Mode == "free" {
		return nil
	}
	source, err := c.StudioRelease(ctx, p.ForkedFrom.ReleaseID)
	if err != nil {
		return err
	}
	terms, err := m.Earning().Remix(source.Manifest.Earning(), source.Distribution)
	for i, extension := range m.Spec.Extensions {
		if extension.ID == arcade.PaymentsExtension {
			m.Spec.Extensions[i].Config = rawjson.Of(terms)
		}
	}
	return err
}
