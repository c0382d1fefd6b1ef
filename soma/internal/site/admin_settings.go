package site

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/samber/lo"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/internal/pagetext"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/client"
	"github.com/rung-ladder/rung/soma/page"
)

// readSettings reads a form's text as a season's file. Given has the keys that the text may leave out.
func readSettings(r *page.Request, given map[string]string) (ladder.SeasonFile, error) {
	file, err := ladder.ReadSeasonFile("settings", []byte(r.FormValue("settings")), given)
	if err != nil {
		// A key with no line came from a field, and is named as the field is.
		fields := strings.NewReplacer("settings: submissions_close_at:", "Deadline:", "settings: submissions_open_at:", "Opens:",
			"settings: timezone:", "Time zone:", "settings: slug:", "Address:", "settings: name:", "Name:", "settings: ", "", "settings:", "line ")
		return file, refusal.Invalid.New("invalid_settings", "%s", fields.Replace(err.Error()))
	}
	return file, nil
}

func (s *site) createSeason(r *page.Request) (page.Answer, error) {
	given := map[string]string{}
	for _, key := range []string{
		"game", "preset", "name", "slug", "description", "timezone", "submissions_open_at", "submissions_close_at", "visibility", "entry",
	} {
		given[key] = r.Field(key)
	}
	file, err := readSettings(r, given)
	if err != nil {
		return nil, err
	}
	game, err := r.API.Game(r.Context(), file.Game)
	if err != nil {
		return nil, err
	}
	stock, err := s.stockOf(r, file, game.ActiveEngineDigest)
	if err != nil {
		return nil, err
	}
	season, err := r.API.CreateSeason(r.Context(), file.Game, file.Season)
	if err != nil {
		return nil, err
	}
	if err := stock.addTo(r, season.ID()); err != nil {
		_ = r.API.DeleteSeason(r.Context(), season.ID()) // The form can then be sent again.
		return nil, err
	}
	notice := "The season is made."
	if len(file.Boards) == 0 {
		notice += " It needs boards before anything plays."
	}
	return page.Redirect{To: pagetext.Path("admin", "seasons", season.Game, season.Slug, "boards"), Notice: notice}, nil
}

func (s *site) saveSeason(r *page.Request, season client.Season) (page.Answer, error) {
	file, err := readSettings(r, map[string]string{"game": season.Game})
	if err != nil {
		return nil, err
	}
	if file.Game != season.Game {
		return nil, refusal.Invalid.New("invalid_settings", "game: it is %s, and never changes", season.Game)
	}
	stock, err := s.stockOf(r, file, season.EngineDigest)
	if err != nil {
		return nil, err
	}
	// A form that names no revision is from a page that may be of any age.
	origin := client.SettingsOrigin{Revision: cmp.Or(r.Field("revision"), "unknown")}
	if _, err := r.API.SaveSeason(r.Context(), season.ID(), file.Season, origin); err != nil {
		return nil, err
	}
	if err := stock.addTo(r, season.ID()); err != nil {
		return done("The settings are saved, but not all that they list was added: "+err.Error(), nil)
	}
	return done("Saved.", nil)
}

// A stock is the shipped boards and baselines that a season's file lists.
type stock struct {
	shipped client.Shipped
	hidden  []client.ListedBoard
}

func (s *site) stockOf(r *page.Request, file ladder.SeasonFile, engine string) (found stock, err error) {
	if len(file.Boards)+len(file.HiddenBoards)+len(file.Baselines) == 0 {
		return found, nil
	}
	bundle, err := s.bundle(r, engine)
	if err != nil {
		return found, err
	}
	ids := lo.Map(bundle.Boards(), func(board cartridge.Board, _ int) string { return board.ID })
	for i, word := range slices.Concat(file.Boards, file.HiddenBoards) {
		at, err := findShipped("board", ids, word)
		switch {
		case err != nil:
			return found, err
		case i < len(file.Boards):
			found.shipped.Boards = append(found.shipped.Boards, ids[at])
		default:
			found.hidden = append(found.hidden, client.ListedBoard{ID: ids[at], File: bundle.Boards()[at].JSON, Hidden: true})
		}
	}
	for _, word := range file.Baselines {
		at, err := findShipped("baseline", bundle.Baselines(), word)
		if err != nil {
			return found, err
		}
		found.shipped.Baselines = append(found.shipped.Baselines, bundle.Baselines()[at])
	}
	return found, nil
}

func findShipped(thing string, names []string, word string) (int, error) {
	at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, word) })
	if at < 0 {
		return at, refusal.Invalid.New("not_shipped", "the game ships no %s %q; it has: %s. Upload your own under the season's %ss tab",
			thing, word, strings.Join(names, ", "), thing)
	}
	return at, nil
}

// addTo adds what a season lacks, and leaves what it has as it is.
func (s stock) addTo(r *page.Request, id client.SeasonID) error {
	if len(s.shipped.Boards)+len(s.shipped.Baselines)+len(s.hidden) == 0 {
		return nil
	}
	if _, err := r.API.AddBoards(r.Context(), id, s.hidden); err != nil {
		return err
	}
	_, err := r.API.AddShipped(r.Context(), id, s.shipped)
	return err
}

// settingsText writes a season's settings as its file would.
func settingsText(season client.Season) (string, error) {
	encoded, err := json.Marshal(season.Season)
	if err != nil {
		return "", err
	}
	var doc map[string]any
	if err := userfile.JSON("season", encoded, &doc); err != nil {
		return "", err
	}
	// The opening keeps its moment if the zone is edited. The deadline keeps its
	// time of day, whichever side of summer time it is moved to.
	doc["submissions_open_at"] = season.SubmissionsOpenAt.In(season.Zone()).Format(time.RFC3339Nano)
	deadline := season.SubmissionsCloseAt.In(season.Zone())
	doc["submissions_close_at"] = deadline.Format(time.RFC3339Nano)
	// One at midnight is written as the day that it ends, which is how pages show it.
	for _, plain := range []string{deadline.Format(time.DateTime), deadline.Add(-time.Nanosecond).Format(time.DateOnly)} {
		if again, err := season.ParseDeadline(plain); err == nil && again.Equal(deadline) {
			doc["submissions_close_at"] = plain
		}
	}
	var text strings.Builder
	encoder := toml.NewEncoder(&text)
	encoder.Indent = ""
	err = encoder.Encode(doc)
	return strings.NewReplacer("\n\n[", "\n\n[", "\n[", "\n\n[").Replace(text.String()), err
}
