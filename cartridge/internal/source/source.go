// Package source reads the folder in which an author keeps a game.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/userfile"
)

// File marks a folder as a game's source.
const File = "cartridge.toml"

const maxFileBytes = 1 << 20

// Source is cartridge.toml. What it leaves out takes the manifest's defaults.
type Source struct {
	// Dir is the folder, against which the paths here are resolved.
	Dir string `toml:"-"`

	Game      string `toml:"game"`
	Name      string `toml:"name"`
	Version   string `toml:"version"`
	Symmetric *bool  `toml:"symmetric"`

	// Module is a core module or a component that Command, if any, makes.
	// Without one, the folder is a Go main package.
	Module  string   `toml:"module"`
	Command []string `toml:"command"`
	// Boards is the folder of boards. Default "boards".
	Boards string `toml:"boards"`

	Limits struct {
		MaxTurns *int `toml:"max_turns" json:"max_turns,omitempty"`
		TurnMS   *int `toml:"turn_ms" json:"turn_ms,omitempty"`
		// Boards is derived from the boards.
		Boards manifest.BoardLimits `toml:"-" json:"boards"`
	} `toml:"limits"`
	Budgets struct {
		AdapterOpsMax *int `toml:"adapter_ops_max" json:"adapter_ops_max,omitempty"`
	} `toml:"budgets"`
	Head  userfile.Table `toml:"head"`
	About struct {
		Tagline    string   `toml:"tagline" json:"tagline,omitempty"`
		Provenance string   `toml:"provenance" json:"provenance,omitempty"`
		Story      []string `toml:"story" json:"story,omitempty"`
		Links      []struct {
			Label string `toml:"label" json:"label"`
			Href  string `toml:"href" json:"href"`
		} `toml:"links" json:"links,omitempty"`
	} `toml:"about"`

	Reference Reference `toml:"reference"`
}

// Reference says where the reference observations are drawn: on every board,
// with each seed, at each turn.
type Reference struct {
	Seeds []uint64 `toml:"seeds"`
	Turns []int    `toml:"turns"`
}

// Read reads the cartridge.toml in dir.
func Read(dir string) (*Source, error) {
	name := filepath.Join(dir, File)
	data, err := userfile.Read(name, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no %s; `rung cartridge new` starts a game", dir, File)
	} else if err != nil {
		return nil, err
	}
	s := &Source{Dir: dir, Reference: Reference{Seeds: []uint64{1, 2}, Turns: []int{0, 5, 50}}}
	if err := userfile.TOML(name, data, s); err != nil {
		return nil, err
	}
	s.Version, s.Boards = cmp.Or(s.Version, "0.1.0"), cmp.Or(s.Boards, "boards")
	switch {
	case s.Game == "":
		return nil, fmt.Errorf("%s: game is missing; it is the game's slug", name)
	case len(s.Command) > 0 && s.Module == "":
		return nil, fmt.Errorf("%s: command needs module, the file that it makes", name)
	case len(s.Reference.Seeds) == 0 || len(s.Reference.Turns) == 0:
		return nil, fmt.Errorf("%s: reference needs at least one seed and one turn", name)
	}
	return s, nil
}

// Path resolves a path written in the file, with either kind of slash.
func (s *Source) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, strings.ReplaceAll(name, `\`, "/"))
}
