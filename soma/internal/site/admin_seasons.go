package site

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/page"
	"github.com/rung-ladder/rung/soma/internal/web"
)

// adminSeason is the pattern of the pages on which one season is run.
const adminSeason = "/admin/seasons/{game}/{slug}"

func (s *site) addAdminSeasons(pages *page.Site) {
	pages.Handle("GET /admin", s.seasons)
	pages.Handle("POST /admin/seasons", createSeason)
	pages.Handle("GET "+adminSeason, s.seasonTab("admin-season", "Settings", seasonSettings))
	pages.Handle("POST "+adminSeason, replaceSeason)
	pages.Handle("POST "+adminSeason+"/close", func(r *page.Request) (page.Answer, error) {
		_, err := r.API.CloseSeason(r.Context(), seasonID(r))
		return done("The season closes once its last matches are counted.", err)
	})
	pages.Handle("POST "+adminSeason+"/feature", func(r *page.Request) (page.Answer, error) {
		_, err := r.API.FeatureSeason(r.Context(), seasonID(r))
		return done("Its game now shows this season first.", err)
	})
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
		list, err := r.API.SeasonVersions(r.Context(), season.ID(), pageOf(r))
		return data{"Versions": list.Versions, "Next": nextPage(r, &list.NextCursor)}, err
	}))
	pages.Handle("GET "+adminSeason+"/audit", s.seasonTab("admin-audit", "Audit log", func(r *page.Request, season client.Season) (data, error) {
		log, err := r.API.SeasonAuditLog(r.Context(), season.ID(), pageOf(r))
		return data{"Lines": log.Lines, "Next": nextPage(r, &log.NextCursor)}, err
	}))
}

// seasonTab makes one of the pages of a season that the caller administers.
func (s *site) seasonTab(name, tab string, load func(*page.Request, client.Season) (data, error)) page.Handler {
	return func(r *page.Request) (page.Answer, error) {
		if err := r.Caller.Require(web.SeasonAdmin); err != nil {
			return nil, err
		}
		season, err := r.API.Season(r.Context(), seasonID(r))
		if err != nil {
			return nil, err
		}
		if !season.Administered {
			return nil, web.Forbidden("only an admin of this season may see this")
		}
		dot, err := load(r, season)
		if err != nil {
			return nil, err
		}
		dot["Season"], dot["Home"] = season, page.Path("admin", "seasons", season.Game, season.Slug)
		view := s.adminView(r, name, tab, dot)
		view.Title += " · " + season.Name
		return view, nil
	}
}

func (s *site) seasons(r *page.Request) (page.Answer, error) {
	if err := r.Caller.Require(web.SeasonAdmin); err != nil {
		return nil, err
	}
	games, err := r.API.Games(r.Context())
	if err != nil {
		return nil, err
	}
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

// readSettings reads the text of a season file.
func readSettings(r *page.Request) (map[string]any, error) {
	var table userfile.Table
	if err := userfile.TOML("settings", []byte(r.FormValue("settings")), &table); err != nil {
		return nil, web.Invalid("invalid_settings", "%v", err)
	}
	return table.Value.(map[string]any), nil // A TOML document is a table.
}

func createSeason(r *page.Request) (page.Answer, error) {
	doc, err := readSettings(r)
	if err != nil {
		return nil, err
	}
	for _, key := range []string{"name", "description", "submissions_open_at", "submissions_close_at", "visibility", "entry"} {
		if _, set := doc[key]; !set && r.Field(key) != "" {
			doc[key] = r.Field(key)
		}
	}
	settings, err := ladder.DefaultSeason().With(doc)
	if err != nil {
		return nil, web.Invalid("invalid_settings", "%v", err)
	}
	season, err := r.API.CreateSeason(r.Context(), r.Field("game"), settings)
	return page.Redirect{To: page.Path("admin", "seasons", season.Game, season.Slug, "boards"), Notice: "The season is made. It needs boards and baselines."}, err
}

func seasonSettings(r *page.Request, season client.Season) (data, error) {
	encoded, err := json.Marshal(season.Season)
	if err != nil {
		return nil, err
	}
	var doc map[string]any
	if err := userfile.JSON("season", encoded, &doc); err != nil {
		return nil, err
	}
	var text strings.Builder
	encoder := toml.NewEncoder(&text)
	encoder.Indent = ""
	if err := encoder.Encode(doc); err != nil {
		return nil, err
	}
	spaced := strings.NewReplacer("\n\n[", "\n\n[", "\n[", "\n\n[").Replace(text.String())
	rounds, err := r.API.Rounds(r.Context(), season.ID())
	return data{"Settings": spaced, "Rounds": rounds}, err
}

func replaceSeason(r *page.Request) (page.Answer, error) {
	doc, err := readSettings(r)
	if err != nil {
		return nil, err
	}
	settings, err := ladder.DefaultSeason().With(doc)
	if err != nil {
		return nil, web.Invalid("invalid_settings", "%v", err)
	}
	_, err = r.API.ReplaceSeason(r.Context(), seasonID(r), settings)
	return done("Saved.", err)
}

func timeField(r *page.Request, field string) (time.Time, error) {
	at, err := ladder.ParseTime(r.Field(field))
	if err != nil {
		return at, web.Invalid("invalid_request", "%s: %v", field, err)
	}
	return at, nil
}

func extendSeason(r *page.Request) (page.Answer, error) {
	until, err := timeField(r, "until")
	if err == nil {
		_, err = r.API.Extend(r.Context(), seasonID(r), client.Extension{Until: until, Owner: r.Field("owner")})
	}
	return done("The deadline is moved.", err)
}

func scheduleRound(r *page.Request) (page.Answer, error) {
	games, err := wholeNumber(r, "games")
	if err != nil {
		return nil, err
	}
	plan := client.RoundPlan{Kind: r.Field("kind"), Games: games}
	if r.Field("starts") != "" {
		starts, err := timeField(r, "starts")
		if err != nil {
			return nil, err
		}
		plan.StartsAt = &starts
	}
	round, err := r.API.ScheduleRound(r.Context(), seasonID(r), plan)
	return done(fmt.Sprintf("Round %d is planned.", round.Number), err)
}
