package mcptools

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/samber/lo"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/soma/client"
)

// Pages are short, since every row costs a model tokens.
const (
	defaultRows = 20
	maxFrames   = 20
)

type listing struct {
	Game   string `json:"game" jsonschema:"a slug, from ladder.list_seasons"`
	Season string `json:"season,omitempty" jsonschema:"a slug; default: the game's current season"`
	Limit  int    `json:"limit,omitempty" jsonschema:"default 20, at most 200"`
	Cursor string `json:"cursor,omitempty" jsonschema:"next_cursor of the page before"`
}

func (l listing) page() client.Page {
	return client.Page{Limit: cmp.Or(l.Limit, defaultRows), Cursor: l.Cursor}
}

func (t toolbox) addLadder() {
	add(t, tool{name: "ladder.list_seasons", key: "seasons", does: "List every game's seasons, with their rules."}, listSeasons)
	add(t, tool{name: "ladder.standings", key: "standings", does: "Read a season's table."},
		func(ctx context.Context, c caller, in struct {
			listing
			Class string `json:"class,omitempty" jsonschema:"nano, micro, mini, small or large; default: all"`
		}) (client.Leaderboard, error) {
			return c.ladder.Leaderboard(ctx, in.Game, client.LeaderboardQuery{Season: in.Season, Ladder: in.Class, Page: in.page()})
		})
	add(t, tool{name: "ladder.list_matches", key: "matches", does: "List a ladder's ended matches, newest first."},
		func(ctx context.Context, c caller, in struct {
			listing
			VersionID string `json:"versionId,omitempty" jsonschema:"only this version's"`
		}) (client.MatchList, error) {
			return c.ladder.Matches(ctx, client.MatchQuery{Game: in.Game, Season: in.Season, Version: in.VersionID, Page: in.page()})
		})
	add(t, tool{name: "ladder.get_match", key: "match", does: "Read a ladder match's summary: board, seats, ranks, scores and strikes."},
		func(ctx context.Context, c caller, in matchID) (client.Match, error) {
			return c.ladder.Match(ctx, in.MatchID)
		})
	add(t, tool{name: "ladder.get_frames", key: "frames", does: "Read the whole position at each of up to 20 turns of a ladder match."},
		func(ctx context.Context, c caller, in struct {
			matchID
			From int `json:"from"`
			To   int `json:"to,omitempty" jsonschema:"inclusive; default: from"`
		}) (client.Frames, error) {
			return c.ladder.Frames(ctx, in.MatchID, in.From, min(max(in.To, in.From), in.From+maxFrames-1))
		})
	add(t, tool{name: "ladder.get_version", key: "version", does: "Read a submitted version: its phase, its verdict and its rating."},
		func(ctx context.Context, c caller, in struct {
			VersionID string `json:"versionId"`
		}) (client.Version, error) {
			return c.ladder.Version(ctx, in.VersionID)
		})
	add(t, tool{"ladder.submit_entry", "version", "Submit an entry (a script, a program or a model) to a season. Follow it with ladder.get_version.", true}, t.submit)
	if t.Check != nil {
		add(t, tool{name: "ladder.check_entry", key: "verdict", does: "Get a season's verdict on an entry, without entering it."}, t.check)
	}
}

func listSeasons(ctx context.Context, c caller, _ struct{}) ([]client.Season, error) {
	games, err := c.ladder.Games(ctx)
	all := []client.Season{}
	for i := 0; i < len(games) && err == nil; i++ {
		var seasons []client.Season
		seasons, err = c.ladder.Seasons(ctx, games[i].Slug)
		all = append(all, seasons...)
	}
	return all, err
}

type entryInput struct {
	Game     string            `json:"game"`
	Season   string            `json:"season"`
	Path     string            `json:"path,omitempty" jsonschema:"an entry's folder, file, .zip or .tar.gz; over stdio only"`
	Files    map[string]string `json:"files,omitempty" jsonschema:"text files by path, such as bot.py or bot.js"`
	Binary   map[string]string `json:"binaryFiles,omitempty" jsonschema:"other files by path, or one .zip or .tar.gz, in base64"`
	Model    string            `json:"model,omitempty" jsonschema:"model.onnx, in base64"`
	Manifest string            `json:"manifest,omitempty" jsonschema:"the text of manifest.json"`
	Program  string            `json:"program,omitempty" jsonschema:"a .wasm file, in base64"`
}

func (t toolbox) files(ctx context.Context, e entryInput) (none entry.Entry, err error) {
	sent, err := e.sent()
	switch {
	case err != nil:
		return none, err
	case e.Path != "" && t.Read == nil:
		return none, errors.New("over HTTP, send the files themselves: files, model and manifest, or program")
	case e.Path != "":
		return t.Read(ctx, e.Path)
	case len(sent) == 0 || e.Model != "" && e.Program != "":
		return none, errors.New("give one of path, files, model with manifest, and program")
	}
	return entry.Parts{Named: sent}.Entry()
}

// sent returns the files that came in the call itself.
func (e entryInput) sent() (files fileset.Set, err error) {
	given := func(fields map[string]string) map[string]string { return lo.OmitByValues(fields, []string{""}) }
	files = fileset.Set{}
	for name, text := range lo.Assign(e.Files, given(map[string]string{entry.ManifestFile: e.Manifest})) {
		files[name] = []byte(text)
	}
	for name, text := range lo.Assign(e.Binary, given(map[string]string{entry.GraphFile: e.Model, entry.ProgramFile: e.Program})) {
		if _, repeated := files[name]; repeated {
			return nil, fmt.Errorf("%.300q is given twice", name)
		}
		if files[name], err = base64.StdEncoding.DecodeString(text); err != nil {
			return nil, fmt.Errorf("%.300q: %w", name, err)
		}
	}
	return files, nil
}

func (t toolbox) submit(ctx context.Context, c caller, in struct {
	entryInput
	Name string `json:"name" jsonschema:"the model that this is a version of; a new name makes a new one"`
	Note string `json:"note,omitempty"`
}) (client.Version, error) {
	files, err := t.files(ctx, in.entryInput)
	if err != nil {
		return client.Version{}, err
	}
	return c.ladder.Submit(ctx, client.Submission{
		Game: in.Game, SubmissionTarget: client.SubmissionTarget{Season: in.Season, Model: in.Name}, Note: in.Note, Files: client.Files(files.Parts()),
	})
}

func (t toolbox) check(ctx context.Context, c caller, in entryInput) (any, error) {
	files, err := t.files(ctx, in)
	if err != nil {
		return nil, err
	}
	return t.Check(ctx, c.ladder, client.SeasonID{Game: in.Game, Slug: in.Season}, files)
}
