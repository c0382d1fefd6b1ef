package host

import (
	"context"
	"net/http"
	"strconv"

	"github.com/rung-ladder/rung/arcade/internal/catalog"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/route"
)

// ProjectPath is how routes name a project.
const ProjectPath = "/v1/projects/{id}"

type projectList struct {
	Projects []arcade.Project `json:"projects"`
}

type revisionList struct {
	Revisions []arcade.Project `json:"revisions"`
}

type newProject struct {
	Document anything `json:"document,omitempty" doc:"See /v1/schemas/game-document. Default: a small game to start from."`
}

type noteStatus struct {
	Status string `json:"status" enum:"open,resolved"`
}

type collaboratorList struct {
	Collaborators []arcade.Collaborator `json:"collaborators" maxItems:"50"`
}

// projectRoute adds a route that answers with a project, and its revision as the ETag.
func projectRoute[In any](s *Server, op Op, handle func(ctx context.Context, c *Call, id string, in In) (arcade.Project, error)) {
	Route(s, op, func(ctx context.Context, c *Call, in In) (arcade.Project, error) {
		project, err := handle(ctx, c, c.PathValue("id"), in)
		if err == nil {
			c.Answer.Set("ETag", strconv.Quote(strconv.Itoa(project.Revision)))
		}
		return project, err
	})
}

// onProject makes a handler of one that is given the project of the path, if the caller has the right to it.
func onProject[In, Out any](
	s *Server, right catalog.Permission, handle func(context.Context, *Call, arcade.Project, In) (Out, error),
) func(context.Context, *Call, In) (Out, error) {
	return func(ctx context.Context, c *Call, in In) (none Out, err error) {
		project, err := s.Catalog.Project(ctx, c.Actor.ID, c.PathValue("id"), right)
		if err != nil {
			return none, err
		}
		return handle(ctx, c, project, in)
	}
}

func (s *Server) addProjects() {
	const read, write = arcade.ScopeProjectsRead, arcade.ScopeProjectsWrite
	Route(s, Op{Pattern: "GET /v1/projects", Summary: "List the caller's projects", Scope: read}, func(ctx context.Context, c *Call, _ route.None) (projectList, error) {
		projects, err := s.Catalog.Projects(ctx, c.Actor.ID)
		return projectList{projects}, err
	})
	projectRoute(s, Op{Pattern: "POST /v1/projects", Summary: "Start a project", Scope: write, Status: 201},
		func(ctx context.Context, c *Call, _ string, in newProject) (arcade.Project, error) {
			if in.Document == nil {
				return s.Catalog.Create(ctx, c.Actor.ID, nil)
			}
			doc, err := arcade.ParseDocument(in.Document)
			if err != nil {
				return arcade.Project{}, err
			}
			return s.Catalog.Create(ctx, c.Actor.ID, &doc)
		})
	projectRoute(s, Op{Pattern: "GET " + ProjectPath, Summary: "A project", Scope: read},
		func(ctx context.Context, c *Call, id string, _ route.None) (arcade.Project, error) {
			return s.Catalog.Project(ctx, c.Actor.ID, id, catalog.Read)
		})
	projectRoute(s, Op{Pattern: "PUT " + ProjectPath, Summary: "Save a game document as the next revision", Scope: write, Header: revisionHeader},
		func(ctx context.Context, c *Call, id string, text anything) (arcade.Project, error) {
			doc, err := arcade.ParseDocument(text)
			if err != nil {
				return arcade.Project{}, err
			}
			return s.Catalog.Revise(ctx, c.Actor.ID, id, c.revision, doc)
		})
	Route(s, Op{Pattern: "GET " + ProjectPath + "/revisions", Summary: "A project's revisions, the newest first", Scope: read},
		func(ctx context.Context, c *Call, _ route.None) (revisionList, error) {
			revisions, err := s.Catalog.Revisions(ctx, c.Actor.ID, c.PathValue("id"))
			return revisionList{revisions}, err
		})
	projectRoute(s, Op{Pattern: "POST " + ProjectPath + "/annotations", Summary: "Pin a note", Scope: write},
		func(ctx context.Context, c *Call, id string, note arcade.NewAnnotation) (arcade.Project, error) {
			return s.Catalog.Annotate(ctx, c.Actor.ID, id, note)
		})
	projectRoute(s, Op{Pattern: "PATCH " + ProjectPath + "/annotations/{noteId}", Summary: "Resolve or reopen a note", Scope: write},
		func(ctx context.Context, c *Call, id string, in noteStatus) (arcade.Project, error) {
			return s.Catalog.Resolve(ctx, c.Actor.ID, id, c.PathValue("noteId"), in.Status)
		})
	projectRoute(s, Op{Pattern: "PUT " + ProjectPath + "/collaborators", Summary: "Say who else works on a project", Scope: write},
		func(ctx context.Context, c *Call, id string, in collaboratorList) (arcade.Project, error) {
			return s.Catalog.Share(ctx, c.Actor.ID, id, in.Collaborators)
		})
	projectRoute(s, Op{Pattern: "POST /v1/studio/releases/{id}/fork", Summary: "Start a project from a release", Scope: write},
		func(ctx context.Context, c *Call, id string, _ route.None) (arcade.Project, error) {
			return s.Catalog.Fork(ctx, c.Actor.ID, id)
		})

	Route(s, Op{Pattern: "POST " + ProjectPath + "/publish", Summary: "Release a revision", Scope: arcade.ScopePublish, Status: 201, Header: revisionHeader}, s.publish)
	Route(s, Op{Pattern: "POST " + ProjectPath + "/unpublish", Summary: "Hide a game and stop new matches of it", Scope: arcade.ScopePublish, Header: revisionHeader},
		func(ctx context.Context, c *Call, _ route.None) (arcade.Publication, error) {
			return s.Catalog.Unpublish(ctx, c.Actor.ID, c.PathValue("id"), c.revision, auth.From(ctx).Admin)
		})
	Route(s, Op{Pattern: "GET " + ProjectPath + "/publication", Summary: "Whether a project is in the catalog", Scope: read},
		func(ctx context.Context, c *Call, _ route.None) (arcade.Publication, error) {
			return s.Catalog.Publication(ctx, c.Actor.ID, c.PathValue("id"))
		})
}

func (s *Server) publish(ctx context.Context, c *Call, _ route.None) (arcade.StudioRelease, error) {
	if err := s.LimitHeavyWork(c); err != nil {
		return arcade.StudioRelease{}, err
	}
	release, fresh, err := s.Catalog.Publish(ctx, c.Actor.ID, c.PathValue("id"), c.revision)
	if !fresh {
		c.Status = http.StatusOK
	}
	return release, err
}
