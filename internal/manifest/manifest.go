// Package manifest is the data of cartridge.json, which registers a game. Package
// cartridge reads and checks the file.
package manifest

import (
	"cmp"
	"encoding/json"
	"regexp"

	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
)

// MaxSeats is the most seats that any board may have.
const MaxSeats = 64

var slugPattern = regexp.MustCompile(`^[a-z][a-z0-9-]{0,63}$`)

// IsSlug reports whether text may name a game: a lower-case letter, then at most
// 63 of a-z, 0-9 and -.
func IsSlug(text string) bool { return slugPattern.MatchString(text) }

// Manifest is cartridge.json with its defaults filled in.
type Manifest struct {
	// Game is the slug: the functions are tb.<Game>.<label>.
	Game string `json:"game"`
	// Name is the title that people see. It defaults to the slug.
	Name    string  `json:"name"`
	Version string  `json:"version"`
	ABI     int     `json:"abi"`
	Limits  Limits  `json:"limits"`
	Budgets Budgets `json:"budgets"`
	// Head turns a model's outputs into an action. Without one, only programs
	// can play.
	Head *terms.Head `json:"head,omitempty"`
	// Symmetric is whether every seat has the same chances. Default true.
	Symmetric bool    `json:"symmetric"`
	Schemas   Schemas `json:"schemas,omitzero"`
	// Boards lists the boards in the bundle.
	Boards []BoardListing `json:"maps"`
	About  About          `json:"about,omitzero"`
}

// Limits are a game's defaults for a match, and its bounds on a board.
type Limits struct {
	// MaxTurns defaults to 1,000.
	MaxTurns int `json:"max_turns"`
	// TurnMS sets a seat's budget of work for one turn. Default 1,000.
	TurnMS int         `json:"turn_ms"`
	Boards BoardLimits `json:"boards,omitzero"`
}

// BoardLimits are inclusive bounds on any board. A zero field bounds nothing.
type BoardLimits struct {
	Players  [2]int `json:"players,omitzero"`
	Sides    [2]int `json:"sides,omitzero"`
	CellsMax int    `json:"cells_max,omitzero"`
}

// Budgets bound a model's adapters.
type Budgets struct {
	// AdapterOpsMax is for one input on one turn. Default 1,000,000.
	AdapterOpsMax int64 `json:"adapter_ops_max"`
}

// Schemas are JSON Schemas of what a seat sees and answers. Each is optional.
type Schemas struct {
	View   json.RawMessage `json:"view,omitempty"`
	Action json.RawMessage `json:"action,omitempty"`
}

// A BoardListing names a board of the bundle and pins its bytes.
type BoardListing struct {
	ID      string `json:"id"`
	Players int    `json:"players"`
	Rows    int    `json:"rows,omitzero"`
	Cols    int    `json:"cols,omitzero"`
	SHA256  string `json:"sha256"`
}

// About describes a game in plain text.
type About struct {
	Tagline    string   `json:"tagline,omitempty"`
	Provenance string   `json:"provenance,omitempty"`
	Story      []string `json:"story,omitempty"`
	Links      []Link   `json:"links,omitempty"`
}

// A Link always has an https address.
type Link struct {
	Label string `json:"label"`
	Href  string `json:"href"`
}

// Terms returns the game's default terms.
func (m *Manifest) Terms() terms.Terms {
	seats := cmp.Or(m.Limits.Boards.Players[1], MaxSeats)
	return terms.Terms{
		Semantics:        terms.LatestSemantics,
		MaxTurns:         m.Limits.MaxTurns,
		StrikeCeiling:    5,
		MaxActionBytes:   min(64<<10, (512<<10)/seats),
		AdapterOps:       m.Budgets.AdapterOpsMax,
		ModelMemoryBytes: 256 << 20,
		Head:             m.Head,
		Program:          terms.ProgramTerms{StartFuel: 5000 * terms.FuelPerMS, MemoryBytes: 64 << 20, MaxLogBytes: 64 << 10},
	}.WithTurnMS(m.Limits.TurnMS)
}

// Check returns a refusal if a board of that shape is outside the limits.
func (l BoardLimits) Check(players, rows, cols int) error {
	const code = "MAP_OUTSIDE_LIMITS"
	outside := func(n int, bounds [2]int) bool { return bounds[1] > 0 && (n < bounds[0] || n > bounds[1]) }
	switch {
	case outside(players, l.Players):
		return refusal.Invalid.New(code, "the board has %d seats; this game takes %d to %d", players, l.Players[0], l.Players[1])
	case outside(rows, l.Sides) || outside(cols, l.Sides):
		return refusal.Invalid.New(code, "the board is %d by %d; this game takes sides of %d to %d", rows, cols, l.Sides[0], l.Sides[1])
	case l.CellsMax > 0 && rows*cols > l.CellsMax:
		return refusal.Invalid.New(code, "the board has %d squares; this game takes at most %d", rows*cols, l.CellsMax)
	}
	return nil
}
