package source

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/internal/plugin"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/userfile"
)

// Manifests returns both manifests, the plugin's in both syntaxes, with the boards
// from which the game's limits are derived.
func (s *Source) Manifests() (fileset.Set, error) {
	files, listings, err := s.readBoards()
	if err != nil {
		return nil, err
	}
	schemas, err := s.readSchemas()
	if err != nil {
		return nil, err
	}
	s.Limits.Boards = span(listings)
	files["cartridge.json"], err = indented(struct {
		Game      string `json:"game"`
		Name      string `json:"name,omitempty"`
		Version   string `json:"version"`
		ABI       int    `json:"abi"`
		Limits    any    `json:"limits"`
		Budgets   any    `json:"budgets"`
		Symmetric *bool  `json:"symmetric,omitempty"`
		Head      any    `json:"head,omitempty"`
		Maps      any    `json:"maps"`
		About     any    `json:"about"`
		Schemas   any    `json:"schemas"`
	}{
		s.Game, s.Name, s.Version, 1, s.Limits,
		s.Budgets, s.Symmetric, s.Head.Value, listings, s.About, schemas,
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Path(File), err)
	}

	functions := plugin.ForGame(s.Game, s.Version)
	if files["plugin.json"], err = indented(functions); err != nil {
		return nil, err
	}
	files["plugin.toml"], err = toml.Marshal(functions)
	return files, err
}

func (s *Source) readBoards() (files fileset.Set, listings []manifest.BoardListing, err error) {
	found, err := s.Folder(s.Boards)
	if err != nil {
		return nil, nil, err
	}
	files = fileset.Set{}
	for _, name := range found.Names() {
		if path.Dir(name) != "." || !strings.EqualFold(path.Ext(name), ".json") {
			continue
		}
		where := filepath.Join(s.Path(s.Boards), name)
		board, err := cartridge.ParseBoard(where, found[name])
		if err != nil {
			return nil, nil, err
		}
		if board.ID != strings.TrimSuffix(name, path.Ext(name)) {
			return nil, nil, fmt.Errorf("%s: its id is %q; the file must be named after it", where, board.ID)
		}
		files["maps/"+board.ID+".json"] = found[name]
		listings = append(listings, manifest.BoardListing{
			ID: board.ID, Players: board.Players, Rows: board.Rows, Cols: board.Cols, SHA256: digest.Of(found[name]),
		})
	}
	if len(listings) == 0 {
		return nil, nil, fmt.Errorf("%s has no boards; a game needs at least one .json file there", s.Path(s.Boards))
	}
	return files, listings, nil
}

// span returns the narrowest limits that let all the boards in.
func span(boards []manifest.BoardListing) (limits manifest.BoardLimits) {
	widen := func(bounds *[2]int, n int) {
		if n > 0 && (bounds[0] == 0 || n < bounds[0]) {
			bounds[0] = n
		}
		bounds[1] = max(bounds[1], n)
	}
	for _, board := range boards {
		widen(&limits.Players, board.Players)
		widen(&limits.Sides, board.Rows)
		widen(&limits.Sides, board.Cols)
		limits.CellsMax = max(limits.CellsMax, board.Rows*board.Cols)
	}
	return limits
}

func (s *Source) readSchemas() (schemas manifest.Schemas, err error) {
	files, err := s.Folder("schemas")
	if err != nil {
		return schemas, err
	}
	for _, name := range files.Names() {
		where := s.Path("schemas/" + name)
		into := map[string]*json.RawMessage{"view.json": &schemas.View, "action.json": &schemas.Action}[name]
		if into == nil {
			return schemas, fmt.Errorf("%s: the schemas are view.json and action.json", where)
		}
		if err := userfile.JSON(where, files[name], into); err != nil {
			return schemas, err
		}
	}
	return schemas, nil
}

func indented(value any) ([]byte, error) {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(value)
	return out.Bytes(), err
}
