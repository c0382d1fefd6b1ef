package site

import (
	"strings"
	"unicode"

	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/page"
)

func (s *site) addAdminPeople(pages *page.Site) {
	const people = adminSeason + "/people"
	pages.Handle("GET "+people, s.seasonTab("admin-people", "People", seasonPeople))
	pages.Handle("POST "+people+"/invite", s.seasonTab("admin-people", "People", invite))
	pages.Handle("POST "+people+"/add", func(r *page.Request) (page.Answer, error) {
		if r.Field("as") == "admin" {
			return done("Added.", r.API.AddSeasonAdmins(r.Context(), seasonID(r), handles(r)))
		}
		_, err := r.API.AddParticipants(r.Context(), seasonID(r), handles(r))
		return done("Added.", err)
	})
	pages.Handle("POST "+people+"/remove", func(r *page.Request) (page.Answer, error) {
		return done("Removed.", r.API.RemoveParticipants(r.Context(), seasonID(r), handles(r)))
	})
	pages.Handle("POST "+people+"/demote", func(r *page.Request) (page.Answer, error) {
		return done("Removed.", r.API.RemoveSeasonAdmins(r.Context(), seasonID(r), handles(r)))
	})
}

func handles(r *page.Request) []string {
	return strings.FieldsFunc(r.Field("handles"), func(c rune) bool { return c == ',' || c == ';' || unicode.IsSpace(c) })
}

func seasonPeople(r *page.Request, season client.Season) (data, error) {
	participants, err := r.API.Participants(r.Context(), season.ID())
	if err != nil {
		return nil, err
	}
	admins, err := r.API.SeasonAdmins(r.Context(), season.ID())
	return data{"Participants": participants, "Admins": admins}, err
}

// invite admits a CSV file's people, and shows their links, which can be seen only once.
func invite(r *page.Request, season client.Season) (data, error) {
	files, err := r.Files("roster")
	if err != nil {
		return nil, err
	}
	invited, err := r.API.Invite(r.Context(), season.ID(), files[0].Data)
	if err != nil {
		return nil, err
	}
	var links []string
	for _, participant := range invited {
		if participant.InvitationURL != "" {
			links = append(links, participant.Handle+"\t"+participant.InvitationURL)
		}
	}
	dot, err := seasonPeople(r, season)
	if err == nil {
		dot["Links"] = strings.Join(links, "\n")
	}
	return dot, err
}
