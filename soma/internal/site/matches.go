package site

import (
	"encoding/json"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/auth"
	"github.com/rung-ladder/rung/internal/envelope"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/viewer"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

func (s *site) match(r *page.Request, match client.Match) (page.Answer, error) {
	ctx := r.Context()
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
	// Someone may see a match of theirs in a season that is no longer shown to them.
	season, err := r.API.Season(ctx, client.SeasonID{Game: match.Game, Slug: match.Season})
	if err != nil && client.StatusOf(err) != http.StatusNotFound {
		return nil, err
	}
	dot["Season"], dot["Voidable"] = season, voidable(r, match, season)
	related, err := r.API.RelatedMatches(ctx, match.MatchID)
	dot["Related"] = related[:min(len(related), homeMatches)]
	names := lo.Map(match.Players, func(player client.Player, _ int) string { return player.Model })
	dot["Title"] = strings.Join(names, " vs ")
	if len(names) > 3 {
		dot["Title"] = strconv.Itoa(len(names)) + " seats on " + match.Map
	}
	return s.view("match", dot["Title"].(string), dot), err
}

// voidable reports whether the caller may take a match out of the ratings.
func voidable(r *page.Request, match client.Match, season client.Season) bool {
	return match.Status == string(lifecycle.MatchRated) && !match.IsTrial && season.Administered && r.Caller.Require(auth.SeasonAdmin) == nil
}

func replayName(match client.Match) string { return match.Game + "-" + match.MatchID }

// strikes lists a match's strikes, each with its player.
func strikes(r *page.Request, match client.Match) ([]data, error) {
	text, err := r.API.Replay(r.Context(), match.MatchID)
	if err != nil {
		return nil, err
	}
	var replay struct{ Seats []envelope.Seat }
	err = json.Unmarshal(text, &replay)
	var listed []data
	for i, seat := range replay.Seats[:min(len(replay.Seats), len(match.Players))] {
		for _, strike := range seat.StrikeCauses[:min(len(seat.StrikeCauses), pageSize)] {
			listed = append(listed, data{"Player": match.Players[i], "Strike": strike})
		}
	}
	return listed, err
}

// matchFile is what `rung view --html` writes.
func (s *site) matchFile(r *page.Request, match client.Match) (page.Answer, error) {
	envelope, err := r.API.Replay(r.Context(), match.MatchID)
	if err != nil {
		return nil, err
	}
	bundle, err := s.bundle(r, match.EngineDigest)
	if err != nil {
		return nil, err
	}
	show := viewer.Show{Title: bundle.Manifest.Name + " on " + match.Map, Game: bundle.Slug, Component: bundle.Component(), File: bundle.File, Replay: envelope}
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

func (s *site) log(r *page.Request, match client.Match) (page.Answer, error) {
	seat, err := strconv.Atoi(r.PathValue("seat"))
	if err != nil || seat < 0 || seat >= len(match.Players) {
		return nil, refusal.Unknown("seat")
	}
	text, err := r.API.Log(r.Context(), match.MatchID, seat)
	return s.view("log", "Log", data{"Match": match, "Player": match.Players[seat], "Text": strings.ToValidUTF8(string(text), "\uFFFD")}), err
}

// namedInRow is how many of a match's best players its row names.
const namedInRow = 4

// A matchRow is who a list names of one match.
type matchRow struct {
	Players []rowPlayer
	// Others counts those left out.
	Others int
}

type rowPlayer struct {
	client.Player
	// Subject marks one whom the list is about, who is named whatever their place.
	Subject bool
	// Twin marks one whose entry has another version in the match.
	Twin bool
}

// rowOf picks the players to name. Subject is an entry's id, a version's id or
// an owner's handle; if it is empty the list is about the caller.
func rowOf(match client.Match, subject string) (row matchRow) {
	for i, p := range byRank(match.Players) {
		isSubject := p.ModelID == subject || p.VersionID == subject || strings.EqualFold(p.Owner, subject) || subject == "" && p.Mine
		if i >= namedInRow && !isSubject {
			row.Others++
			continue
		}
		twin := slices.ContainsFunc(match.Players, func(q client.Player) bool { return q.ModelID == p.ModelID && q.VersionID != p.VersionID })
		row.Players = append(row.Players, rowPlayer{p, isSubject, twin})
	}
	return row
}
