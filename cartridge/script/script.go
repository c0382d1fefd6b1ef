// Package script makes cartridges of games written in JavaScript.
//
// A game document's rules are packed with QuickJS into a component that has the
// same five functions as any other, and the live extensions besides. The rules'
// contract is in docs/javascript-games.md.
package script

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/rung-ladder/rung/cartridge"
	"github.com/rung-ladder/rung/cartridge/arcade"
	"github.com/rung-ladder/rung/cartridge/internal/plugin"
	"github.com/rung-ladder/rung/cartridge/internal/present"
	"github.com/rung-ladder/rung/internal/digest"
	"github.com/rung-ladder/rung/internal/manifest"
	"github.com/rung-ladder/rung/internal/rawjson"
	"github.com/rung-ladder/rung/runtime/pack"
)

var (
	//go:embed prelude.js
	prelude string
	//go:embed grid.js
	gridRules string
)

// Choices is how many of a view's legal actions a model can pick from on the ladder.
const Choices = 32

// pollsPerMS is Common Arcade's price of runtime.timeoutMs.
const pollsPerMS = 64

const (
	// copies of the evaluated rules serve an action and the views of two seats, in at most copiesBytes.
	copies      = 6
	copiesBytes = 3 << 19
)

// settings are the prelude's Settings.
type settings struct {
	Slug         string   `json:"slug"`
	File         string   `json:"file"`
	Source       string   `json:"source"`
	Seats        []seat   `json:"seats"`
	TickMS       int      `json:"tickMs"`
	TicksPerTurn int      `json:"ticksPerTurn"`
	Choices      int      `json:"choices"`
	Copies       int      `json:"copies"`
	Codes        []string `json:"codes"`
}

type seat struct {
	Role string `json:"role"`
	Team string `json:"team,omitempty"`
}

// Component packs a document's rules as the functions tb.<slug>.*. A mistake in
// them, even of syntax, is the error of the first worldgen.
func Component(ctx context.Context, engine []byte, slug string, doc *arcade.Document) ([]byte, error) {
	if !doc.HasRules() {
		return nil, errors.New("the document has no runtime, so it can only be previewed")
	}
	spec := doc.Spec()
	s := settings{
		Slug: slug, TickMS: spec.Clock.TickMS(), TicksPerTurn: ticksPerTurn(spec), Choices: Choices,
		Codes: []string{"NOT_LEGAL", "CONTROL_REVOKED", "TOO_LATE", "RATE_LIMITED"},
	}
	for _, place := range spec.Seats.Expand("") {
		s.Seats = append(s.Seats, seat{place.Role, place.Team})
	}
	budget := arcade.ScriptRuntime{MemoryMiB: 16, TimeoutMS: 20}
	if doc.IsGrid() {
		grid, _ := json.Marshal(map[string]any{"boardSize": doc.BoardSize, "winLength": doc.WinLength, "marks": doc.Marks})
		s.File, s.Source = "grid.js", fmt.Sprintf("const grid = %s;%s", grid, gridRules)
		s.Codes = append(s.Codes, "INVALID_SCHEMA")
	} else {
		budget, s.File = *doc.Runtime, doc.Runtime.EntryFile
		s.Source, _ = doc.File(s.File)
	}
	packed := func(copies, startBytes int) ([]byte, error) {
		s.Copies = copies
		encoded, _ := json.Marshal(s)
		return pack.JavaScript(ctx, engine, pack.Script{
			Source:    fmt.Sprintf("(refuel) => {%s\nreturn start(%s, refuel)}", prelude, encoded),
			HeapBytes: budget.MemoryMiB << 20, StartBytes: startBytes, Polls: budget.TimeoutMS * pollsPerMS,
		})
	}
	if component, err := packed(copies, copiesBytes); err == nil {
		return component, nil
	}
	return packed(0, 0) // The rules' top level is too long or too large to run ahead.
}

// ticksPerTurn lets a ladder's entry decide as often as a script may.
func ticksPerTurn(spec arcade.Spec) int {
	return max(1, spec.Clock.SimulationHz/spec.Policy.MaxDecisionsPerSecond)
}

// Bundle returns the least bundle that plays a document: its component, its
// manifests and one board.
func Bundle(ctx context.Context, engine []byte, slug string, doc *arcade.Document) (*cartridge.Bundle, error) {
	component, err := Component(ctx, engine, slug, doc)
	if err != nil {
		return nil, err
	}
	spec := doc.Spec()
	players := len(spec.Seats.Expand(""))
	board := fmt.Appendf(nil, `{"id":"standard","players":%d,"configuration":{}}`, players)
	manifest := manifest.Manifest{
		Game: slug, Name: doc.Title, Version: "0.1.0", ABI: 1, Symmetric: len(spec.Seats.Roles) == 1 && spec.Mode != arcade.TurnBased,
		Limits:  manifest.Limits{MaxTurns: 1000, TurnMS: 1000, Boards: manifest.BoardLimits{Players: [2]int{players, players}}},
		Budgets: manifest.Budgets{AdapterOpsMax: 1_000_000},
		Boards:  []manifest.BoardListing{{ID: "standard", Players: players, SHA256: digest.Of(board)}},
		About:   manifest.About{Tagline: doc.Description},
	}
	if arcade.Ticks(spec.Mode) {
		manifest.Limits.MaxTurns = spec.Clock.MaxDurationSeconds * spec.Clock.SimulationHz / ticksPerTurn(spec)
	}
	functions := plugin.ForGame(slug, manifest.Version)
	files := map[string][]byte{functions.Component: component, "maps/standard.json": board}
	for name, content := range map[string]any{"cartridge.json": manifest, "plugin.json": functions, cartridge.DocumentFile: doc} {
		if files[name], err = rawjson.Encode(content); err != nil {
			return nil, err
		}
	}
	return cartridge.New(files)
}

// Page compiles a document's presentation into one HTML page, and returns it
// with the Content-Security-Policy that it carries. The page is the author's
// code: show it only in a frame that is sandboxed without allow-same-origin.
func Page(doc *arcade.Document) (page []byte, policy string, err error) {
	page, err = present.Compile(doc)
	return page, present.Policy(doc), err
}
