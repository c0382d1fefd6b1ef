package arcade

import (
	"cmp"
	"encoding/json"

	"github.com/rung-ladder/rung/internal/digest"
)

// A Document is a game's whole source, in the browser form or the grid form.
// [ParseDocument] checks one and fills in its defaults.
type Document struct {
	Kind         string          `json:"kind,omitempty"`
	Title        string          `json:"title"`
	Description  string          `json:"description"`
	Thumbnail    string          `json:"thumbnail,omitempty"`
	Distribution *Distribution   `json:"distribution,omitempty"`
	Monetization json.RawMessage `json:"monetization,omitempty"`

	EntryFile           string            `json:"entryFile,omitempty"`
	Files               []File            `json:"files,omitempty"`
	Dependencies        map[string]string `json:"dependencies,omitempty"`
	Play                *Play             `json:"play,omitempty"`
	Runtime             *ScriptRuntime    `json:"runtime,omitempty"`
	Capabilities        json.RawMessage   `json:"capabilities,omitempty"`
	ConfigurationSchema json.RawMessage   `json:"configurationSchema,omitempty"`

	BoardSize  int      `json:"boardSize,omitempty"`
	WinLength  int      `json:"winLength,omitempty"`
	Marks      []string `json:"marks,omitempty"`
	Accent     string   `json:"accent,omitempty"`
	Background string   `json:"background,omitempty"`
}

// A File is one of a document's sources.
type File struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// Play is a document's mode and seats.
type Play struct {
	Mode                  string    `json:"mode"`
	Seats                 SeatRange `json:"seats"`
	MaxDecisionsPerSecond int       `json:"maxDecisionsPerSecond"`
	MaxDurationSeconds    int       `json:"maxDurationSeconds,omitempty"`
	Roles                 []Role    `json:"roles,omitempty"`
	Spectators            *bool     `json:"spectators,omitempty"`
	LateJoin              bool      `json:"lateJoin,omitempty"`
}

// A SeatRange is how many may play. A match has Default seats.
type SeatRange struct {
	Min     int `json:"min"`
	Max     int `json:"max"`
	Default int `json:"default"`
}

// A ScriptRuntime names the file of rules, and its budgets for each call.
type ScriptRuntime struct {
	Kind      string `json:"kind"`
	EntryFile string `json:"entryFile"`
	TickRate  int    `json:"tickRate"`
	MemoryMiB int    `json:"memoryMiB"`
	TimeoutMS int    `json:"timeoutMs"`
}

// Distribution is a game's licence.
type Distribution struct {
	License             string `json:"license"`
	CustomLicenseURL    string `json:"customLicenseUrl,omitempty"`
	Remixing            string `json:"remixing"`
	AttributionRequired *bool  `json:"attributionRequired"`
	CommercialUse       bool   `json:"commercialUse"`
	RevenueShareBPS     int    `json:"revenueShareBps"`
}

// IsGrid reports whether the document has the grid form.
func (d *Document) IsGrid() bool { return d.Kind != "browser" }

// HasRules reports whether the game can be hosted, and not only previewed.
func (d *Document) HasRules() bool { return d.IsGrid() || d.Runtime != nil }

// File returns the content of the file at that path.
func (d *Document) File(path string) (string, bool) {
	for _, file := range d.Files {
		if file.Path == path {
			return file.Content, true
		}
	}
	return "", false
}

// Digest names the document's content.
func (d *Document) Digest() string {
	data, _ := json.Marshal(d) // Its raw parts were parsed from JSON.
	return digest.Of(data)
}

// Terms returns the licence, with its defaults.
func (d *Document) Terms() Distribution {
	terms := *cmp.Or(d.Distribution, &Distribution{})
	terms.License = cmp.Or(terms.License, "all-rights-reserved")
	terms.Remixing = cmp.Or(terms.Remixing, "disabled")
	terms.AttributionRequired = cmp.Or(terms.AttributionRequired, new(true))
	return terms
}

// defaultTurnTimeoutMS leaves an agent time for two reviews.
const defaultTurnTimeoutMS = 120_000

// Spec returns how the game is played: all of its manifest's spec but the
// schemas' addresses and the extensions.
func (d *Document) Spec() Spec {
	play := cmp.Or(d.Play, &Play{Mode: TurnBased, Seats: SeatRange{2, 2, 2}, MaxDecisionsPerSecond: 2})
	spec := Spec{
		Mode:       play.Mode,
		Profiles:   []string{"base-v1", Profile(play.Mode), "replay-v1", "generic-controls-v1", "policy-v1"},
		Extensions: []Extension{},
		Seats: Seating{
			Min: play.Seats.Min, Max: play.Seats.Max, Roles: play.Roles,
			Spectators: play.Spectators == nil || *play.Spectators, LateJoin: play.LateJoin,
		},
		Clock:        Clock{MaxDurationSeconds: cmp.Or(play.MaxDurationSeconds, 600)},
		Runtime:      Runtime{Type: "declarative", Module: "grid-placement", Digest: d.Digest()},
		Presentation: Presentation{Generic: true, Bridge: "semantic-v1"},
		Policy:       Policy{Tiers: []string{"declarative"}, MaxDecisionsPerSecond: play.MaxDecisionsPerSecond, MemoryKiB: 16},
	}
	if len(play.Roles) == 0 {
		spec.Seats.Roles = []Role{{ID: "player", Title: "Player", Count: play.Seats.Default}}
	}
	if !d.IsGrid() {
		spec.Runtime.Module = "sandboxed-script-v1"
		spec.Profiles = append(spec.Profiles, "semantic-presentation-v1")
	}
	if Ticks(play.Mode) && d.Runtime != nil {
		spec.Clock.SimulationHz, spec.Clock.NetworkHz = d.Runtime.TickRate, min(20, d.Runtime.TickRate)
	} else {
		spec.Clock.TurnTimeoutMS = defaultTurnTimeoutMS
	}
	return spec
}

// Profile returns the profile of a mode.
func Profile(mode string) string {
	if Ticks(mode) {
		return "realtime-authoritative-v1"
	}
	return mode + "-v1"
}

// TickMS is the whole number of milliseconds in a tick, or 0 without ticks.
func (c Clock) TickMS() int {
	if c.SimulationHz == 0 {
		return 0
	}
	return max(1, (2000+c.SimulationHz)/(2*c.SimulationHz))
}
