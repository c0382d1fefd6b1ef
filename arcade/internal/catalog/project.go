package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/rung-ladder/rung/arcade/internal/refuse"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/internal/store/db"
)

const (
	maxProjects    = 100
	maxRevisions   = 100
	maxAnnotations = 50
)

// A Permission is what an actor needs on a project. Its owner has them all.
type Permission string

const (
	Read    Permission = ""
	Test    Permission = "test"
	Comment Permission = "comment"
	Edit    Permission = "edit"
	owner   Permission = "owner"
)

func permits(p *arcade.Project, actor string, need Permission) error {
	allowed := actor == p.OwnerID || slices.ContainsFunc(p.Collaborators, func(c arcade.Collaborator) bool {
		return c.ActorID == actor && need != owner && (need == Read || slices.Contains(c.Permissions, string(need)))
	})
	if !allowed {
		return refuse.Permission("You may not do that to this project.")
	}
	return nil
}

func revisions(ctx context.Context, q *db.Queries, actor, id string, need Permission, most int) ([]arcade.Project, error) {
	rows, err := q.ProjectRevisions(ctx, id, most)
	if err != nil || len(rows) == 0 {
		return nil, orNotFound(cmp.Or(err, pgx.ErrNoRows), "project")
	}
	projects := make([]arcade.Project, len(rows))
	for i, row := range rows {
		p := &projects[i]
		*p = arcade.Project{ID: id, OwnerID: row.OwnerID, Revision: row.Revision, CreatedAt: row.CreatedAt.UTC(), UpdatedAt: row.UpdatedAt.UTC(), ReleaseID: row.ReleaseID}
		err := cmp.Or(decode(row.Document, &p.Document), decode(row.Annotations, &p.Annotations),
			decode(row.Collaborators, &p.Collaborators), decode(row.ForkedFrom, &p.ForkedFrom))
		if err != nil {
			return nil, err
		}
		p.Digest = p.Document.Digest()
	}
	return projects, permits(&projects[0], actor, need)
}

// decode leaves into alone for a column that is null.
func decode(column []byte, into any) error {
	if column == nil {
		return nil
	}
	return json.Unmarshal(column, into)
}

func project(ctx context.Context, q *db.Queries, actor, id string, need Permission) (arcade.Project, error) {
	latest, err := revisions(ctx, q, actor, id, need, 1)
	if err != nil {
		return arcade.Project{}, err
	}
	return latest[0], nil
}

// Project returns a project on which the actor has the permission.
func (c *Catalog) Project(ctx context.Context, actor, id string, need Permission) (arcade.Project, error) {
	return project(ctx, c.queries, actor, id, need)
}

// Revisions returns the latest revisions, the newest first.
func (c *Catalog) Revisions(ctx context.Context, actor, id string) ([]arcade.Project, error) {
	return revisions(ctx, c.queries, actor, id, Read, maxRevisions)
}

// Projects returns those that the actor owns or works on. One who has none is given an example.
func (c *Catalog) Projects(ctx context.Context, actor string) ([]arcade.Project, error) {
	ids, err := c.queries.ProjectIDs(ctx, actor)
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		// The id follows from the actor, so that two requests make one example.
		example, err := c.create(ctx, "prj_"+digest.Of(append(c.key.Seed(), actor...))[7:31], actor, nil, nil)
		return []arcade.Project{example}, err
	}
	projects := make([]arcade.Project, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		projects[i], err = c.Project(ctx, actor, ids[i], Read)
	}
	return projects, err
}

// Create starts a project from a document or, given nil, from the starter game.
func (c *Catalog) Create(ctx context.Context, actor string, doc *arcade.Document) (arcade.Project, error) {
	if err := c.checkQuota(ctx, actor, len(rawjson.Of(doc))); err != nil {
		return arcade.Project{}, err
	}
	return c.create(ctx, arcade.NewID("prj"), actor, doc, nil)
}

func (c *Catalog) create(ctx context.Context, id, actor string, doc *arcade.Document, origin []byte) (arcade.Project, error) {
	if count, err := c.queries.CountProjects(ctx, actor); err != nil || count >= maxProjects {
		return arcade.Project{}, cmp.Or(err, refuse.Conflict("An account may have %d projects.", maxProjects))
	}
	if doc == nil {
		starter, err := script.ReadFolder(script.Starter())
		if err != nil {
			return arcade.Project{}, err
		}
		doc = &starter
	}
	if _, err := c.queries.InsertProject(ctx, rawjson.Of(doc), id, actor, origin); err != nil {
		return arcade.Project{}, err
	}
	return c.Project(ctx, actor, id, Read)
}

// Fork starts a project from a release that allows remixing.
func (c *Catalog) Fork(ctx context.Context, actor, releaseID string) (arcade.Project, error) {
	source, err := c.StudioRelease(ctx, releaseID)
	if err != nil {
		return arcade.Project{}, err
	}
	if source.Distribution.Remixing != "allowed" {
		return arcade.Project{}, refuse.Permission("This release's licence does not allow remixing.")
	}
	if err := c.CheckPublished(ctx, releaseID); err != nil {
		return arcade.Project{}, err
	}
	if err := c.checkQuota(ctx, actor, len(rawjson.Of(source.Document))); err != nil {
		return arcade.Project{}, err
	}
	doc := source.Document
	doc.Monetization = json.RawMessage(`{"mode":"free"}`)
	origin := arcade.Origin{ReleaseID: source.ID, Digest: source.Digest, OriginalCreatorID: source.OwnerID}
	return c.create(ctx, arcade.NewID("prj"), actor, &doc, rawjson.Of(origin))
}

// change runs edit while it has the project to itself, and returns what comes of it.
func (c *Catalog) change(ctx context.Context, actor, id string, need Permission, edit func(*db.Queries, *arcade.Project) error) (p arcade.Project, err error) {
	err = pgx.BeginFunc(ctx, c.pool, func(tx pgx.Tx) error {
		q := c.queries.WithTx(tx)
		if err := q.LockProject(ctx, id); err != nil {
			return err
		}
		if p, err = project(ctx, q, actor, id, need); err != nil {
			return err
		}
		if err := edit(q, &p); err != nil {
			return err
		}
		p, err = project(ctx, q, actor, id, Read)
		return err
	})
	return p, err
}

// checkRoom refuses more bytes for a project if they pass the quota of its owner, whoever writes them.
func (c *Catalog) checkRoom(ctx context.Context, actor, id string, need Permission, more int) error {
	p, err := c.Project(ctx, actor, id, need)
	if err != nil {
		return err
	}
	return c.checkQuota(ctx, p.OwnerID, more)
}

func isCurrent(p *arcade.Project, revision int) error {
	if p.Revision == revision {
		return nil
	}
	return &Stale{Revision: p.Revision, asked: revision}
}

// Stale refuses a change to a revision that is no longer the latest. It wraps a conflict.
type Stale struct {
	// Revision is the latest.
	Revision int
	asked    int
}

func (s *Stale) Error() string { return s.Unwrap().Error() }

func (s *Stale) Unwrap() error {
	return refuse.Conflict("The project is at revision %d, not %d.", s.Revision, s.asked)
}

// Revise replaces the document of that revision by the next.
func (c *Catalog) Revise(ctx context.Context, actor, id string, revision int, doc arcade.Document) (arcade.Project, error) {
	if err := c.checkRoom(ctx, actor, id, Edit, len(rawjson.Of(doc))); err != nil {
		return arcade.Project{}, err
	}
	return c.change(ctx, actor, id, Edit, func(q *db.Queries, p *arcade.Project) error {
		if err := isCurrent(p, revision); err != nil {
			return err
		}
		if actor != p.OwnerID && !slices.Equal(rawjson.Of([]any{p.Document.Terms(), p.Document.Monetization}), rawjson.Of([]any{doc.Terms(), doc.Monetization})) {
			return refuse.Permission("Only its owner may change a project's licence or earning terms.")
		}
		return q.ReviseProject(ctx, rawjson.Of(doc), id)
	})
}

func saveNotes(ctx context.Context, q *db.Queries, p *arcade.Project) error {
	return q.SetProjectNotes(ctx, rawjson.Of(p.Annotations), rawjson.Of(append([]arcade.Collaborator{}, p.Collaborators...)), p.ID)
}

func (c *Catalog) Annotate(ctx context.Context, actor, id string, note arcade.NewAnnotation) (arcade.Project, error) {
	if err := c.checkRoom(ctx, actor, id, Comment, len(rawjson.Of(note))); err != nil {
		return arcade.Project{}, err
	}
	return c.change(ctx, actor, id, Comment, func(q *db.Queries, p *arcade.Project) error {
		switch {
		case note.Revision > p.Revision:
			return refuse.Field("revision", "the project is only at revision %d", p.Revision)
		case len(note.Context) > 8<<10:
			return refuse.Field("context", "is over 8 KiB")
		case len(p.Annotations) >= maxAnnotations:
			return refuse.Conflict("A project may have %d notes.", maxAnnotations)
		}
		p.Annotations = append(p.Annotations, arcade.Annotation{NewAnnotation: note, ID: arcade.NewID("ann"), AuthorID: actor, Status: "open", CreatedAt: arcade.Now()})
		return saveNotes(ctx, q, p)
	})
}

// Resolve sets a note's status.
func (c *Catalog) Resolve(ctx context.Context, actor, id, noteID, status string) (arcade.Project, error) {
	return c.change(ctx, actor, id, Comment, func(q *db.Queries, p *arcade.Project) error {
		i := slices.IndexFunc(p.Annotations, func(a arcade.Annotation) bool { return a.ID == noteID })
		if i < 0 {
			return notFound("note")
		}
		p.Annotations[i].Status = status
		return saveNotes(ctx, q, p)
	})
}

// Share replaces a project's collaborators.
func (c *Catalog) Share(ctx context.Context, actor, id string, collaborators []arcade.Collaborator) (arcade.Project, error) {
	return c.change(ctx, actor, id, owner, func(q *db.Queries, p *arcade.Project) error {
		p.Collaborators = collaborators
		return saveNotes(ctx, q, p)
	})
}
