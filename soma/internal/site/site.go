// Package site holds the ladder's pages. They read and write through the API,
// in process and as the caller, so they can show and do no more than it allows.
package site

import (
	"embed"
	"html/template"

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
	bundles *bundles
}

// Add puts the ladder's pages on a site.
func Add(pages *page.Site, api *web.API) {
	pages.Static(files)
	s := &site{api: api, bundles: newBundles(), views: pages.Templates(files, template.FuncMap{
		"tone": tone, "byRank": byRank, "signed": signed, "share": share, "sparkline": sparkline,
		"readAuditLine": readAuditLine, "rowOf": rowOf, "deleted": deleted, "ownerName": ownerName, "teamName": teamName,
		"stateOf": stateOf, "matchScreen": matchScreen, "boardScreen": boardScreen,
	})}
	pages.Nav("Games", "/games")
	pages.Nav("Leaderboard", "/leaderboard")
	pages.Nav("Matches", "/matches")
	pages.Nav("Submit", "/submit")

	pages.Handle("GET /{$}", s.home)
	pages.Handle("GET /status", s.status)
	s.addCartridgeFiles(pages)
	s.addGames(pages)
	s.addLeaderboard(pages)
	s.addMatches(pages)
	s.addEntries(pages)
	s.addSubmit(pages)
	s.addChoice(pages)
	s.addSignIn(pages)
	s.addAccount(pages)
	s.addAdmin(pages)
	s.addAdminUsers(pages)
	s.addAdminStorage(pages)
	s.addAdminSeasons(pages)
	s.addAdminBoards(pages)
	s.addAdminPeople(pages)
	s.addAdminGauntlets(pages)
	s.addAdminRemedies(pages)
	s.addAdminDisqualifications(pages)
	s.addAdminKeys(pages)
	s.addManual(pages)
}

// data is the dot of a template.
type data = map[string]any

func (s *site) view(name, title string, dot data) *page.View {
	view := s.views.View(name, title, dot)
	view.Assets = []string{"ladder.css"}
	return view
}

// viewIn is view for a page whose path does not start with its section's.
func (s *site) viewIn(section, name, title string, dot data) *page.View {
	view := s.view(name, title, dot)
	view.Section = section
	return view
}

// done answers a form that has had its effect, unless err says otherwise.
func done(notice string, err error) (page.Answer, error) {
	return page.Redirect{Notice: notice}, err
}
