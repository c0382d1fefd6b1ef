package site

import (
	"slices"

	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/pagetext"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

// maxUploadBytes is above the largest entry or bundle, whose own limits the API holds.
const maxUploadBytes = 80 << 20

func (s *site) submit(r *page.Request) (page.Answer, error) {
	var version client.Version
	api, err := s.entrySender(r)
	if err == nil {
		version, err = api.Submit(r.Context(), client.Submission{
			Game: r.Field("game"), Note: r.Field("note"),
			SubmissionTarget: client.SubmissionTarget{Season: r.Field("season"), Model: r.Field("model"), Owner: r.Field("owner")},
		})
	}
	if err != nil {
		return nil, refusedEntry{err, s, r}
	}
	return page.Redirect{To: pagetext.Path("versions", version.VersionID)}, nil
}

// A refusedEntry is an error that a browser without scripts is shown in the form, with what was typed.
type refusedEntry struct {
	error
	site    *site
	request *page.Request
}

func (e refusedEntry) Unwrap() error { return e.error }

// Form is what package page asks of an error.
func (e refusedEntry) Form(code, detail string) *page.View {
	dot, err := submitDot(e.request)
	if season, found := dot["Season"].(door); err != nil || !found || !season.Open() {
		return nil
	}
	dot["Refusal"] = []string{code, detail}
	return e.site.view("submit", "Submit", dot)
}

// entrySender returns a client that sends the form's files with its upload. The API finds the entry in them.
func (s *site) entrySender(r *page.Request) (*client.Client, error) {
	sent, err := filesOf(r, "files")
	return s.api.ClientFor(r.Request, sent...), err
}

// A step is one stage of a version's way onto the ladder.
type step struct {
	Name, Text string
	// State is "done", "busy", "failed", or empty for one not reached.
	State string
}

func steps(v client.Version) []step {
	all := []step{
		{Name: "Received", Text: "The files are stored, and the deadline is met."},
		{Name: "Admission", Text: "It is weighed, and run on the game's reference positions."},
		{Name: "Trial", Text: "One unrated match, to see that it can play."},
		{Name: "On the ladder", Text: "It is paired, played and rated."},
	}
	reached, state := 1, "busy"
	if v.Trial != nil || statusOf(v) == lifecycle.Verified {
		reached = 2
	}
	switch {
	case statusOf(v) == lifecycle.Rejected:
		state = "failed"
	case statusOf(v) == lifecycle.Active:
		reached, state = 3, "done"
	case v.Decided() && (statusOf(v) == lifecycle.Superseded || v.Baseline || v.LastPlayedAt != nil || len(v.Ratings) > 0):
		reached, state = 3, ""
		all[reached] = step{Name: "Off the ladder", Text: "It is " + v.Status + ", and is not paired."}
	case v.Decided():
		state = ""
	}
	for i := range reached {
		all[i].State = "done"
	}
	all[reached].State = state
	if v.Baseline {
		return slices.Delete(all, 2, 3) // A baseline has no trial.
	}
	return all
}

func (s *site) version(r *page.Request, version client.Version) (page.Answer, error) {
	ctx := r.Context()
	season, err := r.API.Season(ctx, client.SeasonID{Game: version.Game, Slug: version.Season})
	if err != nil {
		return nil, err
	}
	choice, err := choiceOf(r, version, season)
	if err != nil {
		return nil, err
	}
	matches, err := r.API.Matches(ctx, client.MatchQuery{Version: version.VersionID, Page: client.Page{Limit: homeMatches}})
	if err != nil {
		return nil, err
	}
	dot := data{"Version": version, "Season": season, "Choice": choice, "Steps": steps(version), "Matches": matches.Matches}
	if dot["TrialLog"], err = trialLog(r, version); err != nil {
		return nil, err
	}
	return s.view("version", version.Model, dot), addFiles(r, version, dot)
}

// trialLog returns the address of what the caller's version printed in a trial that went wrong, if there is one.
func trialLog(r *page.Request, version client.Version) (string, error) {
	if !version.Mine || version.Trial == nil || version.Trial.Fault == "" {
		return "", nil
	}
	trial, err := r.API.Match(r.Context(), version.Trial.MatchID)
	for _, player := range trial.Players {
		if player.VersionID == version.VersionID && player.HasLog {
			return pagetext.Path("matches", trial.MatchID, "logs", player.Seat), nil
		}
	}
	return "", err
}
