package site

import (
	"encoding/json"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/viewer"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/internal/page"
	"github.com/rung-ladder/rung/soma/internal/web"
)

func (s *site) addMatches(pages *page.Site) {
	pages.Handle("GET /matches", s.matches)
	pages.Handle("GET /matches/{id}", s.match)
	pages.Handle("GET /matches/{id}/page.html", s.matchFile)
	pages.Handle("GET /matches/{id}/logs/{seat}", s.log)
}

func (s *site) matches(r *page.Request) (page.Answer, error) {
	ctx := r.Context()
	query := client.MatchQuery{
		Game: r.Field("game"), Season: r.Field("season"), Map: r.Field("map"), Class: r.Field("class"), Sort: r.Field("sort"),
		Owner: r.Field("owner"), Model: r.Field("model"), Version: r.Field("version"), Vs: r.Field("vs"), Page: pageOf(r),
	}
	hasSubject := query.Owner != "" || query.Model != "" || query.Version != ""
	if hasSubject {
		query.Outcome = r.Field("outcome")
	}
	games, err := r.API.Games(ctx)
	if err != nil {
		return nil, err
	}
	dot := data{"Games": games, "HasSubject": hasSubject}
	if err := addChoices(r, &query, dot); err != nil {
		return nil, err
	}
	for key, id := range map[string]string{"Model": query.Model, "Vs": query.Vs} {
		if id == "" {
			continue
		}
		if dot[key], err = r.API.Model(ctx, id); err != nil {
			return nil, err
		}
	}
	list, err := r.API.Matches(ctx, query)
	dot["Query"], dot["Matches"], dot["Next"] = query, list.Matches, nextPage(r, list.NextCursor)
	return s.view("matches", "Matches", dot), err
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
	}
	if !slices.ContainsFunc(boards, func(board client.Board) bool { return board.MapID == query.Map }) {
		query.Map = ""
	}
	dot["Seasons"], dot["Boards"] = seasons, boards
	return err
}

func (s *site) match(r *page.Request) (page.Answer, error) {
	ctx := r.Context()
	match, err := r.API.Match(ctx, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	game, err := r.API.Game(ctx, match.Game)
	if err != nil {
		return nil, err
	}
	dot := data{"Match": match, "Game": game, "File": replayName(match) + ".json", "Base": r.Caller.BaseURL}
	if match.ReplayURL != "" && slices.ContainsFunc(match.Players, func(p client.Player) bool { return p.Strikes > 0 }) {
		if dot["Strikes"], err = strikes(r, match); err != nil {
			return nil, err
		}
	}
	related, err := r.API.RelatedMatches(ctx, match.MatchID)
	dot["Related"] = related[:min(len(related), homeMatches)]
	names := make([]string, len(match.Players))
	for i, player := range match.Players {
		names[i] = player.Model
	}
	dot["Title"] = strings.Join(names, " vs ")
	if len(names) > 3 {
		dot["Title"] = strconv.Itoa(len(names)) + " seats on " + match.Map
	}
	return s.view("match", dot["Title"].(string), dot), err
}

func replayName(match client.Match) string { return match.Game + "-" + match.MatchID }

// strikes lists a match's strikes, each with the turn that shows its effect.
func strikes(r *page.Request, match client.Match) ([]data, error) {
	envelope, err := r.API.Replay(r.Context(), match.MatchID)
	if err != nil {
		return nil, err
	}
	var replay struct{ Seats []cartridge.Seat }
	err = json.Unmarshal(envelope, &replay)
	var listed []data
	for i, seat := range replay.Seats[:min(len(replay.Seats), len(match.Players))] {
		for _, strike := range seat.StrikeCauses[:min(len(seat.StrikeCauses), pageSize)] {
			listed = append(listed, data{"Player": match.Players[i], "Turn": strike.Turn + 1, "Strike": strike})
		}
	}
	return listed, err
}

// matchFile is what `rung view --html` writes.
func (s *site) matchFile(r *page.Request) (page.Answer, error) {
	match, err := r.API.Match(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	envelope, err := r.API.Replay(r.Context(), match.MatchID)
	if err != nil {
		return nil, err
	}
	bundle, err := s.bundles.get(r, match.EngineDigest)
	if err != nil {
		return nil, err
	}
	show := viewer.Show{Title: bundle.Manifest.Name + " on " + match.Map, Bundle: bundle, Replay: envelope}
	return download(replayName(match)+".html", "text/html; charset=utf-8", show.HTML()), nil
}

// download answers with a file to be saved, never shown as a page of the site.
func download(name, kind string, content []byte) page.Raw {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", kind)
		w.Header().Set("Content-Security-Policy", "sandbox allow-downloads; default-src 'none'")
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
		_, _ = w.Write(content) // It fails only if the browser has gone.
	}
}

func (s *site) log(r *page.Request) (page.Answer, error) {
	match, err := r.API.Match(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	seat, err := strconv.Atoi(r.PathValue("seat"))
	if err != nil || seat < 0 || seat >= len(match.Players) {
		return nil, web.NotFound("seat")
	}
	text, err := r.API.Log(r.Context(), match.MatchID, seat)
	return s.view("log", "Log", data{"Match": match, "Player": match.Players[seat], "Text": strings.ToValidUTF8(string(text), "\uFFFD")}), err
}
