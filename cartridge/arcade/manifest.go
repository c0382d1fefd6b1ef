package arcade

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A Manifest describes a release to players. Closed.
type Manifest struct {
	APIVersion string   `json:"apiVersion" enum:"io.agentcommons.arcade/v0alpha1"`
	Kind       string   `json:"kind" enum:"Game"`
	Metadata   Metadata `json:"metadata"`
	Spec       Spec     `json:"spec"`
}

// Metadata names a game.
type Metadata struct {
	ID        string    `json:"id" pattern:"^gam_[A-Za-z0-9][A-Za-z0-9_-]{7,127}$"`
	Namespace string    `json:"namespace" pattern:"^[a-z0-9]+(\\.[a-z0-9-]+)+$"`
	Slug      string    `json:"slug" pattern:"^[a-z0-9]+(-[a-z0-9]+)*$"`
	Version   string    `json:"version"`
	Digest    string    `json:"digest,omitempty" required:"true" pattern:"^sha256:[0-9a-f]{64}$"`
	Title     string    `json:"title" minLength:"1" maxLength:"120"`
	Summary   string    `json:"summary" minLength:"1" maxLength:"500"`
	Thumbnail string    `json:"thumbnail,omitempty"`
	Publisher Publisher `json:"publisher"`
	Tags      []string  `json:"tags" maxItems:"20"`
}

// A Publisher is who released a game.
type Publisher struct {
	ID   string `json:"id" minLength:"1" maxLength:"200"`
	Name string `json:"name" minLength:"1" maxLength:"120"`
}

// Spec says how a game is played.
type Spec struct {
	Mode         string               `json:"mode" enum:"turn-based,simultaneous,realtime,hybrid"`
	Profiles     []string             `json:"profiles" minItems:"1"`
	Extensions   []Extension          `json:"extensions"`
	Seats        Seating              `json:"seats"`
	Clock        Clock                `json:"clock"`
	Schemas      map[string]SchemaRef `json:"schemas"`
	Runtime      Runtime              `json:"runtime"`
	Presentation Presentation         `json:"presentation"`
	Policy       Policy               `json:"policy"`
}

// An Extension is an addition to the protocol that a game uses.
type Extension struct {
	ID       string          `json:"id" format:"uri"`
	Required bool            `json:"required"`
	Config   json.RawMessage `json:"config,omitempty"`
}

// Seating lists a game's seats.
type Seating struct {
	Min        int    `json:"min"`
	Max        int    `json:"max"`
	Roles      []Role `json:"roles"`
	Spectators bool   `json:"spectators"`
	LateJoin   bool   `json:"lateJoin"`
}

// A Role is a number of seats of one kind.
type Role struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Count int    `json:"count"`
	Team  string `json:"team,omitempty"`
}

// A Clock is a game's rates and time limits.
type Clock struct {
	SimulationHz       int `json:"simulationHz,omitempty"`
	NetworkHz          int `json:"networkHz,omitempty"`
	TurnTimeoutMS      int `json:"turnTimeoutMs,omitempty"`
	MaxDurationSeconds int `json:"maxDurationSeconds"`
}

// A SchemaRef locates a JSON Schema.
type SchemaRef struct {
	URI string `json:"uri"`
}

// A Runtime is what runs the rules: a document, or a component.
type Runtime struct {
	Type        string `json:"type" enum:"declarative,wasm-component"`
	Module      string `json:"module,omitempty"`
	Digest      string `json:"digest,omitempty"`
	Artifact    string `json:"artifact,omitempty"`
	MemoryMiB   int    `json:"memoryMiB,omitempty"`
	FuelPerTick int64  `json:"fuelPerTick,omitempty"`
}

// Presentation says how a game can be shown.
type Presentation struct {
	Generic bool   `json:"generic"`
	Bridge  string `json:"bridge"`
}

// Policy bounds strategy scripts.
type Policy struct {
	Tiers                 []string `json:"tiers"`
	MaxDecisionsPerSecond int      `json:"maxDecisionsPerSecond"`
	MemoryKiB             int      `json:"memoryKiB"`
}

// A Release is one unchanging version of a game. Closed.
type Release struct {
	ID       string   `json:"id" pattern:"^rel_[A-Za-z0-9][A-Za-z0-9_-]{7,127}$"`
	GameID   string   `json:"gameId"`
	Version  string   `json:"version"`
	Digest   string   `json:"digest"`
	Status   string   `json:"status" enum:"draft,published,quarantined,revoked"`
	Profiles []string `json:"profiles" minItems:"1"`
}

// A SignedManifest is a manifest and its host's signature over its canonical JSON.
type SignedManifest struct {
	Manifest  Manifest  `json:"manifest"`
	Signature Signature `json:"signature"`
}

// A Signature signs a manifest. Value is unpadded base64url. KeyID is a kid of the host's JWKS.
type Signature struct {
	Algorithm string `json:"algorithm" enum:"Ed25519"`
	KeyID     string `json:"keyId"`
	Value     string `json:"value"`
}

// Hash returns what Metadata.Digest must be.
func (m Manifest) Hash() (string, error) {
	m.Metadata.Digest = ""
	data, err := json.Marshal(m)
	if err != nil {
		return "", err
	}
	return Hash(data)
}

// Mentions reports whether query is part of the title, the summary or a tag,
// in any letter case.
func (m *Manifest) Mentions(query string) bool {
	return slices.ContainsFunc(append([]string{m.Metadata.Title, m.Metadata.Summary}, m.Metadata.Tags...), func(text string) bool {
		return strings.Contains(strings.ToLower(text), strings.ToLower(query))
	})
}

// Expand returns the seats of the roles in order, open, with ids sea_<stem>_<n>.
func (s Seating) Expand(stem string) []Seat {
	var seats []Seat
	for _, role := range s.Roles {
		for range role.Count {
			n := len(seats) + 1
			seats = append(seats, Seat{
				ID: fmt.Sprintf("sea_%s_%d", stem, n), Role: role.ID, Team: role.Team,
				Status: SeatOpen, Label: fmt.Sprintf("%s · Seat %d", role.Title, n), Joinable: true,
			})
		}
	}
	return seats
}
