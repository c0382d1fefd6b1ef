// Package studio adds the pages on which a game is written, tried and published.
// The editor is a script that calls Arcade's routes as any client would.
package studio

import (
	"embed"
	"errors"
	"net/http"

	"golang.org/x/sync/semaphore"

	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/script"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/pagetext"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/page"
)

//go:embed static templates
var files embed.FS

// maxRemixes bounds the published games that are looked at for their licence.
const maxRemixes = 24

type studio struct{ views *page.Templates }

// Add adds the pages under /studio.
func Add(pages *page.Site, fetcher *fetch.Fetcher) {
	pages.Static(files)
	pages.Handle("GET /static/studio-editor.js", (&editorScript{fetcher: fetcher, making: semaphore.NewWeighted(1)}).serve)
	pages.Nav("Studio", "/studio")
	s := studio{pages.Templates(files, nil)}
	pages.Handle("GET /studio", s.projects)
	pages.Handle("POST /studio", create)
	pages.Handle("GET /studio/{id}", s.editor)
	pages.Handle("GET /studio/{id}/preview", preview)
}

func (s studio) projects(r *page.Request) (page.Answer, error) {
	dot := map[string]any{"SignedIn": r.Caller.SignedIn()}
	var err error
	if r.Caller.SignedIn() {
		if dot["Projects"], err = r.API.Arcade().Projects(r.Context()); err != nil {
			return nil, err
		}
		dot["Remixes"], err = remixes(r)
	}
	return s.views.View("projects", "Studio", dot), err
}

// remixes returns the published games whose licence lets them be forked.
func remixes(r *page.Request) ([]arcade.StudioRelease, error) {
	ctx, host := r.Context(), r.API.Arcade()
	games, err := host.Games(ctx)
	if err != nil {
		return nil, err
	}
	var allowed []arcade.StudioRelease
	for _, game := range games[:min(len(games), maxRemixes)] {
		releases, err := host.Releases(ctx, game.Metadata.ID)
		var release arcade.StudioRelease
		if err == nil {
			err = host.Do(ctx, http.MethodGet, pagetext.Path("v1", "studio", "releases", releases[0].ID), nil, &release)
		}
		// A cartridge of the ladder's has no source here.
		if problem, ok := errors.AsType[*arcade.Problem](err); err != nil && (!ok || problem.Status != http.StatusNotFound) {
			return nil, err
		}
		if release.Distribution.Remixing == "allowed" {
			allowed = append(allowed, release)
		}
	}
	return allowed, nil
}

func create(r *page.Request) (page.Answer, error) {
	var project arcade.Project
	var err error
	if release := r.Field("release"); release != "" {
		project, err = r.API.Arcade().Fork(r.Context(), release)
	} else {
		project, err = r.API.Arcade().CreateProject(r.Context(), nil)
	}
	return page.Redirect{To: pagetext.Path("studio", project.ID)}, err
}

func (s studio) editor(r *page.Request) (page.Answer, error) {
	project, err := r.API.Arcade().Project(r.Context(), r.PathValue("id"))
	view := s.views.View("editor", project.Document.Title, project)
	view.Assets = []string{"studio.css", "studio.js"}
	// A browser writes style attributes of its own when coloured text is typed over.
	view.Allow = map[string]string{"img-src": "https:", "style-src-attr": "'unsafe-inline'"}
	return view, err
}

// preview serves a project's own page. It is its author's code, so it has no origin.
func preview(r *page.Request) (page.Answer, error) {
	project, err := r.API.Arcade().Project(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	compiled, policy, err := script.Page(&project.Document)
	if err != nil {
		return nil, refusal.Invalid.New("invalid_request", "%v", err)
	}
	return page.Raw(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "sandbox allow-scripts; "+policy)
		_, _ = w.Write(compiled) // It fails only if the browser has gone.
	}), nil
}
