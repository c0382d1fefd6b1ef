// Package pages adds live play to the site: the list of games and tables, the
// page of a match, and the JavaScript SDK that it runs on.
package pages

import (
	"embed"
	"encoding/json"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/rung-ladder/rung/arcade/internal/catalog"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/pagetext"
	"github.com/rung-ladder/rung/internal/viewer"
	"github.com/rung-ladder/rung/soma/page"
)

//go:embed static templates
var files embed.FS

type pages struct{ views *page.Templates }

// Add adds the pages under /play.
func Add(site *page.Site) {
	site.Static(files)
	site.Nav("Play", "/play")
	p := pages{site.Templates(files, nil)}
	site.Handle("GET /play", p.lobbies)
	site.Handle("POST /play", p.open)
	site.Handle("GET /play/{id}", p.table)
}

// A game is a manifest, with what its extension says if it is a cartridge.
type game struct {
	arcade.Manifest `json:"-"`
	Picture         template.URL            `json:"-"`
	Slug            string                  `json:"slug"`
	Boards          []manifest.BoardListing `json:"boards"`
	Head            json.RawMessage         `json:"head"`
}

func gameOf(m arcade.Manifest) game {
	// A document's thumbnail has been checked to be an image's data or an https address.
	g := game{Manifest: m, Picture: template.URL(m.Metadata.Thumbnail)}
	for _, extension := range m.Spec.Extensions {
		if extension.ID == catalog.CartridgeExtension {
			_ = json.Unmarshal(extension.Config, &g) // This host wrote it.
		}
	}
	if g.presents() {
		g.Boards, g.Head = nil, nil
	}
	return g
}

// presents reports whether the game is a document, and so has a page of its own.
func (g game) presents() bool {
	return g.Spec.Runtime.Type == "declarative" || slices.Contains(g.Spec.Profiles, "semantic-presentation-v1")
}

func (p pages) lobbies(r *page.Request) (page.Answer, error) {
	api := r.API.Arcade()
	manifests, err := api.Games(r.Context())
	if err != nil {
		return nil, err
	}
	matches, err := api.Matches(r.Context(), false)
	if err == nil && r.Caller.SignedIn() {
		var own []arcade.ListedMatch
		own, err = api.Matches(r.Context(), true)
		matches = append(slices.DeleteFunc(own, func(m arcade.ListedMatch) bool { return m.Visibility == "public" }), matches...)
	}
	var games []game
	for _, manifest := range manifests {
		games = append(games, gameOf(manifest))
	}
	view := p.views.View("lobbies", "Play", map[string]any{"Games": games, "Matches": matches, "SignedIn": r.Caller.SignedIn()})
	view.Assets, view.Allow = []string{"arcade.css"}, map[string]string{"img-src": "https:"}
	return view, err
}

// open seats the caller at a new table, or at any that is waiting.
func (pages) open(r *page.Request) (page.Answer, error) {
	ctx, api := r.Context(), r.API.Arcade()
	releases, err := api.Releases(ctx, r.Field("game"))
	if err != nil {
		return nil, err
	}
	rules, claim := arcade.MatchRules{ReleaseID: releases[0].ID}, arcade.Claim{ControllerID: r.Caller.Handle}
	rules.Series.MaximumRounds, _ = strconv.Atoi(r.Field("rounds")) // Zero is the default.
	if board := r.Field("board"); board != "" {
		rules.Configuration, _ = json.Marshal(map[string]string{"board": board})
	}
	var seated arcade.Seated
	if r.Checked("any") {
		seated, err = api.Matchmake(ctx, arcade.Matchmaking{MatchRules: rules, Claim: claim}, "")
	} else if seated.Match, err = api.CreateMatch(ctx, arcade.NewMatch{MatchRules: rules, Visibility: r.Field("visibility")}, ""); err == nil {
		seated, err = api.Join(ctx, seated.Match.ID, claim)
	}
	return page.Redirect{To: pagetext.Path("play", seated.Match.ID)}, err
}

func (p pages) table(r *page.Request) (page.Answer, error) {
	ctx, api := r.Context(), r.API.Arcade()
	match, err := api.Match(ctx, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	details, err := api.MatchDetails(ctx, match.ID)
	if err != nil {
		return nil, err
	}
	signed, err := api.Manifest(ctx, match.ReleaseID)
	if err != nil {
		return nil, err
	}
	g := gameOf(signed.Manifest)
	given := map[string]any{"match": match, "title": g.Metadata.Title, "head": g.Head, "actor": "", "handle": r.Caller.Handle}
	if g.presents() {
		given["preview"] = pagetext.Path("arcade", "v1", "studio", "releases", match.ReleaseID, "preview")
	} else {
		given["viewer"] = pagetext.Path("cartridges", g.Slug, strings.TrimPrefix(g.Spec.Runtime.Artifact, "sha256:")) + "/" + viewer.ModuleFile
	}
	if r.Caller.SignedIn() && !match.Over() {
		given["opponents"], err = api.Opponents(ctx, match.ReleaseID)
	}
	if r.Caller.SignedIn() {
		given["actor"] = r.Caller.UserID.String()
	}
	view := p.views.View("table", g.Metadata.Title, map[string]any{
		"Given": given, "Title": g.Metadata.Title, "Summary": g.Metadata.Summary, "Details": details, "SignedIn": r.Caller.SignedIn(), "Path": r.URL.Path,
	})
	view.Assets = []string{"arcade.css", "arcade-table.js"}
	return view, err
}
