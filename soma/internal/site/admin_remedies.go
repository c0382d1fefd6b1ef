package site

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

func (s *site) addAdminRemedies(pages *page.Site) {
	pages.Handle("GET "+adminSeason+"/remedies", s.seasonTab("admin-remedies", "Remedies", seasonRemedies))
	pages.Handle("POST "+adminSeason+"/void", voidMatches)
	pages.Handle("POST "+adminSeason+"/engine", func(r *page.Request) (page.Answer, error) {
		patch := client.EnginePatch{EngineDigest: r.Field("engine"), Void: r.Checked("void"), Reason: r.Field("reason")}
		_, err := r.API.PatchEngine(r.Context(), seasonID(r), patch)
		return done("The season has moved to that engine, which is checking its boards.", err)
	})
}

// seasonRemedies lists the boards that have matches to void, and the engines that the season could move to.
func seasonRemedies(r *page.Request, season client.Season) (data, error) {
	boards, err := r.API.Boards(r.Context(), season.ID(), client.BoardQuery{})
	if err != nil {
		return nil, err
	}
	cartridges, err := r.API.Cartridges(r.Context())
	offered := map[string]bool{season.EngineDigest: true}
	var engines []client.Cartridge
	for _, c := range cartridges {
		if c.Game == season.Game && c.Status == client.Accepted && !offered[c.EngineDigest] {
			offered[c.EngineDigest] = true
			engines = append(engines, c)
		}
	}
	return data{"Boards": slices.DeleteFunc(boards, func(b client.Board) bool { return b.Matches == 0 }), "Engines": engines}, err
}

func voidMatches(r *page.Request) (page.Answer, error) {
	voiding := client.Voiding{Map: r.Field("board"), Reason: r.Field("reason")}
	for _, word := range strings.Fields(strings.ReplaceAll(r.Field("matches"), ",", " ")) {
		address, _, _ := strings.Cut(word, "#")
		voiding.Matches = append(voiding.Matches, path.Base(address)) // An id, or the address of its page.
	}
	result, err := r.API.Void(r.Context(), seasonID(r), voiding)
	switch result.Voided {
	case 0:
		return done("Nothing was voided: none of those matches was counted.", err)
	case 1:
		return done("1 match is voided.", err)
	}
	return done(fmt.Sprintf("%d matches are voided.", result.Voided), err)
}
