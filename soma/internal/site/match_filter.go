package site

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

// offeredFromTable is how many of a season's best entries the filter offers. An owner's are always offered.
const offeredFromTable = 200

// An entryChoice is an entry that the filter offers.
type entryChoice struct{ ModelID, Name, Owner, OwnerName string }

func (s *site) matches(r *page.Request, games []client.Game) (_ page.Answer, err error) {
	query := client.MatchQuery{
		Game: r.Field("game"), Season: r.Field("season"), Map: r.Field("map"), Class: r.Field("class"), Kind: r.Field("kind"), Sort: r.Field("sort"), Trial: r.Field("trial"),
		Owner: strings.TrimPrefix(r.Field("owner"), "@"), Model: r.Field("model"), Version: r.Field("version"), Vs: r.Field("vs"), Page: pageOf(r),
	}
	if query.Model != "" && !r.Form.Has("trial") {
		query.Trial = "false" // As in the entry's record, which links here.
	}
	dot := data{"Games": games}
	if err := addChoices(r, &query, dot); err != nil {
		return nil, err
	}
	if err := addSubjects(r, &query, dot); err != nil {
		return nil, err
	}
	subject := cmp.Or(query.Version, query.Model, query.Owner)
	if subject != "" {
		query.Outcome = r.Field("outcome")
	}
	var list client.MatchList
	if dot["UnknownOwner"] == nil {
		if list, err = r.API.Matches(r.Context(), query); err != nil {
			return nil, err
		}
	}
	dot["Query"], dot["Subject"], dot["Matches"], dot["Next"] = query, subject, list.Matches, nextPage(r, list.NextCursor)
	dot["Entries"], err = entryChoices(r, query, dot, list.Matches)
	return s.view("matches", "Matches", dot), err
}

// addSubjects looks up whom the query names, and drops an entry that was chosen for another game or owner.
func addSubjects(r *page.Request, query *client.MatchQuery, dot data) error {
	ctx := r.Context()
	if query.Owner != "" {
		profile, err := r.API.Profile(ctx, query.Owner)
		if client.StatusOf(err) == http.StatusNotFound {
			profile, err = teamOnShow(r, *query, dot)
		}
		switch {
		case err != nil:
			return err
		case profile.Handle == "":
			dot["UnknownOwner"] = true
		default:
			query.Owner, dot["Owned"] = profile.Handle, profile.Models
		}
	}
	if query.Model != "" {
		model, err := r.API.Model(ctx, query.Model)
		if err != nil {
			return err
		}
		if cmp.Or(query.Game, model.Game) == model.Game && strings.EqualFold(cmp.Or(query.Owner, model.Owner), model.Owner) {
			dot["Model"] = model
		} else {
			query.Model, query.Vs = "", ""
		}
	}
	if query.Vs == "" {
		return nil
	}
	rival, err := r.API.Model(ctx, query.Vs)
	dot["Vs"] = rival
	return err
}

// teamOnShow finds the team that the query's owner names, among those that the
// page shows when no owner is chosen. The profile is empty if there is none.
func teamOnShow(r *page.Request, query client.MatchQuery, dot data) (none client.Profile, err error) {
	everyone := client.MatchQuery{Game: query.Game, Season: query.Season}
	list, err := r.API.Matches(r.Context(), everyone)
	if err != nil {
		return none, err
	}
	choices, err := entryChoices(r, everyone, dot, list.Matches)
	for _, choice := range choices {
		if choice.OwnerName != "" && naming.Same(choice.OwnerName, query.Owner) {
			return r.API.Profile(r.Context(), choice.Owner)
		}
	}
	return none, err
}

// entryChoices lists, by name, the entries of the chosen owner. With none
// chosen they are those of the season's table and of the matches on show.
func entryChoices(r *page.Request, query client.MatchQuery, dot data, matches []client.Match) ([]entryChoice, error) {
	var choices []entryChoice
	models, _ := dot["Owned"].([]client.Model)
	if model, ok := dot["Model"].(client.Model); ok {
		models = append(models, model)
	}
	for _, model := range models {
		if cmp.Or(query.Game, model.Game) == model.Game {
			choices = append(choices, entryChoice{model.ModelID, model.Name, model.Owner, model.OwnerName})
		}
	}
	if seasons, _ := dot["Seasons"].([]client.Season); query.Owner == "" && len(seasons) > 0 {
		table, err := r.API.Leaderboard(r.Context(), query.Game, client.LeaderboardQuery{Season: query.Season, Page: client.Page{Limit: offeredFromTable}})
		if err != nil {
			return nil, err
		}
		for _, row := range table.Entries {
			choices = append(choices, entryChoice{row.ModelID, row.Model, row.Owner, row.OwnerName})
		}
	}
	if query.Owner == "" {
		for _, match := range matches {
			for _, p := range match.Players {
				choices = append(choices, entryChoice{p.ModelID, p.Model, p.Owner, p.OwnerName})
			}
		}
	}
	slices.SortFunc(choices, func(a, b entryChoice) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.ModelID, b.ModelID))
	})
	return slices.CompactFunc(choices, func(a, b entryChoice) bool { return a.ModelID == b.ModelID }), nil
}

// addChoices offers the seasons and boards of the chosen game, and drops from
// the query those that were chosen for another.
func addChoices(r *page.Request, query *client.MatchQuery, dot data) error {
	var seasons []client.Season
	var boards []client.Board
	var err error
	if query.Game != "" {
		if seasons, err = r.API.Seasons(r.Context(), query.Game); err != nil {
			return err
		}
	}
	chosen := slices.IndexFunc(seasons, func(season client.Season) bool { return season.Slug == query.Season })
	if chosen < 0 {
		query.Season = ""
	}
	if len(seasons) > 0 {
		boards, err = r.API.Boards(r.Context(), seasons[max(chosen, 0)].ID(), client.BoardQuery{})
		boards = slices.DeleteFunc(boards, func(board client.Board) bool { return board.Status == client.Refused })
	}
	if !slices.ContainsFunc(boards, func(board client.Board) bool { return board.MapID == query.Map }) {
		query.Map = ""
	}
	dot["Seasons"], dot["Boards"] = seasons, boards
	return err
}
