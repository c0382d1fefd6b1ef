// Package apply makes a server match a season's file.
package apply

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cmd/rung/internal/registry"
	"github.com/rung-ladder/rung/cmd/rung/internal/roster"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/lifecycle"
	"github.com/rung-ladder/rung/internal/naming"
	"github.com/rung-ladder/rung/internal/userfile"
	"github.com/rung-ladder/rung/ladder"
	"github.com/rung-ladder/rung/soma/client"
)

// maxFileBytes is the size of the largest season file.
const maxFileBytes = 1 << 20

// A File is a season's file on disk.
type File struct {
	ladder.SeasonFile
	// dir is where relative paths start.
	dir string
}

// Read reads a season's file. The error has a line for each mistake.
func Read(name string) (File, error) {
	data, err := userfile.Read(name, maxFileBytes)
	if err != nil {
		return File{}, err
	}
	file, err := ladder.ReadSeasonFile(name, data, nil)
	return File{file, filepath.Dir(name)}, err
}

// Applied is what [File.Apply] did.
type Applied struct {
	Season  client.Season `json:"season"`
	Created bool          `json:"created"`
	// Boards and Baselines are those that were not there before.
	Boards    []client.Board    `json:"boards"`
	Baselines []client.Baseline `json:"baselines"`
}

// stock is what a file lists, read from the game's bundle and from disk.
type stock struct {
	shown, hidden []cartridge.Board
	baselines     []roster.Named
}

// Apply creates the season or gives it the file's settings, and adds the boards
// and baselines that it lacks. It takes none away, and reads every file before it
// changes anything. Applying a file twice is as applying it once. Without force it
// refuses to undo a change that was made since the file was last applied. A new
// season that cannot be given all that the file lists is deleted again.
func (f File) Apply(ctx context.Context, server *client.Client, force bool) (done Applied, err error) {
	game, err := server.Game(ctx, f.Game)
	if err != nil {
		return done, fmt.Errorf("the game %s: %w", f.Game, err)
	}
	engine := game.ActiveEngineDigest
	existing, found, err := f.find(ctx, server)
	if err != nil {
		return done, err
	}
	if done.Created = !found; found {
		engine = existing.EngineDigest
		f.Inherit(existing.Rules, existing.WeightClasses)
	}
	stock, err := f.gather(ctx, server, engine)
	if err != nil {
		return done, err
	}
	if done.Created {
		done.Season, err = server.CreateSeason(ctx, f.Game, f.Season)
	} else {
		origin := client.SettingsOrigin{File: true}
		if force {
			origin.Revision = existing.Revision
		}
		done.Season, err = server.SaveSeason(ctx, existing.ID(), f.Season, origin)
	}
	if err != nil || done.Season.ClosedAt != nil {
		return done, err
	}
	if done.Boards, err = server.AddBoards(ctx, done.Season.ID(), stock.listed()); err == nil {
		done.Baselines, err = stock.addBaselines(ctx, server, done.Season.ID())
	}
	if err != nil && done.Created {
		err = errors.Join(err, server.DeleteSeason(context.WithoutCancel(ctx), done.Season.ID()))
	}
	return done, err
}

// find returns the file's season: the one with its slug, or else the oldest with
// its name, since a later one of the same name had to be given a slug.
func (f File) find(ctx context.Context, server *client.Client) (client.Season, bool, error) {
	seasons, err := server.Seasons(ctx, f.Game)
	for _, season := range slices.Backward(seasons) {
		if season.Slug == f.Season.Slug || f.Season.Slug == "" && naming.Same(season.Name, f.Season.Name) {
			return season, true, nil
		}
	}
	return client.Season{}, false, err
}

func (f File) gather(ctx context.Context, server *client.Client, engine string) (s stock, err error) {
	bundle, err := registry.FromLadder(ctx, server, engine)
	if err != nil {
		return s, err
	}
	if s.shown, err = f.boards(bundle, f.Boards); err != nil {
		return s, err
	}
	if s.hidden, err = f.boards(bundle, f.HiddenBoards); err != nil {
		return s, err
	}
	// A folder may hold a board that is also named by itself.
	found := ladder.SeasonFile{Boards: roster.BoardIDs(s.shown), HiddenBoards: roster.BoardIDs(s.hidden)}
	if err := found.CheckSecret(); err != nil {
		return s, err
	}
	s.baselines, err = f.baselines(ctx, bundle)
	return s, err
}

func (f File) baselines(ctx context.Context, bundle *cartridge.Bundle) (baselines []roster.Named, err error) {
	for _, word := range f.Baselines {
		if roster.Baseline(bundle, word) == "" {
			word = roster.Relative(f.dir, word)
		}
		named, err := roster.ReadForLadder(ctx, os.Stderr, bundle, word)
		if err != nil {
			return nil, err
		}
		for _, other := range baselines {
			if naming.Same(other.Label, named.Label) && other.Digests() != named.Digests() {
				return nil, fmt.Errorf("the baselines %s and %s would both be named %s; give their folders, or rename one", other.Place, word, named.Label)
			}
		}
		baselines = append(baselines, named)
	}
	return baselines, nil
}

func (f File) boards(bundle *cartridge.Bundle, words []string) ([]cartridge.Board, error) {
	if len(words) == 0 {
		return nil, nil
	}
	words = slices.Clone(words)
	for i, word := range words {
		if !slices.ContainsFunc(bundle.Boards(), func(b cartridge.Board) bool { return strings.EqualFold(b.ID, word) }) {
			words[i] = roster.Relative(f.dir, word)
		}
	}
	return roster.Boards(bundle, words)
}

func (s stock) listed() (boards []client.ListedBoard) {
	for i, board := range slices.Concat(s.shown, s.hidden) {
		boards = append(boards, client.ListedBoard{ID: board.ID, File: board.JSON, Hidden: i >= len(s.shown)})
	}
	return boards
}

func (s stock) addBaselines(ctx context.Context, server *client.Client, id client.SeasonID) ([]client.Baseline, error) {
	added := []client.Baseline{}
	present, err := server.Baselines(ctx, id)
	if err != nil {
		return added, err
	}
	for _, baseline := range s.baselines {
		digests := baseline.Digests()
		if slices.ContainsFunc(present, func(b client.Baseline) bool {
			return naming.Same(b.Model, baseline.Label) && lifecycle.VersionStatus(b.Status) != lifecycle.Rejected &&
				digests == entry.Digests{WeightsHash: b.WeightsHash, ManifestHash: b.ManifestHash, ProgramHash: b.ProgramHash, FilesHash: b.FilesHash}
		}) {
			continue
		}
		uploaded, err := server.UploadBaseline(ctx, id, baseline.Label, client.Files(baseline.Parts()), true)
		if err != nil {
			return added, fmt.Errorf("the baseline %s: %w", baseline.Label, err)
		}
		added = append(added, uploaded)
	}
	return added, nil
}
