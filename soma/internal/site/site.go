// Package site holds the ladder's pages. They read and write through the API,
// in process and as the caller, so they can show and do no more than it allows.
package site

import (
	"embed"
	"html/template"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/lend"
	"github.com/rung-ladder/rung/manifests"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/web"
	"github.com/rung-ladder/rung/soma/page"
)

//go:embed static templates
var files embed.FS

// pageSize is the length of a list that has a next page.
const pageSize = 30

type site struct {
	api     *web.API
	views   *page.Templates
	bundles *lend.Cache[bundleKey, *cartridge.Bundle]
}

// Add puts the ladder's pages on a site.
func Add(pages *page.Site, api *web.API) {
	pages.Static(files)
	bundles := lend.NewPlain[bundleKey, *cartridge.Bundle](keptBundles)
	s := &site{api: api, bundles: bundles, views: pages.Templates(files, template.FuncMap{
		"tone": tone, "byRank": byRank, "signed": signed, "share": share, "sparkline": sparkline,
		"readAuditLine": readAuditLine, "rowOf": rowOf, "deleted": deleted, "ownerName": ownerName, "teamName": teamName,
		"stateOf": stateOf, "matchScreen": matchScreen, "boardScreen": boardScreen, "lessonScreen": lessonScreen,
		"kinds": entry.Kinds, "kindsOf": kindsOf, "kindTitle": entry.Title, "kindWord": kindWord, "sieve": sieve, "filePath": filePath, "hasLines": hasLines,
		"presets": manifests.Presets, "presetSummary": manifests.Summary,
	})}
	pages.Nav("Games", "/games")
	pages.Nav("Leaderboard", "/leaderboard")
	pages.Nav("Matches", "/matches")
	pages.Nav("Submit", "/submit")

	s.addGames(pages)
	s.addEntries(pages)
	s.addSignIn(pages)
	s.addAccount(pages)
	s.addAdmin(pages)
	s.addAdminUsers(pages)
	s.addAdminSeasons(pages)
	s.addAdminBoards(pages)
	s.addAdminPeople(pages)
	s.addAdminGauntlets(pages)
	s.addAdminRemedies(pages)
}

// addGames adds what a visitor comes to see.
func (s *site) addGames(pages *page.Site) {
	game, match := byPath("game", (*client.Client).Game), byPath("id", (*client.Client).Match)
	pages.Handle("GET /{$}", with(listGames, s.home))
	pages.Handle("GET /status", s.status)
	pages.Handle("GET /docs", s.manual)
	pages.Handle("GET /docs/{name}", s.manualPage)
	pages.Handle("GET /cartridges/{game}/viz.js", with(game, activeViewer))
	pages.Handle("GET /cartridges/{game}/{digest}/{name...}", s.cartridgeFile)
	pages.Handle("GET /games", with(listGames, s.games))
	pages.Handle("GET /games/{game}", with(game, s.game))
	pages.Handle("GET /games/{game}/docs/{name}", with(game, s.gameDoc))
	pages.Handle("GET /games/{game}/seasons/{slug}", with(seasonOf, s.season))
	pages.Handle("GET /games/{game}/seasons/{slug}/boards/{board}", with(seasonOf, s.board))
	pages.Handle("GET /leaderboard", s.leaderboard)
	pages.Handle("GET /matches", with(plain((*client.Client).Games), s.matches))
	pages.Handle("GET /matches/{id}", with(match, s.match))
	pages.Handle("GET /matches/{id}/page.html", with(match, s.matchFile))
	pages.Handle("GET /matches/{id}/logs/{seat}", with(match, s.log))
}

// addEntries adds the pages of entries and their versions, and what can be done there.
func (s *site) addEntries(pages *page.Site) {
	model, version := byPath("id", (*client.Client).Model), byPath("id", (*client.Client).Version)
	pages.Handle("GET /me", with(plain((*client.Client).MyModels), s.mine))
	pages.Handle("GET /users/{handle}", with(byPath("handle", (*client.Client).Profile), s.profile))
	pages.Handle("GET /submit", s.submitForm)
	pages.HandleUpload("POST /submit", maxUploadBytes, s.submit)
	pages.Handle("GET /entries/{id}", with(model, s.entry))
	pages.Handle("POST /entries/{id}", with(model, changeEntry))
	pages.Handle("GET /versions/{id}", with(version, s.version))
	pages.Handle("GET /versions/{id}/files/{name...}", with(version, s.versionFile))
	pages.Handle("POST /versions/{id}/disqualify", with(version, disqualifyFromVersion))
	pages.Handle("POST /versions/{id}/withdraw", says("Withdrawn.", byPath("id", (*client.Client).Withdraw)))
	pages.Handle("POST /versions/{id}/final",
		says("This is now your final version. The ladder stays as it is until your deadline.", byPath("id", (*client.Client).ChooseFinal)))
	pages.Handle("POST /versions/{id}/not-final",
		says("You have no final version now, so your newest one on the ladder counts.", byPath("id", (*client.Client).UnchooseFinal)))
}

// data is the dot of a template.
type data = map[string]any

func (s *site) view(name, title string, dot data) *page.View {
	view := s.views.View(name, title, dot)
	view.Assets = []string{"ladder.css"}
	return view
}
