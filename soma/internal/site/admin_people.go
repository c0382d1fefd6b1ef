package site

import (
	"encoding/base64"
	"html/template"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/route"
	"github.com/rung-ladder/rung/internal/sheet"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

func (s *site) addAdminPeople(pages *page.Site) {
	const people = adminSeason + "/people"
	pages.Handle("GET "+people, s.seasonTab("admin-people", "People", seasonPeople))
	pages.HandleUpload("POST "+people+"/invite", sheet.MaxBytes+route.DefaultMaxBytes, s.seasonTab("admin-people", "People", invite))
	pages.Handle("POST "+people+"/reset", s.seasonTab("admin-people", "People", resetParticipant))
	pages.Handle("POST "+people+"/confirm", func(r *page.Request) (page.Answer, error) {
		return done("Confirmed.", r.API.ConfirmParticipants(r.Context(), seasonID(r), handles(r)))
	})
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
	unconfirmed := lo.FilterMap(participants, func(participant client.Participant, _ int) (string, bool) {
		return participant.Handle, participant.Existing != ""
	})
	admins, err := r.API.SeasonAdmins(r.Context(), season.ID())
	return data{
		"Participants": participants, "Admins": admins, "ServerAdmin": r.Caller.Admin,
		"Unconfirmed": len(unconfirmed), "UnconfirmedRows": strings.Join(unconfirmed, " "),
	}, err
}

// invite admits a class list's people, and shows their links, which can be seen only once.
func invite(r *page.Request, season client.Season) (data, error) {
	roster, err := readFile(r, "roster")
	if err != nil {
		return nil, err
	}
	opts := client.ListOptions{DryRun: r.Checked("dry_run"), Columns: r.Field("columns"), Sheet: r.Field("sheet"), Encoding: r.Field("encoding")}
	enrolment, err := r.API.Enrol(r.Context(), season.ID(), roster, opts)
	if err != nil {
		return nil, err
	}
	links := lo.FilterMap(enrolment.Participants, func(participant client.Participant, _ int) (string, bool) {
		return participant.Handle + "\t" + participant.InvitationURL, participant.InvitationURL != ""
	})
	dot, err := seasonPeople(r, season)
	if err != nil {
		return nil, err
	}
	dot["Enrolment"], dot["DryRun"], dot["Links"] = enrolment, opts.DryRun, strings.Join(links, "\n")
	// The server keeps no link, so the file must travel in the page.
	dot["LinksFile"] = template.URL("data:text/csv;base64," + base64.StdEncoding.EncodeToString(sheet.CSV(enrolment.Table())))
	return dot, nil
}

func resetParticipant(r *page.Request, season client.Season) (data, error) {
	link, err := r.API.ResetLink(r.Context(), r.Field("handle"))
	if err != nil {
		return nil, err
	}
	dot, err := seasonPeople(r, season)
	if err == nil {
		dot["Reset"] = link
	}
	return dot, err
}
