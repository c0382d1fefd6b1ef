package site

import (
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

func (s *site) addAdminDisqualifications(pages *page.Site) {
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
	pages.Handle("POST /versions/{id}/disqualify", disqualifyFromVersion)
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
func disqualifyFromVersion(r *page.Request) (page.Answer, error) {
	v, err := r.API.Version(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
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
	_, err = r.API.AddDisqualification(r.Context(), client.SeasonID{Game: v.Game, Slug: v.Season}, order)
	return done(subject+" is disqualified. Those matches no longer count.", err)
}
