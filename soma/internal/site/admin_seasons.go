package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/pagetext"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

// adminSeason is the pattern of the pages on which one season is run.
const adminSeason = "/admin/seasons/{game}/{slug}"

func (s *site) addAdminSeasons(pages *page.Site) {
	pages.Handle("GET /admin", only(auth.SeasonAdmin, with(plain((*client.Client).Games), s.seasons)))
	pages.Handle("POST /admin/seasons", only(auth.Admin, s.createSeason))
	pages.Handle("GET "+adminSeason, s.seasonTab("admin-season", "Settings", seasonSettings))
	pages.Handle("POST "+adminSeason, only(auth.SeasonAdmin, with(seasonOf, s.saveSeason)))
	pages.Handle("POST "+adminSeason+"/delete", func(r *page.Request) (page.Answer, error) {
		return page.Redirect{To: "/admin", Notice: "The season is deleted."}, r.API.DeleteSeason(r.Context(), seasonID(r))
	})
	pages.Handle("POST "+adminSeason+"/close", closeSeason)
	pages.Handle("POST "+adminSeason+"/cut-short", says("The finals are cut short, and the season has closed.", func(r *page.Request) (client.Season, error) {
		return r.API.CutFinalsShort(r.Context(), seasonID(r), r.Checked("confirm"))
	}))
	pages.Handle("POST "+adminSeason+"/feature", says("Its game now shows this season first.", func(r *page.Request) (client.Season, error) {
		return r.API.FeatureSeason(r.Context(), seasonID(r))
	}))
	pages.Handle("POST "+adminSeason+"/extend", extendSeason)
	pages.Handle("POST "+adminSeason+"/rounds", scheduleRound)
	pages.Handle("POST "+adminSeason+"/rounds/cancel", func(r *page.Request) (page.Answer, error) {
		number, err := wholeNumber(r, "number")
		if err == nil {
			_, err = r.API.CancelRound(r.Context(), seasonID(r), number)
		}
		return done("The round is cancelled.", err)
	})
	pages.Handle("GET "+adminSeason+"/entries", s.seasonTab("admin-entries", "Entries", func(r *page.Request, season client.Season) (data, error) {
		table, err := r.API.Leaderboard(r.Context(), season.Game, client.LeaderboardQuery{Season: season.Slug, Page: client.Page{Limit: tableSize}})
		if err != nil {
			return nil, err
		}
		list, err := r.API.SeasonVersions(r.Context(), season.ID(), pageOf(r))
		return data{"Table": table, "Rows": withIntervals(table.Entries), "Versions": list.Versions, "Next": nextPage(r, &list.NextCursor)}, err
	}))
	pages.Handle("GET "+adminSeason+"/audit", s.seasonTab("admin-audit", "Audit log", func(r *page.Request, season client.Season) (data, error) {
		log, err := r.API.SeasonAuditLog(r.Context(), season.ID(), pageOf(r))
		return data{"Lines": log.Lines, "Next": nextPage(r, &log.NextCursor)}, err
	}))
}

// seasonTab makes one of the pages of a season that the caller administers.
func (s *site) seasonTab(name, tab string, load func(*page.Request, client.Season) (data, error)) page.Handler {
	return only(auth.SeasonAdmin, with(seasonOf, func(r *page.Request, season client.Season) (page.Answer, error) {
		if !season.Administered {
			return nil, refusal.Forbidden.New("forbidden", "only an admin of this season may see this")
		}
		dot, err := load(r, season)
		if err != nil {
			return nil, err
		}
		dot["Season"], dot["Home"] = season, pagetext.Path("admin", "seasons", season.Game, season.Slug)
		view := s.adminView(r, name, tab, dot)
		view.Title += " · " + season.Name
		return view, nil
	}))
}

func (s *site) seasons(r *page.Request, games []client.Game) (page.Answer, error) {
	var all []client.Season
	for _, game := range games {
		seasons, err := r.API.Seasons(r.Context(), game.Slug)
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(seasons, func(season client.Season) bool { return !season.Administered })...)
	}
	closes := time.Now().UTC().AddDate(0, 1, 0).Format("2006-01-02") + "T23:59"
	return s.adminView(r, "admin", "Seasons", data{"Games": games, "Seasons": all, "Closes": closes}), nil
}

func seasonSettings(r *page.Request, season client.Season) (data, error) {
	text, err := settingsText(season)
	if err != nil {
		return nil, err
	}
	cutOff, err := cutOffByClosing(r, season)
	if err != nil {
		return nil, err
	}
	rounds, err := r.API.Rounds(r.Context(), season.ID())
	inFinals := slices.ContainsFunc(rounds, func(round client.Round) bool {
		return round.Kind == string(lifecycle.Finals) && round.State == string(lifecycle.RoundRunning)
	})
	return data{"Settings": text, "Rounds": rounds, "CutOff": cutOff, "Movable": season.ClosedAt == nil && season.CloseRequestedAt == nil && !inFinals}, err
}

// timeField reads a field in the zone of the request's season. A page that
// labelled the field with another zone is out of date.
func timeField(r *page.Request, field string, parse func(ladder.Season, string) (time.Time, error)) (time.Time, client.Season, error) {
	season, err := seasonOf(r)
	if err != nil {
		return time.Time{}, season, err
	}
	if zone := r.Field("zone"); zone != "" && zone != season.Timezone {
		return time.Time{}, season, refusal.Conflict.New("settings_changed", "the season's time zone is now %s; load this page again", season.Timezone)
	}
	at, err := parse(season.Season, r.Field(field))
	if err != nil {
		return at, season, refusal.Invalid.New("invalid_request", "%s: %v", field, err)
	}
	return at, season, nil
}

func extendSeason(r *page.Request) (page.Answer, error) {
	until, season, err := timeField(r, "until", ladder.Season.ParseDeadline)
	if err == nil {
		_, err = r.API.Extend(r.Context(), seasonID(r), client.Extension{Until: until, Owner: r.Field("owner")})
	}
	return done(fmt.Sprintf("The deadline for %s is now %s.", cmp.Or(r.Field("owner"), "everyone"), season.ShowDeadline(until)), err)
}

func scheduleRound(r *page.Request) (page.Answer, error) {
	games, err := wholeNumber(r, "games")
	if err != nil {
		return nil, err
	}
	plan := client.RoundPlan{Kind: r.Field("kind"), Games: games}
	if r.Field("starts") != "" {
		starts, _, err := timeField(r, "starts", ladder.Season.ParseTime)
		if err != nil {
			return nil, err
		}
		plan.StartsAt = &starts
	}
	round, err := r.API.ScheduleRound(r.Context(), seasonID(r), plan)
	return done(fmt.Sprintf("Round %d is planned.", round.Number), err)
}

// cutOffByClosing says who may still send an entry, in a sentence that ends with a space. It is empty if nobody may.
func cutOffByClosing(r *page.Request, season client.Season) (string, error) {
	if season.State == string(lifecycle.SeasonScheduled) || season.State == string(lifecycle.SeasonOpen) {
		return "The deadline is not until " + season.ShowDeadline(season.SubmissionsCloseAt) + ", and entries will stop now. ", nil
	}
	participants, err := r.API.Participants(r.Context(), season.ID())
	extended := lo.FilterMap(participants, func(p client.Participant, _ int) (string, bool) {
		return p.Handle, p.Deadline != nil && p.Deadline.After(time.Now())
	})
	if len(extended) == 0 {
		return "", err
	}
	return "This ends the extension for " + strings.Join(extended, ", ") + ". ", nil
}

func closeSeason(r *page.Request) (page.Answer, error) {
	season, err := r.API.CloseSeason(r.Context(), seasonID(r))
	if err != nil {
		return nil, err
	}
	rounds, err := r.API.Rounds(r.Context(), season.ID())
	switch {
	case slices.ContainsFunc(rounds, func(round client.Round) bool {
		return round.Progress != nil && round.State == string(lifecycle.RoundRunning)
	}):
		return done("The season closes when its finals are over.", err)
	case season.Solo && season.Entries > 0:
		return done("Entries have stopped. The season closes once every entry has played a fresh set of seeds.", err)
	}
	return done("The season is closing. Matches that have not been counted are dropped.", err)
}
