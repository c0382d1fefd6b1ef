package site

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/refusal"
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

	const conduct = adminSeason + "/conduct"
	pages.Handle("GET "+conduct, s.seasonTab("admin-conduct", "Conduct", seasonConduct))
	pages.Handle("POST "+conduct, func(r *page.Request) (page.Answer, error) {
		order := client.NewDisqualification{Participant: r.Field("participant"), Reason: r.Field("reason")}
		_, err := r.API.AddDisqualification(r.Context(), seasonID(r), order)
		return done(order.Participant+" is disqualified.", err)
	})
	pages.Handle("POST "+conduct+"/{id}/lift", func(r *page.Request) (page.Answer, error) {
		return done("The disqualification is lifted. Its voided matches stay void.", r.API.Reinstate(r.Context(), seasonID(r), r.PathValue("id")))
	})
}

// seasonRemedies lists the boards that have matches to void, and the engines and builds that the season could move to.
func seasonRemedies(r *page.Request, season client.Season) (data, error) {
	boards, err := r.API.Boards(r.Context(), season.ID(), client.BoardQuery{})
	if err != nil {
		return nil, err
	}
	builds, err := r.API.Runtimes(r.Context())
	if err != nil {
		return nil, err
	}
	builds = slices.DeleteFunc(builds, func(b client.Runtime) bool {
		return b.Status != client.Accepted || season.Runtimes[b.Kind] == "" || season.Runtimes[b.Kind] == b.Digest
	})
	cartridges, err := r.API.Cartridges(r.Context())
	offered := map[string]bool{season.EngineDigest: true}
	var engines []client.Cartridge
	for _, c := range cartridges {
		if c.Game == season.Game && c.Status == client.Accepted && !offered[c.EngineDigest] {
			offered[c.EngineDigest] = true
			engines = append(engines, c)
		}
	}
	return data{"Boards": slices.DeleteFunc(boards, func(b client.Board) bool { return b.Matches == 0 }), "Engines": engines, "Builds": builds}, err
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

func seasonConduct(r *page.Request, season client.Season) (data, error) {
	disqualifications, err := r.API.Disqualifications(r.Context(), season.ID())
	if err != nil {
		return nil, err
	}
	copies, err := r.API.Copies(r.Context(), season.ID())
	return data{"Disqualifications": disqualifications, "Copies": copies}, err
}

// disqualifyFromVersion disqualifies a version, or the entry or the owner that it belongs to.
func disqualifyFromVersion(r *page.Request, v client.Version) (page.Answer, error) {
	order, subject := client.NewDisqualification{Reason: r.Field("reason")}, ""
	switch r.Field("scope") {
	case "", "version":
		order.VersionID, subject = v.VersionID, "This version"
	case "entry":
		order.ModelID, subject = v.ModelID, "The whole entry"
	case "participant":
		order.Participant, subject = v.Owner, v.Owner
	default:
		return nil, refusal.Invalid.New("invalid_request", "the scope is version, entry or participant")
	}
	_, err := r.API.AddDisqualification(r.Context(), client.SeasonID{Game: v.Game, Slug: v.Season}, order)
	return done(subject+" is disqualified. Those matches no longer count.", err)
}
